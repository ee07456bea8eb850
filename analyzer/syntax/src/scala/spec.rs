//! The conventions of Scala.

use crate::Language;
use crate::details::Visibility;
use crate::java::spec as java;
use crate::outline::Outline;
use crate::parts::TopLevel;
use crate::spec::{Declarations, EntryPoints, Errors, Exports, Layout, Lexicon, Spec, TestFunctions, Tests};

pub(crate) static SCALA: Spec = Spec {
    id: "scala",
    extensions: &["scala"],
    codeless_endings: &[],
    family: Language::Java,
    manifests: &["pom.xml", "build.gradle"],
    parser: &super::GRAMMAR,
    is_parsed_exactly: false,
    lexicon: Lexicon::SLASHES,
    layout: Layout::PACKAGES,
    declarations: Declarations {
        visibility: |header| header.modified_or(Visibility::Public),
        decorator_nodes: &["annotation"],
        has_macros: false,
        bases_register: true,
        exports: Exports::UnlessProgram,
    },
    entry_points: EntryPoints {
        script_extensions: &[],
        main_guards: &["extends App", "extends IOApp"],
        folders: &[],
        stems: &[],
        is_found_by_name: |_, _| false,
    },
    tests: Tests {
        is_test_path: java::is_test_path,
        is_collected: |file| file.has_test_code,
        functions: TestFunctions::MarkedOrNamed,
        titled_by: &["it", "test", "should", "scenario", "example", "property", "ignore", "in"],
        skips,
        asserts_without_brackets: false,
        has_infix_matchers: true,
        are_chosen_by_class: false,
        can_be_narrowed: false,
        reads_files: &[],
        top_level: TopLevel::OPAQUE,
    },
    errors: Errors {
        is_stub: |code, at| code.reads(at, &["?", "?", "?"]),
        braced_handlers: &[],
        ..Errors::THROWN
    },
    launching: java::LAUNCHING,
    bridges: &[],
};

fn skips(code: &Outline, at: usize) -> bool {
    let (word, before, next) = code.around(at);
    java::skips(code, at) || word == "ignore" && matches!(next, "(" | "{") && before != "."
}
