//! The console commands, through the real binary.

#[path = "../support/mod.rs"]
mod support;
