//! Names and values that stand side by side in a list: a pair, a longer row, or all in one flat list.
//! The same rule serves a value's items and the literals of a text.

use super::Names;
use super::looks::is_wordy;
use super::names::{Verdict, words};
use super::vocabulary::{FIELD_NAMES, TYPE_NAMES};

/// Rows longer than this are lists, in which plain words follow each other for other reasons.
const LONGEST_ROW: usize = 4;

/// The items that are a secret name's value, each with the name's verdict.
/// An item is `None` when it is no text. The list has `length` items, of which these are the first.
pub(super) fn values_in(items: &[Option<&str>], length: usize, names: &Names) -> Vec<(usize, Verdict)> {
    let mut found: Vec<(usize, Verdict)> = Vec::new();
    for (at, item) in items.iter().enumerate() {
        let is_a_value = found.last().is_some_and(|(value, _)| at <= *value);
        let Some(name) = item.filter(|name| !is_a_value && !name.starts_with('-')) else { continue };
        let verdict = names.judge_label(name);
        if verdict <= Verdict::Key {
            continue;
        }
        // A row may give the name again in lower case, or a type.
        let is_filler = |next: &&str| length > 2 && (next.eq_ignore_ascii_case(name) || TYPE_NAMES.has(next));
        let Some(next) = (at + 1..items.len()).find(|next| !items[*next].as_ref().is_some_and(is_filler))
        else {
            continue;
        };
        let is_paired = length <= LONGEST_ROW || (length.is_multiple_of(2) && at.is_multiple_of(2));
        let is_value = match items[next] {
            Some(text) if is_wordy(text) => is_paired && !is_another_name(text, name, length, names),
            Some(_) => true,
            None => is_paired,
        };
        found.extend(is_value.then_some((next, verdict)));
    }
    found
}

/// Whether the words after a secret name go on with a list of names: `["password", "created_at"]`.
fn is_another_name(text: &str, name: &str, length: usize, names: &Names) -> bool {
    let words = words(text);
    let is_header = ["content", "x", "accept", "access", "cache", "if", "user"]
        .contains(&words.first().map_or("", String::as_str));
    let is_known = words.len() <= 2
        && words.iter().any(|word| FIELD_NAMES.has(word) || ["at", "is"].contains(&word.as_str()));
    let is_short_secret_name =
        words.len() <= 2 && (length > 2 || text.contains(name)) && names.judge(text).is_secret();
    !text.contains(' ')
        && (is_known || is_short_secret_name || (is_header && words.len() <= 4 && text.contains('-')))
}
