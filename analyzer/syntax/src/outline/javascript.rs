//! The landmarks of JavaScript and TypeScript.

use oxc_ast::AstKind;
use oxc_ast::ast::{Program, TSTypeAnnotation};
use oxc_ast_visit::Visit;
use oxc_span::GetSpan;

use super::{Landmarks, Span};

pub(crate) fn landmarks(program: &Program) -> Landmarks {
    let comments = program.comments.iter().map(|it| span(it.span)).collect();
    let mut found = Landmarks { comments, ..Landmarks::default() };
    found.visit_program(program);
    found
}

impl<'a> Visit<'a> for Landmarks {
    fn enter_node(&mut self, node: AstKind<'a>) {
        let declared = |it: &TSTypeAnnotation| span(it.type_annotation.span());
        match node {
            AstKind::StringLiteral(_)
            | AstKind::TemplateLiteral(_)
            | AstKind::TSTemplateLiteralType(_)
            | AstKind::RegExpLiteral(_) => self.strings.push(span(node.span())),
            AstKind::JSXText(it) if !it.value.trim().is_empty() => self.strings.push(span(it.span)),
            AstKind::IfStatement(it) => self.conditionals.push(span(it.span)),
            AstKind::Function(it) => self.return_types.extend(it.return_type.as_deref().map(declared)),
            AstKind::TSMethodSignature(it) => {
                self.return_types.extend(it.return_type.as_deref().map(declared));
            }
            AstKind::ArrowFunctionExpression(it) => {
                self.return_types.extend(it.return_type.as_deref().map(declared));
            }
            _ => {}
        }
    }
}

fn span(span: oxc_span::Span) -> Span {
    (span.start, span.end)
}
