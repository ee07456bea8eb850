//! `gb graph` and the gate, through the real binary.

#[path = "../support/mod.rs"]
mod support;
