//! The conventions of C and C++.

use crate::parts::TopLevel;
use gb_workspace::paths;

use crate::details::Visibility;
use crate::outline::Outline;
use crate::spec::{
    Declarations, EntryPoints, Errors, Exports, Header, Launching, Layout, Lexicon, Spec, TestFunctions,
    Tests, in_test_folder, stem_ends,
};
use crate::{Language, links};

pub(crate) static C: Spec = Spec {
    id: "c",
    extensions: &["c", "h"],
    codeless_endings: &[],
    family: Language::C,
    manifests: &[],
    parser: &super::EitherGrammar,
    is_parsed_exactly: false,
    lexicon: Lexicon::SLASHES,
    layout: Layout::PLAIN,
    declarations: Declarations {
        visibility,
        decorator_nodes: &[],
        has_macros: true,
        bases_register: true,
        exports: Exports::Headers,
    },
    entry_points: EntryPoints {
        script_extensions: &[],
        main_guards: &[],
        folders: &[],
        stems: &[],
        is_found_by_name: |name, _| LOADED_BY_NAME.iter().any(|prefix| name.starts_with(prefix)),
    },
    tests: Tests {
        is_test_path: |path| {
            in_test_folder(path)
                || paths::stem(path).starts_with("test_")
                || stem_ends(path, &["_test", "_unittest"])
        },
        is_collected: |file| file.has_test_code,
        functions: TestFunctions::MarkedOrNamed,
        titled_by: &["TEST_CASE", "SCENARIO"],
        skips,
        asserts_without_brackets: false,
        has_infix_matchers: false,
        are_chosen_by_class: false,
        can_be_narrowed: false,
        reads_files: &[],
        top_level: TopLevel::OPAQUE,
    },
    errors: Errors {
        raises: |code, at| code.code(at) == "throw" || code.reads(at, &["abort", "("]),
        ..Errors::THROWN
    },
    launching: Launching {
        telltales: &["system(", "popen(", "execl"],
        launchers: &["system", "popen", "execl", "execlp"],
        signs: &[],
        signs_in_tests: &[],
    },
    bridges: &[links::addons::provided, links::jni::functions],
};

pub(crate) static CPP: Spec = Spec {
    id: "cpp",
    extensions: &["cpp", "cc", "cxx", "hpp", "hh", "hxx", "ipp", "tpp"],
    parser: &super::CPP,
    ..C
};

/// What the functions that a runtime or a system looks for begin with.
const LOADED_BY_NAME: &[&str] =
    &["PyInit_", "Java_", "JNI_On", "luaopen_", "Init_", "LLVMFuzzer", "DllMain", "WinMain", "wmain"];

fn visibility(header: &Header) -> Visibility {
    match () {
        () if header.says("extern") => Visibility::External,
        () if header.is_member => header.modified_or(Visibility::Public),
        () if header.says("static") => Visibility::Private,
        () => Visibility::Public,
    }
}

fn skips(code: &Outline, at: usize) -> bool {
    let (word, _, _) = code.around(at);
    matches!(word, "GTEST_SKIP" | "TEST_IGNORE" | "TEST_IGNORE_MESSAGE" | "SKIP")
        || word.starts_with("DISABLED_")
}
