//! A rule file is read whole, and each statement becomes a rule or is named as malformed.

#![no_main]

use gb_graph::boundaries::Rules;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let rules = Rules::parse(text);
    assert!(rules.malformed.iter().all(|statement| statement.line as usize <= text.lines().count()));
    assert!(rules.forbidden.iter().all(|arrow| rules.forbidding(&arrow.source, &arrow.target).is_some()));
});
