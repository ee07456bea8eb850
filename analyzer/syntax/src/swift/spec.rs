//! The conventions of Swift.

use crate::Language;
use crate::details::Visibility;
use crate::outline::Outline;
use crate::parts::TopLevel;
use crate::spec::{
    Declarations, Discards, EntryPoints, Errors, Exports, Launching, Layout, Lexicon, Spec, TestFunctions,
    Tests, is_named_as_a_test_class,
};

pub(crate) static SWIFT: Spec = Spec {
    id: "swift",
    extensions: &["swift"],
    codeless_endings: &[],
    family: Language::Swift,
    manifests: &["Package.swift"],
    parser: &super::GRAMMAR,
    is_parsed_exactly: false,
    lexicon: Lexicon::SLASHES,
    layout: Layout::PLAIN,
    declarations: Declarations {
        visibility: |header| header.modified_or(Visibility::Package),
        decorator_nodes: &["attribute"],
        has_macros: false,
        bases_register: true,
        exports: Exports::UnlessProgram,
    },
    entry_points: EntryPoints {
        script_extensions: &[],
        main_guards: &[],
        folders: &[],
        stems: &["Package"],
        is_found_by_name: |_, _| false,
    },
    tests: Tests {
        is_test_path: is_named_as_a_test_class,
        is_collected: |file| file.has_test_code,
        functions: TestFunctions::MarkedOrNamed,
        titled_by: &["it", "xit", "fit"],
        skips,
        asserts_without_brackets: false,
        has_infix_matchers: false,
        are_chosen_by_class: false,
        can_be_narrowed: false,
        reads_files: &[],
        top_level: TopLevel::OPAQUE,
    },
    errors: Errors {
        raises: |code, at| matches!(code.code(at), "throw" | "fatalError" | "preconditionFailure"),
        discards: Discards::Statement(discards),
        ..Errors::THROWN
    },
    launching: Launching {
        telltales: &["Process."],
        launchers: &["Process.run", "Process.launchedProcess"],
        signs: &[],
        signs_in_tests: &[],
    },
    bridges: &[],
};

fn skips(code: &Outline, at: usize) -> bool {
    let (word, _, _) = code.around(at);
    word.starts_with("XCTSkip") || word == "disabled" && code.is_member_of(at, &["(", ","])
}

fn discards(code: &Outline, statement: std::ops::Range<usize>) -> bool {
    code.reads(statement.start, &["_", "=", "try", "?"]) || code.reads(statement.start, &["try", "?"])
}
