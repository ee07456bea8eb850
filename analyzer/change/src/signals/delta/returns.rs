//! Declared return types that changed.

use std::collections::BTreeMap;
use std::ops::Range;

use gb_syntax::Language;
use gb_syntax::symbols::DefKind;
use serde::Serialize;

use crate::diff::Side;
use crate::signals::listing::Listing;
use crate::signals::pair::Pair;

const ABSENCE: &[&str] =
    &["None", "Optional", "Option", "Nullable", "optional", "null", "nil", "undefined", "?"];
const TYPE_CHARS: usize = 200;

#[derive(Debug, Serialize, schemars::JsonSchema)]
pub struct ChangedType {
    pub file: String,
    pub line: u32,
    pub name: String,
    pub old: String,
    pub new: String,
    /// Whether it newly admits an absent value.
    pub nullable: bool,
}

struct Declared {
    line: u32,
    text: String,
    /// The same for every spelling of one type.
    names: Vec<String>,
    absences: usize,
}

/// What each alias in the changed files stands for, on one side of the change.
type Aliases<'a> = BTreeMap<&'a str, Declared>;

pub(super) fn changed(files: &[Pair]) -> Vec<ChangedType> {
    let [before, after] =
        [Side::Before, Side::After].map(|side| files.iter().flat_map(|it| aliases(it.side(side))).collect());
    files.iter().flat_map(|pair| changed_in(pair, &before, &after)).collect()
}

fn changed_in(pair: &Pair, old_aliases: &Aliases, new_aliases: &Aliases) -> Vec<ChangedType> {
    let before = declared(&pair.before);
    let changed = declared(&pair.after).into_iter().filter_map(|(name, now)| {
        let was = before.get(name).filter(|was| was.len() == now.len())?;
        let lacks = |all: &[Declared], one: &Declared| {
            !all.iter().any(|it| (&it.names, it.absences) == (&one.names, one.absences))
        };
        let (old, new) = (was.iter().find(|it| lacks(&now, it))?, now.iter().find(|it| lacks(was, it))?);
        let is_respelled = stands_for(old, new, old_aliases) || stands_for(new, old, new_aliases);
        (!is_respelled && !is_refinement(old, new)).then(|| ChangedType {
            file: pair.change.path().into(),
            line: new.line,
            name: name.into(),
            old: old.text.clone(),
            new: new.text.clone(),
            nullable: old.absences == 0 && new.absences > 0,
        })
    });
    let mut changed: Vec<ChangedType> = changed.collect();
    changed.sort_by_key(|it| it.line);
    changed
}

/// `Any` made precise, or a bare generic given its arguments, promises all that it did before.
fn is_refinement(old: &Declared, new: &Declared) -> bool {
    let is_any = |name: &&String| matches!(name.as_str(), "Any" | "any");
    let [was, now] = [old, new].map(|it| Vec::from_iter(it.names.iter().filter(|name| !is_any(name))));
    let was_anything = was.is_empty() && !old.names.is_empty();
    let gained_arguments = was.len() == 1
        && now.first() == was.first()
        && new.text.contains(&format!("{}[", was[0]))
        && !new.text.contains("[]");
    old.absences == new.absences && (was_anything || was == now || gained_arguments)
}

/// Whether one type is an alias of the other. An alias that is given arguments must pass them all on.
fn stands_for(short: &Declared, long: &Declared, aliases: &Aliases) -> bool {
    let Some((name, arguments)) = short.names.split_first() else { return false };
    aliases.get(name.as_str()).is_some_and(|meaning| {
        let fits = |(meant, written): (&String, &String)| meant == written || arguments.contains(written);
        meaning.absences + short.absences == long.absences
            && meaning.names.len() == long.names.len()
            && meaning.names.iter().zip(&long.names).all(fits)
            && arguments.iter().all(|it| long.names.contains(it))
    })
}

/// `type A<T> = …`, `typealias A = …`, `using A = …`, and Python's `A = …` at the top level, on one line.
fn aliases(code: &Listing) -> impl Iterator<Item = (&str, Declared)> {
    (0..code.tokens.len()).filter_map(move |at| {
        let token = &code.tokens[at];
        let is_assignment = code.language == Language::Python && token.starts_line && token.indent == 0;
        (is_assignment || matches!(code.before(at, 1), "type" | "typealias" | "using")).then_some(())?;
        let rest = (at + 1..code.tokens.len()).find(|&it| code.tokens[it].starts_line);
        let end = rest.unwrap_or(code.tokens.len());
        let equals = (at + 1..end).find(|&it| code.code(it) == "=")?;
        Some((code.code(at), read(code, equals + 1..end, token.line)))
    })
}

/// One for each overload.
fn declared(code: &Listing) -> BTreeMap<&str, Vec<Declared>> {
    let mut first_of_unit: BTreeMap<usize, &Range<usize>> = BTreeMap::new();
    for range in &code.return_types {
        let first = first_of_unit.entry(code.owner(range.start).tokens.start).or_insert(range);
        *first = if range.start < first.start { range } else { first };
    }
    let mut types: BTreeMap<&str, Vec<Declared>> = BTreeMap::new();
    for range in first_of_unit.into_values() {
        let unit = code.owner(range.start);
        let def = unit.def.map(|it| code.facts.def(it)).filter(|it| it.kind == DefKind::Function);
        // One that lies inside brackets belongs to a function within this one.
        let is_nested = (unit.tokens.start..range.start).any(|at| code.past(at) > range.end);
        if let Some(def) = def.filter(|_| !is_nested) {
            types.entry(&unit.name).or_default().push(read(code, range.clone(), def.line));
        }
    }
    types
}

fn read(code: &Listing, range: Range<usize>, line: u32) -> Declared {
    let text = code.excerpt(range.clone(), TYPE_CHARS);
    let is_python = code.language == Language::Python;
    let is_word = |it: char| it.is_alphanumeric() || it == '_';
    let spelled = Vec::from_iter(range.map(|at| code.written(at))).join(" ");
    // Cut again, because Python may write a type inside a string.
    let pieces = spelled.split_inclusive(|it| !is_word(it)).flat_map(|piece| {
        let (word, mark) = piece.split_at(piece.trim_end_matches(|it| !is_word(it)).len());
        [word, mark.trim()]
    });
    let pieces = Vec::from_iter(pieces.filter(|it| !it.is_empty()));
    let (mut names, mut absences) = (Vec::new(), 0);
    for (at, &piece) in pieces.iter().enumerate() {
        let is_qualifier = matches!(pieces[at + 1..], [".", ..] | [":", ":", ..]);
        let is_lifetime = code.language == Language::Rust && at > 0 && pieces[at - 1] == "'";
        if ABSENCE.contains(&piece) {
            absences += 1;
        } else if piece.starts_with(is_word) && !is_qualifier && !is_lifetime && piece != "Union" {
            let is_alias =
                is_python && matches!(piece, "List" | "Dict" | "Set" | "FrozenSet" | "Tuple" | "Type");
            names.push(if is_alias { piece.to_lowercase() } else { piece.to_owned() });
        } else if matches!(piece, "*" | "&") || piece == "[" && !is_python {
            names.push(piece.to_owned());
        }
    }
    Declared { line, text, names, absences }
}
