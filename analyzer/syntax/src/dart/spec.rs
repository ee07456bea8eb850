//! The conventions of Dart.

use crate::Language;
use crate::outline::Outline;
use crate::parts::TopLevel;
use crate::spec::{
    Declarations, EntryPoints, Errors, Exports, Launching, Layout, Lexicon, Spec, TestFunctions, Tests,
    in_test_folder, stem_ends,
};

pub(crate) static DART: Spec = Spec {
    id: "dart",
    extensions: &["dart"],
    codeless_endings: &[],
    family: Language::Dart,
    manifests: &["pubspec.yaml"],
    parser: &super::GRAMMAR,
    is_parsed_exactly: false,
    lexicon: Lexicon { has_characters: false, ..Lexicon::SLASHES },
    layout: Layout::PLAIN,
    declarations: Declarations {
        visibility: |header| header.by_underscore(),
        decorator_nodes: &["annotation"],
        has_macros: false,
        bases_register: true,
        exports: Exports::LibFolder,
    },
    entry_points: EntryPoints {
        script_extensions: &[],
        main_guards: &[],
        folders: &[],
        stems: &[],
        is_found_by_name: |_, _| false,
    },
    tests: Tests {
        is_test_path: |path| in_test_folder(path) || stem_ends(path, &["_test"]),
        is_collected: |file| file.has_test_code,
        functions: TestFunctions::MarkedOrNamed,
        titled_by: &["test", "testWidgets"],
        skips,
        asserts_without_brackets: false,
        has_infix_matchers: false,
        are_chosen_by_class: false,
        can_be_narrowed: false,
        reads_files: &[],
        top_level: TopLevel::OPAQUE,
    },
    errors: Errors { braced_handlers: &["catch", "on"], ..Errors::THROWN },
    launching: Launching {
        telltales: &["Process."],
        launchers: &["Process.run", "Process.runSync", "Process.start"],
        signs: &[],
        signs_in_tests: &[],
    },
    bridges: &[],
};

fn skips(code: &Outline, at: usize) -> bool {
    let (word, before, _) = code.around(at);
    code.is_skip_option(at) || word == "Skip" && before == "@"
}
