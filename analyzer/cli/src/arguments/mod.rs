//! The arguments that several commands share.

mod change;
mod python;
mod shell;

pub use change::ChangeArgs;
pub use python::PythonChoice;
pub use shell::Shell;
