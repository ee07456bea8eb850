//! Judges a project: its cycles and crossings, what is new among them, and what blocks a commit.

mod ancestry;
mod fault;
mod findings;
mod ratchet;

pub use fault::Fault;
pub use findings::{Check, Finding};
pub use ratchet::{Novelty, UnruledEdge};

use crate::boundaries::{Crossings, RuleFile, UnmatchedRule};
use crate::cycles::Units;
use crate::{Cycle, ModuleGraph, Project};

pub struct Review<'a> {
    pub graph: ModuleGraph<'a>,
    pub rule_file: &'a RuleFile,
    pub cycles: Vec<Cycle>,
    pub crossings: Crossings,
    pub unmatched: Vec<UnmatchedRule>,
    pub unruled: Vec<&'a str>,
    units: Units<'a>,
}

/// What a review is measured against.
pub enum Baseline {
    /// Nothing: every fault counts.
    Absent,
    /// A revision that could not be read, and why.
    Unreadable(String),
    Compared(Box<Novelty>),
}

impl<'a> Review<'a> {
    /// When the rules restrict anything, the project must have been loaded with its symbols.
    pub fn of(project: &'a Project, rule_file: &'a RuleFile) -> Self {
        let rules = &rule_file.rules;
        let graph = ModuleGraph::new(project, &rules.declared, &rule_file.shown);
        let units = Units::of(&graph);
        Self {
            cycles: units.cycles(),
            crossings: rules.crossings(&graph),
            unmatched: rules.unmatched(&graph),
            unruled: rules.unruled(&graph),
            graph,
            rule_file,
            units,
        }
    }
}
