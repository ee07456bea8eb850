//! `#if` and its relatives, which a grammar can read only where they fall between whole statements.

use std::ops::Range;

/// The text without its conditional directives. Every branch stays if each is whole by itself,
/// and otherwise only the first.
pub(crate) fn without_conditionals(text: &str) -> Option<String> {
    let mut open: Vec<Vec<Branch>> = Vec::new();
    let mut dropped: Vec<Range<usize>> = Vec::new();
    let mut shape = Shape::default();
    let mut at = 0;
    while at < text.len() {
        let end = line_end(text, at);
        let line = &text[at..end];
        let Some(directive) =
            line.trim_start().strip_prefix('#').filter(|_| !shape.in_comment).map(str::trim_start)
        else {
            shape.scan(line);
            at = end + 1;
            continue;
        };
        let word = directive.split(|letter: char| !letter.is_ascii_alphabetic()).next().unwrap_or_default();
        let is_never = directive[word.len()..].split_whitespace().next() == Some("0");
        let (opens, closes) = (word.starts_with("if"), word == "endif");
        if opens || closes || word.starts_with("el") {
            if let Some(last) = open.last_mut().and_then(|branches| branches.last_mut()).filter(|_| !opens) {
                last.end(at, &mut shape);
            }
            open.extend(opens.then(Vec::new));
            match (closes, open.last_mut()) {
                (false, Some(branches)) => branches.push(Branch {
                    text: end..end,
                    is_never,
                    is_whole: true,
                    before: shape,
                    after: shape,
                }),
                (true, Some(_)) => choose(open.pop().unwrap_or_default(), &mut shape, &mut dropped),
                (_, None) => {}
            }
            // A comment that starts on the line may go on past it.
            dropped.push(at..at + line.find("/*").unwrap_or(line.len()));
        }
        shape.in_comment = line
            .rfind("/*")
            .is_some_and(|start| !line[start..].contains("*/") && !line[..start].contains(['"', '<']));
        at = end + 1;
    }
    (!dropped.is_empty()).then(|| blanked(text, dropped))
}

/// The text with spaces in place of some ranges. Lines stay where they are.
pub(crate) fn blanked(text: &str, ranges: impl IntoIterator<Item = Range<usize>>) -> String {
    let mut ranges: Vec<Range<usize>> = ranges.into_iter().collect();
    ranges.sort_by_key(|range| range.start);
    let mut kept = String::with_capacity(text.len());
    for range in ranges {
        kept.push_str(text.get(kept.len()..range.start).unwrap_or_default());
        let gone = text.get(kept.len()..range.end).unwrap_or_default();
        kept.extend(gone.bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }));
    }
    kept.push_str(&text[kept.len()..]);
    kept
}

/// Where a line ends, with those that backslashes join to it.
pub(crate) fn line_end(text: &str, start: usize) -> usize {
    let bytes = text.as_bytes();
    let mut ends = memchr::memchr_iter(b'\n', &bytes[start..]).map(|offset| start + offset);
    ends.find(|end| *end == 0 || bytes[end - 1] != b'\\').unwrap_or(text.len())
}

struct Branch {
    text: Range<usize>,
    is_never: bool,
    is_whole: bool,
    before: Shape,
    after: Shape,
}

impl Branch {
    fn end(&mut self, at: usize, shape: &mut Shape) {
        self.text.end = at.max(self.text.start);
        self.is_whole = shape.depth == self.before.depth
            && (shape.marks == self.before.marks || b";{}]:,".contains(&shape.last));
        self.after = std::mem::replace(shape, self.before);
    }
}

fn choose(branches: Vec<Branch>, shape: &mut Shape, dropped: &mut Vec<Range<usize>>) {
    let are_whole = branches.iter().all(|it| it.is_whole || it.is_never);
    let mut has_one = false;
    for branch in branches {
        if branch.is_never || has_one && !are_whole {
            dropped.push(branch.text);
        } else if !std::mem::replace(&mut has_one, true) {
            *shape = branch.after;
        }
    }
}

/// How far into brackets the text has gone, and how it last ended.
#[derive(Default, Clone, Copy)]
struct Shape {
    depth: i64,
    marks: usize,
    last: u8,
    in_comment: bool,
}

impl Shape {
    fn scan(&mut self, line: &str) {
        let mut bytes = line.bytes().peekable();
        while let Some(byte) = bytes.next() {
            match byte {
                b'*' if self.in_comment => self.in_comment = bytes.next_if_eq(&b'/').is_none(),
                _ if self.in_comment || byte.is_ascii_whitespace() => {}
                b'/' if bytes.peek() == Some(&b'/') => return,
                b'/' if bytes.next_if_eq(&b'*').is_some() => self.in_comment = true,
                _ => {
                    if byte == b'"' || byte == b'\'' {
                        while let Some(inner) = bytes.next().filter(|inner| *inner != byte) {
                            bytes.next_if(|_| inner == b'\\');
                        }
                    }
                    self.depth += i64::from(b"({".contains(&byte)) - i64::from(b")}".contains(&byte));
                    (self.marks, self.last) = (self.marks + 1, byte);
                }
            }
        }
    }
}
