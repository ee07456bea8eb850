//! Architecture decision records, in Nygard's form or MADR's, taken in as decisions.

use std::path::PathBuf;

use serde::Serialize;

use super::Home;
use super::adr_layout::{first_number, own_name, record_files};
use crate::note::{Kind, Note, links};
use crate::writer::Writer;
use crate::{Draft, Error, Memory, Project};

const SUCCEEDED: &[&str] = &["superseded by", "superceded by", "replaced by"];
const STATES: &[(&str, &[&str])] = &[
    ("superseded", &["superseded", "superceded", "replaced", "sustituid", "reemplazad"]),
    ("deprecated", &["deprecated", "obsolet", "withdrawn"]),
    ("rejected", &["rejected", "rechazad", "declined"]),
    ("accepted", &["accepted", "approved", "aceptad", "adopted", "implemented"]),
    ("proposed", &["proposed", "draft", "pending", "propuest", "review", "open"]),
];

#[derive(Default, Serialize, schemars::JsonSchema)]
pub struct Imported {
    /// Each new decision's id, and its source.
    pub created: Vec<(String, String)>,
    /// Sources that were imported before, and are left as they are.
    pub known: Vec<String>,
    pub unreadable: Vec<(String, String)>,
    #[serde(rename = "redacted")]
    pub is_redacted: bool,
}

struct Record {
    source: String,
    number: Option<u32>,
    id: String,
    /// `None` when it was imported before.
    note: Option<Note>,
}

impl Memory {
    /// With no paths, the usual folders are read. The records themselves are not touched.
    pub fn import_adrs(project: Project, home: Option<Home>, paths: &[PathBuf]) -> Result<Imported, Error> {
        let files = record_files(&project, paths)?;
        let folder = Home::folder(home, &project);
        let writer = Writer::lock(&folder, false)?;
        let memory = Self::open(project)?;
        let (mut imported, mut records) = (Imported::default(), Vec::new());
        for file in files {
            let source =
                memory.project.relative(&file).unwrap_or_else(|| file.to_string_lossy().into_owned());
            let number = first_number(own_name(&source));
            let earlier = memory.ids().find(|id| !memory.is_in_vault(*id) && memory[*id].source == source);
            match (earlier, Note::read(&file)) {
                (Some(id), _) => {
                    records.push(Record { source, number, id: memory[id].name.clone(), note: None })
                }
                (None, Ok(note)) => {
                    let promised = Vec::from_iter(records.iter().map(|it: &Record| it.id.clone()));
                    let id = memory.free_id(Kind::Decision, number, &promised);
                    records.push(Record { source, number, id, note: Some(note) });
                }
                (None, Err(error)) => imported.unreadable.push((source, error.to_string())),
            }
        }
        for record in &records {
            let Some(adr) = &record.note else {
                imported.known.push(record.source.clone());
                continue;
            };
            let mut draft =
                Draft { description: title(adr, &record.source), body: adr.body.clone(), ..Draft::default() };
            imported.is_redacted |= draft.redact(&mut []);
            let mut note = decision(record, &status_text(adr), &records);
            draft.write_into(&mut note, &memory)?;
            writer.save(&folder.join(format!("{}.md", record.id)), &note)?;
            imported.created.push((record.id.clone(), record.source.clone()));
        }
        Ok(imported)
    }
}

fn decision(record: &Record, status: &str, all: &[Record]) -> Note {
    // "Accepted. Replaced the rejected ADR 3" is accepted, unless a successor is named.
    let has_successor = SUCCEEDED.iter().any(|it| status.contains(it));
    let opening = |line: &str| {
        let found = STATES
            .iter()
            .filter_map(|state| Some((state.1.iter().filter_map(|word| line.find(word)).min()?, state)));
        found.min_by_key(|(at, _)| *at).map(|(_, state)| state)
    };
    let of_lines = Vec::from_iter(status.lines().filter_map(opening));
    let stated =
        if has_successor { STATES.first() } else { STATES.iter().find(|state| of_lines.contains(state)) };
    let mut note = Note::of_intent(&record.id, Kind::Decision, stated.map(|(state, _)| *state));
    note.header.set_text("source", &record.source);
    for (key, phrases) in [("superseded_by", SUCCEEDED), ("supersedes", &["supersedes", "supercedes"])] {
        let mentions = status.lines().flat_map(|line| phrases.iter().filter_map(|it| line.split_once(it)));
        let others = mentions.filter_map(|(_, mention)| mentioned(mention, record, all));
        note.header.extend_list(key, others.map(|other| links::to(&other.id)));
    }
    note
}

/// By the file that a link names, since its label may hold any number; else by number.
fn mentioned<'a>(mention: &str, from: &Record, all: &'a [Record]) -> Option<&'a Record> {
    let folder = |it: &Record| it.source.rfind(own_name(&it.source)).map(|at| it.source[..at].to_owned());
    let beside = || all.iter().filter(|it| it.id != from.id && folder(it) == folder(from));
    let target = mention.split_once("](").and_then(|(_, rest)| rest.split([')', '#']).next()).map(own_name);
    let linked = target.and_then(|name| beside().find(|it| own_name(&it.source).to_lowercase() == name));
    linked.or_else(|| {
        let number = first_number(target.filter(|it| first_number(it).is_some()).unwrap_or(mention))?;
        beside().find(|it| it.number == Some(number))
    })
}

/// Without the number that it may open with.
fn title(adr: &Note, source: &str) -> String {
    let heading = plain_lines(adr).iter().find_map(|line| line.strip_prefix("# ")).map(str::to_owned);
    let title =
        heading.or(Some(adr.header.text("title"))).filter(|it| !it.is_empty()).unwrap_or(source.into());
    let numbered = title.strip_prefix("ADR").unwrap_or(&title).trim_start_matches(['-', ' ']);
    let rest = numbered.trim_start_matches(|it: char| it.is_ascii_digit());
    let words =
        rest.trim_start().strip_prefix(['.', ':', '-', '–', '—']).filter(|_| rest.len() < numbered.len());
    words.filter(|it| it.starts_with(' ')).unwrap_or(&title).trim().to_owned()
}

/// In lower case: the header's status, a `Status:` line, or a section of that name.
fn status_text(adr: &Note) -> String {
    let (mut text, mut is_inside) = (adr.header.text("status"), false);
    for line in plain_lines(adr).iter().map(|line| line.to_lowercase()) {
        let bare = line.trim_start_matches(['#', '*', '-', '_', '|', ' ']);
        let rest = bare
            .strip_prefix("status")
            .or(bare.strip_prefix("estado"))
            .map(|it| it.trim_start_matches(['*', '_', ' ']));
        if line.starts_with('#') {
            is_inside = rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(':'));
        }
        // A later `status:` is the record's subject, such as a field of an API.
        let is_first = || text.is_empty() && rest.is_some_and(|rest| rest.starts_with([':', '|']));
        if is_inside || is_first() || bare.starts_with("superseded by") || bare.starts_with("supersedes") {
            text = format!("{text}\n{line}");
        }
    }
    text.to_lowercase()
}

/// With plain spaces, and with each underlined heading in the form that begins with `#`.
fn plain_lines(adr: &Note) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    // Templates list every status in a comment.
    let mut parts = adr.body.split("<!--");
    let shown = String::from_iter(
        parts.next().into_iter().chain(parts.map(|part| part.split_once("-->").map_or(part, |it| it.1))),
    );
    for line in shown.lines().map(|line| line.trim().replace(char::is_whitespace, " ")) {
        let underlines = |mark| line.len() > 1 && line.chars().all(|it| it == mark);
        match lines.last_mut().filter(|above| above.starts_with(char::is_alphanumeric)) {
            Some(above) if underlines('=') => above.insert_str(0, "# "),
            Some(above) if underlines('-') => above.insert_str(0, "## "),
            _ => lines.push(line),
        }
    }
    lines
}
