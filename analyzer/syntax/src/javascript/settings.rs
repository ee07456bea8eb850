//! What a tool's configuration file says without being run.

use oxc_allocator::Allocator;
use oxc_ast::AstKind;
use oxc_ast_visit::Visit;

use super::{JavaScript, first_error, repair, stack_for};
use crate::details::Literal;
use crate::landmarks::javascript::literal;
use crate::source::Source;

#[derive(Debug, Default)]
pub struct Settings {
    /// Every property of every object that the file writes, and every assignment to a member.
    pub all: Vec<Setting>,
    /// Every string in it.
    pub strings: Vec<String>,
    /// False if it does not parse.
    pub is_complete: bool,
}

#[derive(Debug)]
pub struct Setting {
    /// The keys of the properties around it, and last its own.
    pub path: Vec<String>,
    pub value: Literal,
}

impl Settings {
    /// From JavaScript or TypeScript.
    pub fn of_module(text: &str) -> Self {
        let source = Source::new(text);
        if repair::without_deep_nesting(source.text()).is_some() {
            return Self::default();
        }
        stacker::maybe_grow(stack_for(&source), stack_for(&source), || {
            let allocator = Allocator::default();
            let parsed = JavaScript::Typed.syntax_tree(&allocator, source.text());
            let found = Self { is_complete: first_error(&parsed).is_none(), ..Self::default() };
            let mut reader = Reader { text: source.text(), keys: Vec::new(), found };
            reader.visit_program(&parsed.program);
            reader.found
        })
    }

    pub fn of_json(text: &str) -> Self {
        Self::of_module(&format!("({text}\n)"))
    }

    /// Those with this key, at any depth.
    pub fn named<'a>(&'a self, key: &'a str) -> impl Iterator<Item = &'a Setting> {
        self.all.iter().filter(move |setting| setting.path.last().is_some_and(|last| last == key))
    }
}

struct Reader<'a> {
    text: &'a str,
    keys: Vec<String>,
    found: Settings,
}

impl<'a> Visit<'a> for Reader<'_> {
    fn enter_node(&mut self, node: AstKind<'a>) {
        match node {
            AstKind::ObjectProperty(property) => {
                self.keys.push(property.key.static_name().unwrap_or_default().into_owned());
                self.found
                    .all
                    .push(Setting { path: self.keys.clone(), value: literal(&property.value, self.text) });
            }
            AstKind::AssignmentExpression(assignment) => {
                let key =
                    assignment.left.as_member_expression().and_then(|member| member.static_property_name());
                // It may replace what an object said, and under a condition, so its value is not known.
                self.found
                    .all
                    .extend(key.map(|key| Setting { path: vec![key.to_owned()], value: Literal::UNKNOWN }));
            }
            AstKind::StringLiteral(text) => self.found.strings.push(text.value.to_string()),
            AstKind::TemplateElement(piece) => self.found.strings.push(piece.value.raw.to_string()),
            _ => {}
        }
    }

    fn leave_node(&mut self, node: AstKind<'a>) {
        if let AstKind::ObjectProperty(_) = node {
            self.keys.pop();
        }
    }
}
