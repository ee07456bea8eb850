//! Calls that start a program, each as the words of the literals that make up its command.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::File;
use super::tokens::{Kind, Tokens};
use crate::spec::Launching;
use crate::{Channel, Link};

/// How many variables deep a command is followed to its literals.
const VARIABLE_DEPTH: usize = 3;
const MAX_WORDS: usize = 24;
const LONGEST_STATEMENT: usize = 200;

pub(super) fn collect(file: &File) -> Vec<Link> {
    let Launching { telltales, launchers, .. } = file.language.spec().launching;
    let tokens = file.tokens_if(telltales);
    // `.run` is a bare `run`; plain `run` would be anyone's.
    let launchers: Vec<(Option<&str>, &str)> = launchers
        .iter()
        .map(|it| it.split_once('.').map_or((None, *it), |(on, name)| (Some(on), name)))
        .collect();
    let is_launch = |&position: &usize| {
        let receiver = match tokens.before(position, 1) {
            "." | ">" => tokens.before(position, 2),
            ":" if tokens.before(position, 2) == ":" => tokens.before(position, 3),
            _ => "",
        };
        let is_called =
            matches!(tokens.code(position + 1), "(" | "!") || tokens.literal(position + 1).is_some();
        is_called
            && launchers
                .iter()
                .any(|(on, name)| *name == tokens.code(position) && on.is_none_or(|on| on == receiver))
    };
    let launches: Vec<usize> = tokens.positions().filter(is_launch).collect();
    let assignments = if launches.is_empty() { FxHashMap::default() } else { assignments(tokens) };
    let link = |position: usize| {
        let mut words = Vec::new();
        add_words(tokens, statement(tokens, position + 1), position, &assignments, 0, &mut words);
        (!words.is_empty()).then(|| file.using(Channel::Launch, words.join(" "), tokens.at(position)))
    };
    launches.into_iter().filter_map(link).collect()
}

/// For each variable, where its values start.
fn assignments<'a>(tokens: Tokens<'_, 'a>) -> FxHashMap<&'a str, Vec<usize>> {
    let mut found: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
    for position in
        tokens.positions().filter(|&it| tokens.at(it).kind == Kind::Word && tokens.before(it, 1) != ",")
    {
        let equals = position + if tokens.code(position + 1) == ":" { 2 } else { 1 };
        if tokens.code(equals) == "=" && !matches!(tokens.code(equals + 1), "=" | ">") {
            found.entry(tokens.code(position)).or_default().push(equals + 1);
        }
    }
    found
}

/// From a position to the end of its statement, chained calls included.
fn statement(tokens: Tokens, start: usize) -> Range<usize> {
    let mut end = start;
    while end < start + LONGEST_STATEMENT {
        let goes_on = end == start || !tokens.at(end).starts_line || tokens.code(end) == ".";
        end = match tokens.code(end) {
            _ if !goes_on => break,
            ";" | ")" | "]" | "}" => break,
            "(" | "[" | "{" => tokens.after_group(end),
            _ => end + 1,
        };
    }
    start..end
}

fn add_words<'a>(
    tokens: Tokens<'_, 'a>,
    within: Range<usize>,
    used_at: usize,
    assignments: &FxHashMap<&str, Vec<usize>>,
    depth: usize,
    words: &mut Vec<&'a str>,
) {
    for position in within {
        if words.len() >= MAX_WORDS {
            return;
        }
        if let Some(literal) = tokens.literal(position) {
            words.extend(literal.split_whitespace().take(MAX_WORDS));
        } else if let Some(values) = assignments.get(tokens.code(position)).filter(|_| depth < VARIABLE_DEPTH)
            && tokens.code(position + 1) != "="
            && let Some(&value) = values[..values.partition_point(|&it| it < used_at)].last()
            && !statement(tokens, value).contains(&used_at)
        {
            add_words(tokens, statement(tokens, value), value - 1, assignments, depth + 1, words);
        }
    }
}
