//! What comes out of lists, maps, options and the other types of a language's library.

use gb_syntax::symbols::{DefKind, Inheritance, Name, Rule, Space, Yields};

use super::Resolver;
use super::hierarchy::Base;
use super::members::FUNCTION;
use super::overloads::Arguments;
use super::value::{Foreign, Value};
use crate::FileId;

const FUNCTIONS: Name = Name::of(Rule::FUNCTIONS[0]);

fn first(value: &Value) -> Value {
    value.arguments().first().cloned().unwrap_or(Value::Unknown)
}

fn last(value: &Value) -> Value {
    value.arguments().last().cloned().unwrap_or(Value::Unknown)
}

fn pair(left: Value, right: Value) -> Value {
    Value::library(Name::TUPLE, [left, right])
}

impl<'a> Resolver<'a> {
    pub(super) fn element(&mut self, file: FileId, of: &Value) -> Value {
        let tables = self.tables(file);
        self.inside(of, &mut |this, of| match of {
            Value::Library(Name::TUPLE, _) => Value::join(of.arguments().iter().cloned()),
            Value::Library(name, _) if tables.maps.contains(name) && tables.maps_yield_pairs => {
                pair(first(of), last(of))
            }
            Value::Library(..) => first(of),
            Value::Both(parts) => this.element(file, &parts[0]),
            _ => {
                match (this.call_method(file, of, &tables.next), this.call_method(file, of, &tables.iterator))
                {
                    (Some(next), _) if tables.inheritance == Inheritance::Traits => first(&next),
                    (Some(next), _) => next,
                    (None, Some(iterator)) if iterator.class() != of.class() => {
                        this.guarded(|this| this.element(file, &iterator))
                    }
                    _ => this.as_library(of).map_or(Value::Unknown, |library| this.element(file, &library)),
                }
            }
        })
    }

    pub(super) fn indexed(&mut self, file: FileId, of: &Value) -> Value {
        let tables = self.tables(file);
        self.inside(of, &mut |this, of| match of {
            Value::Library(Name::TUPLE, _) => Value::join(of.arguments().iter().cloned()),
            Value::Library(name, _) if tables.maps.contains(name) => last(of),
            Value::Library(..) => first(of),
            // Type arguments, written as a subscript.
            Value::Type(_) => of.clone(),
            Value::Function(_) if tables.compiled => of.clone(),
            Value::Object(it) if this.def(it.class).kind == DefKind::Object => {
                let members = this.facts(it.class.file).members(it.class.def).iter();
                let values: Vec<Value> =
                    members.map(|member| this.evaluate(it.class.file, member.value)).collect();
                Value::join(values.into_iter().chain([Value::Unknown]))
            }
            _ => this
                .call_method(file, of, &tables.index_operator)
                .or_else(|| this.as_library(of).map(|library| this.indexed(file, &library)))
                .unwrap_or(Value::Unknown),
        })
    }

    pub(super) fn key(&mut self, file: FileId, of: &Value) -> Value {
        let tables = self.tables(file);
        self.inside(of, &mut |this, of| match of {
            Value::Library(Name::LIST, _) => Value::PLAIN,
            Value::Library(..) => first(of),
            _ if tables.compiled => {
                this.as_library(of).map_or(Value::Unknown, |library| this.key(file, &library))
            }
            _ => Value::Unknown,
        })
    }

    pub(super) fn item(&mut self, file: FileId, of: &Value, index: u32) -> Value {
        self.inside(of, &mut |this, of| match of {
            Value::Library(Name::TUPLE, _) => {
                of.arguments().get(index as usize).cloned().unwrap_or(Value::Unknown)
            }
            _ if this.tables(file).compiled && of.arguments().len() > 1 => {
                of.arguments().get(index as usize).cloned().unwrap_or(Value::Unknown)
            }
            _ => this.indexed(file, of),
        })
    }

    /// Awaiting what is no promise gives it back, and an async function's result is written without one.
    pub(super) fn unwrapped(&mut self, file: FileId, of: &Value) -> Value {
        let tables = self.tables(file);
        Value::join(of.options().iter().map(|option| match option.bare() {
            Value::Library(name, _) if tables.wrappers.contains(name) || *name == Name::OPTION => {
                first(option)
            }
            Value::Object(_) if tables.inheritance == Inheritance::Traits => {
                let output = self.declared_member(file, option, Name::of("Output"), Space::Type);
                output.map_or(Value::Unknown, |output| self.instance(file, &output))
            }
            _ => option.clone(),
        }))
    }

    /// As [`Self::each`], for contents: what is in a value that was never seen to hold anything is unknown.
    fn inside(&mut self, of: &Value, work: &mut dyn FnMut(&mut Self, &Value) -> Value) -> Value {
        match self.each(of, work) {
            Value::Nothing => Value::Unknown,
            contents => contents,
        }
    }

    /// An object as the generic library type that it extends.
    fn as_library(&mut self, of: &Value) -> Option<Value> {
        let lineage = self.lineage(of.class()?);
        let library = lineage.iter().find(|it| matches!(it, Value::Library(_, Some(_))))?;
        self.seen_as(of, Base::of(library)?)
    }

    /// The rule for a library's function, and whether it is about the first argument.
    pub(super) fn rule_for(&self, file: FileId, foreign: &Foreign) -> Option<(Yields, bool)> {
        let tables = self.tables(file);
        let free = || tables.rule(FUNCTIONS, foreign.name, true);
        match &foreign.receiver {
            Value::Nothing => Some((free()?, true)),
            Value::Foreign(holder) => {
                Some((tables.rule(holder.name, foreign.name, true).or_else(free)?, true))
            }
            Value::Library(name, _) => Some((tables.rule(*name, foreign.name, false)?, false)),
            Value::Function(_) => Some((tables.rule(FUNCTION, foreign.name, true)?, false)),
            _ => Some((tables.rule(Name::OBJECT, foreign.name, true)?, false)),
        }
    }

    pub(super) fn library_result(&mut self, foreign: &Foreign, arguments: Arguments<'a>) -> Value {
        let (file, tables) = (arguments.file, self.tables(arguments.file));
        let argument =
            |this: &mut Self, at: Option<&_>| at.map_or(Value::Unknown, |it| this.evaluate(file, *it));
        let Some((yields, is_free)) = self.rule_for(file, foreign) else {
            return self.unruled_result(foreign, arguments);
        };
        let subject = if is_free { argument(self, arguments.list.first()) } else { foreign.receiver.clone() };
        match yields {
            Yields::Invoked => self.result(&subject, self.no_arguments(file)),
            Yields::Argument => argument(self, arguments.list.first()),
            Yields::Mapped | Yields::Result => {
                let function = argument(self, arguments.list.last());
                let result = self.result(&function, self.no_arguments(file));
                match (yields, &subject) {
                    (Yields::Result, _) => result,
                    (_, Value::Library(name, _))
                        if tables.wrappers.contains(name) || *name == Name::OPTION =>
                    {
                        Value::library(*name, [result])
                    }
                    _ => Value::list(result),
                }
            }
            Yields::Holding => match &foreign.receiver {
                Value::Foreign(holder) => self.library_value(file, holder.name, &[subject.widened()]),
                _ if is_free && arguments.list.len() == 1 && !arguments.is_open => {
                    Value::list(subject.widened())
                }
                _ => Value::list(Value::Unknown),
            },
            Yields::Instance => match &foreign.receiver {
                Value::Foreign(holder) => self.library_value(file, holder.name, &[]),
                _ => Value::Unknown,
            },
            other => self.yielded(file, other, &subject),
        }
    }

    /// A library's field, such as a pair's `first`, by the rule for a method of that name.
    pub(super) fn library_field(&mut self, file: FileId, foreign: &Foreign) -> Option<Value> {
        match self.rule_for(file, foreign) {
            Some((yields, false)) => Some(self.yielded(file, yields, &foreign.receiver)),
            _ => (self.tables(file).compiled && is_plain(&foreign.receiver)).then_some(Value::PLAIN),
        }
    }

    fn yielded(&mut self, file: FileId, yields: Yields, subject: &Value) -> Value {
        let option = |value| Value::library(Name::OPTION, [value]);
        let each = |this: &mut Self, part: fn(&Value) -> Value| this.inside(subject, &mut |_, it| part(it));
        match yields {
            Yields::Same => subject.clone(),
            Yields::Element => self.element(file, subject),
            Yields::WrappedElement => option(self.element(file, subject)),
            Yields::Last => each(self, last),
            Yields::WrappedLast => option(each(self, last)),
            Yields::First => each(self, first),
            Yields::WrappedFirst => option(each(self, first)),
            Yields::Wrapped => option(subject.clone()),
            Yields::Elements => Value::list(self.element(file, subject)),
            Yields::Keys => Value::list(each(self, first)),
            Yields::Values => Value::list(each(self, last)),
            Yields::Pairs => Value::list(pair(each(self, first), each(self, last))),
            Yields::Enumerated => Value::list(pair(Value::PLAIN, self.element(file, subject))),
            Yields::Plain => Value::PLAIN,
            _ => Value::Unknown,
        }
    }

    /// A library can give back one of the project's values only if it was given one.
    fn unruled_result(&mut self, foreign: &Foreign, arguments: Arguments) -> Value {
        let (file, tables) = (arguments.file, self.tables(arguments.file));
        let is_static = matches!(foreign.receiver, Value::Nothing | Value::Foreign(_));
        if is_static && foreign.name.is_capitalised() && !tables.capitalises_functions {
            return self.library_value(file, foreign.name, &[]);
        }
        let is_closed = tables.compiled
            && (is_static || is_plain(&foreign.receiver))
            && arguments.list.iter().all(|it| is_plain(&self.evaluate(file, *it)));
        if is_closed { Value::PLAIN } else { Value::Unknown }
    }

    /// What a library's method passes to the lambda given to it, as the arguments of a function type.
    pub(super) fn library_callback(&mut self, file: FileId, foreign: &Foreign) -> Value {
        let passed = match self.rule_for(file, foreign) {
            Some((Yields::Values, false)) => last(&foreign.receiver),
            Some((Yields::Invoked, _) | (_, true)) | None => return Value::Unknown,
            // `let` and `also` pass the receiver itself.
            Some(_) if foreign.receiver.class().is_some() && self.tables(file).functional_interfaces => {
                foreign.receiver.clone()
            }
            Some(_) => self.element(file, &foreign.receiver),
        };
        Value::list(passed)
    }
}

/// Whether a value can hold nothing of the project's.
fn is_plain(value: &Value) -> bool {
    match value.bare() {
        Value::Library(..) => value.arguments().iter().all(is_plain),
        Value::Foreign(it) => matches!(it.receiver, Value::Nothing | Value::Foreign(_)),
        Value::Nothing => true,
        _ => false,
    }
}
