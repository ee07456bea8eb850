//! No text stops the scanners for secrets, and a token is hidden whatever stands before it.

#![no_main]

use gb_core::redact::{Names, Redactor};

libfuzzer_sys::fuzz_target!(|before: &str| {
    let token = ["ghp", "_", &"a1B2".repeat(9)].concat();
    let mut text = format!("{before} {token}");
    Redactor::new(Names::from_environment()).redact_text(&mut text);
    assert!(!text.contains(&token));
});
