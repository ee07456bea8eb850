//! The marks that keep a test from running, or let it fail.

use gb_syntax::Language;
use gb_syntax::outline::TokenKind;

use crate::signals::among;
use crate::signals::listing::Listing;
use crate::signals::matching::Found;

/// The detail says that it applies always, and not under a condition.
pub(super) fn find(code: &Listing) -> Vec<Found<'_, bool>> {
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

fn skips(code: &Listing, at: usize) -> bool {
    let (word, before, next) = (code.code(at), code.before(at, 1), code.code(at + 1));
    let on = |receivers: &str| before == "." && among(code.before(at, 2), receivers);
    let is_option = || word == "skip" && next == ":" && code.code(at + 2) != "false";
    match code.language {
        Language::Python => {
            let names = "skip skipif xfail skipIf skipUnless skipTest SkipTest expectedFailure";
            among(word, names)
                && (among(before, "@ raise") || on("mark pytest unittest") || word == "skipTest")
        }
        Language::JavaScript | Language::TypeScript | Language::Tsx => {
            among(word, "skip todo failing fails fixme skipIf only")
                && on("it test describe context suite this t concurrent serial")
                || among(word, "xit xtest xdescribe xcontext fit fdescribe")
                    && among(next, "( .")
                    && before != "."
                || is_option() && code.before(at, 2) == "," && code.is(at.wrapping_sub(3), TokenKind::String)
        }
        Language::Go => among(word, "Skip Skipf SkipNow") && on("t b tb )") && next == "(",
        Language::Rust => word == "ignore" && (before == "[" || before == "," && among(next, ") =")),
        Language::Java | Language::Kotlin | Language::Scala => {
            before == "@" && (word == "Ignore" || word.starts_with("Disabled"))
                || code.language == Language::Scala && word == "ignore" && among(next, "( {") && before != "."
        }
        Language::CSharp => {
            word == "Ignore" && (before == "[" || on("Assert")) || word == "Skip" && next == "="
        }
        Language::C | Language::Cpp => {
            among(word, "GTEST_SKIP TEST_IGNORE TEST_IGNORE_MESSAGE SKIP") || word.starts_with("DISABLED_")
        }
        Language::Swift => word.starts_with("XCTSkip") || word == "disabled" && on("( ,"),
        Language::Ruby | Language::Lua => {
            among(word, "skip pending xit xspecify xdescribe xcontext")
                && code.starts_statement(at)
                && !among(next, "= . :")
        }
        Language::Php => among(word, "markTestSkipped markTestIncomplete") && next == "(",
        Language::Elixir => {
            word == "skip" && (1..=2).any(|it| among(code.before(at, it), "tag moduletag describetag"))
        }
        Language::Dart => is_option() || word == "Skip" && before == "@",
    }
}
