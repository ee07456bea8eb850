//! Errors that are thrown away, and handlers that catch everything.

use std::ops::Range;

use gb_syntax::outline::{Handler, TokenKind};
use gb_syntax::spec::Discards;

use crate::signals::listing::Listing;
use crate::signals::matching::Found;

const IDLE: &[&str] = &[
    "pass", "continue", "next", "nil", "null", "undefined", "ok", "...", ";", ":", "(", ")", "{", "}", "then",
];
const EVERYTHING: &[&str] = &["Exception", "BaseException", "Throwable", "..."];

pub(super) fn silences(code: &Listing) -> Vec<Found<'_>> {
    let idle = code.handlers.iter().filter(|it| is_idle(code, it.body.clone()));
    let handlers = idle.map(|it| {
        let end = it.body.end + usize::from(code.before(it.body.start, 1) == "{");
        let words = it.head.clone().filter(|at| code.is(*at, TokenKind::Word));
        Found {
            key: words.map(|at| usual_name(code.code(at))).collect(),
            ..Found::at(code, it.head.start..end, ())
        }
    });
    let discards = (0..code.tokens.len()).filter_map(|at| discard(code, at));
    handlers.chain(discards.map(|it| Found::at(code, it, ()))).collect()
}

/// A handler that raises again hides nothing.
pub(super) fn broad(code: &Listing) -> Vec<Found<'_>> {
    let raises = |it: &Handler| {
        it.body.clone().any(|at| matches!(code.code(at), "raise" | "throw" | "rethrow" | "reraise"))
    };
    let broad = code.handlers.iter().filter(|it| catches_all(code, it));
    let hiding = broad.filter(|it| !is_idle(code, it.body.clone()) && !raises(it));
    hiding.map(|it| Found::at(code, it.head.clone(), ())).collect()
}

/// Python has several names for one error, and upgrade tools swap them.
fn usual_name(error: &str) -> &str {
    if matches!(error, "IOError" | "EnvironmentError" | "WindowsError") { "OSError" } else { error }
}

fn is_idle(code: &Listing, mut body: Range<usize>) -> bool {
    body.all(|at| IDLE.contains(&code.code(at)))
}

fn catches_all(code: &Listing, handler: &Handler) -> bool {
    let head = handler.head.clone();
    let bare = code.language.spec().errors.bare_handler;
    let is_bare = bare.is_some_and(|words| head.len() == words.len() && code.reads(head.start, words));
    let is_filtered = head.clone().any(|at| matches!(code.code(at), "when" | "if"));
    is_bare || !is_filtered && head.into_iter().any(|at| EVERYTHING.contains(&code.code(at)))
}

/// The statement at a token, if it drops a result that may be an error.
fn discard(code: &Listing, at: usize) -> Option<Range<usize>> {
    match code.language.spec().errors.discards {
        Discards::Never => None,
        Discards::Callback(callback) => {
            callback(code, at).filter(|body| is_idle(code, body.clone())).map(|body| at..body.end)
        }
        // Tests drop results all the time, and check their effects instead.
        Discards::Statement(_)
            if !code.is(at, TokenKind::Word) || !code.starts_statement(at) || code.owner(at).is_test_code =>
        {
            None
        }
        Discards::Statement(drops) => {
            Some(code.statement(at)).filter(|statement| drops(code, statement.clone()))
        }
    }
}
