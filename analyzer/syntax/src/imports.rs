//! What a file imports, as written. Finding the files behind the names is the graph's job.

use std::fmt;

use bitcode::{Decode, Encode};

#[derive(Debug, Default, Clone, PartialEq, Eq, Encode, Decode)]
pub struct ImportFacts {
    pub imports: Vec<Import>,
    /// Names exported only as types. An import that merely re-exports them is erased.
    pub type_exports: Vec<String>,
    /// Imports whose target is computed at run time.
    pub computed_imports: u32,
    /// The first reason why the file was not read whole.
    pub problem: Option<Problem>,
}

#[derive(Debug, Clone, PartialEq, Eq, Encode, Decode)]
pub struct Import {
    /// As written: `a.b`, `..pkg`, `.`, `./util.js`, `node:fs`.
    pub specifier: String,
    /// The `x` of `from p import x`, which may be a submodule. Each name is an import of its own.
    pub name: Option<String>,
    /// When not empty, these names are only passed on, and nothing else is used as a value.
    pub only_reexports: Vec<String>,
    pub line: u32,
    pub kind: ImportKind,
    pub form: ImportForm,
}

/// When the import runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Encode, Decode)]
pub enum ImportKind {
    /// While the importer is being imported.
    LoadTime,
    /// Later: in a function, lazily, or only when the file is the main program.
    Deferred,
    /// Never, and the source says so: `import type`, `if TYPE_CHECKING:`.
    TypeOnly,
    /// An ordinary import with no use as a value. TypeScript erases it unless configured not to.
    InferredTypeOnly,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Encode, Decode)]
pub enum ImportForm {
    /// `import`, `from .. import`, `export .. from`.
    Statement,
    /// `require("x")`, `import x = require("x")`.
    Require,
    /// `import("x")`, `importlib.import_module("x")`.
    Dynamic,
    /// `/// <reference path="x" />`, always relative to the file.
    Reference,
}

#[derive(Debug, Clone, PartialEq, Eq, Encode, Decode)]
pub struct Problem {
    pub line: u32,
    pub message: String,
}

impl Import {
    pub(crate) fn new(specifier: impl Into<String>, line: u32, kind: ImportKind, form: ImportForm) -> Self {
        Self { specifier: specifier.into(), name: None, only_reexports: Vec::new(), line, kind, form }
    }
}

impl ImportFacts {
    pub fn to_bytes(&self) -> Vec<u8> {
        bitcode::encode(self)
    }

    /// `None` when the bytes are not what [`Self::to_bytes`] wrote.
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        bitcode::decode(bytes).ok()
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}: {}", self.line, self.message)
    }
}

/// Import facts under construction, with where each import starts so that bindings can find it.
#[derive(Default)]
pub(crate) struct ImportList {
    pub facts: ImportFacts,
    by_offset: rustc_hash::FxHashMap<u32, u32>,
}

impl ImportList {
    pub fn push(&mut self, offset: u32, import: Import) {
        self.by_offset.insert(offset, self.facts.imports.len() as u32);
        self.facts.imports.push(import);
    }

    #[allow(dead_code)]
    pub fn starting_at(&self, offset: u32) -> Option<u32> {
        self.by_offset.get(&offset).copied()
    }
}
