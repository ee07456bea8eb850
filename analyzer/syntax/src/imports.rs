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
    /// The Go or JVM package, or the first C# or PHP namespace, with dots.
    pub package: String,
    /// The top-level names that other files can use. Where a language has namespaces they are
    /// included, with dots. Rust writes `item`, `inline_mod::item`, and `inline_mod::` for the module.
    pub declares: Vec<String>,
    /// Names that the file uses and does not bind, each once. They make the implicit edges.
    pub mentions: Vec<Mention>,
    /// This file's ends of edges between languages.
    pub links: Vec<Link>,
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
    /// The local name, when it is not the imported one. Go's `_` and `.` are aliases too.
    pub alias: Option<String>,
    /// The namespace (`A.B`) or the inline Rust modules (`a::b`) around the import.
    pub scope: String,
    /// Whether other files see it: `pub use`, `global using`, Dart's `export`.
    pub exported: bool,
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
    /// Everything in the specifier: `a.*`, `use a::*`, `using A;`, `using static A.B;`.
    Wildcard,
    /// A piece of the importer: Rust's `mod x;`, whose `name` is its `#[path]`, and Dart's `part`.
    Module,
    /// Looked up on the search path alone: `#include <x>`, Ruby's `require`.
    System,
}

#[derive(Debug, Clone, PartialEq, Eq, Encode, Decode)]
pub struct Mention {
    /// `Foo`, `a.b.Foo`, `pkg.F`, `crate::b::f`.
    pub path: String,
    /// As [`Import::scope`].
    pub scope: String,
    pub line: u32,
}

/// One end of a tie that crosses languages. The two ends name the same thing.
#[derive(Debug, Clone, PartialEq, Eq, Encode, Decode)]
pub struct Link {
    pub channel: Channel,
    /// Whether this end provides the name, and does not use it.
    pub provides: bool,
    pub name: String,
    pub line: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Encode, Decode)]
pub enum Channel {
    /// `invoke("x")` and `#[tauri::command]`.
    Tauri,
    /// `ipcRenderer` and `ipcMain`.
    Electron,
    /// An import and a `#[pymodule]` or `PyInit_x`.
    PythonExtension,
    /// A name taken from a `.node` addon and its `#[napi]` item.
    Napi,
    /// A `native` method and its `Java_...` function, by that function's name.
    Jni,
    /// The words of a command that a file launches.
    Launch,
}

#[derive(Debug, Clone, PartialEq, Eq, Encode, Decode)]
pub struct Problem {
    pub line: u32,
    pub message: String,
}

impl Import {
    pub fn new(specifier: impl Into<String>, line: u32, kind: ImportKind, form: ImportForm) -> Self {
        Self {
            specifier: specifier.into(),
            name: None,
            only_reexports: Vec::new(),
            alias: None,
            scope: String::new(),
            exported: false,
            line,
            kind,
            form,
        }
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

impl Channel {
    pub fn id(self) -> &'static str {
        match self {
            Self::Tauri => "tauri",
            Self::Electron => "electron",
            Self::PythonExtension => "python-extension",
            Self::Napi => "napi",
            Self::Jni => "jni",
            Self::Launch => "launch",
        }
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

    pub fn starting_at(&self, offset: u32) -> Option<u32> {
        self.by_offset.get(&offset).copied()
    }
}
