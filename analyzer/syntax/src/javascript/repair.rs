//! Turns a half-typed file into one that parses, with every line still at its number.
//!
//! The parser returns nothing after a fatal error. So the file is cut at its top-level statements,
//! and each piece that fails loses a few lines or gains its missing brackets, or else is dropped.

pub(super) const MAX_NESTING: usize = 1000;
/// Lines that one piece may lose before all of it is given up.
const MAX_DROPPED_LINES: usize = 6;
/// How far above an error its cause is looked for.
const LOOK_BACK: usize = 4;

const STATEMENT_STARTS: &[&str] = &[
    "import ", "export ", "function ", "async function ", "class ", "abstract class ", "const ", "let ",
    "var ", "interface ", "type ", "enum ", "namespace ", "declare ", "module.exports", "exports.",
    "require(", "describe(", "test(", "it(",
];

/// `fatal_error` gives the offset at which a text stops parsing, if it does.
pub(super) fn until_it_parses(text: &str, fatal_error: impl Fn(&str) -> Option<usize>) -> String {
    let lines: Vec<&str> = text.split('\n').collect();
    let pieces = lines.chunk_by(|_, next| !STATEMENT_STARTS.iter().any(|start| next.starts_with(start)));
    let mended: Vec<String> = pieces
        .map(|piece| mend(piece.to_vec(), &fatal_error).unwrap_or_else(|| "\n".repeat(piece.len() - 1)))
        .collect();
    mended.join("\n")
}

fn mend(mut lines: Vec<&str>, fatal_error: &impl Fn(&str) -> Option<usize>) -> Option<String> {
    // The text with its open brackets closed, or the line at which even that fails.
    let attempt = |lines: &[&str]| {
        let text = lines.join("\n");
        let Some(offset) = fatal_error(&text) else { return Ok(text) };
        let closed = format!("{}{}", text.trim_end(), missing_closers(&text));
        if fatal_error(&closed).is_none() {
            return Ok(closed + &text[text.trim_end().len()..]);
        }
        Err(memchr::memchr_iter(b'\n', &text.as_bytes()[..offset.min(text.len())]).count())
    };
    for _ in 0..MAX_DROPPED_LINES {
        let failing = match attempt(&lines) {
            Ok(text) => return Some(text),
            Err(line) => line,
        };
        let suspects = (0..=failing).rev().filter(|&line| !lines[line].trim().is_empty()).take(LOOK_BACK);
        let mut furthest = None;
        let mut closed_up = None;
        for suspect in suspects {
            let mut without = lines.clone();
            without[suspect] = "";
            match attempt(&without) {
                // Dropping a sound closing line also parses once brackets are added, but nests what follows.
                Ok(text) if text == without.join("\n") => return Some(text),
                Ok(text) => closed_up = closed_up.or(Some(text)),
                Err(line) => furthest = furthest.max(Some((line, suspect))),
            }
        }
        if closed_up.is_some() {
            return closed_up;
        }
        lines[furthest?.1] = "";
    }
    None
}

fn missing_closers(text: &str) -> String {
    let mut open = Vec::new();
    for (_, bracket) in brackets(text) {
        match bracket {
            b'(' => open.push(')'),
            b'[' => open.push(']'),
            b'{' => open.push('}'),
            _ => drop(open.pop()),
        }
    }
    open.iter().rev().collect()
}

/// The text without the lines that nest too deeply, and where the first was. Backtracking over
/// such nesting takes the parser quadratic time.
pub(super) fn without_deep_nesting(text: &str) -> Option<(u32, String)> {
    if memchr::memchr3_iter(b'(', b'[', b'{', text.as_bytes()).count() <= MAX_NESTING {
        return None;
    }
    let (mut depth, mut outermost, mut too_deep) = (0usize, 0, false);
    let mut ranges = Vec::new();
    for (offset, bracket) in brackets(text) {
        if b"([{".contains(&bracket) {
            outermost = if depth == 0 { offset } else { outermost };
            depth += 1;
            too_deep |= depth > MAX_NESTING;
        } else {
            depth = depth.saturating_sub(1);
            if depth == 0 && std::mem::take(&mut too_deep) {
                ranges.push(outermost + 1..offset);
            }
        }
    }
    if too_deep {
        ranges.push(outermost + 1..text.len());
    }
    let first = ranges.first()?.start as u32;
    let mut kept = text.to_owned();
    for range in ranges.into_iter().rev() {
        let line_ends = "\n".repeat(text[range.clone()].matches('\n').count());
        kept.replace_range(range, &line_ends);
    }
    Some((first, kept))
}

/// The brackets outside comments and quotes, as far as that can be told without parsing.
fn brackets(text: &str) -> impl Iterator<Item = (usize, u8)> {
    let bytes = text.as_bytes();
    let mut at = 0;
    std::iter::from_fn(move || {
        while let Some(&byte) = bytes.get(at) {
            at += 1;
            let rest = &bytes[at..];
            match (byte, rest.first()) {
                (b'(' | b'[' | b'{' | b')' | b']' | b'}', _) => return Some((at - 1, byte)),
                (b'\\', _) => at += 1,
                (b'/', Some(b'/')) => at += memchr::memchr(b'\n', rest).unwrap_or(rest.len()),
                (b'/', Some(b'*')) => {
                    at += memchr::memmem::find(rest, b"*/").map_or(rest.len(), |end| end + 2)
                }
                (b'"' | b'\'' | b'`', _) => {
                    while let Some(&inner) = bytes.get(at) {
                        at += if inner == b'\\' { 2 } else { 1 };
                        if inner == byte || (inner == b'\n' && byte != b'`') {
                            break;
                        }
                    }
                }
                _ => {}
            }
        }
        None
    })
}
