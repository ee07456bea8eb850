//! Conditional raises that vanished from functions that remain.

use crate::signals::listing::Listing;
use crate::signals::matching::{Difference, Found};
use crate::signals::pair::Pair;

/// The calls of standard libraries, and of Guava, that raise when their argument is not as it should be.
const CHECKS: &[&str] = &[
    "requireNonNull", "requireNotNull", "checkNotNull", "checkArgument", "checkState", "ThrowIfNull",
    "ThrowIfNullOrEmpty", "ThrowIfNullOrWhiteSpace", "ThrowIfNegative",
];

/// The detail is the condition, for a raise that has one.
pub(super) fn removed<'a>(files: &'a [Pair]) -> Vec<Found<'a, Vec<&'a str>>> {
    let mut raises = Difference::of(files, find);
    raises.cancel(|it| (it.file, it.owner, it.detail.clone()));
    raises.cancel_edited(|_, _| true);
    // Another raise in the same place is the same guard, reworded.
    raises.cancel(|it| (it.file, it.owner));
    let remaining = Vec::from_iter(files.iter().map(|it| it.after.names()));
    let remains =
        |it: &Found<_>| files[it.file].change.after.is_some() && remaining[it.file].contains(it.owner);
    raises.gone.into_iter().filter(|it| !it.detail.is_empty() && remains(it)).collect()
}

fn find(code: &Listing) -> Vec<Found<'_, Vec<&str>>> {
    let raises = (0..code.tokens.len()).filter(|&at| raises(code, at) && !code.owner(at).is_test_code);
    let found = raises.map(|at| {
        let raise = Found::at(code, code.statement(at), Vec::new());
        let is_in_handler =
            |from: usize| code.handlers.iter().any(|it| it.head.start > from && it.body.contains(&at));
        let Some(around) = code.conditional_around(at).filter(|it| !is_in_handler(it.start)) else {
            return raise;
        };
        let guard = Found::at(code, around.start..code.statement(at).end.min(at + 200), Vec::<&str>::new());
        let condition = if around.start < at { around.start..at } else { around.clone() };
        let detail = condition.take(64).filter_map(|it| code.normalized(it)).collect();
        Found { line: guard.line, text: guard.text, detail, ..raise }
    });
    found.collect()
}

fn raises(code: &Listing, at: usize) -> bool {
    let (word, next) = (code.code(at), code.code(at + 1));
    (code.language.spec().errors.raises)(code, at) && code.before(at, 1) != "."
        || CHECKS.contains(&word) && next == "("
}
