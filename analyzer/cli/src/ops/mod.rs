//! The table of operations. Each is a module that implements [`crate::operation::Operation`].

pub mod calls;
mod graph;
pub mod symbols;

use crate::dispatch::Entry;

pub const TABLE: &[Entry] =
    &[Entry::of::<graph::Graph>(), Entry::of::<symbols::Symbols>(), Entry::of::<calls::Calls>()];
