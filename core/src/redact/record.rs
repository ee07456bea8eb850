//! Redaction over everything in a record that a program's data can reach.

use std::ops::Range;

use super::looks::is_wordy;
use super::text::{Genre, quotations};
use super::values::Setting;
use super::vocabulary::QUERY_KEYS;
use super::{Redactor, commands};
use crate::record::{Frame, Record};
use crate::value::Value;

/// One piece of a record.
enum Piece<'a> {
    Text(&'a mut String, Place),
    /// Values that stand together, with their names.
    Members(Vec<(&'a str, &'a mut Value)>),
}

/// Where a text stands, which says where in it the code's own names are.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    Data,
    Source,
    Traceback,
    Test,
}

impl Redactor {
    pub fn redact_record(&mut self, record: &mut Record) {
        self.hide_arguments(record.process.argv.as_deref_mut().unwrap_or_default());
        visit(record, &mut |piece| match piece {
            Piece::Text(text, place) => self.learn(text, place.genre()),
            Piece::Members(members) => self.learn_members(members, Setting::Open),
        });
        visit(record, &mut |piece| match piece {
            Piece::Text(text, place) => {
                let original = text.clone();
                self.scrub(text, place.genre(), |echo| place.names_code(&original, echo));
            }
            Piece::Members(members) => members.into_iter().for_each(|(_, value)| self.scrub_value(value)),
        });
    }

    fn hide_arguments(&mut self, words: &mut [String]) {
        for argument in commands::secrets_in(&Vec::from_iter(words.iter().map(String::as_str)), &self.names) {
            let word = &mut words[argument.word];
            if word.get(argument.from..).is_some_and(|it| !it.starts_with('<') && argument.verdict.hides(it))
            {
                self.hide_end(word, argument.from);
            }
        }
    }
}

impl Place {
    fn genre(self) -> Genre {
        if self == Self::Source { Genre::Code } else { Genre::Data }
    }

    /// Whether a secret's echo is by chance a name in the code: the password `checkout`, and the function.
    fn names_code(self, text: &str, echo: &Range<usize>) -> bool {
        let line = text[..echo.start].rsplit('\n').next().unwrap_or_default();
        let is_frame = || {
            let rest = text[echo.start..].lines().next().unwrap_or_default();
            ["at ", "File \"", "from "]
                .iter()
                .any(|it| line.starts_with([' ', '\t']) && line.trim_start().starts_with(it))
                || rest.contains(":in ")
                || (line.contains(":in ") && !line.contains("': "))
        };
        is_wordy(&text[echo.clone()])
            && !text[echo.clone()].contains(' ')
            && match self {
                Self::Data => false,
                Self::Source => !quotations(text).iter().any(|inside| inside.contains(&echo.start)),
                Self::Traceback => is_frame(),
                // Its parameters follow in brackets.
                Self::Test => !line.contains(['[', '(']),
            }
    }
}

fn visit(record: &mut Record, visitor: &mut impl FnMut(Piece)) {
    let process = &mut record.process;
    let words = [&mut process.argv, &mut process.argv_shape].into_iter().flatten().flatten();
    words.chain(&mut record.thread).for_each(|text| visitor(Piece::Text(text, Place::Data)));
    for thread in &mut record.threads {
        let names = thread.alike.iter_mut().chain([&mut thread.name]).chain(&mut thread.held_by);
        names.chain(&mut thread.waits_on).for_each(|text| visitor(Piece::Text(text, Place::Data)));
    }
    record.test.iter_mut().for_each(|test| visitor(Piece::Text(test, Place::Test)));
    record.log.iter_mut().for_each(|line| visitor(Piece::Text(line, Place::Data)));
    if let Some(request) = &mut record.request {
        visitor(Piece::Text(&mut request.path, Place::Data));
        // A client writes their names too.
        let renamed = std::mem::take(&mut request.parameters).into_iter().map(|(mut name, value)| {
            visitor(Piece::Text(&mut name, Place::Data));
            (name, value)
        });
        request.parameters = renamed.collect();
        visitor(Piece::Members(
            request.parameters.iter_mut().map(|(name, it)| (in_a_query(name), it)).collect(),
        ));
    }
    if let Some(comparison) = &mut record.comparison {
        visitor(Piece::Members(vec![
            ("actual", &mut comparison.actual),
            ("expected", &mut comparison.expected),
        ]));
    }
    visitor(Piece::Text(&mut record.traceback, Place::Traceback));
    record.visit(&mut |exception, frames, _| {
        for text in exception.notes.iter_mut().chain([&mut exception.message]) {
            visitor(Piece::Text(text, Place::Data));
        }
        visitor(Piece::Members(exception.values.iter_mut().map(|(name, it)| (name.as_str(), it)).collect()));
        frames.iter_mut().for_each(|frame| visit_frame(frame, visitor));
    });
}

/// Some names are a secret's in a request alone.
fn in_a_query(name: &str) -> &str {
    match name {
        _ if QUERY_KEYS.has_any_case(name) => "token",
        "code" => "signature",
        _ => name,
    }
}

fn visit_frame(frame: &mut Frame, visitor: &mut impl FnMut(Piece)) {
    let kept =
        frame.values.iter_mut().flatten().chain(&mut frame.globals).map(|(name, it)| (name.as_str(), it));
    visitor(Piece::Members(
        kept.chain(frame.unkept.iter_mut().map(|(name, it)| (name.as_str(), it))).collect(),
    ));
    if let Some(lookup) = &mut frame.lookup {
        visitor(Piece::Text(&mut lookup.container, Place::Source));
        visitor(Piece::Members(
            lookup.nearest.iter_mut().chain([&mut lookup.key]).map(|it| ("", it)).collect(),
        ));
    }
    // A literal can span lines.
    let mut window = frame.source.iter().map(|line| line.text.as_str()).collect::<Vec<_>>().join("\n");
    visitor(Piece::Text(&mut window, Place::Source));
    for (line, text) in frame.source.iter_mut().zip(window.split('\n')) {
        text.clone_into(&mut line.text);
    }
}
