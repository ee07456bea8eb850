//! Why a command produced no report.

use std::fmt::Display;

/// Printed on stderr. The message names the cause and, where there is one, the way out.
#[derive(Debug)]
pub struct Failure {
    pub message: String,
    pub exit_code: u8,
}

impl Failure {
    /// The call was right, and the work could not be done.
    pub fn new(message: impl Display) -> Self {
        Self { message: message.to_string(), exit_code: 1 }
    }

    /// The call itself was wrong.
    pub fn usage(message: impl Display) -> Self {
        Self { message: message.to_string(), exit_code: 2 }
    }
}
