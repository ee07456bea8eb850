//! Redaction over everything in a record that a program's data can reach.

use super::Redactor;
use super::structure::Genre;
use crate::record::{Frame, Record};
use crate::value::{REDACTED, Value};

/// One piece of a record.
enum Piece<'a> {
    Text(&'a mut String, Genre),
    Value(&'a str, &'a mut Value),
}

impl Redactor {
    pub fn redact_record(&mut self, record: &mut Record) {
        for words in [&mut record.process.argv, &mut record.process.argv_shape].into_iter().flatten() {
            self.hide_flag_values(words);
        }
        visit(record, &mut |piece| match piece {
            Piece::Text(text, genre) => self.learn(text, genre),
            Piece::Value(name, value) => self.learn_value(Some(name), value),
        });
        visit(record, &mut |piece| match piece {
            Piece::Text(text, genre) => drop(self.scrub(text, genre)),
            Piece::Value(_, value) => self.scrub_value(value),
        });
    }

    fn hide_flag_values(&mut self, words: &mut [String]) {
        for index in 1..words.len() {
            let flag = &words[index - 1];
            let takes_secret = flag.starts_with('-') && !flag.contains('=') && self.names.is_secret(flag);
            if takes_secret && !words[index].starts_with("--") && !words[index].starts_with('<') {
                self.echoes.add(&std::mem::replace(&mut words[index], REDACTED.to_owned()), false);
            }
        }
    }
}

fn visit(record: &mut Record, visitor: &mut impl FnMut(Piece)) {
    let process = &mut record.process;
    let words = [&mut process.argv, &mut process.argv_shape].into_iter().flatten().flatten();
    let texts = [&mut record.thread, &mut record.test].into_iter().flatten();
    for text in words.chain(texts).chain([&mut record.traceback]) {
        visitor(Piece::Text(text, Genre::Prose));
    }
    record.failure.visit(&mut |exception, frames, _| {
        for text in exception.notes.iter_mut().chain([&mut exception.message]) {
            visitor(Piece::Text(text, Genre::Prose));
        }
        for (name, value) in &mut exception.values {
            visitor(Piece::Value(name, value));
        }
        frames.iter_mut().for_each(|frame| visit_frame(frame, visitor));
    });
}

fn visit_frame(frame: &mut Frame, visitor: &mut impl FnMut(Piece)) {
    for (name, value) in frame.values.iter_mut().flatten().chain(&mut frame.globals) {
        visitor(Piece::Value(name, value));
    }
    for (name, value) in &mut frame.unkept {
        visitor(Piece::Value(name, value));
    }
    // A literal can span lines.
    let mut window = frame.source.iter().map(|line| line.text.as_str()).collect::<Vec<_>>().join("\n");
    visitor(Piece::Text(&mut window, Genre::Code));
    for (line, text) in frame.source.iter_mut().zip(window.split('\n')) {
        text.clone_into(&mut line.text);
    }
}
