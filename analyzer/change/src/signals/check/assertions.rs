//! Assertions as the common frameworks spell them, and how much each proves.

use std::ops::Range;

use gb_syntax::Language;
use gb_syntax::outline::TokenKind;

use crate::signals::listing::Listing;
use crate::signals::matching::Found;

const PREFIXES: &[&str] = &[
    "assert", "Assert", "refute", "XCTAssert", "EXPECT_", "ASSERT_", "TEST_ASSERT", "ck_assert",
    "prop_assert", "expectException", "must_", "wont_",
];
const CALLS: &[&str] = &[
    "expect", "expectLater", "expectTypeOf", "verify", "REQUIRE", "CHECK", "REQUIRE_FALSE", "CHECK_FALSE",
    "XCTUnwrap", "intercept",
];
const FLUENT: &[&str] =
    &["should", "Should", "shouldBe", "shouldEqual", "shouldNotBe", "mustBe", "ShouldBe", "is_expected"];
/// What is called on the `t` of Go, tape, tap and AVA.
const ON_T: &[&str] = &[
    "Error", "Errorf", "Fatal", "Fatalf", "Fail", "FailNow", "is", "not", "ok", "notOk", "true", "false",
    "truthy", "falsy", "equal", "equals", "notEqual", "deepEqual", "notDeepEqual", "strictEqual", "same",
    "strictSame", "match", "throws", "rejects", "doesNotThrow", "error",
];
const COMPARISONS: &[&str] = &["==", "!=", "===", "!==", "<", ">", "<=", ">=", "=~", "~=", "in"];
/// Lower case and without underscores, these end the names of matchers that take no expected value.
const VAGUE: &[&str] =
    &["true", "truthy", "notnull", "notnil", "notnone", "defined", "instanceof", "isinstance", "assertok"];
const LOOSE: &[&str] = &[
    "approx", "assertAlmostEqual", "toBeTruthy", "toBeDefined", "toBeInstanceOf", "toBeCloseTo", "be_truthy",
    "be_within", "assert_in_delta", "InDelta", "assertEqualsWithDelta", "EXPECT_NEAR", "ASSERT_NEAR",
    "closeTo", "is_truthy",
];

/// The detail says whether it compares anything.
pub(super) fn find(code: &Listing) -> Vec<Found<'_, bool>> {
    let found = statements(code).into_iter();
    found.map(|it| Found::at(code, it.clone(), compares(code, it))).collect()
}

/// Assertions that accept more than one result. The detail says that it accepts any.
pub(super) fn weakeners(code: &Listing) -> Vec<Found<'_, bool>> {
    let weakener = |statement: Range<usize>| {
        let is_empty = is_tautology(code, statement.clone());
        let word = statement.clone().map(|at| code.code(at)).find(|it| LOOSE.contains(it));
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
            let block = statement
                .clone()
                .find(|it| code.code(*it) == "{" && matches!(code.before(*it, 1), ")" | "=>"));
            done = block.unwrap_or(statement.end);
            found.push(at..done);
        }
    }
    found
}

fn asserts(code: &Listing, at: usize) -> bool {
    let ((word, before, next), conventions) = (code.around(at), &code.language.spec().tests);
    if matches!(
        before,
        "def"
            | "defp"
            | "fn"
            | "func"
            | "fun"
            | "function"
            | "void"
            | "import"
            | "use"
            | "const"
            | "let"
            | "var"
            | "class"
            | "new"
    ) || next == "="
    {
        return false;
    }
    let is_called = matches!(next, "(" | "!" | "." | "::" | "<" | "{");
    let needs_no_brackets = conventions.asserts_without_brackets || word == "assert";
    let has_prefix = PREFIXES.iter().filter_map(|it| word.strip_prefix(it)).next().is_some_and(|rest| {
        !rest.starts_with(char::is_lowercase)
            || rest == "ions"
            || word.contains('_') && !rest.starts_with("ion")
    });
    let is_imported =
        || (1..12).any(|steps| code.before(at, steps) == "import") && next != "(" && word != "assert";
    match word {
        _ if has_prefix => {
            (is_called || needs_no_brackets && !matches!(next, "," | "}" | ";")) && !is_imported()
        }
        "raises" | "warns" => before == "." && next == "(",
        "require" => code.language == Language::Go && next == "." || before == "#",
        _ if CALLS.contains(&word) => {
            matches!(next, "(" | "{" | "<") && (before != "." || code.language != Language::Rust)
        }
        _ if FLUENT.contains(&word) => before == "." || conventions.has_infix_matchers,
        "t" | "st" | "s2t" | "tt" => next == "." && ON_T.contains(&code.code(at + 2)),
        _ => false,
    }
}

fn compares(code: &Listing, statement: Range<usize>) -> bool {
    let has_operator = statement.clone().any(|at| {
        COMPARISONS.contains(&code.code(at))
            || code.code(at) == "is" && !code.reads(at, &["is", "not", "None"])
    });
    let is_bare =
        matches!(code.code(statement.start), "assert" | "refute") && code.code(statement.start + 1) != ".";
    let is_vague = statement.clone().any(|at| {
        let is_matcher = at == statement.start || matches!(code.before(at, 1), "." | "to");
        let word = code.code(at).to_lowercase().replace('_', "");
        is_matcher && (word == "ok" || VAGUE.iter().any(|ending| word.ends_with(ending)))
    });
    has_operator || !is_bare && !is_vague
}

fn is_tautology(code: &Listing, statement: Range<usize>) -> bool {
    let is_true = |at: usize| matches!(code.code(at), "True" | "true");
    let operands =
        Vec::from_iter(statement.clone().skip(1).filter(|at| !matches!(code.code(*at), "(" | ")" | "!")));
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
    is_constant || statement.into_iter().any(|at| matches!(code.code(at), "or" | "||") && is_true(at + 1))
}
