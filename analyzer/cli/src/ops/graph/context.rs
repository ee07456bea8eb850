//! `--context`: the project in a few lines, for an agent that is about to work on it.

use std::collections::BTreeMap;

use gb_graph::gate::{Baseline, Check, Review};
use gb_graph::{SkipReason, Tree};
use gb_history::{History, Scope, Stage, is_ephemeral, time_of};

use super::report::top;
use super::shape::Shape;
use super::summary::some_of;
use super::{Graph, wiring};
use crate::text::count;

const FAULTS_SHOWN: usize = 5;
const HOT_SPOTS_SHOWN: usize = 4;

/// A hook must never get in the agent's way, so a bad root says nothing.
pub fn lines(call: &Graph) -> Vec<String> {
    let Ok(tree) = call.tree() else { return Vec::new() };
    let (project, file) = call.load(tree, true);
    let review = Review::of(&project, &file);
    let lines = if call.if_changed { changes(&review) } else { map(&review) };
    std::thread::spawn(move || drop(project));
    lines
}

fn changes(review: &Review) -> Vec<String> {
    let root = &review.graph.project.root;
    let (now, before) = (Shape::of(review), Shape::stored(root));
    if before.as_ref() == Some(&now) {
        return Vec::new();
    }
    // If it cannot be stored, the next call prints the whole map again.
    let _ = now.store(root);
    match before {
        Some(before) => {
            [vec![format!("[gb] The graph of {} changed:", root.display())], now.changes_since(&before)]
                .concat()
        }
        None => map(review),
    }
}

fn map(review: &Review) -> Vec<String> {
    let (graph, project) = (&review.graph, review.graph.project);
    if project.files.is_empty() {
        return hint_for_a_new_project(&project.tree).into_iter().collect();
    }
    let totals = [
        count(graph.names.len(), "module", "modules"),
        count(graph.edges.len(), "edge", "edges"),
        count(review.cycles.len(), "cycle", "cycles"),
    ];
    let commit = project.tree.repository().and_then(gb_core::project::commit);
    let commit = commit.map(|id| format!(", commit {}", gb_core::text::prefix(&id, 7))).unwrap_or_default();
    let time = jiff::ZonedDateTime::now().strftime("%Y-%m-%d %H:%M");
    let mut lines = vec![format!("[gb] {}: {} ({time}{commit})", project.root.display(), totals.join(", "))];

    let findings = review.findings(&Baseline::Absent);
    let kinds: [(&str, &[Check]); 3] = [
        ("", &[Check::Cycle]),
        ("crossing: ", &[Check::ForbiddenImport, Check::ForbiddenCall, Check::PrivateCall]),
        ("broken rule: ", &[Check::BrokenRule]),
    ];
    for (label, checks) in kinds {
        let mut faults = findings.iter().filter(|finding| checks.contains(&finding.check));
        lines.extend(faults.by_ref().take(FAULTS_SHOWN).map(|finding| format!("{label}{}", finding.message)));
        lines.extend(
            Some(faults.count()).filter(|&rest| rest > 0).map(|rest| format!("and {rest} more: gb graph")),
        );
    }

    let (fan_in, fan_out) = graph.fans();
    for (label, counts) in [("most imported", fan_in), ("importing most", fan_out)] {
        let counts: BTreeMap<&str, usize> = graph.names.iter().copied().zip(counts).collect();
        let hot_spots = top(&counts, HOT_SPOTS_SHOWN);
        lines.extend((!hot_spots.is_empty()).then(|| format!("{label}: {}", hot_spots.join(", "))));
    }
    let nested = project.skipped.iter().filter(|it| it.reason == SkipReason::NestedProject);
    let nested: Vec<&str> = nested.map(|it| it.path.as_str()).collect();
    lines.extend((!nested.is_empty()).then(|| format!("nested projects, not read: {}", some_of(&nested))));
    let broken = project.errors().len();
    lines.extend(
        (broken > 0).then(|| format!("{} read only in part: gb graph", count(broken, "file", "files"))),
    );
    lines.extend(unread_failures(&project.tree));
    lines.extend(wiring::faults(&project.tree));
    lines
}

fn unread_failures(tree: &Tree) -> Option<String> {
    let scope = Scope { project: Some(tree.repository()?.to_owned()) };
    let mut groups = History::open().and_then(|history| history.groups(&scope)).ok()?;
    groups.retain(|group| group.stage == Stage::Captured && !is_ephemeral(group.place.as_deref()));
    let newest = groups.iter().max_by_key(|group| time_of(&group.last_ts))?;
    let unread = count(groups.len(), "unread failure", "unread failures");
    Some(format!("{unread}, the newest a {}: gb show {}", newest.type_name, newest.last_id))
}

fn hint_for_a_new_project(tree: &Tree) -> Option<String> {
    let is_described = ["SCOPE.md", "AGENTS.md"].iter().any(|name| tree.root().join(name).exists());
    (tree.repository() == Some(tree.root()) && !is_described)
        .then(|| "[gb] This repository has no code and no scope yet. `gb floor` says where to start.".into())
}
