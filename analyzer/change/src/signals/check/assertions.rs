//! Assertions as the common frameworks spell them, and how much each proves.

use std::ops::Range;

use gb_syntax::Language;
use gb_syntax::outline::TokenKind;

use crate::signals::among;
use crate::signals::listing::Listing;
use crate::signals::matching::Found;

const PREFIXES: &str = "assert Assert refute XCTAssert EXPECT_ ASSERT_ TEST_ASSERT ck_assert prop_assert \
    expectException must_ wont_";
const CALLS: &str =
    "expect expectLater expectTypeOf verify REQUIRE CHECK REQUIRE_FALSE CHECK_FALSE XCTUnwrap intercept";
const FLUENT: &str = "should Should shouldBe shouldEqual shouldNotBe mustBe ShouldBe is_expected";
/// What is called on the `t` of Go, tape, tap and AVA.
const ON_T: &str = "Error Errorf Fatal Fatalf Fail FailNow is not ok notOk true false truthy falsy equal equals \
    notEqual deepEqual notDeepEqual strictEqual same strictSame match throws rejects doesNotThrow error";
const COMPARISONS: &str = "== != === !== < > <= >= =~ ~= in";
/// Lower case and without underscores, these end the names of matchers that take no expected value.
const VAGUE: &str = "true truthy notnull notnil notnone defined instanceof isinstance assertok";
const LOOSE: &str = "approx assertAlmostEqual toBeTruthy toBeDefined toBeInstanceOf toBeCloseTo be_truthy \
    be_within assert_in_delta InDelta assertEqualsWithDelta EXPECT_NEAR ASSERT_NEAR closeTo is_truthy";

/// The detail says whether it compares anything.
pub(super) fn find(code: &Listing) -> Vec<Found<'_, bool>> {
    let found = statements(code).into_iter();
    found.map(|it| Found::at(code, it.clone(), compares(code, it))).collect()
}

/// Assertions that accept more than one result. The detail says that it accepts any.
pub(super) fn weakeners(code: &Listing) -> Vec<Found<'_, bool>> {
    let weakener = |statement: Range<usize>| {
        let is_empty = is_tautology(code, statement.clone());
        let word = statement.clone().map(|at| code.code(at)).find(|it| among(it, LOOSE));
        let key = if is_empty { "true" } else { word? };
        // Keyed by the matcher alone, so that editing its operands adds nothing.
        Some(Found { key: vec![key], ..Found::at(code, statement, is_empty) })
    };
    statements(code).into_iter().filter_map(weakener).collect()
}

fn statements(code: &Listing) -> Vec<Range<usize>> {
    let mut found: Vec<Range<usize>> = Vec::new();
    let mut done = 0;
    for at in 0..code.tokens.len() {
        if at >= done && code.is(at, TokenKind::Word) && code.owner(at).is_test_code && asserts(code, at) {
            let statement = code.statement(at);
            // A callback may hold assertions of its own.
            let block =
                statement.clone().find(|it| code.code(*it) == "{" && among(code.before(*it, 1), ") =>"));
            done = block.unwrap_or(statement.end);
            found.push(at..done);
        }
    }
    found
}

fn asserts(code: &Listing, at: usize) -> bool {
    let (word, before, next) = (code.code(at), code.before(at, 1), code.code(at + 1));
    if among(before, "def defp fn func fun function void import use const let var class new") || next == "=" {
        return false;
    }
    let is_called = among(next, "( ! . :: < {");
    let needs_no_brackets = matches!(code.language, Language::Ruby | Language::Elixir) || word == "assert";
    let has_prefix = PREFIXES.split(' ').filter_map(|it| word.strip_prefix(it)).next().is_some_and(|rest| {
        !rest.starts_with(char::is_lowercase)
            || rest == "ions"
            || word.contains('_') && !rest.starts_with("ion")
    });
    let is_imported =
        || (1..12).any(|steps| code.before(at, steps) == "import") && next != "(" && word != "assert";
    match word {
        _ if has_prefix => (is_called || needs_no_brackets && !among(next, ", } ;")) && !is_imported(),
        "raises" | "warns" => before == "." && next == "(",
        "require" => code.language == Language::Go && next == "." || before == "#",
        _ if among(word, CALLS) => among(next, "( { <") && (before != "." || code.language != Language::Rust),
        _ if among(word, FLUENT) => {
            before == "." || matches!(code.language, Language::Scala | Language::Kotlin | Language::Ruby)
        }
        "t" | "st" | "s2t" | "tt" => next == "." && among(code.code(at + 2), ON_T),
        _ => false,
    }
}

fn compares(code: &Listing, statement: Range<usize>) -> bool {
    let has_operator = statement.clone().any(|at| {
        among(code.code(at), COMPARISONS) || code.code(at) == "is" && !code.reads(at, "is not None")
    });
    let is_bare = among(code.code(statement.start), "assert refute") && code.code(statement.start + 1) != ".";
    let is_vague = statement.clone().any(|at| {
        let is_matcher = at == statement.start || among(code.before(at, 1), ". to");
        let word = code.code(at).to_lowercase().replace('_', "");
        is_matcher && (word == "ok" || VAGUE.split(' ').any(|ending| word.ends_with(ending)))
    });
    has_operator || !is_bare && !is_vague
}

fn is_tautology(code: &Listing, statement: Range<usize>) -> bool {
    let is_true = |at: usize| among(code.code(at), "True true");
    let operands = Vec::from_iter(statement.clone().skip(1).filter(|at| !among(code.code(*at), "( ) !")));
    let is_constant = match operands[..] {
        [only] => is_true(only) || code.code(only) == "1",
        [first, ..] if code.code(statement.start) == "expect" => {
            is_true(first) && code.code(first + 1) == ")"
        }
        [first, comma, _] if code.code(statement.start) == "assert" => {
            is_true(first) && code.code(comma) == ","
        }
        [dot, name, only] => code.code(dot) == "." && is_true(only) && !code.code(name).contains("alse"),
        _ => false,
    };
    is_constant || statement.into_iter().any(|at| among(code.code(at), "or ||") && is_true(at + 1))
}
