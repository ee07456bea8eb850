//! The cycles and crossings that a change added, as the gate would judge them.

use gb_graph::Project;
use gb_graph::boundaries::{CallViolation, RuleFile, SurfaceViolation, Violation};
use gb_graph::gate::{Baseline, Check, Fault, Review, UnruledEdge};
use serde::Serialize;

#[derive(Serialize, schemars::JsonSchema)]
pub struct Coupling {
    base: String,
    new_pairs: Vec<[String; 2]>,
    new_violations: Vec<Violation>,
    new_call_violations: Vec<CallViolation>,
    new_surface_violations: Vec<SurfaceViolation>,
    pub new_unruled_edges: Vec<UnruledEdge>,
    modules: usize,
    boundaries: usize,
    /// The new cycles and crossings, one sentence each.
    pub findings: Vec<Fault>,
    /// A faulty rule is no news about this change, but it leaves a crossing unseen.
    #[serde(skip)]
    pub broken_rules: Vec<Fault>,
}

impl Coupling {
    /// `None` where there is no source.
    pub fn between(before: &Project, after: &Project, rules: &RuleFile) -> Option<Self> {
        if after.files.is_empty() {
            return None;
        }
        let review = Review::of(after, rules);
        let baseline = Baseline::Compared(Box::new(review.against(before)));
        let findings = review.findings(&baseline).into_iter().filter(|it| it.blocks);
        let (broken, findings): (Vec<_>, Vec<_>) = findings.partition(|it| it.check == Check::BrokenRule);
        let mut broken_rules = Vec::from_iter(broken.into_iter().map(|finding| finding.message));
        broken_rules.dedup();
        let Baseline::Compared(new) = baseline else { return None };
        Some(Self {
            base: match before.tree.origin() {
                gb_graph::Origin::Commit(id) => id.clone(),
                other => other.to_string(),
            },
            new_pairs: new.pairs,
            new_violations: new.crossings.imports,
            new_call_violations: new.crossings.calls,
            new_surface_violations: new.crossings.surfaces,
            new_unruled_edges: new.unruled_edges,
            modules: after.modules.len(),
            boundaries: rules.rules.forbidden.len(),
            findings: findings.into_iter().map(|it| it.message).collect(),
            broken_rules,
        })
    }
}
