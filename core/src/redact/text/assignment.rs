//! The value that a text gives to a name: `token=…`, `"password": "…"`, `<secret>…</secret>`, a block of YAML.

use std::ops::Range;

use super::literals::literal_at;
use super::{Genre, Scan, end_of, is_word_byte, line_end, skip_spaces, start_of};
use crate::redact::looks::is_wordy;
use crate::redact::names::{Verdict, is_description, is_plural, last_part};
use crate::redact::vocabulary::{NOTHING, PROSE, QUERY_KEYS, Words};

/// Their values hold spaces, and run to the end of the line.
const HEADERS: Words = Words::of("authorization proxy-authorization cookie set-cookie");
/// A name and its value are no further apart, and a block or a list is followed no further.
pub(super) const REACH: usize = 2000;

pub(super) struct Assignment<'a> {
    pub word: Range<usize>,
    pub name: &'a str,
    /// `>` for an element of markup.
    pub operator: &'a str,
    is_quoted: bool,
    /// Where its value begins.
    pub start: usize,
}

impl<'a> Assignment<'a> {
    pub fn at(text: &'a str, word: Range<usize>) -> Option<Self> {
        let name = last_part(&text[word.clone()]);
        if let Some(start) = element_content(text, &word) {
            return Some(Self { word, name, operator: ">", is_quoted: false, start });
        }
        let mut name_end = word.end;
        while let Some(closer) = ["\\", "\"", "'", "`", "]", "%5D", "%22", "&quot;"]
            .iter()
            .find(|it| text[name_end..].starts_with(**it))
        {
            name_end += closer.len();
        }
        let at = skip_spaces(text, name_end);
        let escaped = ["%3D", "%3d", "%3A"].into_iter().find(|it| text[at..].starts_with(it));
        let operator = escaped.unwrap_or(&text[at..end_of(text, at, |byte| b"=:!>".contains(&byte))]);
        // A password may itself begin with one of those marks.
        let operator = ["!==", "===", "!=", "==", "=>", ":=", "=", "::", ":", "%3D", "%3d", "%3A"]
            .into_iter()
            .find(|it| operator.starts_with(it))?;
        let start = skip_spaces(text, at + operator.len());
        let is_quoted = text[word.end..name_end].contains(['"', '\'', '2', 'q']);
        (operator != "::" && !text[at..].starts_with("://")).then_some(Self {
            word,
            name,
            operator,
            is_quoted,
            start,
        })
    }
}

/// Where the content begins, if the word opens an element.
fn element_content(text: &str, word: &Range<usize>) -> Option<usize> {
    let before = &text[..word.start];
    let opening = before.strip_suffix(':').map_or(before, |it| &it[..start_of(it, it.len(), is_word_byte)]);
    (opening.ends_with('<') && text[word.end..].starts_with(['>', ' '])).then_some(())?;
    let end = word.end + text.as_bytes()[word.end..].iter().take(REACH).position(|byte| *byte == b'>')?;
    (!text[..end].ends_with('/')).then_some(end + 1)
}

impl<'a> Scan<'a> {
    pub(super) fn assignment(&mut self, word: Range<usize>) {
        let Some(assignment) = Assignment::at(self.text, word) else { return };
        let Assignment { name, operator, .. } = assignment;
        let in_query = self.text[..assignment.word.start].ends_with(['?', '&']) && operator == "=";
        let verdict = match self.names.judge_with(name, &self.text[assignment.start..]) {
            _ if in_query && QUERY_KEYS.has_any_case(name) && !self.names.is_exempt(name) => {
                Verdict::Credential
            }
            // The code of an OAuth redirect.
            Verdict::Plain if in_query && name == "code" => Verdict::Doubtful,
            verdict => verdict,
        };
        if verdict > Verdict::Plain {
            self.hide_value(&assignment, verdict);
        }
        self.labelled(&assignment);
    }

    pub(super) fn hide_value(&mut self, assignment: &Assignment, verdict: Verdict) {
        let (text, start) = (self.text, assignment.start);
        if assignment.operator == ">" {
            return self.hide_content(assignment.name, start, verdict);
        }
        // In `input("Password: ")` the quote closes a literal and opens none.
        if self.quotations.iter().any(|inside| inside.contains(&assignment.word.start) && inside.end == start)
        {
            return;
        }
        let closes_a_prompt = |inside: &Range<usize>| {
            let quote = text[..inside.start].chars().next_back().unwrap_or_default();
            let line = &text[start_of(text, assignment.word.start, |byte| byte != b'\n')..start];
            line.matches(quote).count() % 2 == 1
                && text[inside.start..].chars().next().is_none_or(|next| "),;]}+. \n".contains(next))
        };
        if let Some(literal) =
            literal_at(text, start).or_else(|| literal_at(text, past_annotation(text, assignment)?))
        {
            if literal.end > literal.inside.end || !closes_a_prompt(&literal.inside) {
                self.add(literal.inside, verdict);
            }
        } else if let Some(members) = self.bracketed(start) {
            // A session's members are judged each by its own name.
            members.into_iter().filter(|_| verdict != Verdict::Session).for_each(|it| self.add(it, verdict));
        } else if assignment.operator == ":" && opens_a_block(&text[start..]) {
            if self.genre == Genre::Data && verdict.is_secret() {
                self.hide_block(assignment, verdict);
            }
        } else if let Some(value) = self.bare_value(assignment, verdict) {
            self.add(value, verdict);
        }
    }

    /// The texts inside an element, but for those of children that only describe it.
    pub(super) fn hide_content(&mut self, element: &str, start: usize, verdict: Verdict) {
        let text = &self.text[..self.text.ceil_char_boundary(start + REACH)];
        let closes = |(at, _): &(usize, &str)| {
            let tag = &text[start + at + 2..];
            tag[..end_of(tag, 0, |byte| byte != b'>')].rsplit(':').next() == Some(element)
        };
        let Some(end) = text[start..].match_indices("</").find(closes).map(|(at, _)| start + at) else {
            return;
        };
        let (mut at, mut is_described) = (start, false);
        while at < end {
            let rest = &text[at..end];
            let (content, length) = match rest.strip_prefix("<![CDATA[") {
                Some(data) => data.find("]]>").map_or((9..rest.len(), rest.len()), |it| (9..9 + it, it + 12)),
                None if rest.starts_with('<') && rest.contains('>') => {
                    is_described = is_description(&rest[1..end_of(rest, 1, is_word_byte)]);
                    (0..0, end_of(rest, 0, |byte| byte != b'>') + 1)
                }
                None => (0..end_of(rest, 1, |byte| byte != b'<'), end_of(rest, 1, |byte| byte != b'<')),
            };
            if !is_described && (verdict != Verdict::Session || at == start) {
                self.add(trimmed(text, at + content.start..at + content.end), verdict);
            }
            at += length;
        }
    }

    /// The lines of YAML below a name: a long text, a list, or members.
    fn hide_block(&mut self, assignment: &Assignment, verdict: Verdict) {
        let text = self.text;
        let line_start = start_of(text, assignment.word.start, |byte| byte != b'\n');
        if !text[line_start..assignment.word.start].bytes().all(|byte| b" -\"'".contains(&byte)) {
            return;
        }
        let (depth, is_text) =
            (assignment.word.start - line_start, text[assignment.start..].starts_with(['|', '>']));
        let mut at = end_of(text, assignment.start, |byte| byte != b'\n') + 1;
        while at < text.len().min(assignment.start + REACH) {
            let (first, end) = (skip_spaces(text, at), line_end(text, at));
            let is_item = text[first..].starts_with("- ");
            if first < end && first - at + usize::from(is_item) <= depth {
                break;
            }
            let first = if is_item { skip_spaces(text, first + 1) } else { first };
            let member = Assignment::at(text, first..end_of(text, first, is_word_byte))
                .filter(|it| !is_text && it.operator == ":");
            let start = member.as_ref().map_or(first, |member| member.start);
            if !member.is_some_and(|member| is_description(member.name)) {
                self.add(
                    literal_at(text, start).map_or_else(|| trimmed(text, start..end), |it| it.inside),
                    verdict,
                );
            }
            at = end_of(text, at, |byte| byte != b'\n') + 1;
        }
    }

    pub(super) fn bare_value(&self, assignment: &Assignment, verdict: Verdict) -> Option<Range<usize>> {
        let &Assignment { ref word, name, operator, is_quoted, start } = assignment;
        let (text, before) = (self.text, &self.text[..word.start]);
        let is_data = self.is_data(start) && !(is_quoted && operator != ":");
        // A text may spell its line ends as escapes.
        let up_to = |enders: &[u8]| {
            let end = end_of(text, start, |byte| !enders.contains(&byte));
            let marks: &[&str] = if operator.starts_with('%') { &["%26"] } else { &["\\r\\n", "\\n"] };
            marks.iter().filter_map(|mark| text[start..end].find(mark)).min().map_or(end, |at| start + at)
        };
        if is_data && operator == ":" && HEADERS.has_any_case(name) {
            return Some(start..up_to(b"\r\n\"'"));
        }
        let end = up_to(match () {
            _ if is_quoted => b" \t\r\n,)]}\"'\\",
            _ if before.ends_with(['?', '&']) => b" \t\r\n&#\"'",
            _ => b" \t\r\n&;\"'",
        });
        let value = text[start..end].trim_end_matches([',', ')', '.']);
        let is_number = value.len() >= 4 && value.bytes().all(|byte| byte.is_ascii_digit());
        // "unexpected token: comma", "password: must be longer"
        let follows_a_word = before.strip_suffix(' ').is_some_and(|rest| rest.ends_with(char::is_alphabetic));
        let is_sentence = operator == ":"
            && (PROSE.has_any_case(value)
                || (follows_a_word && verdict < Verdict::Password && value.len() < 12 && is_wordy(value)));
        let is_harmless =
            is_sentence || NOTHING.has_any_case(value) || (is_plural(name) && value.parse::<f64>().is_ok());
        let may_hold_spaces = self.genre != Genre::Prose && verdict == Verdict::Password && !is_quoted;
        let end = may_hold_spaces
            .then(|| self.end_of_phrase(assignment, up_to(b"\r\n\"'")))
            .flatten()
            .unwrap_or(start + value.len());
        (!is_harmless && (is_number || is_data)).then_some(start..end.max(start + value.len()))
    }

    /// Where a password that may hold spaces ends, if the text around it says so.
    fn end_of_phrase(&self, assignment: &Assignment, line_end: usize) -> Option<usize> {
        let (text, start) = (self.text, assignment.start);
        let before = text[..assignment.word.start].trim_end_matches([' ', '\t']);
        let opens_its_line = |before: &str| {
            before.is_empty() || before.ends_with(['\n', '"', '\'']) || before.ends_with("\\n")
        };
        let is_a_line = ["", "-", "export"]
            .iter()
            .any(|lead| before.strip_suffix(lead).is_some_and(|it| opens_its_line(it.trim_end_matches(' '))));
        let rest = &text[start..line_end];
        // The next member of a connection string, a form or an object.
        let next_member = rest.match_indices([' ', ';', '&']).find(|(at, mark)| {
            let first = skip_spaces(rest, at + 1);
            let name =
                first..end_of(rest, first, |byte| is_word_byte(byte) || (byte == b' ' && *mark == ";"));
            !name.is_empty() && rest[name.end..].starts_with('=')
        });
        let end = match next_member {
            // A variable before a command: `PGPASSWORD=x psql --host=db`.
            _ if assignment.operator == "=" && rest.contains(" -") => return None,
            Some((at, _)) if at <= 80 => at,
            _ if before.ends_with(';') => rest.strip_suffix(';').unwrap_or(rest).len(),
            _ if is_a_line && text.contains('\n') => rest.find(" #").unwrap_or(rest.len()),
            _ if is_a_line => rest.find(", ").unwrap_or(rest.len()),
            _ => return None,
        };
        Some(start + rest[..end].trim_end().trim_end_matches(',').len())
    }
}

fn opens_a_block(value: &str) -> bool {
    let rest = value.strip_prefix(['|', '>']).map_or(value, |rest| rest.trim_start_matches(['-', '+', ' ']));
    rest.starts_with(['\r', '\n'])
}

/// Where the literal stands in `password: str = "…"`, or inside a wrapper such as `SecretStr("…")`.
fn past_annotation(text: &str, assignment: &Assignment) -> Option<usize> {
    let type_end = end_of(text, assignment.start, |byte| is_word_byte(byte) || b"[]|&<>? ".contains(&byte));
    let is_annotated = assignment.operator == ":" && text[type_end..].starts_with("= ");
    let start = if is_annotated { skip_spaces(text, type_end + 1) } else { assignment.start };
    let wrappers = [
        "SecretStr(", "Secret(", "String::from(", "Some(", "Buffer.from(", "[]byte(", "bytes(", "bytearray(",
    ];
    let wrapper = wrappers.iter().find(|wrapper| text[start..].starts_with(**wrapper));
    (is_annotated || wrapper.is_some()).then(|| start + wrapper.map_or(0, |it| it.len()))
}

pub(super) fn trimmed(text: &str, range: Range<usize>) -> Range<usize> {
    let start = range.end - text[range.clone()].trim_start().len();
    start..start + text[start..range.end].trim_end().len()
}
