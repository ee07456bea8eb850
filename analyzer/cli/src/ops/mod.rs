//! The table of operations. Each is a module that implements [`crate::operation::Operation`].

pub mod calls;
mod card;
mod changed;
mod check;
mod dead;
mod delta;
mod demo;
mod dismiss;
mod doctor;
mod env;
mod export;
mod floor;
mod graph;
mod import;
mod last;
mod list;
pub mod memory;
mod off;
mod on;
mod prune;
pub mod reference;
mod repro;
mod show;
mod snap;
mod status;
pub mod symbols;
mod sync;
mod tests;
mod unpacked;
mod who;

use crate::dispatch::{Entry, Group};

pub const GROUPS: &[Group] = &[
    Group {
        name: "memory",
        about: "Keep notes, cases and intent, and bring them back with the code",
        usual: "memory index",
    },
    Group {
        name: "memory backup",
        about: "Back up the notes and the history, and restore them",
        usual: "memory backup list",
    },
];

pub const TABLE: &[Entry] = &[
    Entry::of::<on::On>(),
    Entry::of::<off::Off>(),
    Entry::of::<env::Env>(),
    Entry::of::<status::Status>(),
    Entry::of::<doctor::Doctor>(),
    Entry::of::<last::Last>(),
    Entry::of::<list::List>(),
    Entry::of::<show::Show>(),
    Entry::of::<snap::Snap>(),
    Entry::of::<dismiss::Dismiss>(),
    Entry::of::<repro::Reproduce>(),
    Entry::of::<prune::Prune>(),
    Entry::of::<export::Export>(),
    Entry::of::<import::Import>(),
    Entry::of::<demo::Demo>(),
    Entry::of::<check::Check>(),
    Entry::of::<delta::Delta>(),
    Entry::of::<graph::Graph>(),
    Entry::of::<symbols::Symbols>(),
    Entry::of::<calls::Calls>(),
    Entry::of::<tests::Tests>(),
    Entry::of::<dead::Dead>(),
    Entry::of::<who::Who>(),
    Entry::of::<sync::Sync>(),
    Entry::of::<floor::Floor>(),
    Entry::of::<memory::index::Index>(),
    Entry::of::<memory::recall::Recall>(),
    Entry::of::<memory::context::Context>(),
    Entry::of::<memory::add::Add>(),
    Entry::of::<memory::show::Show>(),
    Entry::of::<memory::amend::Vote>(),
    Entry::of::<memory::amend::Log>(),
    Entry::of::<memory::amend::Set>(),
    Entry::of::<memory::index::Backlinks>(),
    Entry::of::<memory::forget::Forget>(),
    Entry::of::<memory::new::New>(),
    Entry::of::<memory::import::Import>(),
    Entry::of::<memory::questions::Constraints>(),
    Entry::of::<memory::questions::Ancestry>(),
    Entry::of::<memory::questions::Outstanding>(),
    Entry::of::<memory::questions::Frontier>(),
    Entry::of::<memory::lint::Lint>(),
    Entry::of::<memory::backup::Create>(),
    Entry::of::<memory::backup::List>(),
    Entry::of::<memory::backup::Verify>(),
    Entry::of::<memory::backup::Restore>(),
    Entry::of::<reference::Completions>(),
    Entry::of::<reference::Man>(),
    Entry::of::<reference::Schemas>(),
];
