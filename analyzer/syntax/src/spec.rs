//! What gb knows of a language beyond its grammar.
//!
//! Each language's folder holds one [`Spec`]. No field has a default, so a new language does not compile
//! until it has answered each.

use gb_workspace::paths;

use crate::details::{Argument, Visibility, last_name, names_in};
use crate::grammar::Node;
use crate::outline::Outline;
use crate::parser::Parser;
use crate::parts::TopLevel;
use crate::{Language, Link, links};

#[derive(Clone, Copy)]
pub struct Spec {
    /// The name used in reports.
    pub id: &'static str,
    pub extensions: &'static [&'static str],
    /// Files with one of the extensions that hold no code: `.d.ts`.
    pub codeless_endings: &'static [&'static str],
    /// The first of the languages that import and call each other's files.
    pub family: Language,
    /// The files that mark the root of a package.
    pub manifests: &'static [&'static str],
    pub(crate) parser: &'static dyn Parser,
    /// The parser is complete, so what it rejects is a fault of the code and not of a grammar.
    pub is_parsed_exactly: bool,
    pub lexicon: Lexicon,
    pub layout: Layout,
    pub declarations: Declarations,
    pub entry_points: EntryPoints,
    pub tests: Tests,
    pub errors: Errors,
    pub(crate) launching: Launching,
    /// Each finds a file's ends of one kind of tie with another language.
    pub(crate) bridges: &'static [fn(&links::File) -> Vec<Link>],
}

/// Says whether something is written at a position of an outline.
pub type TokenTest = fn(&Outline, usize) -> bool;

/// For a language that has no way to write it.
pub(crate) const NEVER: TokenTest = |_, _| false;

/// How comments and literals are written.
#[derive(Clone, Copy)]
pub struct Lexicon {
    pub(crate) declared_encoding: fn(&[u8]) -> Option<&str>,
    pub(crate) line_comments: &'static [&'static str],
    pub(crate) block_comment: Option<(&'static str, &'static str)>,
    /// What opens a line that is all prose. A directive such as `//go:linkname` does not.
    pub prose_marks: &'static [&'static str],
    /// `'x'` is a character, and not a string.
    pub(crate) has_characters: bool,
    pub(crate) strings_span_lines: bool,
}

impl Lexicon {
    /// As in C.
    pub(crate) const SLASHES: Self = Self {
        declared_encoding: |_| None,
        line_comments: &["//"],
        block_comment: Some(("/*", "*/")),
        prose_marks: &["// ", "///", "//!", "/** ", "* "],
        has_characters: true,
        strings_span_lines: false,
    };

    /// As in a shell.
    pub(crate) const HASHES: Self = Self {
        declared_encoding: |_| None,
        line_comments: &["#"],
        block_comment: None,
        prose_marks: &["# "],
        has_characters: false,
        strings_span_lines: true,
    };
}

/// What the names of files and folders mean.
#[derive(Clone, Copy)]
pub struct Layout {
    /// The stems of the files that speak for their folder, and take its name as their module's.
    pub folder_modules: &'static [&'static str],
    pub folders: Folders,
}

/// Whether a folder that is named like a tool's, such as `vendor` or `target`, may be the project's own.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Folders {
    /// Only some names may, and only below a folder of sources.
    Plain,
    /// Below a folder of sources, `vendor` too is a package's name.
    NamePackages,
    /// This file makes any folder a package, and the folders of other languages' tools mean nothing.
    MarkedBy(&'static str),
}

impl Layout {
    pub(crate) const PLAIN: Self = Self { folder_modules: &["index", "mod"], folders: Folders::Plain };
    pub(crate) const PACKAGES: Self = Self { folders: Folders::NamePackages, ..Self::PLAIN };
}

#[derive(Clone, Copy)]
pub struct Declarations {
    pub(crate) visibility: fn(&Header) -> Visibility,
    /// The grammar's kinds of node for a decorator, an annotation or an attribute.
    pub(crate) decorator_nodes: &'static [&'static str],
    /// The code is preprocessed: a macro beside a name may register it, and a type may have more names.
    pub has_macros: bool,
    /// A framework may look for the types that have some base.
    pub bases_register: bool,
    pub exports: Exports,
}

/// What a declaration says before its name.
pub(crate) struct Header<'a> {
    pub name: &'a str,
    /// Without its decorators. The label of its section, such as `private`, comes first.
    pub words: &'a [&'a str],
    pub is_member: bool,
}

impl Header<'_> {
    pub fn says(&self, word: &str) -> bool {
        self.words.contains(&word)
    }

    /// By the usual modifiers. The last one holds.
    pub fn modified_or(&self, otherwise: Visibility) -> Visibility {
        let meaning = |word: &&str| match *word {
            "public" | "open" => Some(Visibility::Public),
            "protected" => Some(Visibility::Protected),
            "internal" => Some(Visibility::Package),
            "private" | "fileprivate" => Some(Visibility::Private),
            _ => None,
        };
        self.words.iter().rev().find_map(meaning).unwrap_or(otherwise)
    }

    pub fn by_underscore(&self) -> Visibility {
        if self.name.starts_with('_') { Visibility::Private } else { Visibility::Public }
    }
}

/// The files whose public names code outside the project can use.
#[derive(Clone, Copy)]
pub enum Exports {
    /// Those that speak for their folder.
    FolderModules,
    /// Those that a `package.json` leads to.
    PackageEntries,
    /// Any, unless its package is `main` or lies in a folder named `internal`.
    ImportablePackages,
    /// Those at or below the folder of a file with this name.
    Below(&'static str),
    /// Those in `lib` and not in `lib/src`, unless the project is a program.
    LibFolder,
    /// Any, if the name of a file has this ending and its text passes the test.
    Published { manifest: &'static str, says: fn(&str) -> bool },
    /// Headers, if they lie in `include` or the project is no program. All that is in one counts.
    Headers,
    /// Any, unless the project is a program.
    UnlessProgram,
}

/// What is started from outside the code.
#[derive(Clone, Copy)]
pub struct EntryPoints {
    /// The extensions of files that are run and never imported.
    pub script_extensions: &'static [&'static str],
    /// What a file says to learn whether it is the main program.
    pub(crate) main_guards: &'static [&'static str],
    /// The folders and the file stems by which a tool finds a file, and then the public names in it.
    pub folders: &'static [&'static str],
    pub stems: &'static [&'static str],
    /// Whether the runtime or a tool finds a symbol by its name, given that and its package's.
    pub is_found_by_name: fn(&str, &str) -> bool,
}

#[derive(Clone, Copy)]
pub struct Tests {
    /// Whether a file is test code, by its path.
    pub is_test_path: fn(&str) -> bool,
    /// Whether the usual runners take a file for one of tests, when their settings say nothing.
    pub is_collected: fn(&TestCandidate) -> bool,
    pub(crate) functions: TestFunctions,
    /// The calls that declare a test by its title: `it("adds", …)`.
    pub(crate) titled_by: &'static [&'static str],
    /// A mark that keeps a test from running, or lets it fail.
    pub skips: TokenTest,
    /// `assert_equal a, b`
    pub asserts_without_brackets: bool,
    /// `a should equal(b)`
    pub has_infix_matchers: bool,
    /// Runners choose tests by the full names of their classes.
    pub are_chosen_by_class: bool,
    /// Whether `bench/selection.py` has seen a selection narrow, and miss nothing.
    pub can_be_narrowed: bool,
    /// Code that may read a file holds one of these. Where tests are never narrowed, nobody asks.
    pub reads_files: &'static [&'static str],
    pub(crate) top_level: TopLevel,
}

pub struct TestCandidate<'a> {
    pub path: &'a str,
    /// It was read, holds test code, and lies in no folder of samples.
    pub has_test_code: bool,
    /// Something in it is marked as a test.
    pub marks_tests: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum TestFunctions {
    /// The parser has marked it, or it stands in a test file and its name begins with `test`.
    MarkedOrNamed,
    /// It bears one of these. The parser's mark is on a test's helpers too.
    Decorated(&'static [&'static str]),
    Never,
}

impl Tests {
    pub(crate) fn titles_a_test(&self, callee: &str) -> bool {
        const OWN_RECEIVERS: &[&str] = &["t", "Deno", "QUnit"];
        let mut names = names_in(callee);
        let first = names.next().filter(|_| !callee.starts_with('.'));
        let word = if first.is_some_and(|name| OWN_RECEIVERS.contains(&name)) { names.next() } else { first };
        word.is_some_and(|word| self.titled_by.contains(&word))
    }
}

pub(crate) fn in_test_folder(path: &str) -> bool {
    paths::lies_in(path, &["test", "tests"])
}

pub(crate) fn stem_ends(path: &str, endings: &[&str]) -> bool {
    endings.iter().any(|ending| paths::stem(path).ends_with(ending))
}

pub(crate) fn folder_ends(path: &str, endings: &[&str]) -> bool {
    paths::parent(path).split('/').any(|folder| endings.iter().any(|ending| folder.ends_with(ending)))
}

/// `OrderTest`, or anything in `Shop.Tests`.
pub(crate) fn is_named_as_a_test_class(path: &str) -> bool {
    in_test_folder(path) || folder_ends(path, &["Tests", ".Test"]) || stem_ends(path, &["Test", "Tests"])
}

/// A helper among the tests is no test class.
pub(crate) fn holds_a_test_class(file: &TestCandidate) -> bool {
    let is_named_so = ["Test", "Spec", "IT"].iter().any(|word| paths::name(file.path).contains(word));
    file.has_test_code && (is_named_so || file.marks_tests)
}

/// How errors are raised, dropped and caught.
#[derive(Clone, Copy)]
pub struct Errors {
    pub raises: TokenTest,
    pub discards: Discards,
    /// A stand-in for work that is not done, other than raising the usual error for that.
    pub is_stub: TokenTest,
    /// The words that open a handler after a closing brace. None where the parser finds handlers.
    pub(crate) braced_handlers: &'static [&'static str],
    /// The tokens of a handler that names no type and catches everything, where others do name one.
    pub bare_handler: Option<&'static [&'static str]>,
}

/// How a result that may be an error is dropped.
#[derive(Clone, Copy)]
pub enum Discards {
    Never,
    /// Given a statement that starts with a word.
    Statement(fn(&Outline, std::ops::Range<usize>) -> bool),
    /// Given a token that starts a call which hands the error to a callback: from that callback's body to the call's end.
    Callback(fn(&Outline, usize) -> Option<std::ops::Range<usize>>),
}

impl Errors {
    /// `throw`, `try` and `catch`.
    pub(crate) const THROWN: Self = Self {
        raises: |code, at| code.code(at) == "throw",
        discards: Discards::Never,
        is_stub: NEVER,
        braced_handlers: &["catch"],
        bare_handler: None,
    };
}

/// How code starts programs, and loads code by a name that it computes.
#[derive(Clone, Copy)]
pub(crate) struct Launching {
    /// A file that starts a program holds one of these words.
    pub telltales: &'static [&'static str],
    /// The calls that start one: `name` on any receiver, `receiver.name`, or `.name` on none.
    pub launchers: &'static [&'static str],
    /// The signs that any code may run. Where tests are never narrowed, nobody asks.
    pub signs: &'static [Sign],
    /// Those that count only in test code.
    pub signs_in_tests: &'static [Sign],
}

#[derive(Clone, Copy)]
pub(crate) enum Sign {
    /// One of these is written outside comments and documentation.
    Words(&'static [&'static str]),
    /// One of these is written in a comment.
    Directives(&'static [&'static str]),
    /// The content of a string passes the test.
    Text(fn(&str) -> bool),
    /// A call has one of these names, and its callee and arguments pass the test.
    Calls(&'static [&'static str], fn(&str, &[Argument]) -> bool),
    /// A node of the grammar passes the test.
    Node(fn(Node) -> bool),
}

impl Launching {
    pub fn looks_at(&self, callee: &str) -> bool {
        let mut signs = self.signs.iter().chain(self.signs_in_tests);
        signs.any(|sign| matches!(sign, Sign::Calls(names, _) if names.contains(&last_name(callee))))
    }
}
