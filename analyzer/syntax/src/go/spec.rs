//! The conventions of Go.

use crate::Language;
use crate::details::{Visibility, is_inert_command};
use crate::outline::{Outline, TokenKind};
use crate::spec::{
    Declarations, Discards, EntryPoints, Errors, Exports, Launching, Layout, Lexicon, NEVER, Sign, Spec,
    TestCandidate, TestFunctions, Tests, stem_ends,
};

pub(crate) static GO: Spec = Spec {
    id: "go",
    extensions: &["go"],
    codeless_endings: &[],
    family: Language::Go,
    manifests: &["go.mod"],
    parser: &super::GRAMMAR,
    is_parsed_exactly: false,
    lexicon: Lexicon::SLASHES,
    layout: Layout::PLAIN,
    declarations: Declarations {
        visibility: |header| {
            if header.name.starts_with(char::is_uppercase) { Visibility::Public } else { Visibility::Package }
        },
        decorator_nodes: &[],
        has_macros: false,
        bases_register: false,
        exports: Exports::ImportablePackages,
    },
    entry_points: EntryPoints {
        script_extensions: &[],
        main_guards: &[],
        folders: &[],
        stems: &[],
        is_found_by_name: |name, _| name == "init",
    },
    tests: Tests {
        is_test_path: |path| stem_ends(path, &["_test"]),
        is_collected,
        functions: TestFunctions::MarkedOrNamed,
        titled_by: &["Run"],
        skips,
        asserts_without_brackets: false,
        has_infix_matchers: false,
        are_chosen_by_class: false,
        can_be_narrowed: true,
        reads_files: &[
            "os.Open", "ReadFile(", "ReadDir(", "go:embed", "filepath.Walk", "Glob(", "os.DirFS", "os.Stat",
            "ParseFiles(", "http.Dir(", "ServeFile(",
        ],
        top_level: super::top_level::TOP_LEVEL,
    },
    errors: Errors {
        raises: |code, at| code.reads(at, &["panic", "("]),
        discards: Discards::Statement(discards),
        is_stub: NEVER,
        braced_handlers: &[],
        bare_handler: None,
    },
    launching: Launching {
        telltales: &["exec.Command"],
        launchers: &["exec.Command", "exec.CommandContext"],
        signs: &[
            Sign::Text(|text| {
                matches!(text, "plugin" | "go/parser" | "go/build") || text.ends_with("go/packages")
            }),
            Sign::Calls(&["Command", "CommandContext"], |callee, arguments| {
                let program = arguments.get(usize::from(callee.ends_with("Context")));
                callee.contains("exec")
                    && !program.and_then(|program| program.value.text()).is_some_and(is_inert_command)
            }),
            Sign::Words(&[
                "exec.Cmd{", "= exec.Command\n", "= exec.Command\r", "StartProcess(", "syscall.Exec(",
                "testscript.",
            ]),
            Sign::Directives(&["go:linkname"]),
        ],
        signs_in_tests: &[],
    },
    bridges: &[],
};

fn is_collected(file: &TestCandidate) -> bool {
    let is_ignored = |part: &str| part.starts_with('_') || matches!(part, "testdata" | "vendor");
    file.path.ends_with("_test.go") && !file.path.split('/').any(is_ignored)
}

fn skips(code: &Outline, at: usize) -> bool {
    let (word, _, next) = code.around(at);
    matches!(word, "Skip" | "Skipf" | "SkipNow")
        && code.is_member_of(at, &["t", "b", "tb", ")"])
        && next == "("
}

fn discards(code: &Outline, statement: std::ops::Range<usize>) -> bool {
    code.reads(statement.start, &["recover", "(", ")"]) && statement.len() == 3
        || drops_last_result(code, statement)
}

/// `_ = f()` or `v, _ := f()`. A type assertion and a `range` give no error.
fn drops_last_result(code: &Outline, statement: std::ops::Range<usize>) -> bool {
    let (start, end) = (statement.start, statement.end);
    let Some(sign) = statement.clone().find(|at| !code.is(*at, TokenKind::Word) && code.code(*at) != ",")
    else {
        return false;
    };
    let opener = (sign..end).find(|at| code.code(*at) == "(" && code.past(*at) == end);
    matches!(code.code(sign), "=" | ":=")
        && code.before(sign, 1) == "_"
        && !matches!(code.code(start), "var" | "for")
        && opener.is_some_and(|at| code.is(at - 1, TokenKind::Word))
}
