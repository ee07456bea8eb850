//! Type arguments: finding them, and putting them in.

use std::rc::Rc;

use gb_syntax::symbols::{Flags, Name};

use super::hierarchy::Base;
use super::value::{Function, Given, Substitution, Value};
use super::{Ref, Resolver};
use crate::FileId;

impl Resolver<'_> {
    /// A generic type with its arguments.
    pub(super) fn apply(&mut self, file: FileId, generic: &Value, arguments: &[Value]) -> Value {
        match generic {
            Value::Type(inner) => match &**inner {
                Value::Object(it) => Value::type_of(Value::object(it.class, arguments.to_vec(), it.exact)),
                _ => generic.clone(),
            },
            Value::Foreign(it) => Value::type_of(self.library_value(file, it.name, arguments)),
            Value::Alias(alias) => {
                let substitution = alias.1.iter().cloned().zip(arguments.iter().cloned()).collect();
                self.substitute(&alias.0, &substitution)
            }
            Value::Either(options) => {
                // Types of one name may differ in how many parameters they have.
                let mut takes_them = |argument: &&Value| match argument {
                    Value::Type(inner) => inner
                        .class()
                        .is_some_and(|it| self.own_instance(it).arguments().len() == arguments.len()),
                    _ => false,
                };
                let fitting: Vec<&Value> = options.iter().filter(&mut takes_them).collect();
                let meant = if fitting.is_empty() || !self.tables(file).overloads {
                    options.iter().collect()
                } else {
                    fitting
                };
                Value::join(meant.into_iter().map(|it| self.apply(file, it, arguments)))
            }
            other => other.clone(),
        }
    }

    /// Pairs the type parameters of a class with the arguments that one of its values has.
    pub(super) fn arguments_of(&self, own: &Value, value: &Value) -> Substitution {
        let given = value.arguments().iter().cloned().chain(std::iter::repeat(Value::Unknown));
        let pairs = own.arguments().iter().cloned().zip(given);
        pairs
            .filter(|(parameter, argument)| {
                matches!(parameter, Value::Variable(_)) && *argument != Value::Unknown
            })
            .collect()
    }

    /// What a receiver says about the type parameters of the scope that holds one of its members.
    pub(super) fn receiver_substitution(&mut self, holder: Ref, receiver: &Value) -> Substitution {
        let receiver = match receiver {
            Value::Nothing => return Vec::new(),
            Value::Type(inner) => inner,
            other => other,
        };
        let mut substitution = vec![(Value::This(holder), receiver.clone())];
        let own = self.own_instance(holder);
        self.unify(&own, receiver, &mut substitution);
        substitution
    }

    /// Learns type arguments by laying a declared type over a value.
    pub(super) fn unify(&mut self, declared: &Value, actual: &Value, learnt: &mut Substitution) {
        if actual.is_unknown() || *actual == Value::Nothing {
            return;
        }
        let actual = actual.bare();
        match declared.bare() {
            variable @ Value::Variable(at) if learnt.iter().all(|(known, _)| known != variable) => {
                learnt.push((variable.clone(), actual.widened()));
                let bound = self.bound(*at);
                self.isolated(|this| this.unify(&bound, actual, learnt));
            }
            Value::Type(inner) => {
                if let Value::Type(actual) = actual {
                    self.unify(inner, actual, learnt);
                }
            }
            Value::Either(options) | Value::Both(options) => {
                options.iter().for_each(|it| self.unify(it, actual, learnt))
            }
            Value::Function(expected) => self.unify_results(expected, actual, learnt),
            generic if !generic.arguments().is_empty() => {
                let actual = self.concrete(actual);
                let seen = Base::of(generic).and_then(|base| self.seen_as(&actual, base));
                let same_shape = matches!((generic, &actual), (Value::Library(..), Value::Library(..)))
                    && generic.arguments().len() == actual.arguments().len();
                match seen.or(same_shape.then(|| actual.clone())) {
                    Some(seen) => {
                        generic
                            .arguments()
                            .iter()
                            .zip(seen.arguments())
                            .for_each(|(left, right)| self.unify(left, right, learnt));
                    }
                    None if matches!(actual, Value::Function(_)) => {
                        self.signature(generic)
                            .into_iter()
                            .for_each(|it| self.unify_results(&it, &actual, learnt));
                    }
                    None => {}
                }
            }
            _ => {}
        }
    }

    fn unify_results(&mut self, expected: &Function, actual: &Value, learnt: &mut Substitution) {
        let Some(file) = expected.defs.first().map(|def| def.file) else { return };
        self.isolated(|this| {
            let declared = this.function_result(expected, this.no_arguments(file));
            if this.is_generic(&declared) {
                let result = this.result(actual, this.no_arguments(file));
                this.unify(&declared, &result, learnt);
            }
        });
    }

    /// Whether a substitution could change a value.
    pub(super) fn is_generic(&self, value: &Value) -> bool {
        match value {
            Value::This(_) | Value::Variable(_) => true,
            Value::Given(given) => self.is_generic(&given.value),
            Value::Type(inner) => self.is_generic(inner),
            Value::Either(parts) | Value::Both(parts) => parts.iter().any(|it| self.is_generic(it)),
            Value::Function(it) => {
                self.is_generic(&it.receiver)
                    || it.defs.iter().any(|def| self.def(*def).flags.intersects(Flags::HIDDEN))
            }
            other => other.arguments().iter().any(|it| self.is_generic(it)),
        }
    }

    pub(super) fn substitute(&self, value: &Value, substitution: &Substitution) -> Value {
        if substitution.is_empty() || !self.is_generic(value) {
            return value.clone();
        }
        let all =
            |values: &[Value]| values.iter().map(|it| self.substitute(it, substitution)).collect::<Vec<_>>();
        match value {
            Value::Given(it) => {
                Value::Given(Rc::new(Given { value: self.substitute(&it.value, substitution), ..**it }))
            }
            Value::Type(inner) => Value::type_of(self.substitute(inner, substitution)),
            Value::Either(options) => Value::join(all(options)),
            Value::Both(parts) => Value::Both(all(parts).into()),
            Value::Library(name, _) => Value::library(*name, all(value.arguments())),
            Value::Object(it) => Value::object(it.class, all(&it.arguments), it.exact),
            Value::Function(it) => {
                let earlier =
                    it.captured.iter().map(|(from, to)| (from.clone(), self.substitute(to, substitution)));
                let is_new = |(from, _): &&(Value, Value)| it.captured.iter().all(|(known, _)| known != from);
                let captured = earlier.chain(substitution.iter().filter(is_new).cloned()).collect();
                let receiver = self.substitute(&it.receiver, substitution);
                Value::Function(Rc::new(Function { captured, receiver, ..Function::clone(it) }))
            }
            _ => substitution.iter().find(|(from, _)| from == value).map_or(value, |(_, to)| to).clone(),
        }
    }

    /// How a value of a function type, or of an interface that stands for one, is called.
    pub(super) fn signature(&mut self, value: &Value) -> Option<Rc<Function>> {
        match &self.concrete(value) {
            Value::Function(function) => Some(function.clone()),
            Value::Either(options) | Value::Both(options) => {
                self.isolated(|this| options.iter().find_map(|it| this.signature(it))).0
            }
            object @ Value::Object(it) => {
                let name = match self.tables(it.class.file).functional_interfaces {
                    true => self.sole_abstract_method(it.class).unwrap_or(Name::CALL),
                    false => Name::CALL,
                };
                match self.declared_member(
                    it.class.file,
                    object,
                    name,
                    gb_syntax::symbols::Space::Function,
                )? {
                    Value::Function(function) => Some(function),
                    _ => None,
                }
            }
            _ => None,
        }
    }

    fn sole_abstract_method(&mut self, interface: Ref) -> Option<Name> {
        self.lineage(interface).iter().filter_map(Value::class).find_map(|class| {
            let methods = self.facts(class.file).members(class.def).iter();
            let mut methods = methods.filter_map(|it| self.method_of(class.file, it)).map(|it| self.def(it));
            methods.find(|it| it.flags.intersects(Flags::ABSTRACT)).map(|it| it.name)
        })
    }
}
