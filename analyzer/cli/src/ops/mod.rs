//! The table of operations. Each is a module that implements [`crate::operation::Operation`].

mod calls;
mod graph;
mod symbols;

use crate::dispatch::Entry;

pub const TABLE: &[Entry] =
    &[Entry::of::<graph::Graph>(), Entry::of::<symbols::Symbols>(), Entry::of::<calls::Calls>()];
