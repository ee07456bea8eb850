//! Python's imports, and when each runs.

use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{self as ast, BoolOp, CmpOp, Expr, Stmt, UnaryOp};
use ruff_text_size::Ranged;

use super::descend;
use crate::imports::ImportList;
use crate::source::Source;
use crate::{Import, ImportForm, ImportKind};

pub(super) fn collect(source: &Source, body: &[Stmt]) -> ImportList {
    let text = source.text();
    let mut collector = Collector {
        source,
        list: ImportList::default(),
        kind: ImportKind::LoadTime,
        type_checking_names: vec!["TYPE_CHECKING"],
        has_import_calls: text.contains("import_module") || text.contains("__import__"),
    };
    collector.visit_body(body);
    collector.list
}

struct Collector<'a> {
    source: &'a Source<'a>,
    list: ImportList,
    kind: ImportKind,
    type_checking_names: Vec<&'a str>,
    /// Most files have none, and their expressions need no visit.
    has_import_calls: bool,
}

impl<'a> Visitor<'a> for Collector<'a> {
    fn visit_stmt(&mut self, stmt: &'a Stmt) {
        descend(|| match stmt {
            Stmt::Import(import) => {
                for alias in import.names.iter().filter(|alias| !alias.name.is_empty()) {
                    self.add(stmt, alias, alias.name.to_string(), None, import.is_lazy);
                }
            }
            Stmt::ImportFrom(import) => self.import_from(stmt, import),
            Stmt::FunctionDef(function) => self.within(ImportKind::Deferred, &function.body),
            Stmt::If(chain) => self.branches(chain),
            _ => visitor::walk_stmt(self, stmt),
        });
    }

    fn visit_expr(&mut self, expr: &'a Expr) {
        if !self.has_import_calls {
            return;
        }
        let outer = self.kind;
        match expr {
            Expr::Call(call) => self.import_call(call),
            Expr::Lambda(_) => self.kind = outer.max(ImportKind::Deferred),
            _ => {}
        }
        descend(|| visitor::walk_expr(self, expr));
        self.kind = outer;
    }

    fn visit_pattern(&mut self, _: &'a ast::Pattern) {}
}

impl<'a> Collector<'a> {
    fn add(&mut self, stmt: &Stmt, alias: &ast::Alias, specifier: String, name: Option<String>, lazy: bool) {
        let kind = if lazy { self.kind.max(ImportKind::Deferred) } else { self.kind };
        let line = self.source.line(stmt.start().into());
        let local = alias.asname.as_ref().map(ToString::to_string);
        let import =
            Import { name, alias: local, ..Import::new(specifier, line, kind, ImportForm::Statement) };
        self.list.push(alias.start().into(), import);
    }

    fn import_from(&mut self, stmt: &Stmt, import: &'a ast::StmtImportFrom) {
        let specifier =
            ".".repeat(import.level as usize) + import.module.as_ref().map_or("", |it| it.as_str());
        if specifier.is_empty() {
            return;
        }
        for alias in &import.names {
            if let ("TYPE_CHECKING", Some(other)) = (alias.name.as_str(), &alias.asname) {
                self.type_checking_names.push(other.as_str());
            }
            let name = Some(alias.name.as_str()).filter(|name| !matches!(*name, "*" | ""));
            self.add(stmt, alias, specifier.clone(), name.map(String::from), import.is_lazy);
        }
        if import.names.is_empty() {
            let line = self.source.line(stmt.start().into());
            self.list
                .push(stmt.start().into(), Import::new(specifier, line, self.kind, ImportForm::Statement));
        }
    }

    fn import_call(&mut self, call: &ast::ExprCall) {
        let is_import = match &*call.func {
            Expr::Name(name) => matches!(name.id.as_str(), "import_module" | "__import__"),
            Expr::Attribute(member) => {
                member.attr.as_str() == "import_module"
                    && member.value.as_name_expr().is_some_and(|it| it.id == "importlib")
            }
            _ => false,
        };
        if !is_import {
            return;
        }
        let own_package = call.arguments.find_argument_value("package", 1).and_then(Expr::as_name_expr);
        let literal = call.arguments.args.first().and_then(Expr::as_string_literal_expr);
        match literal.map(|it| it.value.to_str()).filter(|name| !name.is_empty()) {
            Some(name) if !name.starts_with('.') || own_package.is_some_and(|it| it.id == "__package__") => {
                let offset = call.start().into();
                self.list.push(
                    offset,
                    Import::new(name, self.source.line(offset), self.kind, ImportForm::Dynamic),
                );
            }
            _ => self.list.facts.computed_imports += 1,
        }
    }

    fn branches(&mut self, chain: &'a ast::StmtIf) {
        let clauses = chain.elif_else_clauses.iter().map(|it| (it.test.as_ref(), &it.body[..]));
        let mut remaining = ImportKind::LoadTime;
        for (test, body) in [(Some(&*chain.test), &chain.body[..])].into_iter().chain(clauses) {
            let Some(test) = test else {
                self.within(remaining, body);
                continue;
            };
            self.visit_expr(test);
            self.within(remaining.max(self.kind_when_true(test)), body);
            if let Expr::UnaryOp(ast::ExprUnaryOp { op: UnaryOp::Not, operand, .. }) = test {
                remaining = remaining.max(self.kind_when_true(operand));
            }
        }
    }

    fn kind_when_true(&self, test: &Expr) -> ImportKind {
        let is_main = |name: &Expr, value: &Expr| {
            name.as_name_expr().is_some_and(|it| it.id == "__name__")
                && value.as_string_literal_expr().is_some_and(|it| it.value.to_str() == "__main__")
        };
        match test {
            Expr::Name(name) if self.type_checking_names.contains(&name.id.as_str()) => ImportKind::TypeOnly,
            Expr::Attribute(member) if member.attr.as_str() == "TYPE_CHECKING" => ImportKind::TypeOnly,
            Expr::BooleanLiteral(literal) if !literal.value => ImportKind::TypeOnly,
            Expr::BoolOp(both) if both.op == BoolOp::And => {
                let kinds = both.values.iter().map(|it| descend(|| self.kind_when_true(it)));
                kinds.max().unwrap_or(ImportKind::LoadTime)
            }
            Expr::Compare(compare) => match (&*compare.ops, &*compare.comparators) {
                ([CmpOp::Eq], [right]) if is_main(&compare.left, right) || is_main(right, &compare.left) => {
                    ImportKind::Deferred
                }
                _ => ImportKind::LoadTime,
            },
            _ => ImportKind::LoadTime,
        }
    }

    fn within(&mut self, kind: ImportKind, body: &'a [Stmt]) {
        let outer = self.kind;
        self.kind = outer.max(kind);
        self.visit_body(body);
        self.kind = outer;
    }
}
