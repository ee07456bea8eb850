//! Signatures that changed under callers that did not.

use gb_graph::symbols::Reach;
use gb_syntax::symbols::{DefKind, Flags, Parameter};

use super::{Detail, Evidence, Flag, Wave};
use crate::signals::pair::Pair;

pub(super) fn flags(files: &[Pair], wave: &Wave) -> Vec<Flag> {
    let (graph, mut flags) = (wave.graph, Vec::new());
    for pair in files {
        let Some(file) = graph.project().file_at(pair.change.path()) else { continue };
        let (before, after) = (&pair.before.facts, &pair.after.facts);
        let (old_units, new_units) = (pair.before.unique_units(), pair.after.unique_units());
        for symbol in graph.symbols_in(file) {
            let (name, Some(calls)) = (graph.card(symbol).path, wave.calls.get(&symbol)) else { continue };
            let [Some(old), Some(new)] = [&old_units, &new_units].map(|it| it.get(name)?.def) else {
                continue;
            };
            let are_functions =
                [before.def(old), after.def(new)].iter().all(|it| it.kind == DefKind::Function);
            // A test's parameters are filled by its runner.
            let is_judged = are_functions && !new_units[name].is_test;
            if !is_judged || !breaks_calls(before.parameters(old), after.parameters(new)) {
                continue;
            }
            let calls =
                Vec::from_iter(calls.iter().filter(|it| it.reach == Reach::Certain && it.caller != symbol));
            if calls.is_empty() || calls.iter().any(|it| wave.calls.contains_key(&it.caller)) {
                continue;
            }
            let (was, now) = (before.label(old).signature, after.label(new).signature);
            let detail =
                Detail::SignatureChanged { qual: graph.qual(symbol), was: was.into(), now: now.into() };
            let sites = calls.iter().map(|call| Evidence::Call {
                caller: graph.qual(call.caller),
                file: graph.project()[call.caller.file].path.clone(),
                line: call.line,
            });
            flags.push(Flag::new(pair.change.path(), graph.line(symbol), detail, sites));
        }
    }
    flags
}

fn breaks_calls(old: &[Parameter], new: &[Parameter]) -> bool {
    let required = |all: &[Parameter]| {
        all.iter().filter(|it| !it.flags.intersects(Flags::OPTIONAL | Flags::VARIADIC)).count()
    };
    let lost_keyword =
        old.iter().any(|it| it.flags.intersects(Flags::KEYWORD) && new.iter().all(|now| now.name != it.name));
    let takes_the_rest = new.iter().any(|it| it.flags.intersects(Flags::VARIADIC));
    required(new) > required(old) || !takes_the_rest && (new.len() < old.len() || lost_keyword)
}
