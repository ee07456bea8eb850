//! Faults in the notes, and the mending of those that take no judgement.

use std::collections::HashMap;
use std::path::PathBuf;

use serde::Serialize;

use crate::code::Fingerprints;
use crate::folder::CONTENTS;
use crate::intent::runs_backwards;
use crate::note::{Kind, Layer, links};
use crate::writer::Writer;
use crate::{Amendment, Error, Memory, NoteId};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Rule {
    Unreadable,
    BadValue,
    DuplicateId,
    BrokenLink,
    AgainstDirection,
    Circle,
    Orphan,
    Stale,
    Expired,
    OneSided,
    OutdatedContents,
}

impl Rule {
    pub fn name(self) -> &'static str {
        match self {
            Self::Unreadable => "unreadable",
            Self::BadValue => "bad value",
            Self::DuplicateId => "duplicate id",
            Self::BrokenLink => "broken link",
            Self::AgainstDirection => "against the direction",
            Self::Circle => "circle",
            Self::Orphan => "orphan",
            Self::Stale => "stale",
            Self::Expired => "expired",
            Self::OneSided => "one-sided",
            Self::OutdatedContents => "outdated",
        }
    }
}

#[derive(Serialize, schemars::JsonSchema)]
pub struct Finding {
    pub rule: Rule,
    pub path: PathBuf,
    pub detail: String,
    /// Whether `fix` mends it.
    #[serde(rename = "fixable")]
    pub is_fixable: bool,
    #[serde(skip)]
    mend: Option<Mend>,
}

enum Mend {
    Relink { note: NoteId, from: String, to: String },
    Amend(NoteId, Amendment),
    Contents,
}

impl Memory {
    pub fn lint(&self) -> Vec<Finding> {
        let unreadable =
            self.faults().into_iter().map(|(path, fault)| Finding::new(Rule::Unreadable, path, fault, None));
        let mut findings = Vec::from_iter(unreadable);
        let (mut by_name, mut by_letters): (HashMap<_, Vec<_>>, HashMap<_, Vec<_>>) = Default::default();
        for id in self.sorted(|_| true) {
            by_name.entry(links::key(&self[id].name)).or_default().push(id);
            by_letters.entry(letters(&self[id].name)).or_default().push(id);
        }
        let today = Fingerprints::of_project(&self.project.root);
        for id in self.ids() {
            let note = &self[id];
            let mut report =
                |rule, detail, mend| findings.push(Finding::new(rule, self.path(id), detail, mend));
            if let Some(first) = by_name[&links::key(&note.name)].first().filter(|first| **first != id) {
                report(
                    Rule::DuplicateId,
                    format!("{} also names {}", note.name, self.path(*first).display()),
                    None,
                );
            }
            // Another project's note may link to intent that is not in sight from here.
            let is_out_of_sight = |link: &str| self.is_foreign(id) && is_intent_id(link);
            for link in note.links.iter().filter(|link| self.linked(link).is_none() && !is_out_of_sight(link))
            {
                let meant = by_letters
                    .get(&letters(link))
                    .filter(|all| all.len() == 1)
                    .map(|all| self[all[0]].stem());
                let hint = meant.map(|name| format!("; it means [[{name}]]")).unwrap_or_default();
                let mend =
                    meant.map(|name| Mend::Relink { note: id, from: link.clone(), to: name.to_owned() });
                report(Rule::BrokenLink, format!("[[{link}]] leads nowhere{hint}"), mend);
            }
            self.lint_intent(id, &mut report);
            if !note.expires.is_empty() && note.expiry().is_none() {
                report(
                    Rule::BadValue,
                    format!("it expires on `{}`, which is not a date such as 2030-01-31", note.expires),
                    None,
                );
            }
            if note.is_expired() && note.filed != "archive" {
                let archive = Mend::Amend(id, Amendment::File("archive".into()));
                report(Rule::Expired, format!("it expired after {}", note.expires), Some(archive));
            }
            for stale in
                self.staleness(id, &today).into_iter().filter(|_| note.is_live() && !self.is_retired(id))
            {
                report(Rule::Stale, stale.to_string(), None);
            }
        }
        let contents = self.vault().join(CONTENTS);
        if std::fs::read(&contents).is_ok_and(|text| {
            !gb_workspace::encoding::text(&text).lines().eq(self.contents(None, None).lines())
        }) {
            let detail = "it does not list today's notes".to_owned();
            findings.push(Finding::new(Rule::OutdatedContents, contents, detail, Some(Mend::Contents)));
        }
        findings.sort_by(|one, other| (one.rule, &one.path).cmp(&(other.rule, &other.path)));
        findings
    }

    fn lint_intent(&self, id: NoteId, report: &mut impl FnMut(Rule, String, Option<Mend>)) {
        let note = &self[id];
        let Some(kind) = note.kind.filter(|_| note.is_intent()) else { return };
        if !kind.states().is_empty() && !kind.states().contains(&note.status.as_str()) {
            report(
                Rule::BadValue,
                format!("its status is `{}`, not one of {}", note.status, kind.states().join(", ")),
                None,
            );
        }
        for other in self.all_linked(&note.serves) {
            if runs_backwards(note.kind, self[other].kind) {
                let theirs = self[other].kind.map_or("note", Kind::name);
                report(
                    Rule::AgainstDirection,
                    format!("this {} serves {}, a {theirs}", kind.name(), self[other].name),
                    None,
                );
            } else if self.leads_to(other, id, |it| &it.serves) {
                report(Rule::Circle, format!("it serves {}, which serves it", self[other].name), None);
            }
        }
        for other in
            self.all_linked(&note.blocked_by).filter(|other| self.leads_to(*other, id, |it| &it.blocked_by))
        {
            report(Rule::Circle, format!("it waits for {}, which waits for it", self[other].name), None);
        }
        if self.layer(id) != Some(Layer::Intent) && note.is_live() && !self.ancestry(id).is_explained {
            report(Rule::Orphan, format!("no goal or decision explains this {}", kind.name()), None);
        }
        for successor in self.successors(id) {
            if note.status != "superseded" || self.all_linked(&note.superseded_by).all(|it| it != successor) {
                let name = self[successor].name.clone();
                let detail = format!("{name} supersedes it, and it does not say so");
                report(Rule::OneSided, detail, Some(Mend::Amend(id, Amendment::SupersedeBy(name))));
            }
        }
    }

    /// Mends what it can, and gives those findings back.
    pub fn fix(&self) -> Result<Vec<Finding>, Error> {
        let mut findings = self.lint();
        findings.retain(|finding| finding.is_fixable);
        for mend in findings.iter_mut().filter_map(|finding| finding.mend.take()) {
            match mend {
                Mend::Amend(id, amendment) => self.amend_with(&self.lock_for(id)?, id, vec![amendment])?,
                Mend::Relink { note, from, to } => self.relink(note, &from, &to)?,
                Mend::Contents => {
                    let writer = Writer::lock(self.vault(), true)?;
                    Self::open(self.project.clone())?.write_contents(&writer, None, None)?;
                }
            }
        }
        Ok(findings)
    }

    fn relink(&self, id: NoteId, from: &str, to: &str) -> Result<(), Error> {
        let writer = self.lock_for(id)?;
        let mut note = self.load(id)?;
        for end in ["]]", "|", "#"] {
            note.body = note.body.replace(&format!("[[{from}{end}"), &format!("[[{to}{end}"));
        }
        for key in ["links", "serves", "blocked_by", "supersedes", "superseded_by"] {
            let items = note.header.list(key);
            let mended =
                items.iter().map(|it| if links::target(it) == from { links::to(to) } else { it.clone() });
            if let Some(mended) = Some(Vec::from_iter(mended)).filter(|mended| *mended != items) {
                note.header.set_list(key, &mended);
            }
        }
        note.log(&format!("its link to `{from}` was mended to `{to}`"));
        writer.save(&self.path(id), &note)
    }
}

impl Finding {
    fn new(rule: Rule, path: PathBuf, detail: String, mend: Option<Mend>) -> Self {
        Self { rule, path, detail, is_fixable: mend.is_some(), mend }
    }
}

/// A name without its punctuation, or an id without its padding: two that agree in this are one.
fn letters(name: &str) -> String {
    let bare: String = links::key(name).chars().filter(|it| it.is_alphanumeric()).collect();
    if is_intent_id(&bare) { format!("{}{}", &bare[..1], bare[1..].trim_start_matches('0')) } else { bare }
}

fn is_intent_id(name: &str) -> bool {
    let digits = name.strip_prefix(|first: char| "GDPSTE".contains(first.to_ascii_uppercase()));
    digits.is_some_and(|digits| !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit()))
}
