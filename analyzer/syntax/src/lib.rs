//! A file's bytes to its facts.
//!
//! Nothing here does I/O or knows that other files exist, so facts can be cached under a hash of the
//! content. [`read`] parses once and never fails: what could not be read is a [`Problem`] beside whatever
//! could. All that gb knows of a language, but for how its imports resolve, is in that language's
//! folder, and is reached through its [`spec::Spec`].

mod c;
mod csharp;
mod dart;
pub mod details;
mod elixir;
mod embedded;
mod file_kind;
mod go;
mod grammar;
mod imports;
pub mod inflection;
mod java;
mod javascript;
mod kotlin;
mod landmarks;
mod language;
mod links;
mod lua;
mod origins;
pub mod outline;
mod parser;
pub mod parts;
mod php;
mod python;
mod ruby;
mod rust;
mod scala;
mod source;
pub mod spec;
mod swift;
pub mod symbols;

pub use details::Details;
pub use file_kind::FileKind;
pub use imports::{Channel, Import, ImportFacts, ImportForm, ImportKind, Link, Mention, Problem};
pub use java::invocation::{JavaInvocation, java_invocation_at};
pub use javascript::aliases::{Alias, bundler_aliases};
pub use javascript::invocation::{Binding, JsFunction, JsModule, js_module};
pub use javascript::probes::{Probed, Probes, with_probes};
pub use javascript::settings::{Setting, Settings};
pub use language::Language;
pub use origins::{Origin, origins};
pub use parts::Parts;
pub use python::invocation::{Invocation, Passing, invocation_at};
pub use python::top_level::INERT_DECORATORS;
pub use ruby::spec::is_test_helper;
pub use source::{Position, Span};
pub use symbols::SymbolFacts;

use landmarks::Landmarks;
use outline::Outline;
use parser::{Parsed, Request};
use source::Source;

/// Part of every cache key. Raise it when the same bytes would give different facts.
pub const FACTS_VERSION: u32 = 8;

/// How much of a file to read. Each includes those before it, and says the same of them.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Extent {
    /// Enough for the graph of modules.
    #[default]
    Imports,
    /// Enough for the graph of calls.
    Symbols,
    /// Spans, visibility, decorators, test cases and launches.
    Details,
    /// Every place where a name is written, and every call with a literal argument.
    Uses,
}

/// Everything that one file says. What lies beyond the [`Extent`] that was asked for is empty.
#[derive(Debug, Default, Clone, PartialEq)]
pub struct Facts {
    pub imports: ImportFacts,
    /// Refers to `imports` by position.
    pub symbols: SymbolFacts,
    /// Refers to both by position.
    pub details: Details,
}

pub fn read(kind: impl Into<FileKind>, bytes: &[u8], extent: Extent) -> Facts {
    read_then(kind.into(), bytes, extent, |_, _, _| ()).0
}

/// The facts of [`Extent::Symbols`] with the references, which costs less than all of [`Extent::Uses`].
pub fn read_references(kind: FileKind, bytes: &[u8]) -> SymbolFacts {
    let (source, language) = kind.code_in(decode(kind, bytes).0);
    let request = Request { keeps_references: true, ..Request::new(kind, language, Extent::Symbols) };
    request.spec.parser.parse(&source, request).symbols
}

/// A file's text, in which the lines and columns of its facts count.
pub fn text_of(kind: FileKind, bytes: &[u8]) -> String {
    decode(kind, bytes).0.text().to_owned()
}

fn decode(kind: FileKind, bytes: &[u8]) -> (Source<'_>, Option<Problem>) {
    Source::decode(bytes, (kind.language.spec().lexicon.declared_encoding)(bytes))
}

/// The facts as far as [`Extent::Details`], and the file as tokens, from one parse.
pub fn read_with_outline(kind: FileKind, bytes: &[u8]) -> (Facts, Outline) {
    read_then(kind, bytes, Extent::Details, |source, _, found| {
        Outline::new(kind.language.spec(), source, found)
    })
}

/// A component or a template has none, since a change of its markup would show in no part.
pub fn read_parts(kind: FileKind, bytes: &[u8]) -> Parts {
    if kind.is_embedded() {
        return Parts::default();
    }
    let spec = kind.language.spec();
    read_then(kind, bytes, Extent::Details, |source, symbols, found| Parts::new(spec, source, symbols, found))
        .1
}

fn read_then<T>(
    kind: FileKind,
    bytes: &[u8],
    extent: Extent,
    then: impl FnOnce(&Source, &SymbolFacts, &Landmarks) -> T,
) -> (Facts, T) {
    let (source, decoding_problem) = decode(kind, bytes);
    let (source, language) = kind.code_in(source);
    let request = Request::new(kind, language, extent);
    let Parsed { mut imports, mut symbols, mut landmarks } = request.spec.parser.parse(&source, request);
    imports.links = links::collect(kind.language, &source);
    imports.problem = decoding_problem.or(imports.problem);
    let mut details = Details::default();
    if extent >= Extent::Details {
        landmarks.sort();
        details = Details::collect(request.spec, &source, &imports, &symbols, &landmarks);
    }
    if extent == Extent::Uses {
        symbols.literal_calls = details::literal_calls(&source, &landmarks);
    }
    let more = then(&source, &symbols, &landmarks);
    (Facts { imports, symbols, details }, more)
}
