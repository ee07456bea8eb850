//! The conventions of Lua.

use crate::parts::TopLevel;
use gb_workspace::paths;

use crate::Language;
use crate::details::Visibility;
use crate::outline::Outline;
use crate::ruby::spec as ruby;
use crate::spec::{
    Declarations, Discards, EntryPoints, Errors, Exports, Launching, Layout, Lexicon, NEVER, Spec,
    TestFunctions, Tests,
};

pub(crate) static LUA: Spec = Spec {
    id: "lua",
    extensions: &["lua"],
    codeless_endings: &[],
    family: Language::Lua,
    manifests: &[],
    parser: &super::GRAMMAR,
    is_parsed_exactly: false,
    lexicon: Lexicon {
        declared_encoding: |_| None,
        line_comments: &["--"],
        block_comment: Some(("--[[", "]]")),
        prose_marks: &["--"],
        has_characters: false,
        strings_span_lines: false,
    },
    layout: Layout::PLAIN,
    declarations: Declarations {
        visibility: |header| if header.says("local") { Visibility::Private } else { Visibility::Public },
        decorator_nodes: &[],
        has_macros: false,
        bases_register: true,
        exports: Exports::Published { manifest: ".rockspec", says: |_| true },
    },
    entry_points: EntryPoints {
        script_extensions: &[],
        main_guards: &[],
        folders: &["plugin", "ftplugin"],
        stems: &[],
        is_found_by_name: |_, _| false,
    },
    tests: Tests {
        is_test_path: ruby::is_test_path,
        is_collected: |file| {
            if paths::lies_in(file.path, &["spec"]) { ruby::is_collected(file) } else { file.has_test_code }
        },
        functions: TestFunctions::MarkedOrNamed,
        titled_by: &["it", "test", "pending"],
        skips: ruby::skips,
        asserts_without_brackets: false,
        has_infix_matchers: false,
        are_chosen_by_class: false,
        can_be_narrowed: false,
        reads_files: &[],
        top_level: TopLevel::OPAQUE,
    },
    errors: Errors {
        raises: |code, at| code.reads(at, &["error", "("]),
        discards: Discards::Statement(discards),
        is_stub: NEVER,
        braced_handlers: &[],
        bare_handler: None,
    },
    launching: Launching {
        telltales: &["os.execute", "io.popen"],
        launchers: &["os.execute", "io.popen"],
        signs: &[],
        signs_in_tests: &[],
    },
    bridges: &[],
};

fn discards(code: &Outline, statement: std::ops::Range<usize>) -> bool {
    code.reads(statement.start, &["pcall", "("]) && code.past(statement.start + 1) == statement.end
}
