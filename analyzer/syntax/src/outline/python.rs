//! The landmarks of Python.

use ruff_python_ast::token::TokenKind;
use ruff_python_ast::visitor::source_order::{self, SourceOrderVisitor};
use ruff_python_ast::{ExceptHandler, Expr, ModModule, Stmt};
use ruff_python_parser::Parsed;
use ruff_text_size::Ranged;

use super::{Landmarks, Span};

pub(crate) fn landmarks(parsed: &Parsed<ModModule>) -> Landmarks {
    let mut found = Landmarks::default();
    let (mut open_strings, mut depth) = (Vec::new(), 0u16);
    for token in parsed.tokens().iter() {
        let (start, end) = span(token);
        match token.kind() {
            TokenKind::Comment => found.comments.push((start, end)),
            TokenKind::String => found.strings.push((start, end)),
            TokenKind::FStringStart | TokenKind::TStringStart => open_strings.push(start),
            TokenKind::FStringEnd | TokenKind::TStringEnd => {
                found.strings.extend(open_strings.pop().map(|start| (start, end)));
            }
            kind @ (TokenKind::Indent | TokenKind::Dedent) => {
                depth = depth.saturating_add_signed(if kind == TokenKind::Indent { 1 } else { -1 });
                found.indents.push((start, depth));
            }
            _ => {}
        }
    }
    found.visit_body(parsed.suite());
    found
}

impl<'a> SourceOrderVisitor<'a> for Landmarks {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        match statement {
            Stmt::If(it) => self.conditionals.push(span(it)),
            Stmt::FunctionDef(it) => self.return_types.extend(it.returns.as_deref().map(span)),
            _ => {}
        }
        stacker::maybe_grow(128 << 10, 4 << 20, || source_order::walk_stmt(self, statement));
    }

    fn visit_except_handler(&mut self, handler: &'a ExceptHandler) {
        let ExceptHandler::ExceptHandler(it) = handler;
        self.handlers.extend(it.body.first().map(|first| (span(it), span(first).0)));
        self.visit_body(&it.body);
    }

    // Neither holds a statement.
    fn visit_expr(&mut self, _: &'a Expr) {}
    fn visit_pattern(&mut self, _: &'a ruff_python_ast::Pattern) {}
}

fn span(node: &impl Ranged) -> Span {
    (node.start().into(), node.end().into())
}
