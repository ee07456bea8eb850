//! JavaScript, TypeScript and their JSX forms, on oxc's parser.

mod classes;
mod exports;
mod expressions;
mod functions;
mod imports;
pub(crate) mod invocation;
mod patterns;
mod repair;
mod semantics;
mod statements;
mod types;

use oxc_allocator::Allocator;
use oxc_ast::ast::Program;
use oxc_parser::{ParseOptions, Parser, ParserReturn};
use oxc_span::SourceType;

use crate::language::{Extent, Syntax};
use crate::outline::{self, Landmarks};
use crate::source::Source;
use crate::symbols::Semantics;
use crate::{Facts, Problem};

/// The parser recurses without a guard, so it gets stack for one level per byte of source.
/// Untouched stack is only address space.
const STACK_PER_BYTE: usize = if cfg!(debug_assertions) { 4096 } else { 1024 };
const MAX_STACK: usize = 1 << 30;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum JavaScript {
    Plain,
    Typed,
    TypedWithJsx,
}

impl Syntax for JavaScript {
    fn read(&self, source: &Source, extent: Extent) -> Facts {
        let stack = stack_for(source);
        stacker::maybe_grow(stack, stack, || match repair::without_deep_nesting(source.text()) {
            None => self.read_shallow(source, extent),
            Some((offset, text)) => {
                let mut facts = self.read_shallow(&Source::new(text), extent);
                let message = format!("nested more than {} deep", repair::MAX_NESTING);
                facts.imports.problem = Some(source.problem(offset, message));
                facts
            }
        })
    }

    fn landmarks(&self, source: &Source) -> Landmarks {
        let stack = stack_for(source);
        stacker::maybe_grow(stack, stack, || {
            let shallow = repair::without_deep_nesting(source.text());
            let text = shallow.as_ref().map_or(source.text(), |(_, text)| text);
            let allocator = Allocator::default();
            let mut parsed = self.parse(&allocator, text);
            if *self == Self::Plain && first_error(&parsed).is_some() {
                parsed = Self::TypedWithJsx.parse(&allocator, text);
            }
            outline::javascript::landmarks(&parsed.program)
        })
    }

    fn semantics(&self) -> &'static Semantics {
        &semantics::SEMANTICS
    }

    fn import_blind_spots(&self) -> &'static [&'static str] {
        &["JavaScript and TypeScript: computed require() and import(), bundler aliases and imports inside \
           .vue, .svelte or .html files leave no edge."]
    }

    fn call_blind_spots(&self) -> &'static [&'static str] {
        &["JavaScript and TypeScript: computed members, proxies, mapped and conditional types, and calls \
           made by libraries back into the project are not followed."]
    }
}

impl JavaScript {
    fn read_shallow(self, source: &Source, extent: Extent) -> Facts {
        let allocator = Allocator::default();
        let parsed = self.parse(&allocator, source.text());
        let Some((offset, message)) = first_error(&parsed) else {
            return self.facts(source, &parsed.program, extent, None);
        };
        // Flow's annotations are close enough to TypeScript's for most files.
        if self == Self::Plain {
            let typed = Self::TypedWithJsx.parse(&allocator, source.text());
            if first_error(&typed).is_none() {
                return self.facts(source, &typed.program, extent, None);
            }
        }
        let problem = Some(source.problem(offset, message));
        if !parsed.panicked {
            return self.facts(source, &parsed.program, extent, problem);
        }
        let repaired = Source::new(repair::until_it_parses(source.text(), |text| {
            let allocator = Allocator::default();
            let parsed = self.parse(&allocator, text);
            parsed.panicked.then(|| parsed.diagnostics.last().map_or(0, error_offset) as usize)
        }));
        self.facts(&repaired, &self.parse(&allocator, repaired.text()).program, extent, problem)
    }

    fn parse<'a>(self, allocator: &'a Allocator, text: &'a str) -> ParserReturn<'a> {
        let source_type =
            SourceType::unambiguous().with_typescript(self != Self::Plain).with_jsx(self != Self::Typed);
        let options = ParseOptions {
            allow_return_outside_function: true,
            preserve_parens: false,
            ..Default::default()
        };
        Parser::new(allocator, text, source_type).with_options(options).parse()
    }

    fn facts(self, source: &Source, program: &Program, extent: Extent, problem: Option<Problem>) -> Facts {
        let mut imports = imports::collect(source, program, self != Self::Plain);
        imports.facts.problem = problem;
        let symbols = match extent {
            Extent::Imports => Default::default(),
            Extent::Symbols => statements::collect(source, program, &imports),
        };
        Facts { imports: imports.facts, symbols }
    }
}

fn stack_for(source: &Source) -> usize {
    source.text().len().saturating_mul(STACK_PER_BYTE).min(MAX_STACK) + (256 << 10)
}

fn first_error(parsed: &ParserReturn) -> Option<(u32, String)> {
    parsed.diagnostics.first().map(|error| (error_offset(error), error.message.to_string()))
}

fn error_offset(error: &oxc_diagnostics::OxcDiagnostic) -> u32 {
    error.labels.first().map_or(0, |label| label.offset())
}
