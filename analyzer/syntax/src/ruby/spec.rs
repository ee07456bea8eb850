//! The conventions of Ruby.

use crate::parts::TopLevel;
use gb_workspace::paths;

use crate::Language;
use crate::details::Visibility;
use crate::outline::Outline;
use crate::spec::{
    Declarations, Discards, EntryPoints, Errors, Exports, Launching, Layout, Lexicon, NEVER, Sign, Spec,
    TestCandidate, TestFunctions, Tests, in_test_folder, stem_ends,
};

pub(crate) static RUBY: Spec = Spec {
    id: "ruby",
    extensions: &["rb"],
    codeless_endings: &[],
    family: Language::Ruby,
    manifests: &["Gemfile"],
    parser: &super::GRAMMAR,
    is_parsed_exactly: false,
    lexicon: Lexicon::HASHES,
    layout: Layout::PLAIN,
    declarations: Declarations {
        visibility: |header| header.modified_or(Visibility::Public),
        decorator_nodes: &[],
        has_macros: false,
        bases_register: true,
        exports: Exports::Published { manifest: ".gemspec", says: |_| true },
    },
    entry_points: EntryPoints {
        script_extensions: &[],
        main_guards: &["$PROGRAM_NAME", "== $0", "$0 =="],
        folders: &[
            "config", "db", "controllers", "helpers", "jobs", "mailers", "channels", "generators", "tasks",
        ],
        stems: &[],
        is_found_by_name: |_, _| false,
    },
    tests: Tests {
        is_test_path,
        is_collected,
        functions: TestFunctions::MarkedOrNamed,
        titled_by: &["it", "test", "specify", "scenario", "example", "should", "xit", "fit", "pending"],
        skips,
        asserts_without_brackets: true,
        has_infix_matchers: true,
        are_chosen_by_class: false,
        can_be_narrowed: true,
        reads_files: &["File.", "Dir.", "Dir[", "IO.", "Pathname", "load_file", "open("],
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
        telltales: &["system", "spawn", "popen", "Open3"],
        launchers: &["system", "spawn", "popen", "popen3", "capture2", "capture2e", "capture3"],
        signs: &[
            Sign::Words(&[
                "const_get", "const_missing", "constantize", "Zeitwerk", "eager_load", "Bundler.require",
                "ObjectSpace", "Open3", "popen", "Aruba",
            ]),
            Sign::Words(&["Rails.application", "config/environment", "Hanami", "Sinatra", "FactoryBot"]),
            Sign::Calls(&["eval", "system", "spawn", "exec", "sh"], |callee, arguments| {
                !arguments.is_empty()
                    && (!callee.ends_with(".exec") || callee.starts_with(char::is_uppercase))
            }),
            Sign::Node(|node| node.is("subshell")),
        ],
        signs_in_tests: &[],
    },
    bridges: &[],
};

pub(crate) fn is_test_path(path: &str) -> bool {
    in_test_folder(path) || paths::lies_in(path, &["spec"]) || stem_ends(path, &["_test", "_spec"])
}

pub(crate) fn is_collected(file: &TestCandidate) -> bool {
    let name = paths::name(file.path);
    let is_named_so = !paths::lies_in(file.path, &["spec"]) || name.contains("spec") || name.contains("test");
    file.has_test_code && !is_test_helper(file.path) && is_named_so
}

/// What Ruby's and Lua's tests share, and no runner collects.
pub fn is_test_helper(path: &str) -> bool {
    let is_shared = matches!(paths::stem(path), "helper" | "test_helper" | "spec_helper" | "rails_helper");
    is_shared || !stem_ends(path, &["_spec", "_test"]) && paths::lies_in(path, &["support"])
}

pub(crate) fn skips(code: &Outline, at: usize) -> bool {
    let (word, _, next) = code.around(at);
    matches!(word, "skip" | "pending" | "xit" | "xspecify" | "xdescribe" | "xcontext")
        && code.starts_statement(at)
        && !matches!(next, "=" | "." | ":")
}
