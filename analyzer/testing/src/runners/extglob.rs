//! The patterns of JavaScript's runners, which go beyond what glob libraries read: `?(*.)+(spec|test).[jt]s?(x)`.

use regex::Regex;

/// Matches a whole path. `None` for a negation, or for a pattern that is malformed.
pub(super) fn compile(glob: &str) -> Option<Regex> {
    let mut rest = glob.trim_start_matches("<rootDir>/").trim_start_matches("./");
    let (mut regex, mut closers) = (String::new(), Vec::new());
    while let Some(first) = rest.chars().next() {
        let mut taken = first.len_utf8();
        match (first, rest[taken..].chars().next()) {
            ('!', _) => return None,
            ('?' | '*' | '+' | '@', Some('(')) => {
                closers.push(if first == '@' { ")".to_owned() } else { format!("){first}") });
                regex.push('(');
                taken = 2;
            }
            ('*', Some('*')) if rest.starts_with("**/") => (regex, taken) = (regex + "(.*/)?", 3),
            ('*', Some('*')) => (regex, taken) = (regex + ".*", 2),
            ('*', _) => regex.push_str("[^/]*"),
            ('?', _) => regex.push_str("[^/]"),
            ('{' | '(', _) => {
                closers.push(")".to_owned());
                regex.push('(');
            }
            ('}' | ')', _) => regex.push_str(&closers.pop()?),
            (',' | '|', _) if !closers.is_empty() => regex.push('|'),
            ('[', _) => {
                taken = rest.find(']')? + 1;
                regex.push_str(&rest[..taken].replacen("[!", "[^", 1));
            }
            _ => regex.push_str(&regex::escape(&rest[..taken])),
        }
        rest = &rest[taken..];
    }
    Regex::new(&format!("^(?:{regex})$")).ok()
}
