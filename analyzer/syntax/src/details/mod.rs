//! What a file says of its definitions beyond what the graph of calls needs.

mod declarations;
mod launches;
mod literal;
mod test_cases;

use bitcode::{Decode, Encode};
pub use launches::is_inert_command;
pub use literal::{Argument, Literal, Scalar};

use crate::landmarks::Landmarks;
use crate::source::Source;
use crate::spec::Spec;
use crate::symbols::DefId;
use crate::{ImportFacts, ImportKind, Position, Span, SymbolFacts};

#[derive(Debug, Default, Clone, PartialEq, Encode, Decode)]
pub struct Details {
    /// One for each def.
    declarations: Vec<Declaration>,
    /// By def, and then in source order.
    decorators: Vec<Decorator>,
    pub tests: Vec<TestCase>,
    /// In source order, and at most one of each kind on a line.
    pub launches: Vec<Launch>,
    /// The positions of the imports all of whose names the file offers as its own.
    pub reexports: Vec<u32>,
    /// It opens with `#!`, or asks whether it is the main program.
    pub is_script: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Encode, Decode)]
pub struct Declaration {
    pub span: Span,
    pub name: Position,
    pub body: Option<Span>,
    /// As the declaration itself says. A list of exports elsewhere in the file is among the bindings.
    pub visibility: Visibility,
    pub is_enum: bool,
    /// In C, its statement goes on to declare a name: `} point_t;`.
    pub declares_more: bool,
}

/// Who may use a definition, from the fewest to the most.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Encode, Decode)]
pub enum Visibility {
    Private,
    Package,
    Protected,
    Public,
    /// Other code finds it whatever its file offers: a default export, an `extern` symbol.
    External,
}

/// A decorator, an annotation or an attribute.
#[derive(Debug, Clone, PartialEq, Encode, Decode)]
pub struct Decorator {
    pub def: DefId,
    /// As written: `app.route`, `tokio::test`.
    pub name: String,
    pub arguments: Vec<Argument>,
    pub span: Span,
}

/// A call that is given some literal.
#[derive(Debug, Clone, PartialEq, Encode, Decode)]
pub struct LiteralCall {
    /// The dotted name that ends the callee. It opens with a dot when the receiver has no name.
    pub callee: String,
    pub arguments: Vec<Argument>,
    pub span: Span,
}

#[derive(Debug, Clone, PartialEq, Encode, Decode)]
pub struct TestCase {
    /// `Class.method`, or the title of a test that a call declares.
    pub name: String,
    /// `None` for a test that a call declares.
    pub def: Option<DefId>,
    pub span: Span,
    /// Only a convention makes it a test, so it is one only in a test file.
    pub needs_test_file: bool,
}

/// A place from which any code may run: it starts a program, or loads code by a computed name.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Encode, Decode)]
pub struct Launch {
    pub line: u32,
    /// Elsewhere the same words are too common to mean that.
    pub needs_test_file: bool,
}

impl Details {
    pub(crate) fn collect(
        spec: &Spec,
        source: &Source,
        imports: &ImportFacts,
        symbols: &SymbolFacts,
        found: &Landmarks,
    ) -> Self {
        let (declarations, decorators) = declarations::collect(spec, source, symbols, found);
        let is_reexported = |line: u32| {
            found
                .reexports
                .iter()
                .any(|&(start, end)| (source.line(start)..=source.line(end)).contains(&line))
        };
        let reexports = (0..)
            .zip(&imports.imports)
            .filter(|(_, import)| import.kind != ImportKind::Deferred && is_reexported(import.line));
        let mut guards =
            spec.entry_points.main_guards.iter().flat_map(|guard| launches::in_code(source, found, guard));
        let mut details = Self {
            declarations,
            decorators,
            tests: Vec::new(),
            launches: launches::collect(&spec.launching, source, found),
            reexports: reexports.map(|(position, _)| position).collect(),
            is_script: source.text().starts_with("#!") || guards.next().is_some(),
        };
        details.tests = test_cases::collect(&spec.tests, source, symbols, &details, found);
        details
    }

    /// A file that could not be read declares nothing.
    pub fn declaration(&self, def: DefId) -> Declaration {
        self.declarations.get(def.0 as usize).copied().unwrap_or(Declaration::HIDDEN)
    }

    pub fn all_decorators(&self) -> &[Decorator] {
        &self.decorators
    }

    pub fn decorators(&self, def: DefId) -> &[Decorator] {
        let rest = &self.decorators[self.decorators.partition_point(|it| it.def < def)..];
        &rest[..rest.partition_point(|it| it.def == def)]
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        bitcode::encode(self)
    }

    /// `None` when the bytes are not what [`Self::to_bytes`] wrote.
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        bitcode::decode(bytes).ok()
    }
}

impl Declaration {
    const HIDDEN: Self = {
        let start = Position { line: 1, column: 1 };
        Self {
            span: Span { start, end: start },
            name: start,
            body: None,
            visibility: Visibility::Private,
            is_enum: false,
            declares_more: false,
        }
    };
}

impl Decorator {
    /// `route` of `app.route`.
    pub fn last_name(&self) -> &str {
        last_name(&self.name)
    }
}

pub(crate) fn literal_calls(source: &Source, found: &Landmarks) -> Vec<LiteralCall> {
    let calls = found.calls.iter().filter(|call| call.arguments.iter().any(|it| it.value.is_written_out()));
    calls
        .map(|call| LiteralCall {
            callee: call.callee.clone(),
            arguments: call.arguments.clone(),
            span: source.span(call.range),
        })
        .collect()
}

/// The words of some code, or the parts of a dotted name.
pub(crate) fn names_in(code: &str) -> impl DoubleEndedIterator<Item = &str> {
    code.split(|it: char| !it.is_alphanumeric() && it != '_').filter(|name| !name.is_empty())
}

pub(crate) fn last_name(dotted: &str) -> &str {
    names_in(dotted).next_back().unwrap_or_default()
}
