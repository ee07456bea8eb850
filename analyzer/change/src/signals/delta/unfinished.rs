//! Work that is marked as not done.

use crate::signals::listing::Listing;
use crate::signals::matching::Found;

const MARKS: &[&str] = &["TODO", "FIXME", "XXX", "HACK"];
const NOTE_CHARS: usize = 100;

pub(super) fn find(code: &Listing) -> Vec<Found<'_>> {
    let stubs = (0..code.tokens.len()).filter(|at| is_stub(code, *at));
    let stubs = stubs.map(|at| Found::at(code, code.statement(at), ()));
    stubs.chain(code.comments.iter().filter_map(|(line, text)| note(code, *line, text))).collect()
}

fn is_stub(code: &Listing, at: usize) -> bool {
    let is_stub = match code.code(at) {
        "raise" | "throw" => {
            let thrown = code.code(at + 1 + usize::from(code.code(at + 1) == "new"));
            matches!(thrown, "NotImplementedError" | "NotImplementedException" | "UnimplementedError")
        }
        _ => (code.language.spec().errors.is_stub)(code, at),
    };
    // An abstract method is finished, and a stub under a condition refuses an input.
    is_stub
        && code.conditional_around(at).is_none()
        && !(code.owner(at).tokens.start..at).take(32).any(|it| code.code(it) == "abstractmethod")
}

/// A mark counts where it opens the comment or is followed by a colon, and not in a sentence about marks.
fn note<'a>(code: &'a Listing, line: u32, comment: &'a str) -> Option<Found<'a>> {
    let words = Vec::from_iter(comment.split(|it: char| !it.is_alphanumeric()).filter(|it| !it.is_empty()));
    let is_label = |word: &str| comment.split(word).skip(1).any(|rest| rest.starts_with([':', '(']));
    let mark = (0..words.len()).find(|&at| MARKS.contains(&words[at]) && (at == 0 || is_label(words[at])))?;
    let next = code.tokens.partition_point(|it| it.line < line);
    // The lines that follow may be wrapped anew, so the opening words name it.
    let key = words[mark..].iter().copied().take(5).collect();
    let text = comment.trim().chars().take(NOTE_CHARS).collect();
    Some(Found { line, key, text, ..Found::at(code, next..next, ()) })
}
