//! The conventions of Elixir.

use crate::Language;
use crate::details::Visibility;
use crate::outline::Outline;
use crate::parts::TopLevel;
use crate::spec::{
    Declarations, Discards, EntryPoints, Errors, Exports, Launching, Layout, Lexicon, NEVER, Spec,
    TestFunctions, Tests, in_test_folder, stem_ends,
};

pub(crate) static ELIXIR: Spec = Spec {
    id: "elixir",
    extensions: &["ex", "exs"],
    codeless_endings: &[],
    family: Language::Elixir,
    manifests: &["mix.exs"],
    parser: &super::GRAMMAR,
    is_parsed_exactly: false,
    lexicon: Lexicon::HASHES,
    layout: Layout::PLAIN,
    declarations: Declarations {
        visibility: |header| {
            if header.says("defp") || header.says("defmacrop") {
                Visibility::Private
            } else {
                Visibility::Public
            }
        },
        decorator_nodes: &["unary_operator"],
        has_macros: false,
        bases_register: true,
        exports: Exports::Published { manifest: "mix.exs", says: |text| text.contains("package") },
    },
    entry_points: EntryPoints {
        script_extensions: &["exs"],
        main_guards: &[],
        folders: &["config", "priv", "tasks"],
        stems: &["mix"],
        is_found_by_name: |_, _| false,
    },
    tests: Tests {
        is_test_path: |path| in_test_folder(path) || stem_ends(path, &["_test"]),
        is_collected: |file| file.has_test_code,
        functions: TestFunctions::MarkedOrNamed,
        titled_by: &[],
        skips,
        asserts_without_brackets: true,
        has_infix_matchers: false,
        are_chosen_by_class: false,
        can_be_narrowed: false,
        reads_files: &[],
        top_level: TopLevel::OPAQUE,
    },
    errors: Errors {
        raises: |code, at| matches!(code.code(at), "raise" | "fail" | "throw"),
        discards: Discards::Never,
        is_stub: NEVER,
        braced_handlers: &[],
        bare_handler: None,
    },
    launching: Launching {
        telltales: &["System.cmd", "System.shell"],
        launchers: &["System.cmd", "System.shell"],
        signs: &[],
        signs_in_tests: &[],
    },
    bridges: &[],
};

fn skips(code: &Outline, at: usize) -> bool {
    code.code(at) == "skip"
        && (1..=2).any(|steps| matches!(code.before(at, steps), "tag" | "moduletag" | "describetag"))
}
