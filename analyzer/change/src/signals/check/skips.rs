//! The marks that keep a test from running, or let it fail.

use gb_syntax::outline::TokenKind;

use crate::signals::listing::Listing;
use crate::signals::matching::Found;

/// The detail says that it applies always, and not under a condition.
pub(super) fn find(code: &Listing) -> Vec<Found<'_, bool>> {
    let skips = code.language.spec().tests.skips;
    let words = (0..code.tokens.len()).filter(|&at| code.is(at, TokenKind::Word));
    let skips = words.filter(|&at| code.owner(at).is_test_code && skips(code, at)).map(|at| {
        let word = code.code(at);
        let start = (at.saturating_sub(8)..=at).rfind(|it| code.tokens[*it].starts_line).unwrap_or(at);
        let names_condition = ["if", "If", "Unless", "On"].iter().any(|it| word.contains(it))
            || code.code(at + 1) == ":" && code.code(at + 2) != "true" && !code.is(at + 2, TokenKind::String);
        let is_always = !names_condition && code.conditional_around(at).is_none();
        let line_end = (at + 1..code.tokens.len()).take(40).find(|it| code.tokens[*it].starts_line);
        let shown = Found::at(code, start..line_end.unwrap_or(code.statement(at).end), is_always);
        // A skip that passes from one test to another is news; one whose reason is reworded is not.
        let owner = code.owner(at).name.as_str();
        Found { owner, key: vec![word, owner.rsplit('.').next().unwrap_or_default()], ..shown }
    });
    skips.collect()
}
