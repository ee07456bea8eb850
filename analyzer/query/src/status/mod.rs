//! What is armed, what it cannot see, and what the history holds.

mod cases;
pub mod coverage;
mod frameworks;
mod overview;
mod runtimes;

pub use frameworks::FrameworkStatus;
pub use overview::Overview;
pub use runtimes::RuntimeStatus;
