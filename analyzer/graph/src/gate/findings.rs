//! The verdict: every fault with its place, and whether it blocks.

use std::collections::BTreeSet;

use serde::Serialize;

use super::{Baseline, Fault, Review};
use crate::Cycle;
use crate::boundaries::Crossings;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, schemars::JsonSchema)]
pub struct Finding {
    pub check: Check,
    pub message: Fault,
    pub file: Option<String>,
    pub line: Option<u32>,
    pub blocks: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Check {
    NothingRead,
    BrokenRule,
    Cycle,
    ForbiddenImport,
    ForbiddenCall,
    PrivateCall,
}

impl Finding {
    /// The way round, when the finding is a cycle.
    pub fn cycle(&self) -> Option<&Cycle> {
        if let Fault::Cycle(cycle) = &self.message { Some(cycle) } else { None }
    }

    pub fn new(check: Check, message: Fault, place: Option<(&str, u32)>) -> Self {
        let (file, line) = place.map(|(file, line)| (file.to_owned(), line)).unzip();
        Self { check, message, file, line, blocks: true }
    }
}

impl Review<'_> {
    /// Blocking ones first.
    pub fn findings(&self, baseline: &Baseline) -> Vec<Finding> {
        let mut findings = self.faults_of_setup();
        let new = match baseline {
            Baseline::Compared(novelty) => Some(novelty),
            _ => None,
        };
        for cycle in &self.cycles {
            let as_new = new.and_then(|it| it.cycles.iter().find(|other| other.modules == cycle.modules));
            let blocks = as_new.is_some() || matches!(baseline, Baseline::Absent);
            findings.push(Finding { blocks, ..of_cycle(as_new.unwrap_or(cycle)) });
        }
        let blocking: Option<BTreeSet<String>> =
            new.map(|it| of_crossings(&it.crossings).map(|finding| finding.message.to_string()).collect());
        findings.extend(of_crossings(&self.crossings).map(|finding| Finding {
            blocks: blocking.as_ref().is_none_or(|messages| messages.contains(&finding.message.to_string())),
            ..finding
        }));
        findings.sort_by_key(|finding| (!finding.blocks, finding.check));
        findings
    }

    /// What makes a pass meaningless, and so blocks however old it is.
    fn faults_of_setup(&self) -> Vec<Finding> {
        let file = self.rule_file;
        let broken = |message, line: Option<u32>| {
            Finding::new(Check::BrokenRule, Fault::Setup(message), line.map(|it| (&*file.shown, it)))
        };
        let mut findings = Vec::new();
        if self.graph.project.files.is_empty() {
            let message = format!(
                "no source file was read from {}, so nothing was checked",
                self.graph.project.tree.origin()
            );
            findings.push(Finding::new(Check::NothingRead, Fault::Setup(message), None));
        }
        findings.extend(file.error.clone().map(|error| broken(error, None)));
        findings.extend(file.elsewhere.as_ref().map(|other| {
            let advice = "run the gate from its folder, name it with --boundaries, or remove it";
            broken(format!("the rules in {} are not in force: {advice}", other.display()), None)
        }));
        for malformed in &file.rules.malformed {
            let text = gb_core::text::prefix(&malformed.text, 100);
            findings.push(broken(format!("{text}: {}", malformed.reason), Some(malformed.line)));
        }
        let unmatched: BTreeSet<_> = self.unmatched.iter().map(|it| (it.line, it.name.as_str())).collect();
        for (line, name) in unmatched {
            let hint = self.nearest_name(name).map(|it| format!("; did you mean {it}?")).unwrap_or_default();
            findings.push(broken(format!("{name} matches no module{hint}"), Some(line)));
        }
        findings
    }

    /// A name that differs by a slip, or by the folders in front of it.
    fn nearest_name(&self, wrong: &str) -> Option<&str> {
        let wrong = wrong.replace("::", ".").replace(['/', '\\'], ".").to_lowercase();
        let wrong = wrong.trim_matches('.').trim_start_matches("src.");
        let prefixes = self
            .graph
            .names
            .iter()
            .flat_map(|name| name.match_indices('.').map(|(at, _)| &name[..at]).chain([*name]));
        let distance = |name: &str| match name.to_lowercase() {
            name if name.strip_suffix(wrong).is_some_and(|front| front.ends_with('.')) => 1,
            name if name.len().abs_diff(wrong.len()) > 3 => usize::MAX,
            name => strsim::damerau_levenshtein(&name, wrong),
        };
        let nearest = prefixes.collect::<BTreeSet<_>>().into_iter().map(|it| (distance(it), it)).min();
        nearest.filter(|(distance, _)| *distance <= (wrong.len() / 3).min(3)).map(|(_, name)| name)
    }
}

fn of_cycle(cycle: &Cycle) -> Finding {
    Finding::new(
        Check::Cycle,
        Fault::Cycle(cycle.clone()),
        cycle.path.first().map(|step| (&*step.file, step.line)),
    )
}

fn of_crossings(crossings: &Crossings) -> impl Iterator<Item = Finding> {
    let imports = crossings
        .imports
        .iter()
        .map(|it| Finding::new(Check::ForbiddenImport, Fault::Import(it.clone()), Some((&it.file, it.line))));
    let calls = crossings
        .calls
        .iter()
        .map(|it| Finding::new(Check::ForbiddenCall, Fault::Call(it.clone()), Some((&it.file, it.line))));
    let surfaces = crossings
        .surfaces
        .iter()
        .map(|it| Finding::new(Check::PrivateCall, Fault::Surface(it.clone()), Some((&it.file, it.line))));
    imports.chain(calls).chain(surfaces)
}
