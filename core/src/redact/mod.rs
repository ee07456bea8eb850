//! Removes secrets by name, by structure and by echo. `docs/redaction.md` states the rules.
//!
//! It takes two passes, because a secret may be echoed before the place that shows it to be one:
//! first everything is learnt from, then everything is scrubbed.

mod assignment;
mod echo;
mod names;
mod record;
mod structure;
mod values;

use std::ops::Range;

pub use names::Names;

use crate::value::{REDACTED, Rule};
use echo::Echoes;
use structure::{Genre, secret_parts};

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
        for (name, value) in std::env::vars_os() {
            let (name, value) = (name.to_string_lossy(), value.to_string_lossy());
            // Desktops describe the login session under such names, with words and paths.
            let is_setting = value.len() < 8 || value.starts_with('/') || name.contains("_SESSION");
            if !is_setting && !name.starts_with("GB_") && self.names.is_secret(&name) {
                self.echoes.add(&value, false);
            } else if value.contains("://") {
                self.learn(&value, Genre::Prose);
            }
        }
    }

    /// Redacts a text that stands alone, and says whether it held a secret.
    pub fn redact_text(&mut self, text: &mut String) -> bool {
        self.learn(text, Genre::Prose);
        self.scrub(text, Genre::Prose).is_some()
    }

    fn learn(&mut self, text: &str, genre: Genre) {
        for part in secret_parts(text, genre, &self.names) {
            // What a guess from structure takes for a secret may be a mark or a short word.
            if part.len() >= 4 {
                self.echoes.add(&text[part], false);
            }
        }
    }

    fn scrub(&self, text: &mut String, genre: Genre) -> Option<Rule> {
        let mut parts = secret_parts(text, genre, &self.names);
        let rule = if parts.is_empty() { Rule::Echo } else { Rule::Structure };
        self.echoes.find(text, &mut parts);
        if parts.is_empty() {
            return None;
        }
        *text = hide(text, parts, genre);
        Some(rule)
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
