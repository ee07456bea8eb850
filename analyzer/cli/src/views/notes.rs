//! Notes as text.

use gb_memory::note::{Kind, Summary};
use gb_query::notes::{Brief, Notes, Related};

use crate::catalogue::Localised;
use crate::text::{BOLD, DIM, GOOD, NAME, PLAIN, Text, WARN};

const NOTES_SHOWN: usize = 8;

pub fn write_as_cases(notes: &Notes, out: &mut Text) {
    write(notes, tr!("This failure was seen before"), true, out);
}

pub fn write_as_notes(notes: &Notes, out: &mut Text) {
    write(notes, tr!("Notes"), false, out);
}

fn write(notes: &Notes, heading: &str, with_text: bool, out: &mut Text) {
    if notes.is_empty() {
        return;
    }
    out.end().styled(DIM, heading).end();
    for Related { brief, opening } in notes.0.iter().take(NOTES_SHOWN) {
        let (style, label) = match brief.summary.kind {
            Some(Kind::Solution) if with_text => (GOOD, tr!("solved by")),
            Some(Kind::FailedTactic) => (WARN, tr!("tried in vain")),
            kind => (PLAIN, kind.map_or(tr!("note"), Kind::name)),
        };
        out.push("  ").styled(style, label).push(" ").styled(NAME, &brief.summary.name);
        end_with_cautions(brief, out.push(format!(": {}", brief.summary.description)));
        opening.iter().filter(|_| with_text).for_each(|line| _ = out.push("      ").styled(DIM, line).end());
    }
    if notes.0.len() > NOTES_SHOWN {
        out.styled(DIM, format!("  +{} {}", notes.0.len() - NOTES_SHOWN, tr!("more"))).end();
    }
}

/// Why it may no longer hold.
fn cautions(brief: &Brief) -> Vec<String> {
    let stale = brief.changed.iter().map(|change| format!("{}: {}", tr!("stale"), change.localised()));
    let successors = brief.summary.superseded_by.iter().map(|name| format!("superseded by {name}"));
    let archived = (brief.summary.filed == "archive").then(|| "archived".to_owned());
    stale.chain(successors).chain(brief.expired.then(|| "expired".to_owned())).chain(archived).collect()
}

fn end_with_cautions(brief: &Brief, out: &mut Text) {
    cautions(brief).iter().for_each(|caution| _ = out.styled(WARN, format!(" ({caution})")));
    out.end();
}

/// 0.7's line of the index.
pub fn write_line(brief: &Brief, out: &mut Text) {
    let Summary { name, scope, description, .. } = &brief.summary;
    end_with_cautions(brief, out.push("- ").styled(BOLD, name).push(format!(" [{scope}] — {description}")));
}

/// `T0003 [task, open] — Cache the rates`
pub fn write_intent(brief: &Brief, depth: usize, out: &mut Text) {
    let Summary { name, kind, status, description, .. } = &brief.summary;
    let labels = [kind.map_or("note", |it| it.name()), status].into_iter().filter(|it| !it.is_empty());
    out.push("  ".repeat(depth)).styled(BOLD, name);
    end_with_cautions(brief, out.push(format!(" [{}] — {description}", Vec::from_iter(labels).join(", "))));
}

pub fn write_whole(brief: &Brief, body: &str, out: &mut Text) {
    let note = &brief.summary;
    out.styled(BOLD, format!("### {}", note.name)).line(format!("  [{}/{}]", note.type_name, note.scope));
    out.line(&note.description);
    cautions(brief).iter().for_each(|caution| _ = out.styled(WARN, caution).end());
    if !body.is_empty() {
        out.end().code(body).end();
    }
    let kind = note.kind.map(|it| it.name()).filter(|kind| *kind != note.type_name).unwrap_or_default();
    let facts = [
        ("kind", kind.to_owned()),
        ("status", note.status.clone()),
        ("serves", note.serves.join(", ")),
        ("about", note.about.join(", ")),
        ("evidence", note.evidence.join(", ")),
        ("tags", note.tags.join(", ")),
        ("filed", note.filed.clone()),
        ("expires", note.expires.clone()),
    ];
    let facts = Vec::from_iter(
        facts.iter().filter(|it| !it.1.is_empty()).map(|(key, value)| format!("{key}: {value}")),
    );
    if !facts.is_empty() {
        out.end().styled(DIM, facts.join(" · ")).end();
    }
}
