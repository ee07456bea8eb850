//! A secret name at the head of a column: in SQL, or in lines of CSV.

use super::assignment::trimmed;
use super::lists::items_at;
use super::literals::literal_at;
use super::{Scan, end_of, line_end, skip_spaces};
use crate::redact::names::Verdict;
use crate::redact::sql;

/// The statements that give a user a password.
const GRANTS: &[&str] = &["IDENTIFIED BY ", "identified by ", " PASSWORD ", "with password "];

impl Scan<'_> {
    pub(super) fn tables(&mut self) {
        let text = self.text;
        for (at, grant) in GRANTS.iter().flat_map(|grant| text.match_indices(grant)) {
            let literal = literal_at(text, at + grant.len()).filter(|it| it.end > it.inside.end);
            literal.into_iter().for_each(|literal| self.add(literal.inside, Verdict::Password));
        }
        if let Some((columns, rows)) = sql::inserted_columns(text) {
            self.hide_rows(&columns, rows);
        }
        // SQLAlchemy's errors quote a statement, and then its parameters.
        if let Some((statement, _)) = text.split_once("[parameters: ") {
            self.hide_rows(&sql::parameter_columns(statement), statement.len() + "[parameters: ".len());
        }
        self.separated_values();
    }

    /// `('a', 'b'), ('c', 'd')`
    fn hide_rows(&mut self, columns: &[&str], mut at: usize) {
        let verdicts = Vec::from_iter(columns.iter().map(|column| self.names.judge_label(column)));
        loop {
            at = end_of(self.text, at, |byte| b" \r\n,[)".contains(&byte));
            if !self.text[at..].starts_with('(') {
                return;
            }
            let items;
            (items, at) = items_at(self.text, at);
            for (item, verdict) in items.into_iter().zip(&verdicts).filter(|(item, _)| item.is_literal) {
                self.add(item.range, *verdict);
            }
        }
    }

    fn separated_values(&mut self) {
        let text = self.text;
        let header = text[..line_end(text, 0)].trim_start_matches('\u{feff}');
        let Some(separator) = [b',', b';', b'\t', b'|']
            .into_iter()
            .find(|it| header.len() < text.len() && header.as_bytes().contains(it))
        else {
            return;
        };
        let columns = header.split(char::from(separator)).map(|column| column.trim().trim_matches('"'));
        let verdicts =
            Vec::from_iter(columns.clone().map(|column| self.names.judge_label(&column.replace(' ', "_"))));
        let is_a_header = columns
            .into_iter()
            .all(|column| column.chars().all(|it| it.is_alphanumeric() || " _-".contains(it)));
        if !is_a_header || !self.is_data(0) || verdicts.iter().all(|verdict| *verdict <= Verdict::Key) {
            return;
        }
        let mut at = end_of(text, 0, |byte| byte != b'\n');
        while at < text.len() {
            let (line, mut cells) = (&text[..line_end(text, at + 1)], Vec::new());
            while at < line.len() {
                let start = if separator == b'\t' { at + 1 } else { skip_spaces(line, at + 1) };
                let literal = literal_at(line, start).filter(|_| line[start..].starts_with('"'));
                at = end_of(line, literal.as_ref().map_or(start, |it| it.end), |byte| byte != separator);
                cells.push(literal.map_or_else(|| trimmed(line, start..at), |it| it.inside));
            }
            // The last line may have been cut short.
            if cells.len() == verdicts.len() || line.len() == text.len() && cells.len() > 1 {
                cells.into_iter().zip(&verdicts).for_each(|(cell, verdict)| self.add(cell, *verdict));
            }
            at = end_of(text, at, |byte| byte != b'\n');
        }
    }
}
