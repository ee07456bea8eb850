//! The text of `gb who`.

use gb_change::worktrees::{Activity, Agent};

use crate::age;
use crate::text::some_of;
use crate::text::{BOLD, DIM, NAME, Text, WARN, count};

const CROSSINGS_SHOWN: usize = 20;
const CONSOLE_SHOWN: usize = 3;

pub(super) fn write(activity: &Activity, out: &mut Text) {
    let Activity { agents, crossings, reason, .. } = activity;
    match (agents.len(), reason.as_str()) {
        (0, "") => out.line("who: no worktree has uncommitted source or a fresh commit"),
        (0, _) => out.line(format!("who: {reason}")),
        (active, _) => out.line(format!(
            "who: {} at work, {}",
            count(active, "worktree", "worktrees"),
            count(crossings.len(), "crossing", "crossings")
        )),
    };
    agents.iter().for_each(|agent| write_agent(agent, out));
    if !crossings.is_empty() {
        out.end().styled(BOLD, "crossings").end();
    }
    for qual in crossings.iter().take(CROSSINGS_SHOWN) {
        let names = Vec::from_iter(activity.by_node[qual].touched_by());
        out.push("  ").styled(WARN, qual).push("  ").line(names.join(", "));
    }
    if crossings.len() > CROSSINGS_SHOWN {
        out.line(format!("  and {} more, which --format json lists", crossings.len() - CROSSINGS_SHOWN));
    }
    if !agents.is_empty() && !reason.is_empty() {
        out.end().styled(WARN, reason).end();
    }
}

fn write_agent(agent: &Agent, out: &mut Text) {
    let mut facts = Vec::from_iter(agent.branch.clone().filter(|branch| *branch != agent.name));
    facts.extend((!agent.same_base).then(|| format!("on another commit, {}", agent.base)));
    facts.push(format!("{} uncommitted", count(agent.files, "file", "files")));
    facts.extend((agent.off_map > 0).then(|| format!("{} not in this tree's graph", agent.off_map)));
    facts.extend(agent.seconds_ago.map(age::seconds_ago));
    out.end().styled(BOLD, &agent.name).styled(DIM, format!("  {}", facts.join(" · "))).end();
    let rows = [
        ("modules", &agent.modules),
        ("symbols", &agent.symbols),
        ("new", &agent.new_modules),
        ("which use", &agent.links),
        ("committed", &agent.committed),
        ("next to", &agent.neighbours),
    ];
    for (label, quals) in rows.into_iter().filter(|row| !row.1.is_empty()) {
        out.push(format!("  {label:<10} ")).styled(NAME, some_of(&Vec::from_iter(quals))).end();
    }
    agent.signature_changes.iter().for_each(|change| _ = out.push("  signature  ").line(change));
    if let Some(ladder) = &agent.ladder {
        let words =
            Vec::from_iter([&ladder.verdict, &ladder.reason].into_iter().filter_map(|it| it.as_str()));
        out.push("  verdict    ").line(words.join(": "));
    }
    for line in &agent.console[agent.console.len().saturating_sub(CONSOLE_SHOWN)..] {
        out.push("  console    ").styled(DIM, gb_core::text::prefix(line, 200)).end();
    }
}
