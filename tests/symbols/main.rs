//! `gb symbols` and `gb calls`, through the real binary.

#[path = "../support/mod.rs"]
mod support;
