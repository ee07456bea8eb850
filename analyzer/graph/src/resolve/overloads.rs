//! Matching a call's arguments to parameters, and choosing among overloads by them.

use gb_syntax::symbols::{Expr, ExprId, Flags, ListId, Name};

use super::hierarchy::Base;
use super::value::{Function, Value};
use super::{Ref, Resolver};
use crate::FileId;

/// The arguments of one call.
#[derive(Clone, Copy)]
pub(super) struct Arguments<'a> {
    pub file: FileId,
    pub list: &'a [ExprId],
    /// There may be any number more.
    pub is_open: bool,
}

/// The score of an argument that cannot be passed without a conversion.
const MISMATCH: i32 = -100;

impl<'a> Resolver<'a> {
    pub(super) fn arguments(&self, file: FileId, list: ListId) -> Arguments<'a> {
        let facts = self.facts(file);
        let list = facts.list(list);
        Arguments { file, list, is_open: list.iter().any(|it| facts.expr(*it) == Expr::Spread) }
    }

    /// For a call whose arguments are not in view.
    pub(super) fn no_arguments(&self, file: FileId) -> Arguments<'a> {
        Arguments { file, list: &[], is_open: true }
    }

    /// The arguments that are left once a method reached through its class has taken its receiver.
    pub(super) fn after_receiver(
        &self,
        def: Ref,
        receiver: &Value,
        arguments: Arguments<'a>,
    ) -> Arguments<'a> {
        let is_unbound = matches!(receiver, Value::Type(_) | Value::Nothing);
        match arguments.list {
            [_, list @ ..] if is_unbound && self.def(def).flags.intersects(Flags::TAKES_RECEIVER) => {
                Arguments { list, ..arguments }
            }
            _ => arguments,
        }
    }

    /// The parameter that receives an argument.
    pub(super) fn parameter_for(&self, def: Ref, arguments: Arguments, position: usize) -> Option<usize> {
        let (facts, parameters) = (self.facts(arguments.file), self.facts(def.file).parameters(def.def));
        if let Expr::Keyword { name, .. } = facts.expr(arguments.list[position]) {
            let rest = || {
                parameters.iter().rposition(|it| {
                    it.flags.intersects(Flags::VARIADIC) && it.flags.intersects(Flags::KEYWORD)
                })
            };
            return parameters.iter().position(|it| it.name == name).or_else(rest);
        }
        if arguments.is_open && arguments.list[..=position].iter().any(|it| facts.expr(*it) == Expr::Spread) {
            return None;
        }
        let mut positional =
            parameters.iter().enumerate().filter(|(_, it)| !it.flags.intersects(Flags::KEYWORD));
        positional
            .find(|(index, it)| *index == position || it.flags.intersects(Flags::VARIADIC))
            .map(|(index, _)| index)
    }

    /// Whether a function can take this many arguments, under these names.
    pub(super) fn accepts(&self, def: Ref, arguments: Arguments) -> bool {
        let (facts, parameters) = (self.facts(arguments.file), self.facts(def.file).parameters(def.def));
        let required =
            parameters.iter().filter(|it| !it.flags.intersects(Flags::OPTIONAL | Flags::VARIADIC)).count();
        let fits = |position: usize| {
            facts.expr(arguments.list[position]) == Expr::Spread
                || self.parameter_for(def, arguments, position).is_some()
                || arguments.is_open && !matches!(facts.expr(arguments.list[position]), Expr::Keyword { .. })
        };
        self.def(def).flags.intersects(Flags::DECORATED)
            || (arguments.is_open || arguments.list.len() >= required) && (0..arguments.list.len()).all(fits)
    }

    /// The overloads that a call may mean. More than one is left only if the arguments cannot tell.
    pub(super) fn choose(&mut self, function: &Function, arguments: Arguments<'a>) -> Vec<Ref> {
        if function.defs.len() <= 1 {
            return function.defs.clone();
        }
        let left = |this: &Self, def| this.after_receiver(def, &function.receiver, arguments);
        let mut defs: Vec<Ref> =
            function.defs.iter().copied().filter(|it| self.accepts(*it, left(self, *it))).collect();
        if defs.is_empty() {
            defs.clone_from(&function.defs);
        }
        if defs.len() == 1 {
            return defs;
        }
        let scores: Vec<i32> = defs.iter().map(|it| self.score(*it, left(self, *it))).collect();
        let best = scores.iter().max().copied();
        let mut chosen: Vec<Ref> = Vec::new();
        for (def, _) in defs.into_iter().zip(scores).filter(|(_, score)| Some(*score) == best) {
            if !chosen.iter().any(|nearer| self.overrides(*nearer, def)) {
                chosen.push(def);
            }
        }
        chosen
    }

    /// Whether a method of one class has the parameters of a method of another.
    pub(super) fn overrides(&mut self, method: Ref, inherited: Ref) -> bool {
        let holder = |it: Ref| self.index.class_of(it.beside(self.def(it).parent));
        self.def(method).flags.intersects(Flags::METHOD)
            && holder(method) != holder(inherited)
            && self.same_parameters(method, inherited)
    }

    pub(super) fn same_parameters(&mut self, method: Ref, inherited: Ref) -> bool {
        let (own, other) = (
            self.facts(method.file).parameters(method.def),
            self.facts(inherited.file).parameters(inherited.def),
        );
        own.len() == other.len()
            && own.iter().zip(other).all(|(own, other)| {
                let (own, other) =
                    (self.evaluate(method.file, own.value), self.evaluate(inherited.file, other.value));
                Base::of(&own).zip(Base::of(&other)).is_none_or(|(own, other)| own == other)
            })
    }

    fn score(&mut self, def: Ref, arguments: Arguments) -> i32 {
        let parameters = self.facts(def.file).parameters(def.def);
        let mut score = -i32::from(parameters.iter().any(|it| it.flags.intersects(Flags::VARIADIC)));
        for (position, &argument) in arguments.list.iter().enumerate() {
            let Some(index) = self.parameter_for(def, arguments, position) else { continue };
            let (declared, actual) =
                (self.evaluate(def.file, parameters[index].value), self.evaluate(arguments.file, argument));
            let actual = self.concrete(&actual);
            score += declared.options().iter().map(|it| self.fit(it, &actual)).max().unwrap_or(0);
        }
        score
    }

    fn fit(&mut self, declared: &Value, actual: &Value) -> i32 {
        match (declared.bare(), actual) {
            (Value::Object(left), Value::Object(right)) if left.class == right.class => 6,
            (Value::Library(left, _), Value::Library(right, _)) if left == right => 6,
            (Value::Function(_), Value::Function(_)) => 4,
            (Value::Object(wanted), Value::Object(_)) => {
                match self.seen_as(actual, Base::Class(wanted.class)) {
                    Some(_) => 4,
                    None if self.def(wanted.class).flags.intersects(Flags::STRUCTURAL) => 0,
                    None => MISMATCH,
                }
            }
            (Value::Library(name, _), Value::Object(it)) => {
                match self.seen_as(actual, Base::Library(*name)) {
                    Some(_) => 4,
                    // A library's base may have bases of its own.
                    None if self.lineage(it.class).iter().any(|it| it.class().is_none()) => -2,
                    None => MISMATCH,
                }
            }
            (Value::Object(_), Value::Library(name, _)) if *name != Name::ANONYMOUS => MISMATCH,
            (Value::Object(wanted), Value::Function(_))
                if !self.def(wanted.class).flags.intersects(Flags::INTERFACE) =>
            {
                MISMATCH
            }
            (Value::Object(_) | Value::Function(_), Value::Library(..)) => MISMATCH / 2,
            (Value::Library(..), Value::Library(name, _)) if *name != Name::ANONYMOUS => -2,
            _ => 0,
        }
    }
}
