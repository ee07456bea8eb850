//! The code that a note is about, and whether it is still what the note saw.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;

use gb_core::source::SourceFile;
use gb_syntax::symbols::{Flags, Name, ReferenceKind};
use gb_syntax::{Extent, FileKind};
use serde::Serialize;

use crate::{Memory, NoteId};

/// A folder, a file, or a symbol in a file.
#[derive(Debug, Default, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place {
    /// From the project's root. Empty for the whole project.
    pub path: String,
    /// `Class.method`, or empty.
    pub symbol: String,
    /// `module.Class.method`, where it is known.
    pub qual: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, schemars::JsonSchema)]
pub struct Stale {
    pub code: String,
    pub is_gone: bool,
}

/// Reads each file once, however many notes are about it.
pub struct Fingerprints<'a> {
    root: &'a Path,
    files: RefCell<HashMap<String, Option<Code>>>,
}

impl Place {
    /// The innermost symbol that holds a line, else the file.
    pub fn around_line(root: &Path, path: &str, line: u32) -> Self {
        let source = SourceFile::read(&root.join(path));
        let symbols = source.map(|source| symbols_in(path, &source)).unwrap_or_default();
        let inner =
            symbols.into_iter().rfind(|(_, lines)| lines.contains(&(line as usize).saturating_sub(1)));
        Self {
            path: path.to_owned(),
            symbol: inner.map(|(symbol, _)| symbol).unwrap_or_default(),
            qual: String::new(),
        }
    }

    /// A constant, or with its class a field, that is defined on this line.
    pub fn of_variable(root: &Path, path: &str, line: u32, qual: &str, is_field: bool) -> Self {
        let mut names = qual.rsplit('.');
        let (name, class) = (names.next().unwrap_or_default(), names.next().filter(|_| is_field));
        let around = Self::around_line(root, path, line).symbol;
        let holders = Vec::from_iter(around.split('.'));
        let outer = class.map_or(0, |class| holders.iter().position(|it| *it == class).unwrap_or(0));
        let symbol = Vec::from_iter(holders[..outer].iter().copied().chain(class).chain([name])).join(".");
        Self { path: path.to_owned(), symbol, qual: qual.to_owned() }
    }

    pub fn name(&self) -> &str {
        [&self.qual, &self.symbol, &self.path]
            .into_iter()
            .find(|name| !name.is_empty())
            .map_or(".", String::as_str)
    }

    /// Whether the other is this, or lies inside it.
    pub(crate) fn holds(&self, other: &Self) -> bool {
        let opens = |whole: &str, part: &str, joint: char| {
            part.is_empty()
                || whole.strip_prefix(part).is_some_and(|rest| rest.is_empty() || rest.starts_with(joint))
        };
        opens(&other.path, &self.path, '/') && opens(&other.symbol, &self.symbol, '.')
    }

    /// `path#symbol@fingerprint`, as the header keeps it.
    pub(crate) fn pinned(&self, today: &Fingerprints) -> String {
        format!("{}#{}@{}", self.path, self.symbol, today.of(self).unwrap_or_default())
    }

    pub(crate) fn unpinned(pin: &str) -> Option<(Self, &str)> {
        let (place, fingerprint) = pin.rsplit_once('@')?;
        // A private name in JavaScript opens with the same mark.
        let joint = place.rmatch_indices('#').find(|(at, _)| !place[..*at].ends_with(['.', '#']))?.0;
        Some((
            Self { path: place[..joint].into(), symbol: place[joint + 1..].into(), qual: String::new() },
            fingerprint,
        ))
    }
}

impl<'a> Fingerprints<'a> {
    pub fn of_project(root: &'a Path) -> Self {
        Self { root, files: RefCell::default() }
    }

    /// `None` when it is gone. A folder's is empty, since all of it cannot be meant.
    pub(crate) fn of(&self, place: &Place) -> Option<String> {
        let mut files = self.files.borrow_mut();
        let file = self.root.join(&place.path);
        match files.entry(place.path.clone()).or_insert_with(|| Code::read(&file, &place.path)) {
            Some(code) => code.fingerprint_of(&place.symbol),
            None => (place.symbol.is_empty() && file.exists()).then(String::new),
        }
    }
}

struct Code {
    kind: Option<FileKind>,
    source: SourceFile,
    symbols: Vec<(String, Range<usize>)>,
    /// Each name that is defined or assigned, with its line counted from 0.
    variables: OnceCell<Vec<(Name, usize)>>,
}

impl Code {
    fn read(file: &Path, path: &str) -> Option<Self> {
        let source = SourceFile::read(file)?;
        let symbols = symbols_in(path, &source);
        Some(Self { kind: FileKind::of_path(path), source, symbols, variables: OnceCell::new() })
    }

    fn fingerprint_of(&self, symbol: &str) -> Option<String> {
        if symbol.is_empty() {
            return Some(fingerprint(self.source.lines()));
        }
        let mut own = self.symbols.iter().filter(|(name, _)| name == symbol).peekable();
        match own.peek() {
            Some(_) => {
                Some(fingerprint(own.flat_map(|(_, own)| self.source.lines().take(own.end).skip(own.start))))
            }
            None => self.variable_lines(symbol).map(fingerprint),
        }
    }

    /// The statement that first defines a constant or a field.
    fn variable_lines(&self, symbol: &str) -> Option<impl Iterator<Item = &str>> {
        let kind = self.kind?;
        let variables = self.variables.get_or_init(|| {
            let references = gb_syntax::read_references(kind, self.source.text().as_bytes()).references;
            let defining = references
                .iter()
                .filter(|it| matches!(it.kind, ReferenceKind::Definition | ReferenceKind::Write));
            defining.map(|it| (it.name, (it.span.start.line as usize).saturating_sub(1))).collect()
        });
        let (class, name) = symbol.rsplit_once('.').unwrap_or(("", symbol));
        let is_in_place = |line: &usize| {
            let mut around = self.symbols.iter().filter(|(_, lines)| lines.contains(line));
            if class.is_empty() { around.next().is_none() } else { around.any(|(symbol, _)| symbol == class) }
        };
        let (_, first) = variables.iter().find(|(own, line)| *own == Name::of(name) && is_in_place(line))?;
        let (mut lines, indent) =
            (self.source.lines().skip(*first), |line: &str| line.len() - line.trim_start().len());
        let opening = lines.next()?;
        let goes_on = move |line: &&str| line.trim().is_empty() || indent(line) > indent(opening);
        Some([opening].into_iter().chain(lines.take_while(goes_on)))
    }
}

/// Moving or respacing code does not change what a note said about it.
fn fingerprint<'a>(lines: impl IntoIterator<Item = &'a str>) -> String {
    gb_core::text::digest(String::from_iter(lines.into_iter().flat_map(str::split_whitespace)), 12)
}

/// Each definition with its lines, counted from 0, outermost first.
fn symbols_in(path: &str, source: &SourceFile) -> Vec<(String, Range<usize>)> {
    let Some(kind) = FileKind::of_path(path) else { return Vec::new() };
    let facts = gb_syntax::read(kind, source.text().as_bytes(), Extent::Symbols).symbols;
    let defs = facts.defs.iter().filter(|def| !def.flags.intersects(Flags::HIDDEN));
    let symbols = defs.map(|def| {
        (
            facts.label(def.symbol).path.to_owned(),
            (def.first_line as usize).saturating_sub(1)..def.end as usize,
        )
    });
    symbols.filter(|(symbol, _)| !symbol.is_empty()).collect()
}

/// All the code that one note is about.
pub(crate) struct Subject<'a> {
    places: Vec<Place>,
    /// Names typed into a header by hand, which no pin stands for.
    names: Vec<&'a str>,
}

impl Subject<'_> {
    pub fn covers(&self, place: &Place) -> bool {
        let module = || place.path.rsplit_once('.').map_or(&*place.path, |(stem, _)| stem).replace('/', ".");
        let dotted = || format!(".{}. .{}.{}.", place.qual, module(), place.symbol);
        self.places.iter().any(|own| own.holds(place))
            || self.names.iter().any(|name| dotted().contains(&format!(".{name}.")))
    }

    pub fn lies_within(&self, place: &Place) -> bool {
        self.places.iter().any(|own| place.holds(own))
    }
}

impl Memory {
    pub(crate) fn subject_of(&self, id: NoteId) -> Subject<'_> {
        let mut subject = Subject { places: Vec::new(), names: Vec::new() };
        if !self.speaks_of_this_code(id) {
            return subject;
        }
        let pinned = Vec::from_iter(self[id].code.iter().filter_map(|pin| Some(Place::unpinned(pin)?.0)));
        for name in &self[id].about {
            if !pinned
                .iter()
                .any(|it| !it.symbol.is_empty() && format!(".{name}").ends_with(&format!(".{}", it.symbol)))
            {
                let path = name.replace('\\', "/").trim_start_matches("./").trim_end_matches('/').to_owned();
                subject
                    .places
                    .push(Place { path: if path == "." { String::new() } else { path }, ..Place::default() });
                subject.names.push(name);
            }
        }
        subject.places.extend(pinned);
        subject
    }

    /// The live notes about any of these places, the most useful first.
    pub fn about(&self, places: &[Place]) -> Vec<NoteId> {
        let mut notes = self.sorted(|id| {
            let note = &self[id];
            let is_candidate = !note.about.is_empty() && note.is_live() && !self.is_retired(id);
            is_candidate
                && Some(self.subject_of(id)).is_some_and(|it| places.iter().any(|place| it.covers(place)))
        });
        notes.sort_by(|one, other| self.by_usefulness(*one, *other));
        notes
    }

    /// As `about`, and the notes on what these files held before a change and no longer do.
    pub fn about_change(&self, touched: &[Place], files: &[String]) -> Vec<NoteId> {
        let today = Fingerprints::of_project(&self.project.root);
        let pins = self.ids().flat_map(|id| &self[id].code).filter_map(|pin| Some(Place::unpinned(pin)?.0));
        let gone = pins.filter(|place| files.contains(&place.path) && today.of(place).is_none());
        let whole = files.iter().map(|path| Place { path: path.clone(), ..Place::default() });
        self.about(&Vec::from_iter(touched.iter().cloned().chain(gone).chain(whole)))
    }

    /// Whether code can bring any note back, which spares reading the code when it cannot.
    pub fn knows_code(&self) -> bool {
        self.ids().any(|id| !self[id].about.is_empty() && self.speaks_of_this_code(id))
    }

    /// Intent is there to govern code as it changes, so only its loss makes intent stale.
    pub fn staleness(&self, id: NoteId, today: &Fingerprints) -> Vec<Stale> {
        let pins = self[id].code.iter().filter(|_| self.speaks_of_this_code(id));
        let stale = pins.filter_map(|pin| Place::unpinned(pin)).filter_map(|(place, then)| {
            let now = today.of(&place);
            let holds = now.as_ref().is_some_and(|now| now == then || self[id].is_intent());
            let code = if place.symbol.is_empty() {
                place.path
            } else {
                format!("{} in {}", place.symbol, place.path)
            };
            (!holds).then_some(Stale { code, is_gone: now.is_none() })
        });
        stale.collect()
    }
}

impl std::fmt::Display for Stale {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{} {}", self.code, if self.is_gone { "is gone" } else { "has changed" })
    }
}
