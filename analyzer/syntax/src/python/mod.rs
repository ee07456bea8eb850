//! Python, on ruff's parser, which recovers from errors by itself.

mod annotations;
mod definitions;
mod expressions;
mod fixtures;
mod imports;
pub(crate) mod invocation;
mod semantics;
mod statements;

use ruff_python_ast::PySourceType;

use crate::Facts;
use crate::language::{Extent, Syntax};
use crate::outline::{self, Landmarks};
use crate::source::Source;
use crate::symbols::Semantics;

/// Dropping a tree recurses once per level, and a tree has no more levels than tokens.
const DROP_STACK_PER_TOKEN: usize = if cfg!(debug_assertions) { 512 } else { 128 };

pub(crate) struct Python;

impl Syntax for Python {
    fn read(&self, source: &Source, extent: Extent) -> Facts {
        let parsed = ruff_python_parser::parse_unchecked_source(source.text(), PySourceType::Python);
        let mut imports = imports::collect(source, parsed.suite());
        imports.facts.problem =
            parsed.errors().first().map(|it| source.problem(it.location.start().into(), &it.error));
        let symbols = match extent {
            Extent::Imports => Default::default(),
            Extent::Symbols => statements::collect(source, parsed.suite(), &imports),
        };
        discard(parsed);
        Facts { imports: imports.facts, symbols }
    }

    fn landmarks(&self, source: &Source) -> Landmarks {
        let parsed = ruff_python_parser::parse_unchecked_source(source.text(), PySourceType::Python);
        let found = outline::python::landmarks(&parsed);
        discard(parsed);
        found
    }

    fn semantics(&self) -> &'static Semantics {
        &semantics::SEMANTICS
    }

    fn import_blind_spots(&self) -> &'static [&'static str] {
        &["Python: modules named at run time (computed import_module, settings strings, entry points, \
           changes to sys.path) leave no edge."]
    }

    fn call_blind_spots(&self) -> &'static [&'static str] {
        &["Python: getattr with a computed name, __getattr__, metaclasses, monkey-patching and calls made \
           by libraries back into the project are not followed."]
    }

    /// PEP 263: a comment on one of the first two lines.
    fn declared_encoding<'a>(&self, bytes: &'a [u8]) -> Option<&'a str> {
        let lines = bytes.split(|&byte| byte == b'\n').take(2).map(<[u8]>::trim_ascii_start);
        lines.take_while(|line| line.first().is_none_or(|&first| first == b'#')).find_map(|line| {
            let rest = memchr::memmem::find_iter(line, b"coding")
                .find_map(|at| line[at + 6..].split_first().filter(|(mark, _)| b":=".contains(mark)))?
                .1
                .trim_ascii_start();
            let length =
                rest.iter().take_while(|it| it.is_ascii_alphanumeric() || b"-_.".contains(it)).count();
            str::from_utf8(&rest[..length]).ok().filter(|name| !name.is_empty())
        })
    }
}

fn discard(parsed: ruff_python_parser::Parsed<ruff_python_ast::ModModule>) {
    let stack = (64 << 10) + parsed.tokens().len() * DROP_STACK_PER_TOKEN;
    stacker::maybe_grow(stack, stack, || drop(parsed));
}

/// Runs one level of a recursive walk, on a new piece of stack if this one is nearly used up.
fn descend<T>(walk: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(128 << 10, 4 << 20, walk)
}
