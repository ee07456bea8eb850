//! What a parser saw beside names and values, in one shape for every language.
//!
//! [`crate::Details`] and [`crate::outline::Outline`] are made from it. There is one walk for each
//! kind of parse tree, and none for a language.

pub(crate) mod grammar;
pub(crate) mod javascript;
pub(crate) mod python;

use crate::details::Argument;
use crate::source::Offsets;

/// Of a callee's name, or of the code of an argument that is no literal.
const LONGEST_EXCERPT: usize = 120;
/// Of a list or a map among the arguments.
const MOST_ITEMS: usize = 256;

#[derive(Default)]
pub(crate) struct Landmarks {
    /// One for each def.
    pub defs: Vec<DefPlace>,
    pub strings: Vec<Offsets>,
    pub comments: Vec<Offsets>,
    /// The strings that are documentation.
    pub docstrings: Vec<Offsets>,
    pub conditionals: Vec<Offsets>,
    /// Each with the offset of its body.
    pub handlers: Vec<(Offsets, u32)>,
    pub return_types: Vec<Offsets>,
    /// Where the depth of indentation changes, if that is syntax.
    pub indents: Vec<(u32, u16)>,
    /// Of functions and classes.
    pub bodies: Vec<Offsets>,
    /// From a label such as `private:` to the end of its class, with the label.
    pub sections: Vec<(Offsets, &'static str)>,
    pub decorators: Vec<Call>,
    /// Only those that [`crate::parser::Request::wants_call`].
    pub calls: Vec<Call>,
    /// The statements that offer whatever they import as the file's own.
    pub reexports: Vec<Offsets>,
    /// Where a node is a [`crate::spec::Sign`], and whether only in test code.
    pub signs: Vec<(u32, bool)>,
}

#[derive(Clone, Copy)]
pub(crate) struct DefPlace {
    pub range: Offsets,
    pub name_at: u32,
}

pub(crate) struct Call {
    pub range: Offsets,
    /// Past the block that follows it on its line, if one does.
    pub block_end: u32,
    pub callee: String,
    pub arguments: Vec<Argument>,
}

impl Landmarks {
    /// A walk may find things in any order.
    pub fn sort(&mut self) {
        for ranges in [&mut self.strings, &mut self.comments, &mut self.docstrings, &mut self.bodies] {
            ranges.sort_by_key(|&(start, end)| (start, std::cmp::Reverse(end)));
        }
        self.sections.sort_by_key(|(range, _)| range.0);
        self.decorators.sort_by_key(|decorator| decorator.range);
        self.calls.sort_by_key(|call| call.range);
    }
}

/// Whether an offset lies in one of some sorted ranges. Of nested ones, only the latest to start counts.
pub(crate) fn covers(ranges: &[Offsets], offset: u32) -> bool {
    ranges[..ranges.partition_point(|range| range.0 <= offset)].last().is_some_and(|range| offset < range.1)
}

/// The dotted name that ends the code of a callee: `.get` of `routes(app).get`, and `make` of `new make<T>`.
fn callee_name(code: &str) -> &str {
    let code = code[code.ceil_char_boundary(code.len().saturating_sub(LONGEST_EXCERPT))..].trim_end();
    let code =
        code.strip_suffix('>').and_then(|generic| generic.split_once('<')).map_or(code, |(name, _)| name);
    let code = code.trim_end_matches("::");
    &code[code.trim_end_matches(is_in_a_name).len()..]
}

fn is_in_a_name(character: char) -> bool {
    character.is_alphanumeric() || "_$.:\\->?!".contains(character)
}

fn excerpt(code: &str) -> String {
    code[..code.floor_char_boundary(LONGEST_EXCERPT)].to_owned()
}

/// What stands between the quotes of a string, as it is written.
pub(crate) fn unquoted(string: &str) -> &str {
    let Some(at) = string.find(['"', '\'', '`']) else { return string };
    let (quoted, quote) = (string[at..].trim_end_matches('#'), &string[at..=at]);
    let is_long = quoted.len() >= 6 && quoted.starts_with(&quote.repeat(3));
    let marks = if is_long { 3 } else { 1 };
    quoted.get(marks..quoted.len().saturating_sub(marks)).unwrap_or_default()
}
