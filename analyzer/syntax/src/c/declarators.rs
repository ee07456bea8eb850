//! Declarators, which wrap a name in what makes it a pointer, an array or a function.

use crate::grammar::Node;

pub(super) struct Declarator<'t> {
    pub name: Option<Node<'t>>,
    /// The part that holds its parameters, if it is a function or points to one.
    pub function: Option<Node<'t>>,
    /// Whether it points to that function.
    pub is_pointer: bool,
    pub value: Option<Node<'t>>,
}

impl<'t> Declarator<'t> {
    pub fn of(outermost: Option<Node<'t>>) -> Self {
        let mut found = Self { name: None, function: None, is_pointer: false, value: None };
        let mut next = outermost;
        while let Some(node) = next {
            next = node.field("declarator");
            match node.kind() {
                "init_declarator" => found.value = node.field("value"),
                "function_declarator" | "abstract_function_declarator" => {
                    (found.function, found.is_pointer) = (Some(node), false)
                }
                "pointer_declarator" | "abstract_pointer_declarator" | "pointer_type_declarator" => {
                    found.is_pointer = found.function.is_some()
                }
                "array_declarator" | "abstract_array_declarator" => {}
                "attributed_declarator" => next = node.first(),
                "structured_binding_declarator" | "operator_cast" => {
                    (found.name, found.function) = (Some(node), next);
                    break;
                }
                kind if kind.ends_with("_declarator") => next = node.last(),
                _ => found.name = Some(node),
            }
        }
        found
    }

    pub fn is_function(&self) -> bool {
        self.function.is_some() && !self.is_pointer
    }
}

/// The scopes of `a::B<T>::f`, outermost first, and its last name without template arguments.
pub(super) fn split(mut name: Node<'_>) -> (Vec<Node<'_>>, Node<'_>) {
    let mut scopes = Vec::new();
    while let Some(inner) = name.field("name").or(name.first().filter(|_| name.is("dependent_name"))) {
        scopes.extend(name.field("scope"));
        name = inner;
    }
    (scopes, name)
}

/// A function's name as calls spell it: `operator ()` is `operator()`.
pub(super) fn spelling(name: Node) -> String {
    match name.kind() {
        "operator_cast" => format!("operator {}", name.field_text("type")),
        _ => name.text().split_whitespace().collect(),
    }
}
