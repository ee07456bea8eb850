//! The table of languages, and the one trait behind which each sits.

use bitcode::{Decode, Encode};

use crate::Facts;
use crate::javascript::JavaScript;
use crate::outline::Landmarks;
use crate::python::Python;
use crate::source::Source;
use crate::symbols::Semantics;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Encode, Decode)]
pub enum Language {
    Python,
    JavaScript,
    TypeScript,
    Tsx,
    Go,
    Rust,
    Java,
    Kotlin,
    Scala,
    CSharp,
    C,
    Cpp,
    Swift,
    Ruby,
    Php,
    Lua,
    Elixir,
    Dart,
}

impl Language {
    pub const ALL: &[Language] = &[
        Self::Python,
        Self::JavaScript,
        Self::TypeScript,
        Self::Tsx,
        Self::Go,
        Self::Rust,
        Self::Java,
        Self::Kotlin,
        Self::Scala,
        Self::CSharp,
        Self::C,
        Self::Cpp,
        Self::Swift,
        Self::Ruby,
        Self::Php,
        Self::Lua,
        Self::Elixir,
        Self::Dart,
    ];

    /// The language of a file name or path. Declaration files (`.d.ts`) hold no code and have none.
    pub fn of_path(path: &str) -> Option<Self> {
        let (stem, extension) = path.rsplit_once('.')?;
        let language = Self::ALL.iter().copied().find(|it| it.extensions().contains(&extension))?;
        (language != Self::TypeScript || !stem.ends_with(".d")).then_some(language)
    }

    /// The name used in reports.
    pub fn id(self) -> &'static str {
        match self {
            Self::Python => "python",
            Self::JavaScript => "js",
            Self::TypeScript => "ts",
            Self::Tsx => "tsx",
            Self::Go => "go",
            Self::Rust => "rust",
            Self::Java => "java",
            Self::Kotlin => "kotlin",
            Self::Scala => "scala",
            Self::CSharp => "csharp",
            Self::C => "c",
            Self::Cpp => "cpp",
            Self::Swift => "swift",
            Self::Ruby => "ruby",
            Self::Php => "php",
            Self::Lua => "lua",
            Self::Elixir => "elixir",
            Self::Dart => "dart",
        }
    }

    pub fn extensions(self) -> &'static [&'static str] {
        match self {
            Self::Python => &["py"],
            Self::JavaScript => &["js", "mjs", "cjs", "jsx"],
            Self::TypeScript => &["ts", "mts", "cts"],
            Self::Tsx => &["tsx"],
            Self::Go => &["go"],
            Self::Rust => &["rs"],
            Self::Java => &["java"],
            Self::Kotlin => &["kt", "kts"],
            Self::Scala => &["scala"],
            Self::CSharp => &["cs"],
            Self::C => &["c", "h"],
            Self::Cpp => &["cpp", "cc", "cxx", "hpp", "hh", "hxx", "ipp", "tpp"],
            Self::Swift => &["swift"],
            Self::Ruby => &["rb"],
            Self::Php => &["php"],
            Self::Lua => &["lua"],
            Self::Elixir => &["ex", "exs"],
            Self::Dart => &["dart"],
        }
    }

    /// What the module graph cannot see in this language, one sentence each.
    pub fn import_blind_spots(self) -> &'static [&'static str] {
        self.syntax().import_blind_spots()
    }

    /// What the call graph cannot see in this language, one sentence each.
    pub fn call_blind_spots(self) -> &'static [&'static str] {
        self.syntax().call_blind_spots()
    }

    /// How the resolver should read this language's facts.
    pub fn semantics(self) -> &'static Semantics {
        self.syntax().semantics()
    }

    pub(crate) fn syntax(self) -> &'static dyn Syntax {
        match self {
            Self::Python => &Python,
            Self::JavaScript => &JavaScript::Plain,
            Self::TypeScript => &JavaScript::Typed,
            Self::Tsx => &JavaScript::TypedWithJsx,
            Self::Go => &crate::go::GO,
            Self::Rust => &crate::rust::RUST,
            Self::Java => &crate::java::JAVA,
            Self::Kotlin => &crate::kotlin::KOTLIN,
            Self::Scala => &crate::scala::SCALA,
            Self::CSharp => &crate::csharp::CSHARP,
            Self::C => &crate::c::C,
            Self::Cpp => &crate::c::CPP,
            Self::Swift => &crate::swift::SWIFT,
            Self::Ruby => &crate::ruby::RUBY,
            Self::Php => &crate::php::PHP,
            Self::Lua => &crate::lua::LUA,
            Self::Elixir => &crate::elixir::ELIXIR,
            Self::Dart => &crate::dart::DART,
        }
    }
}

/// How much of a file to read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Extent {
    Imports,
    Symbols,
}

pub(crate) trait Syntax: Sync {
    fn read(&self, source: &Source, extent: Extent) -> Facts;

    fn landmarks(&self, source: &Source) -> Landmarks;

    fn semantics(&self) -> &'static Semantics;

    fn import_blind_spots(&self) -> &'static [&'static str];

    fn call_blind_spots(&self) -> &'static [&'static str];

    /// The encoding that the file names for itself, if the language has a way to.
    fn declared_encoding<'a>(&self, _bytes: &'a [u8]) -> Option<&'a str> {
        None
    }
}
