//! What a change may have done unnoticed, read from the syntax of both versions of each file.

pub mod check;
pub mod delta;
mod listing;
mod matching;
mod pair;

pub use pair::Pairs;

/// Whether a word is in a list that is written with spaces between.
fn among(word: &str, list: &str) -> bool {
    list.split(' ').any(|it| it == word)
}
