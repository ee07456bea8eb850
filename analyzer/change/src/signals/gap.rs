//! Why a changed source file was not read whole. A report holds it as an English sentence.

use std::fmt;

use gb_syntax::Problem;

use crate::diff::Side;

#[derive(Debug, Clone, PartialEq)]
pub enum Gap {
    /// The file, or a folder above it, is not the project's own.
    LeftOut(String),
    TooLarge(String),
    NotText(String),
    Unparsed {
        path: String,
        side: Side,
        problem: Problem,
        was_compared: bool,
    },
}

gb_workspace::serialize_as_text!(Gap);

impl fmt::Display for Gap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::LeftOut(path) => write!(f, "{path} is left out of the graph, and was not read."),
            Self::TooLarge(path) => write!(f, "{path} is too large to be read."),
            Self::NotText(path) => write!(f, "{path} is not a readable text file."),
            Self::Unparsed { path, side, problem, was_compared } => {
                let extent = if *was_compared { "was read in part" } else { "was not compared" };
                let when = if *side == Side::After { "now" } else { "before the change" };
                write!(f, "{path} {extent} ({when}, {problem}).")
            }
        }
    }
}
