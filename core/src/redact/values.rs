//! Redaction over value trees.

use super::looks::{is_identifier, is_random, is_wordy};
use super::names::{self, Verdict, is_description};
use super::text::Genre;
use super::vocabulary::FIELD_NAMES;
use super::{Redactor, neighbours};
use crate::value::{Kind, Rule, Value};

/// How the values inside another are treated.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Setting {
    Open,
    /// In a session: what looks drawn by a machine goes too.
    Wary,
    /// In a credential: all goes but what describes it.
    Closed(Verdict),
}

impl Redactor {
    /// Hides what names condemn among values that stand together, and learns every secret on the way.
    pub(super) fn learn_members(&mut self, mut members: Vec<(&str, &mut Value)>, setting: Setting) {
        let verdicts = neighbours::judge_members(&mut members, &self.names);
        for ((name, value), verdict) in members.into_iter().zip(verdicts) {
            let is_id = matches!(name.trim_start_matches(['_', '@']), "id" | "key");
            match setting {
                _ if self.names.is_exempt(name) => self.learn_value(value, Verdict::Plain, Setting::Open),
                Setting::Closed(_) if is_description(name) => self.learn_value(value, verdict, Setting::Wary),
                Setting::Wary if is_id && value.as_text().is_some_and(|id| id.len() >= 16) => {
                    self.learn_value(value, verdict.max(Verdict::Session), setting)
                }
                _ => self.learn_value(value, verdict, setting),
            }
        }
    }

    fn learn_value(&mut self, value: &mut Value, verdict: Verdict, setting: Setting) {
        if value.tells_nothing() {
            return;
        } else if value.redacted == Some(Rule::Marked) {
            // Authors also mark what is merely long, so only what looks secret is taken for an echo.
            self.learn_hidden(value, verdict.max(Verdict::Doubtful), 6);
            return hide(value, Rule::Marked);
        }
        let Some(text) = value.data.as_ref().or(value.text.as_ref()) else {
            return self.learn_container(value, verdict, setting);
        };
        let (verdict, is_hidden) = match setting {
            _ if verdict.hides(text) => (verdict, true),
            Setting::Closed(verdict) if value.as_text().is_some() => (verdict, !text.is_empty()),
            Setting::Closed(verdict) => {
                (verdict, value.kind == Kind::Literal || (value.kind == Kind::Int && text.len() >= 4))
            }
            Setting::Wary => (
                Verdict::Session,
                value.as_text().is_some()
                    && is_random(text, 16)
                    && !(is_identifier(text) && text.contains('-'))
                    && !text.contains(['@', '/']),
            ),
            Setting::Open => (verdict, false),
        };
        if is_hidden {
            self.learn_hidden(value, verdict, if setting == Setting::Open { 1 } else { 4 });
            return hide(value, Rule::Name);
        }
        for text in [&value.text, &value.data].into_iter().flatten().filter(|_| is_scanned(value.kind)) {
            self.learn(text, Genre::Data);
        }
    }

    fn learn_container(&mut self, value: &mut Value, verdict: Verdict, setting: Setting) {
        let is_instance = value.kind == Kind::Object
            && !matches!(value.type_name.as_str(), "" | "Object" | "table" | "stdClass");
        if verdict == Verdict::Password || (verdict.is_secret() && !is_instance) {
            self.learn_hidden(value, verdict, 1);
            return hide(value, Rule::Name);
        }
        let by_type = if is_instance { self.names.judge_type(&value.type_name) } else { Verdict::Plain };
        let setting = setting.max(match verdict.max(by_type) {
            Verdict::Session => Setting::Wary,
            verdict if verdict.is_secret() => Setting::Closed(verdict),
            _ => Setting::Open,
        });
        self.learn_members(
            value.fields.iter_mut().map(|(name, field)| (name.as_str(), field)).collect(),
            setting,
        );
        for (key, _) in &mut value.entries {
            let is_a_name = key.as_text().is_some_and(|name| is_wordy(name) || self.names.is_secret(name));
            self.learn_value(key, Verdict::Plain, if is_a_name { Setting::Open } else { setting });
        }
        let entries =
            value.entries.iter_mut().map(|(key, item)| (neighbours::text_of(key).unwrap_or_default(), item));
        if setting == Setting::Closed(Verdict::Password) {
            // The keys of a secret's map are its owner's words, and describe nothing.
            entries.for_each(|(_, item)| self.learn_value(item, Verdict::Plain, setting));
        } else {
            self.learn_members(entries.collect(), setting);
        }
        let verdicts = neighbours::judge_items(value, &self.names);
        for (item, judged) in value.items.iter_mut().zip(verdicts) {
            match (judged.from, &mut item.text) {
                (from @ 1.., Some(word)) => self.hide_end(word, from),
                _ => self.learn_value(item, judged.verdict.max(verdict.min(Verdict::Setting)), setting),
            }
        }
    }

    /// Learns the texts of at least `shortest` bytes in a value that is hidden whole.
    fn learn_hidden(&mut self, value: &Value, verdict: Verdict, shortest: usize) {
        match (value.kind, value.data.as_ref().or(value.text.as_ref())) {
            (Kind::String | Kind::Bytes, Some(text)) => {
                if text.len() >= shortest && verdict.hides(text) && verdict.echoes(text) {
                    self.echoes.add(text, value.cut);
                }
                self.learn(text, Genre::Data);
                // `Token abc`, `id=abc; theme=dark`
                let pieces = text
                    .split([' ', ';', '=', ':'])
                    .filter(|piece| piece.len() < text.len() && piece.len() >= 8);
                for piece in
                    pieces.filter(|it| it.contains(|c: char| c.is_ascii_digit()) && verdict.hides(it)).take(8)
                {
                    self.echoes.add(piece, false);
                }
            }
            (Kind::Int | Kind::Literal, Some(text))
                if text.len() >= shortest.max(4) && verdict.hides(text) =>
            {
                self.echoes.add(text.trim_matches(['"', '\'']), false)
            }
            _ => {}
        }
        // `auth=("bob", "sunshine")`
        let is_login = value.items.len() == 2
            && verdict.is_secret()
            && value.items.iter().all(|it| it.as_text().is_some());
        for (at, item) in value.items.iter().enumerate() {
            self.learn_hidden(item, if is_login && at == 1 { Verdict::Password } else { verdict }, 6);
        }
        let fields = value.fields.iter().map(|(name, field)| (name.as_str(), field));
        for (name, item) in
            fields.chain(value.entries.iter().map(|(key, it)| (neighbours::text_of(key).unwrap_or(""), it)))
        {
            match self.names.judge(name) {
                own if own.is_secret() => self.learn_hidden(item, own, 1),
                _ if is_description(name) => self.learn_hidden(item, Verdict::Plain, 6),
                own => self.learn_hidden(item, own.max(verdict), 6),
            }
        }
    }

    pub(super) fn scrub_value(&self, value: &mut Value) {
        if is_scanned(value.kind) {
            if value.text.as_ref().is_some_and(|text| self.echoes.is_secret(text)) {
                return hide(value, Rule::Echo);
            }
            for text in [&mut value.text, &mut value.data].into_iter().flatten() {
                value.redacted = self.scrub(text, Genre::Data, |_| false).or(value.redacted);
            }
        }
        value.items.iter_mut().for_each(|item| self.scrub_value(item));
        for (key, item) in &mut value.entries {
            // The key `password` is a name, even beside the password "password".
            if !key.as_text().is_some_and(|name| {
                is_wordy(name)
                    && (FIELD_NAMES.has(name) || names::words(name).len() == 1 && self.names.is_secret(name))
            }) {
                self.scrub_value(key);
            }
            self.scrub_value(item);
        }
        for (name, field) in &mut value.fields {
            // A JavaScript object's keys are its fields, so one that is no word may be data.
            if !is_wordy(name) {
                self.scrub(name, Genre::Data, |_| false);
            }
            self.scrub_value(field);
        }
    }
}

fn is_scanned(kind: Kind) -> bool {
    matches!(kind, Kind::String | Kind::Bytes | Kind::Literal | Kind::Enum | Kind::Int)
}

pub(super) fn hide(value: &mut Value, rule: Rule) {
    let type_name = std::mem::take(&mut value.type_name);
    *value =
        Value { module: value.module.take(), redacted: Some(rule), ..Value::of(Kind::Redacted, type_name) };
}
