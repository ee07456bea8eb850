//! The conventions of C#.

use crate::Language;
use crate::details::Visibility;
use crate::outline::Outline;
use crate::parts::TopLevel;
use crate::spec::{
    Declarations, EntryPoints, Errors, Exports, Launching, Layout, Lexicon, Spec, TestFunctions, Tests,
    is_named_as_a_test_class,
};

pub(crate) static CSHARP: Spec = Spec {
    id: "csharp",
    extensions: &["cs"],
    codeless_endings: &[],
    family: Language::CSharp,
    manifests: &[],
    parser: &super::GRAMMAR,
    is_parsed_exactly: false,
    lexicon: Lexicon::SLASHES,
    layout: Layout::PACKAGES,
    declarations: Declarations {
        visibility: |header| {
            header.modified_or(if header.is_member { Visibility::Private } else { Visibility::Package })
        },
        decorator_nodes: &["attribute"],
        has_macros: false,
        bases_register: true,
        exports: Exports::UnlessProgram,
    },
    entry_points: EntryPoints {
        script_extensions: &[],
        main_guards: &[],
        folders: &["Migrations", "Properties"],
        stems: &["Program", "Startup", "AssemblyInfo", "GlobalUsings"],
        is_found_by_name: |_, namespace| namespace.starts_with("System."),
    },
    tests: Tests {
        is_test_path: is_named_as_a_test_class,
        is_collected: |file| file.has_test_code,
        functions: TestFunctions::MarkedOrNamed,
        titled_by: &[],
        skips,
        asserts_without_brackets: false,
        has_infix_matchers: false,
        are_chosen_by_class: false,
        can_be_narrowed: false,
        reads_files: &[],
        top_level: TopLevel::OPAQUE,
    },
    errors: Errors { bare_handler: Some(&["catch"]), ..Errors::THROWN },
    launching: Launching {
        telltales: &["Process.Start", "ProcessStartInfo"],
        launchers: &["Process.Start", "ProcessStartInfo"],
        signs: &[],
        signs_in_tests: &[],
    },
    bridges: &[],
};

fn skips(code: &Outline, at: usize) -> bool {
    let (word, before, next) = code.around(at);
    word == "Ignore" && (before == "[" || code.is_member_of(at, &["Assert"])) || word == "Skip" && next == "="
}
