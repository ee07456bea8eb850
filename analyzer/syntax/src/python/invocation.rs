//! What it takes to call the function around a line again.

use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{Expr, ExprContext, PySourceType, Stmt, StmtFunctionDef};
use ruff_text_size::Ranged;

use crate::source::Source;

/// Past this the tree could be too deep to walk, and no function that someone wrote is so long.
const MOST_TOKENS: usize = 400_000;

#[derive(Debug, Default)]
pub struct Invocation {
    /// The classes around it, outermost first, then its own name.
    pub path: Vec<String>,
    pub parameters: Vec<(String, Passing)>,
    /// The last word of each.
    pub decorators: Vec<String>,
    pub is_async: bool,
    pub is_generator: bool,
    /// Parameters that may have been given another value by the time that the line runs.
    pub reassigned: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Passing {
    Position,
    Keyword,
    /// `*rest`
    Positions,
    /// `**rest`
    Keywords,
}

/// The outermost function around a line: one inside another cannot be called from outside.
pub fn invocation_at(text: &str, line: u32) -> Option<Invocation> {
    let source = Source::new(text);
    let parsed = ruff_python_parser::parse_unchecked_source(text, PySourceType::Python);
    let room = (64 << 10) + parsed.tokens().len() * super::DROP_STACK_PER_TOKEN;
    stacker::maybe_grow(room, room, move || {
        let mut search = Search { source: &source, line, classes: Vec::new(), found: None };
        (parsed.tokens().len() <= MOST_TOKENS).then(|| search.visit_body(parsed.suite()));
        search.found
    })
}

struct Search<'a> {
    source: &'a Source<'a>,
    line: u32,
    classes: Vec<String>,
    found: Option<Invocation>,
}

impl<'a> Visitor<'a> for Search<'_> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        let lines = self.source.line(statement.start().into())..=self.source.line(statement.end().into());
        match statement {
            _ if !lines.contains(&self.line) => {}
            Stmt::FunctionDef(function) => self.found = Some(self.describe(function)),
            _ => {
                self.classes.extend(statement.as_class_def_stmt().map(|class| class.name.to_string()));
                super::descend(|| visitor::walk_stmt(self, statement));
            }
        }
    }

    fn visit_expr(&mut self, _: &'a Expr) {}
}

impl Search<'_> {
    fn describe(&self, function: &StmtFunctionDef) -> Invocation {
        let declared = &function.parameters;
        let positions =
            declared.posonlyargs.iter().chain(&declared.args).map(|it| (it.name(), Passing::Position));
        let parameters = positions
            .chain(declared.vararg.iter().map(|it| (it.name(), Passing::Positions)))
            .chain(declared.kwonlyargs.iter().map(|it| (it.name(), Passing::Keyword)))
            .chain(declared.kwarg.iter().map(|it| (it.name(), Passing::Keywords)));
        let last_word = |decorator: &Expr| match decorator {
            Expr::Name(name) => Some(name.id.to_string()),
            Expr::Attribute(attribute) => Some(attribute.attr.to_string()),
            _ => None,
        };
        let mut body = Body { search: self, in_loop_around_line: false, assigned: Vec::new(), yields: false };
        body.visit_body(&function.body);
        Invocation {
            path: self.classes.iter().cloned().chain([function.name.to_string()]).collect(),
            parameters: parameters.map(|(name, passing)| (name.to_string(), passing)).collect(),
            decorators: function.decorator_list.iter().filter_map(|it| last_word(&it.expression)).collect(),
            is_async: function.is_async,
            is_generator: body.yields,
            reassigned: body.assigned.into_iter().filter(|name| declared.includes(name)).collect(),
        }
    }
}

struct Body<'a> {
    search: &'a Search<'a>,
    in_loop_around_line: bool,
    assigned: Vec<String>,
    yields: bool,
}

impl<'a> Visitor<'a> for Body<'_> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        let line_of = |offset: ruff_text_size::TextSize| self.search.source.line(offset.into());
        let is_around = (line_of(statement.start())..=line_of(statement.end())).contains(&self.search.line);
        let outer = self.in_loop_around_line;
        self.in_loop_around_line |= is_around && matches!(statement, Stmt::For(_) | Stmt::While(_));
        if !matches!(statement, Stmt::FunctionDef(_) | Stmt::ClassDef(_)) {
            super::descend(|| visitor::walk_stmt(self, statement));
        }
        self.in_loop_around_line = outer;
    }

    fn visit_expr(&mut self, expression: &'a Expr) {
        self.yields |= matches!(expression, Expr::Yield(_) | Expr::YieldFrom(_));
        let may_have_run =
            self.in_loop_around_line || self.search.source.line(expression.start().into()) < self.search.line;
        let stored = expression.as_name_expr().filter(|name| name.ctx != ExprContext::Load && may_have_run);
        self.assigned.extend(stored.map(|name| name.id.to_string()));
        super::descend(|| visitor::walk_expr(self, expression));
    }
}
