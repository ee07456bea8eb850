//! What a change may have done unnoticed, read from the syntax of both versions of each file.

pub mod check;
pub mod delta;
mod gap;
mod listing;
mod matching;
mod pair;

pub use gap::Gap;
pub use pair::Pairs;
