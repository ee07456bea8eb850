//! Which files are tests, which of them a change can affect, and how they are run.
//!
//! All that gb knows of a test runner is in its file under `runners/`. Whatever the selection cannot
//! account for selects every test, and says why. A run that ran no test is never green. The project's
//! code is run only by [`run`] and [`learn`].

pub mod learn;
pub mod run;
mod runners;
pub mod selection;
mod suite;

use gb_workspace::paths;
pub use runners::TestCommand;
pub use suite::{Suite, TestFile};
