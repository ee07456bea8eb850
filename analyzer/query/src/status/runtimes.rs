//! For each runtime: whether it is armed, and what it cannot see.

use std::collections::BTreeSet;
use std::path::Path;

use gb_arming::runtimes::{Arming, RUNTIMES};
use gb_graph::{Origin, Tree};
use gb_syntax::Language;
use serde::Serialize;

use super::frameworks::{self, FrameworkStatus};

#[derive(Serialize, schemars::JsonSchema)]
pub struct RuntimeStatus {
    pub id: &'static str,
    pub installed: bool,
    /// Its languages that the project holds.
    pub languages: Vec<&'static str>,
    pub armed: bool,
    pub arm_with: &'static str,
    /// Those that the project's manifests name.
    pub frameworks: Vec<FrameworkStatus>,
    pub limits: Vec<&'static str>,
}

pub fn survey(project: Option<&Path>, python_is_armed: bool) -> Vec<RuntimeStatus> {
    let tree = project.and_then(|root| gb_graph::open_tree(root, &Origin::Disk, true).ok());
    let present: BTreeSet<_> =
        tree.iter().flat_map(Tree::paths).filter_map(Language::of_path).map(Language::id).collect();
    let statuses = RUNTIMES.iter().map(|runtime| {
        let (armed, arm_with) = match runtime.arming {
            Arming::Environment => (python_is_armed, "gb on"),
            Arming::Variable { .. } => {
                (runtime.is_armed_here() == Some(true), gb_arming::variable::ARM_THE_SHELL)
            }
            Arming::Runner => (std::env::var_os("GB_SESSION_ID").is_some(), "gb-run COMMAND"),
        };
        let languages =
            runtime.languages.iter().copied().filter(|language| present.contains(language)).collect();
        RuntimeStatus {
            id: runtime.id,
            installed: runtime.is_installed(),
            languages,
            armed,
            arm_with,
            frameworks: tree.iter().flat_map(|tree| frameworks::of(runtime.id, tree)).collect(),
            limits: runtime.limits.to_vec(),
        }
    });
    statuses.collect()
}
