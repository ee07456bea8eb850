//! Removes secrets by name, by structure and by echo. `docs/redaction.md` states the rules.
//!
//! It takes two passes, because a secret may be echoed before the place that shows it to be one:
//! first everything is learnt from, then everything is scrubbed.

mod commands;
mod echo;
mod looks;
mod names;
mod neighbours;
mod record;
mod rows;
mod sql;
mod text;
mod values;
mod vocabulary;

use std::ops::Range;

pub use names::Names;

use crate::value::{REDACTED, Rule};
use echo::Echoes;
use names::Verdict;
use text::{Genre, Part, secret_parts};

pub struct Redactor {
    names: Names,
    echoes: Echoes,
}

impl Redactor {
    pub fn new(names: Names) -> Self {
        Self { names, echoes: Echoes::default() }
    }

    /// Learns the secrets in this process's environment, which a program may hold under any name.
    pub fn learn_environment(&mut self) {
        let text = |it: std::ffi::OsString| it.to_string_lossy().into_owned();
        self.learn_variables(std::env::vars_os().map(|(name, value)| (text(name), text(value))));
    }

    pub(crate) fn learn_variables(&mut self, variables: impl IntoIterator<Item = (String, String)>) {
        for (name, value) in variables {
            // Desktops describe the login session with words and paths.
            let is_setting = value.len() < 8
                || value.starts_with('/')
                || name.starts_with("GB_")
                || name.starts_with("XDG_");
            let verdict = if is_setting { Verdict::Plain } else { self.names.judge(&name) };
            if verdict != Verdict::Session && verdict.hides(&value) && verdict.echoes(&value) {
                self.echoes.add(&value, false);
            } else if value.contains(['@', '=', '{']) || value.contains("://") {
                self.learn(crate::text::prefix(&value, 1000), Genre::Data);
            }
        }
    }

    /// Redacts a text that a person wrote or reads, and says whether it held a secret.
    pub fn redact_text(&mut self, text: &mut String) -> bool {
        self.learn(text, Genre::Prose);
        self.scrub(text, Genre::Prose, |_| false).is_some()
    }

    fn learn(&mut self, text: &str, genre: Genre) {
        for Part { range, verdict } in secret_parts(text, genre, &self.names) {
            // What a guess from structure takes for a secret may be a mark or a short word.
            if range.len() >= 4 && verdict.echoes(&text[range.clone()]) {
                self.echoes.add(&text[range], false);
            }
        }
    }

    /// `is_spared` tells the echoes that are to stay.
    fn scrub(
        &self,
        text: &mut String,
        genre: Genre,
        is_spared: impl Fn(&Range<usize>) -> bool,
    ) -> Option<Rule> {
        let mut parts =
            Vec::from_iter(secret_parts(text, genre, &self.names).into_iter().map(|part| part.range));
        let rule = if parts.is_empty() { Rule::Echo } else { Rule::Structure };
        parts.extend(self.echoes.find(text).into_iter().filter(|echo| !is_spared(echo)));
        if parts.is_empty() {
            return None;
        }
        *text = hide(text, parts, genre);
        Some(rule)
    }

    /// Hides and learns the end of a command's word.
    fn hide_end(&mut self, word: &mut String, from: usize) {
        self.echoes.add(&word[from..], false);
        word.replace_range(from.., REDACTED);
    }
}

fn hide(text: &str, mut parts: Vec<Range<usize>>, genre: Genre) -> String {
    parts.sort_by_key(|part| part.start);
    let mut shown = String::with_capacity(text.len());
    let mut done = 0;
    for (index, part) in parts.into_iter().enumerate() {
        if part.start > done || index == 0 {
            shown.push_str(&text[done..part.start]);
            shown.push_str(REDACTED);
            done = part.start;
        }
        if part.end > done {
            // Source keeps its line numbers.
            if genre == Genre::Code {
                shown.extend(text[done..part.end].matches('\n'));
            }
            done = part.end;
        }
    }
    shown + &text[done..]
}

#[cfg(test)]
mod tests;
