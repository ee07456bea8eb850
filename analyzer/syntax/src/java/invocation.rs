//! What it takes to call the method around a line again.

use tree_sitter::{Node, Parser, Point};

const LARGEST_FILE: usize = 2 << 20;

#[derive(Debug)]
pub struct JavaInvocation {
    /// `<init>` for a constructor.
    pub name: String,
    pub is_static: bool,
    /// Each name, with its type as the source writes that, less its package and its arguments.
    pub parameters: Vec<(String, String)>,
    /// Parameters that may have been given another value by the time that the line runs.
    pub reassigned: Vec<String>,
}

/// The outermost method or constructor around a line.
pub fn java_invocation_at(text: &str, line: u32) -> Option<JavaInvocation> {
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_java::LANGUAGE.into()).ok().filter(|()| text.len() < LARGEST_FILE)?;
    let (tree, row) = (parser.parse(text, None)?, line.checked_sub(1)? as usize);
    let written = text.lines().nth(row)?;
    let start = Point::new(row, written.len() - written.trim_start().len());
    let around =
        std::iter::successors(tree.root_node().descendant_for_point_range(start, start), Node::parent);
    let method = around
        .filter(|node| ["method_declaration", "constructor_declaration"].contains(&node.kind()))
        .last()?;
    let source = |node: Node| &text[node.byte_range()];
    let parameter = |node: Node| {
        let parts =
            Vec::from_iter(node.named_children(&mut node.walk()).filter(|it| it.kind() != "modifiers"));
        let (name, kind) = (source(*parts.get(1)?), source(*parts.first()?));
        let dimensions = source(node).rsplit('>').next()?.matches("[]").count()
            + usize::from(node.kind() == "spread_parameter");
        Some((
            name.to_owned(),
            kind.split(['<', '[']).next()?.rsplit('.').next()?.to_owned() + &"[]".repeat(dimensions),
        ))
    };
    let list = method.child_by_field_name("parameters")?;
    let declared =
        Vec::from_iter(list.named_children(&mut list.walk()).filter(|it| it.kind().ends_with("_parameter")));
    let parameters: Vec<_> = declared.into_iter().map(parameter).collect::<Option<_>>()?;
    let (mut reassigned, mut unseen) = (Vec::new(), vec![(method, false)]);
    while let Some((node, is_in_a_loop)) = unseen.pop() {
        let is_around = (node.start_position().row..=node.end_position().row).contains(&row);
        let is_in_a_loop = is_in_a_loop
            || (is_around && ["for_", "while_", "do_"].iter().any(|it| node.kind().contains(it)));
        let changes = ["assignment_expression", "update_expression"].contains(&node.kind());
        let target = node
            .named_child(0)
            .filter(|_| changes && (is_in_a_loop || node.start_position().row < row))
            .map(source);
        reassigned.extend(
            parameters.iter().filter(|(name, _)| Some(name.as_str()) == target).map(|it| it.0.clone()),
        );
        unseen.extend(node.named_children(&mut node.walk()).map(|child| (child, is_in_a_loop)));
    }
    let modifiers =
        method.named_child(0).filter(|it| it.kind() == "modifiers").map(source).unwrap_or_default();
    Some(JavaInvocation {
        name: if method.kind() == "method_declaration" {
            source(method.child_by_field_name("name")?)
        } else {
            "<init>"
        }
        .to_owned(),
        is_static: modifiers.split_whitespace().any(|word| word == "static"),
        parameters,
        reassigned,
    })
}
