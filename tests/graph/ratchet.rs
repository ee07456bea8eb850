use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::support::{Run, Sandbox};
use crate::{NONE, blockers, report};

const SINCE: [&str; 2] = ["--since", "HEAD"];

/// A committed project with one fault of every kind.
fn indebted() -> Sandbox {
    let sandbox = Sandbox::with(&[
        ("a.py", "import b\n"),
        ("b.py", "import a\n"),
        ("x.ts", "import './y'\n"),
        ("y.ts", "import './x'\n"),
        ("core/tax.py", "import web\n\ndef rate():\n    web.render()\n"),
        ("core/fee.py", ""),
        ("web.py", "def render(): ...\ndef route(): ...\n"),
        (".gb-boundaries", "core -/-> web\nweb :: route\ncore -/-> billing\ncore.fee => billing\n"),
    ]);
    sandbox.commit("start");
    sandbox
}

#[test]
fn old_faults_of_every_kind_pass() {
    let sandbox = indebted();
    assert_eq!(blockers(&sandbox, &[]).len(), 6);
    assert_eq!(blockers(&sandbox, &SINCE), NONE);
}

#[test]
fn a_module_that_joins_an_old_cycle_blocks() {
    let sandbox = indebted();
    sandbox.write("b.py", "import a\nimport c\n");
    sandbox.write("c.py", "import a\n");
    assert_eq!(blockers(&sandbox, &SINCE), ["b.py:2 cycle: b -> c -> a -> b"]);
    assert_eq!(report(&sandbox, &SINCE)["new_pairs"], json!([["a", "c"], ["b", "c"]]));
}

#[test]
fn a_deferred_import_that_moves_to_the_top_blocks() {
    let sandbox = Sandbox::with(&[("a.py", "import b\n"), ("b.py", "def f():\n    import a\n")]);
    sandbox.commit("start");
    sandbox.write("b.py", "import a\n");
    assert_eq!(blockers(&sandbox, &SINCE), ["b.py:1 cycle: b -> a -> b"]);
}

#[test]
fn a_new_import_call_or_declared_edge_blocks() {
    let sandbox = indebted();
    sandbox.write("core/fee.py", "import web\n");
    sandbox.write("core/tax.py", "import web\n\ndef rate():\n    web.render()\n    web.route()\n");
    sandbox.write(
        ".gb-boundaries",
        "core -/-> web\nweb :: route\ncore -/-> billing\ncore.fee => billing\ncore.tax => billing\n",
    );
    let expected = [
        "core/fee.py:1 core.fee imports web, against core -/-> web",
        ".gb-boundaries:5 core.tax is declared to use billing, against core -/-> billing",
        "core/tax.py:5 core.tax.rate calls web.route, against core -/-> web",
    ];
    assert_eq!(blockers(&sandbox, &SINCE), expected);
}

#[test]
fn moving_old_debt_passes_and_moving_into_a_ruled_folder_blocks() {
    let sandbox = indebted();
    sandbox.write("tool.py", "import web\n");
    sandbox.commit("a tool");
    sandbox.git(&["mv", "core/tax.py", "core/levy.py"]);
    fs::create_dir(sandbox.project.join("b")).unwrap();
    sandbox.git(&["mv", "b.py", "b/__init__.py"]);
    assert_eq!(blockers(&sandbox, &SINCE), NONE);
    sandbox.git(&["mv", "tool.py", "core/tool.py"]);
    assert_eq!(blockers(&sandbox, &SINCE), ["core/tool.py:1 core.tool imports web, against core -/-> web"]);
}

#[test]
fn a_broken_rule_blocks_however_old() {
    let sandbox = Sandbox::with(&[("a.py", ""), (".gb-boundaries", "a --> b\n")]);
    sandbox.commit("start");
    assert_eq!(blockers(&sandbox, &SINCE).len(), 1);
}

#[test]
fn new_edges_that_no_rule_covers_are_listed() {
    let sandbox = indebted();
    sandbox.write("tool.py", "import a\n");
    sandbox.write("test_tool.py", "import tool\n");
    let report = sandbox.gb(&["graph", "--json", "--since", "HEAD"]).json();
    assert_eq!(report["new_edges_sin_regla"], json!([{"src": "tool", "dst": "a"}]));
}

#[test]
fn staged_judges_the_index_and_not_the_disk() {
    let sandbox = Sandbox::with(&[("a.py", "import b\n"), ("b.py", "")]);
    sandbox.commit("start");
    sandbox.write("b.py", "import a\n");
    assert_eq!(blockers(&sandbox, &["--staged"]), NONE);
    sandbox.git(&["add", "b.py"]);
    sandbox.write("b.py", "");
    assert_eq!(blockers(&sandbox, &[]), NONE);
    assert_eq!(blockers(&sandbox, &["--staged", "--since", "HEAD"]), ["b.py:1 cycle: b -> a -> b"]);
}

#[test]
fn a_commit_resolves_with_its_own_manifests() {
    let sandbox =
        Sandbox::with(&[("a.ts", "import '@/b'\n"), ("b.ts", "import './a'\n"), ("tsconfig.json", "{}")]);
    sandbox.commit("start");
    sandbox.write("tsconfig.json", r#"{"compilerOptions": {"paths": {"@/*": ["./*"]}}}"#);
    assert_eq!(blockers(&sandbox, &SINCE), ["a.ts:1 cycle: a -> b -> a"]);
}

#[test]
fn before_the_first_commit_everything_is_new() {
    let sandbox = Sandbox::with(&[("a.py", "import b\n"), ("b.py", "")]);
    sandbox.git(&["init", "--quiet"]);
    assert_eq!(blockers(&sandbox, &SINCE), NONE);
    sandbox.write("b.py", "import a\n");
    assert_eq!(blockers(&sandbox, &SINCE).len(), 1);
}

#[test]
fn an_unreadable_revision_is_named_and_crossings_still_block() {
    let sandbox = indebted();
    assert_eq!(blockers(&sandbox, &["--since=--output=x"]).len(), 4);
    let run = sandbox.gb(&["graph", "--json", "--since", "mian"]);
    assert_eq!(run.json()["baseline_ok"], false);
    assert!(run.stderr.contains("git knows no commit named mian"), "{run:?}");
}

#[test]
fn as_a_hook_it_sees_what_a_partial_commit_holds_from_a_subfolder_of_a_worktree() {
    let sandbox = Sandbox::with(&[("lib/a.py", "import b\n"), ("lib/b.py", ""), ("notes", "")]);
    sandbox.commit("start");
    let gb = sandbox.gb_command(&[]).get_program().to_str().unwrap().to_owned();
    let script = format!("#!/bin/sh\ncd lib && exec '{gb}' graph --gate --staged --since HEAD\n");
    fs::set_permissions(sandbox.write(".git/hooks/pre-commit", script), fs::Permissions::from_mode(0o755))
        .unwrap();
    sandbox.git(&["worktree", "add", "--quiet", "../other"]);
    sandbox.write("../other/lib/b.py", "import a\n");
    sandbox.write("../other/notes", "more");
    let commit = |what| {
        let identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"];
        Run::of(
            sandbox
                .command("git")
                .args(["-C", "../other"])
                .args(identity)
                .args(["commit", "-m", "next", what]),
        )
    };
    assert_eq!(commit("notes").code, Some(0));
    let blocked = commit("--all");
    assert!(blocked.code == Some(1) && blocked.stderr.contains("cycle: b -> a -> b"), "{blocked:?}");
}
