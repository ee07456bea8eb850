//! For each runtime: whether it is armed, and what it cannot see.

use std::collections::BTreeSet;
use std::path::Path;

use gb_arming::runtimes::{Arming, RUNTIMES};
use gb_core::settings::localised;
use gb_graph::{Origin, Tree};
use gb_syntax::Language;
use serde::Serialize;

use super::frameworks::{self, FrameworkStatus};
use super::overview::label;
use crate::text::{DIM, GOOD, Text, WARN};

#[derive(Serialize, schemars::JsonSchema)]
pub struct RuntimeStatus {
    id: &'static str,
    installed: bool,
    /// Its languages that the project holds.
    languages: Vec<&'static str>,
    armed: bool,
    arm_with: &'static str,
    /// Those that the project's manifests name.
    frameworks: Vec<FrameworkStatus>,
    limits: Vec<&'static str>,
}

pub fn survey(project: Option<&Path>, python_is_armed: bool) -> Vec<RuntimeStatus> {
    let tree = project.and_then(|root| Tree::open(root, &Origin::Disk, true).ok());
    let present: BTreeSet<_> =
        tree.iter().flat_map(Tree::paths).filter_map(Language::of_path).map(Language::id).collect();
    let statuses = RUNTIMES.iter().map(|runtime| {
        let (armed, arm_with) = match runtime.arming {
            Arming::Environment => (python_is_armed, "gb on"),
            Arming::Variable { .. } => (runtime.is_armed_here() == Some(true), "eval \"$(gb env)\""),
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
            limits: runtime.limits.iter().map(|(english, spanish)| localised(*english, *spanish)).collect(),
        }
    });
    statuses.collect()
}

impl RuntimeStatus {
    /// Python's own state is told apart, with its interpreter.
    pub fn text(&self, in_project: bool, out: &mut Text) {
        let is_relevant = if in_project {
            !self.languages.is_empty() || !self.frameworks.is_empty()
        } else {
            self.installed
        };
        if self.id != "python" && (is_relevant || (self.armed && self.installed)) {
            match self.armed {
                true => label(out, self.id).styled(GOOD, localised("on", "activada")),
                false => label(out, self.id).styled(
                    WARN,
                    format!(
                        "{}: {}",
                        localised("off; arm it with", "desactivada; se activa con"),
                        self.arm_with
                    ),
                ),
            };
            out.line(if self.languages.is_empty() {
                String::new()
            } else {
                format!("  ({})", self.languages.join(", "))
            });
        }
        frameworks::text(&self.frameworks, out);
        for limit in self.limits.iter().filter(|_| is_relevant) {
            label(out, "").styled(DIM, limit).end();
        }
    }
}
