//! The conventions of JavaScript and TypeScript.

use gb_workspace::paths;

use super::JavaScript;
use crate::details::Visibility;
use crate::outline::{Outline, TokenKind};
use crate::spec::{
    Declarations, Discards, EntryPoints, Errors, Exports, Header, Launching, Layout, Lexicon, Sign, Spec,
    TestFunctions, Tests, in_test_folder, stem_ends,
};
use crate::{Language, links};

pub(crate) static JAVASCRIPT: Spec = Spec {
    id: "js",
    extensions: &["js", "mjs", "cjs", "jsx"],
    codeless_endings: &[],
    family: Language::JavaScript,
    manifests: &["package.json"],
    parser: &JavaScript::Plain,
    is_parsed_exactly: true,
    lexicon: Lexicon { has_characters: false, ..Lexicon::SLASHES },
    layout: Layout::PLAIN,
    declarations: Declarations {
        visibility,
        decorator_nodes: &[],
        has_macros: false,
        bases_register: true,
        exports: Exports::PackageEntries,
    },
    entry_points: EntryPoints {
        script_extensions: &[],
        main_guards: &["require.main", "import.meta.main"],
        folders: &["pages", "routes", "migrations", "seeds"],
        stems: &[
            "page", "layout", "route", "loading", "error", "not-found", "template", "middleware",
            "instrumentation", "gulpfile", "Gruntfile",
        ],
        is_found_by_name: |_, _| false,
    },
    tests: Tests {
        is_test_path: |path| {
            in_test_folder(path)
                || paths::lies_in(path, &["__tests__", "__mocks__", "spec"])
                || stem_ends(path, &[".test", ".spec"])
        },
        is_collected: |file| file.has_test_code && !paths::lies_in(file.path, &["__mocks__"]),
        functions: TestFunctions::Never,
        titled_by: &[
            "it", "test", "specify", "scenario", "example", "xit", "xtest", "fit", "property", "should",
        ],
        skips,
        asserts_without_brackets: false,
        has_infix_matchers: false,
        are_chosen_by_class: false,
        can_be_narrowed: true,
        reads_files: &[
            "'fs'", "\"fs\"", "node:fs", "fs/promises", "-fs", "fs-extra", "glob", "FileSnapshot",
            ".static(", "sendFile", "Deno.read", "Bun.file",
        ],
        top_level: super::top_level::TOP_LEVEL,
    },
    errors: Errors { discards: Discards::Callback(catch_callback), ..Errors::THROWN },
    launching: Launching {
        telltales: &["child_process", "execa", "Deno.Command", "Bun.spawn"],
        launchers: &[
            "spawn", "spawnSync", ".exec", "cp.exec", "child_process.exec", "execSync", "execFile",
            "execFileSync", "fork", "execa", "execaSync", "execaNode", "Deno.Command",
        ],
        signs: &[
            Sign::Text(|text| RUNS_CODE.contains(&text.strip_prefix("node:").unwrap_or(text))),
            Sign::Words(&[
                "import.meta.glob", "require.context", "createRequire", "proxyquire", "rewire", "esmock",
                "requireActual", "requireMock", "importActual", "importMock",
            ]),
            Sign::Calls(&["Worker", "eval"], |callee, _| callee == "eval" || callee.ends_with("Worker")),
        ],
        signs_in_tests: &[],
    },
    bridges: &[links::messages::collect, links::addons::used],
};

pub(crate) static TYPESCRIPT: Spec = Spec {
    id: "ts",
    extensions: &["ts", "mts", "cts"],
    codeless_endings: &[".d.ts", ".d.mts", ".d.cts"],
    parser: &JavaScript::Typed,
    ..JAVASCRIPT
};

pub(crate) static TSX: Spec =
    Spec { id: "tsx", extensions: &["tsx"], parser: &JavaScript::TypedWithJsx, ..JAVASCRIPT };

/// The modules that start programs or run code.
const RUNS_CODE: &[&str] =
    &["child_process", "worker_threads", "cluster", "vm", "execa", "cross-spawn", "shelljs", "zx"];

fn visibility(header: &Header) -> Visibility {
    let is_exported = header.says("export") || header.says("exports");
    match () {
        // A default export is imported under any name, and often by a framework.
        () if is_exported && header.says("default") || header.says("declare") => Visibility::External,
        () if is_exported => Visibility::Public,
        () if header.is_member && !header.name.starts_with('#') => header.modified_or(Visibility::Public),
        () => Visibility::Private,
    }
}

fn skips(code: &Outline, at: usize) -> bool {
    let (word, before, next) = code.around(at);
    let is_option = code.is_skip_option(at)
        && code.before(at, 2) == ","
        && code.is(at.wrapping_sub(3), TokenKind::String);
    matches!(word, "skip" | "todo" | "failing" | "fails" | "fixme" | "skipIf" | "only")
        && code.is_member_of(
            at,
            &["it", "test", "describe", "context", "suite", "this", "t", "concurrent", "serial"],
        )
        || matches!(word, "xit" | "xtest" | "xdescribe" | "xcontext" | "fit" | "fdescribe")
            && matches!(next, "(" | ".")
            && before != "."
        || is_option
}

/// `.catch(() => …)`
fn catch_callback(code: &Outline, at: usize) -> Option<std::ops::Range<usize>> {
    let end = code.reads(at, &[".", "catch", "("]).then(|| code.past(at + 2))?;
    let opener = (at + 3..end).take(8).find(|it| matches!(code.code(*it), "=>" | "{"))?;
    Some(opener + 1..end)
}
