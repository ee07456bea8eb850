//! A file's bytes to its facts. No I/O, and nothing here knows that other files exist.
//!
//! [`read_imports`] is the cheap half, enough for the module graph. [`read`] adds the
//! [`SymbolFacts`] from the same parse. Neither fails: what could not be read is a [`Problem`]
//! beside whatever could.

mod c;
mod csharp;
mod dart;
mod elixir;
mod go;
mod grammar;
mod imports;
mod java;
mod javascript;
mod kotlin;
mod language;
mod links;
mod lua;
pub mod outline;
mod php;
mod python;
mod ruby;
mod rust;
mod scala;
mod source;
mod swift;
pub mod symbols;

pub use imports::{Channel, Import, ImportFacts, ImportForm, ImportKind, Link, Mention, Problem};
pub use java::invocation::{JavaInvocation, java_invocation_at};
pub use javascript::invocation::{Binding, JsFunction, JsModule, js_module};
pub use language::Language;
pub use python::invocation::{Invocation, Passing, invocation_at};
pub use symbols::SymbolFacts;

use language::Extent;
use source::Source;

/// Part of every cache key. Raise it when the same bytes would give different facts.
pub const FACTS_VERSION: u32 = 1;

/// Everything that one file says.
#[derive(Debug, Default, Clone, PartialEq)]
pub struct Facts {
    pub imports: ImportFacts,
    /// Refers to `imports` by position.
    pub symbols: SymbolFacts,
}

/// The imports of one file: always equal to `read(..).imports`.
pub fn read_imports(language: Language, bytes: &[u8]) -> ImportFacts {
    read_to(Extent::Imports, language, bytes).imports
}

/// The imports and symbols of one file.
pub fn read(language: Language, bytes: &[u8]) -> Facts {
    read_to(Extent::Symbols, language, bytes)
}

fn read_to(extent: Extent, language: Language, bytes: &[u8]) -> Facts {
    let syntax = language.syntax();
    let (source, decoding_problem) = Source::decode(bytes, syntax.declared_encoding(bytes));
    let mut facts = syntax.read(&source, extent);
    facts.imports.links = links::collect(language, &source);
    facts.imports.problem = decoding_problem.or(facts.imports.problem);
    facts
}
