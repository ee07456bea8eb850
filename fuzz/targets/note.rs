//! Writing a note back keeps its text, and a second writing changes nothing.

#![no_main]

use gb_memory::note::Note;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let note = Note::parse(text);
    let again = Note::parse(&note.render());
    assert_eq!(again.body, note.body);
    assert_eq!(again.render(), note.render());
});
