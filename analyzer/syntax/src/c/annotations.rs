//! Macros that stand for attributes, linkage or nothing: `API int f(void) NOTHROW`.
//!
//! No grammar can read them, and they are in most declarations of most libraries. They are told
//! from types and functions by their capitals and by where they stand.

use std::ops::Range;

use super::tokens::{Token, tokens};
use crate::grammar::blanked;

/// Words that start a declaration or a type, so that what comes just before them is neither.
const OPENERS: &[&str] = &[
    "auto", "bool", "char", "class", "constexpr", "double", "enum", "explicit", "extern", "float", "friend",
    "inline", "int", "long", "namespace", "private", "protected", "public", "short", "signed", "static",
    "struct", "template", "typedef", "typename", "union", "unsigned", "using", "virtual", "void",
];
/// Words that are no part of a type's name.
const SPECIFIERS: &[&str] = &[
    "const", "constexpr", "explicit", "extern", "friend", "inline", "static", "typedef", "virtual",
    "volatile",
];
/// How much of a declaration is looked back over.
const LOOK_BACK: usize = 64;
const MAX_ANGLES: i32 = 200;

/// The text without its directives and annotations.
pub(super) fn plain_code(text: &str) -> String {
    let (directives, tokens): (Vec<Token>, Vec<Token>) =
        tokens(text, false).partition(|it| it.is_directive());
    let dropped = directives.iter().map(|it| it.start..it.end()).collect();
    let mut mender = Mender { text, closers: closers(&tokens), tokens: &tokens, dropped, ended: Vec::new() };
    mender.declarations();
    mender.deep_templates();
    let mut plain = blanked(text, mender.dropped);
    mender.ended.into_iter().for_each(|at| plain.replace_range(at..=at, ";"));
    plain
}

struct Mender<'a> {
    text: &'a str,
    tokens: &'a [Token<'a>],
    closers: Vec<usize>,
    dropped: Vec<Range<usize>>,
    /// Spaces that become the end of a statement.
    ended: Vec<usize>,
}

impl<'a> Mender<'a> {
    fn at(&self, index: usize) -> Token<'a> {
        self.tokens.get(index).copied().unwrap_or_default()
    }

    /// The last token of a macro's use: its name, or the bracket after its arguments.
    fn last_of(&self, index: usize) -> usize {
        if self.at(index + 1).text == "(" { self.closers[index + 1] } else { index }
    }

    fn declarations(&mut self) {
        let mut declaration: Vec<Token> = Vec::new();
        let mut index = 0;
        while let Some(&token) = self.tokens.get(index) {
            let (last, before) =
                (self.last_of(index), &declaration[declaration.len().saturating_sub(LOOK_BACK)..]);
            if token.is_macro() && before.is_empty() && self.wraps_declaration(index, last) {
                self.dropped.extend([
                    token.start..self.at(index + 1).end(),
                    self.at(last).start..self.at(last).end(),
                ]);
                index += 2;
                continue;
            }
            if token.is_macro() && self.is_annotation(before, index, last) {
                self.dropped.push(token.start..self.at(last).end());
                index = last + 1;
                continue;
            }
            if token.text == "{" && opens_code(before) {
                self.code(index);
                index = self.closers[index];
            }
            match token.text {
                ";" | "{" | "}" => declaration.clear(),
                ":" if matches!(self.at(index.wrapping_sub(1)).text, "public" | "private" | "protected") => {
                    declaration.clear()
                }
                _ => declaration.push(token),
            }
            index += 1;
        }
    }

    /// The grammar keeps both readings of each `<` open, which takes it quadratic time.
    fn deep_templates(&mut self) {
        for statement in self.tokens.split(|it| matches!(it.text, ";" | "{" | "}")) {
            let mut depth = 0;
            let too_deep = statement.iter().find(|it| {
                depth = (depth + i32::from(it.text == "<") - i32::from(it.text == ">")).max(0);
                depth > MAX_ANGLES
            });
            let is_closed = || statement.iter().filter(|it| it.text == ">").count() > MAX_ANGLES as usize;
            self.dropped.extend(
                too_deep
                    .zip(statement.last())
                    .filter(|_| is_closed())
                    .map(|(first, last)| first.end()..last.end()),
            );
        }
    }

    /// `UNUSED(static int f(void))`
    fn wraps_declaration(&self, index: usize, last: usize) -> bool {
        last > index + 2 && OPENERS.contains(&self.at(index + 2).text) && self.at(last - 1).text == ")"
    }

    fn is_annotation(&self, before: &[Token], index: usize, last: usize) -> bool {
        let (previous, next, after_next) =
            (before.last().copied().unwrap_or_default(), self.at(last + 1), self.at(last + 2));
        let has_arguments = last > index;
        let is_named = |it: &&Token| it.is_word() && !SPECIFIERS.contains(&it.text);
        let follows_type = is_named(&&previous) || matches!(previous.text, "*" | "&");
        let ends_line = self.text.get(self.at(last).end()..next.start).is_none_or(|gap| gap.contains('\n'));
        // A type and then a name follow, so this is neither.
        let type_follows = next.is_word()
            && (after_next.is_word() && !after_next.is_macro()
                || matches!(after_next.text, "*" | "&" | "<" | ":"));
        let name_follows =
            next.is_word() && !next.is_macro() && matches!(after_next.text, "(" | ";" | "=" | "," | "[");
        match previous.text {
            _ if before.iter().any(|it| it.text == "=") && before[0].text != "template" => false,
            "class" | "struct" | "union" | "enum" => {
                next.is_word() && (has_arguments || matches!(after_next.text, "{" | ":" | "final"))
            }
            _ if before.len() > 1 && before[before.len() - 2].text == "namespace" && previous.is_word() => {
                true
            }
            "namespace" => false,
            ")" | "]" | "noexcept" | "override" => true,
            "const" if before.len() > 1 && before[before.len() - 2].text == ")" => true,
            // `(WINAPI *callback)(..)`
            "(" if next.text == "*" && self.at(last + 3).text == ")" => self.at(last + 4).text == "(",
            _ if OPENERS.contains(&next.text) || type_follows => !has_arguments || !follows_type,
            "" if ends_line || next.text == "}" => {
                !matches!(next.text, "{" | ";" | "*" | "&" | ":") && (has_arguments || !name_follows)
            }
            // `int WINAPI f(`
            _ if follows_type && !has_arguments => next.is_word(),
            // `int count GUARDED_BY(lock);`
            _ if follows_type && matches!(next.text, ";" | "=") => {
                previous.is_word()
                    && !OPENERS.contains(&previous.text)
                    && before.iter().filter(is_named).count() > 1
            }
            _ => false,
        }
    }

    /// In a body, macros are calls, except that some take a type, head a block or bring their own `;`.
    fn code(&mut self, opener: usize) {
        let has_statements = self.tokens[opener..self.closers[opener]].iter().any(|it| it.text == ";");
        for index in opener + 1..self.closers[opener] {
            let (previous, token, last) = (self.at(index - 1), self.at(index), self.last_of(index));
            if token.text == "struct" && matches!(previous.text, "(" | ",") && self.at(index + 2).text == ","
            {
                self.dropped.push(token.start..token.end());
            }
            let is_loop =
                token.is_macro() || token.text.contains("for_each") || token.text.contains("foreach");
            let starts_statement = matches!(previous.text, ";" | "{" | "}");
            let (gap, next) = (self.at(last).end(), self.at(last + 1));
            let is_open = match self.text.as_bytes().get(gap) {
                Some(b' ') => next.text == "{",
                Some(b'\n') => matches!(next.text, "{" | "}") || next.is_word(),
                _ => false,
            };
            if is_loop && starts_statement && last > index && is_open && has_statements {
                self.ended.push(gap);
            }
        }
    }
}

/// Whether a brace after these tokens opens statements or values, and not more declarations.
fn opens_code(before: &[Token]) -> bool {
    let has = |words: &[&str]| before.iter().any(|it| words.contains(&it.text));
    let last = before.last().map_or("", |it| it.text);
    matches!(last, ")" | "=")
        || has(&["enum"])
        || has(&[")", "="]) && (last == "const" || !has(&["struct", "class"]))
}

/// For each opening bracket, the one that closes it. Any other token closes itself.
fn closers(tokens: &[Token]) -> Vec<usize> {
    let mut closers: Vec<usize> = (0..tokens.len()).collect();
    let (mut round, mut curly) = (Vec::new(), Vec::new());
    for (index, token) in tokens.iter().enumerate() {
        match token.text {
            "(" => round.push(index),
            "{" => curly.push(index),
            ")" => round.pop().into_iter().for_each(|opener| closers[opener] = index),
            "}" => curly.pop().into_iter().for_each(|opener| closers[opener] = index),
            _ => {}
        }
    }
    closers
}
