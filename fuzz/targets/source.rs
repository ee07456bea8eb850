//! The first byte picks a language. Reading more of a file never changes what its imports are.

#![no_main]

use gb_syntax::{Extent, Language};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((&choice, code)) = input.split_first() else { return };
    let language = Language::ALL[usize::from(choice) % Language::ALL.len()];
    let (facts, _) = gb_syntax::read_with_outline(language.into(), code);
    assert_eq!(gb_syntax::read(language, code, Extent::Uses).imports, facts.imports);
    assert_eq!(gb_syntax::read(language, code, Extent::Imports).imports, facts.imports);
});
