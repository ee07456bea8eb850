//! The landmarks of Python.

use ruff_python_ast::token::TokenKind;
use ruff_python_ast::visitor::source_order::{self, SourceOrderVisitor};
use ruff_python_ast::{Arguments, Decorator, ExceptHandler, Expr, ModModule, Pattern, Stmt};
use ruff_python_parser::Parsed;
use ruff_text_size::Ranged;

use super::{Call, Landmarks, MOST_ITEMS, callee_name, excerpt, is_in_a_name, unquoted};
use crate::details::{Argument, Literal, Scalar};
use crate::parser::Request;
use crate::python::descend;
use crate::source::{Offsets, Source};

pub(crate) fn collect(source: &Source, parsed: &Parsed<ModModule>, request: Request, found: &mut Landmarks) {
    let mut colons = Vec::new();
    let (mut open_strings, mut depth) = (Vec::new(), 0u16);
    for token in parsed.tokens().iter() {
        let (start, end) = offsets(token);
        match token.kind() {
            TokenKind::Colon => colons.push(end),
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
    Walk { source, request, colons, found }.visit_body(parsed.suite());
}

struct Walk<'a> {
    source: &'a Source<'a>,
    request: Request,
    /// Where each ends.
    colons: Vec<u32>,
    found: &'a mut Landmarks,
}

impl<'a> SourceOrderVisitor<'a> for Walk<'_> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        let range = offsets(statement);
        match statement {
            Stmt::If(_) => self.found.conditionals.push(range),
            Stmt::FunctionDef(function) => {
                self.found.return_types.extend(function.returns.as_deref().map(offsets));
                self.add_body(&function.body, range.1);
            }
            Stmt::ClassDef(class) => self.add_body(&class.body, range.1),
            Stmt::Expr(only) if only.value.is_string_literal_expr() => self.found.docstrings.push(range),
            Stmt::ImportFrom(import) if import.names.iter().any(|alias| alias.name.as_str() == "*") => {
                self.found.reexports.push(range);
            }
            _ => {}
        }
        descend(|| source_order::walk_stmt(self, statement));
    }

    fn visit_except_handler(&mut self, handler: &'a ExceptHandler) {
        let ExceptHandler::ExceptHandler(it) = handler;
        self.found.handlers.extend(it.body.first().map(|first| (offsets(it), offsets(first).0)));
        source_order::walk_except_handler(self, handler);
    }

    fn visit_decorator(&mut self, decorator: &'a Decorator) {
        let call = match &decorator.expression {
            Expr::Call(call) => self.call(offsets(decorator), &call.func, Some(&call.arguments)),
            name => self.call(offsets(decorator), name, None),
        };
        self.found.decorators.push(call);
        source_order::walk_decorator(self, decorator);
    }

    fn visit_expr(&mut self, expr: &'a Expr) {
        if let Expr::Call(call) = expr
            && self.request.wants_call(self.name_of(&call.func))
        {
            let call = self.call(offsets(expr), &call.func, Some(&call.arguments));
            self.found.calls.push(call);
        }
        descend(|| source_order::walk_expr(self, expr));
    }

    // A pattern holds no call.
    fn visit_pattern(&mut self, _: &'a Pattern) {}
}

impl Walk<'_> {
    /// From the colon on, so that the comments above its first statement are inside.
    fn add_body(&mut self, body: &[Stmt], end: u32) {
        let Some(first) = body.first() else { return };
        let before = &self.colons[..self.colons.partition_point(|&colon| colon <= offsets(first).0)];
        self.found.bodies.extend(before.last().map(|&colon| (colon, end)));
    }

    fn name_of(&self, callee: &Expr) -> &str {
        callee_name(self.source.slice(offsets(callee)))
    }

    fn call(&self, range: Offsets, callee: &Expr, arguments: Option<&Arguments>) -> Call {
        let given = arguments.into_iter().flat_map(|all| {
            let named = all.keywords.iter().map(|it| (it.arg.as_ref().map(ToString::to_string), &it.value));
            all.args.iter().map(|value| (None, value)).chain(named)
        });
        let arguments =
            given.map(|(keyword, value)| Argument { keyword, value: self.literal(value) }).collect();
        Call { range, block_end: range.1, callee: self.name_of(callee).to_owned(), arguments }
    }

    fn literal(&self, value: &Expr) -> Literal {
        let items = match value {
            Expr::List(list) => &list.elts,
            Expr::Tuple(tuple) => &tuple.elts,
            Expr::Set(set) => &set.elts,
            Expr::Dict(dict) if dict.items.len() <= MOST_ITEMS => {
                let key = |key: &Expr| unquoted(self.source.slice(offsets(key))).to_owned();
                let entries = dict
                    .items
                    .iter()
                    .map(|it| (it.key.as_ref().map(key).unwrap_or_default(), self.scalar(&it.value)));
                return Literal::Map(entries.collect());
            }
            other => return Literal::Scalar(self.scalar(other)),
        };
        if items.len() > MOST_ITEMS {
            Literal::UNKNOWN
        } else {
            Literal::List(items.iter().map(|it| self.scalar(it)).collect())
        }
    }

    fn scalar(&self, value: &Expr) -> Scalar {
        let code = self.source.slice(offsets(value));
        match value {
            Expr::StringLiteral(it) => Scalar::Text(it.value.to_str().to_owned()),
            Expr::FString(_) => Scalar::Template(unquoted(code).to_owned()),
            Expr::NumberLiteral(_) => Scalar::Number(code.to_owned()),
            Expr::BooleanLiteral(it) => Scalar::Boolean(it.value),
            _ if code.chars().all(is_in_a_name) => Scalar::Name(code.to_owned()),
            _ => Scalar::Computed(excerpt(code)),
        }
    }
}

fn offsets(node: &impl Ranged) -> Offsets {
    (node.start().into(), node.end().into())
}
