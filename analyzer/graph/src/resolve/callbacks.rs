//! Functions that call their parameters, and what is passed to them.

use gb_syntax::symbols::{DefId, Expr, ExprId, Flags, Name, SiteKind, Space, Yields};

use super::overloads::Arguments;
use super::sites::{Doubt, Link, Reach, Visit};
use super::value::Value;
use super::{Ref, Resolver};
use crate::FileId;

/// A place where a function calls what was passed to it, at once or after storing it.
pub(super) struct ParameterCall {
    function: DefId,
    index: u32,
    caller: DefId,
    line: u32,
}

impl<'a> Resolver<'a> {
    /// Links the places where `def` calls a parameter to the functions that this call passes for it.
    pub(super) fn link_callbacks(&mut self, visit: &mut Visit<'_, 'a>, def: Ref, arguments: Arguments<'a>) {
        let facts = self.facts(arguments.file);
        let names_something = |mut argument: ExprId| {
            if let Expr::Keyword { value, .. } = facts.expr(argument) {
                argument = value;
            }
            self.index.written_name(arguments.file, argument).filter(|name| *name != Name::ANONYMOUS)
        };
        let named: Vec<(usize, Name)> = arguments
            .list
            .iter()
            .enumerate()
            .filter_map(|(at, it)| Some((at, names_something(*it)?)))
            .collect();
        if named.is_empty() {
            return;
        }
        let index = self.index;
        let calls = index.parameter_calls[def.file.index()]
            .get_or_init(|| Resolver::new(index).parameter_calls(def.file));
        for call in calls.iter().filter(|it| it.function == def.def) {
            for &(position, name) in &named {
                if self.parameter_for(def, arguments, position) != Some(call.index as usize) {
                    continue;
                }
                for option in self.evaluate(arguments.file, arguments.list[position]).options() {
                    let passed = match option {
                        Value::Function(function) => function.defs.first().copied(),
                        Value::Type(made) => made.class(),
                        _ => None,
                    };
                    let is_named = |it: &Ref| self.def(*it).name == name || index.is_renamed(name);
                    if let Some(passed) =
                        passed.filter(|it| is_named(it) && !self.def(*it).flags.intersects(Flags::HIDDEN))
                    {
                        let (caller, callee) = (def.beside(call.caller), self.symbol(passed));
                        visit.links.push(Link {
                            caller,
                            callee,
                            reach: Reach::Possible(Doubt::Callback),
                            line: call.line,
                        });
                    }
                }
            }
        }
    }

    pub(super) fn parameter_calls(&mut self, file: FileId) -> Vec<ParameterCall> {
        let facts = self.facts(file);
        let mut found = Vec::new();
        for site in facts.sites.iter().filter(|it| it.kind == SiteKind::Call) {
            let Expr::Call { mut callee, .. } = facts.expr(site.expr) else { continue };
            if let Expr::Member { of, name, .. } = facts.expr(callee)
                && self.tables(file).rule(super::members::FUNCTION, name, true) == Some(Yields::Invoked)
            {
                callee = of;
            }
            let may_be_given = match facts.expr(callee) {
                Expr::Parameter { .. } | Expr::Either(_) => true,
                Expr::Member { of, name, .. } => {
                    matches!(facts.expr(of), Expr::This(_)) && self.index.is_computed(name)
                }
                Expr::Name { name, space, .. } => space != Space::Type && self.index.is_computed(name),
                _ => false,
            };
            if !may_be_given {
                continue;
            }
            for option in self.evaluate_afresh(file, callee).options() {
                if let Value::Given(given) = option
                    && given.function.file == file
                {
                    let caller = facts.def(site.owner).symbol;
                    found.push(ParameterCall {
                        function: given.function.def,
                        index: given.index,
                        caller,
                        line: site.line,
                    });
                }
            }
        }
        found
    }

    /// Whether a function calls any of its parameters, so that its callers say what it reaches.
    pub fn takes_callbacks(&mut self, symbol: Ref) -> Vec<Ref> {
        let index = self.index;
        let calls = index.parameter_calls[symbol.file.index()]
            .get_or_init(|| Resolver::new(index).parameter_calls(symbol.file));
        calls.iter().filter(|it| it.caller == symbol.def).map(|it| symbol.beside(it.function)).collect()
    }
}
