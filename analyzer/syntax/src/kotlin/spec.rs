//! The conventions of Kotlin.

use crate::details::Visibility;
use crate::java::spec as java;
use crate::parts::TopLevel;
use crate::spec::{Declarations, EntryPoints, Errors, Exports, Layout, Lexicon, Spec, TestFunctions, Tests};
use crate::{Language, links};

pub(crate) static KOTLIN: Spec = Spec {
    id: "kotlin",
    extensions: &["kt", "kts"],
    codeless_endings: &[],
    family: Language::Java,
    manifests: &["pom.xml", "build.gradle", "build.gradle.kts"],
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
        script_extensions: &["kts"],
        main_guards: &[],
        folders: &[],
        stems: &["build.gradle", "settings.gradle"],
        is_found_by_name: |_, _| false,
    },
    tests: Tests {
        is_test_path: java::is_test_path,
        is_collected: |file| file.has_test_code,
        functions: TestFunctions::MarkedOrNamed,
        titled_by: &["it", "test", "should", "scenario", "example", "xit", "xtest"],
        skips: java::skips,
        asserts_without_brackets: false,
        has_infix_matchers: true,
        are_chosen_by_class: false,
        can_be_narrowed: false,
        reads_files: &[],
        top_level: TopLevel::OPAQUE,
    },
    errors: Errors { is_stub: |code, at| code.reads(at, &["TODO", "("]), ..Errors::THROWN },
    launching: java::LAUNCHING,
    bridges: &[links::jni::native_methods],
};
