use std::os::unix::fs::symlink;

use serde_json::json;

use crate::support::{Run, Sandbox};
use crate::{edges_in, modules_in, report};

#[test]
fn a_half_typed_file_keeps_its_imports_and_is_named() {
    let sandbox = Sandbox::with(&[
        ("a.py", "import b\ndef broken(:\n    pass\nimport c\n"),
        ("b.py", ""),
        ("c.py", ""),
        ("x.ts", "import './y'\nfunction broken( {\n"),
        ("y.ts", ""),
    ]);
    let report = report(&sandbox, &[]);
    assert_eq!(edges_in(&report), ["a -> b", "a -> c", "x -> y"]);
    assert_eq!(Vec::from_iter(report["errors"].as_object().unwrap().keys()), ["a.py", "x.ts"]);
}

#[test]
fn encodings_line_ends_and_the_newest_syntax_read_right() {
    let sandbox = Sandbox::with(&[
        ("año.py", ""),
        ("bom.py", "\u{feff}# first\r\nimport año\r\n"),
        ("new.py", "type Pair[T] = tuple[T, T]\nimport año\nprint(t\"{año}\", f\"{\"x\"}\")\n"),
        ("my app/é.ts", "\u{feff}using x = y()\r\nimport './ü' with { type: 'js' }\r\n"),
        ("my app/ü.ts", ""),
    ]);
    sandbox.write("latin.py", b"# coding: latin-1\nimport a\xf1o\n");
    let report = report(&sandbox, &[]);
    assert_eq!(edges_in(&report), ["bom -> año", "latin -> año", "my app.é -> my app.ü", "new -> año"]);
    assert!(report["edge_details"].as_array().unwrap().iter().all(|edge| edge["line"] == 2));
    assert_eq!(report["errors"], json!({}));
}

#[test]
fn links_pipes_binaries_and_huge_files_are_named() {
    let sandbox = Sandbox::with(&[("pkg/a.py", "")]);
    symlink("..", sandbox.project.join("pkg/loop")).unwrap();
    symlink("self.py", sandbox.project.join("self.py")).unwrap();
    assert_eq!(Run::of(sandbox.command("mkfifo").arg("pipe.py")).code, Some(0));
    sandbox.write("binary.py", [0, 159, 146, 150].repeat(500));
    sandbox.write("huge.py", "#".repeat((8 << 20) + 1));
    let report = report(&sandbox, &[]);
    assert_eq!(modules_in(&report), ["binary", "pkg.a"]);
    assert_eq!(report["errors"], json!({"binary.py": "line 1: a binary file, not source code"}));
    let skipped = json!([
        {"path": "huge.py", "reason": "too-large"},
        {"path": "pipe.py", "reason": "not-a-file"},
        {"path": "pkg/loop", "reason": "link"},
        {"path": "self.py", "reason": "link"},
    ]);
    assert_eq!(report["skipped"], skipped);
}

#[test]
fn nesting_100000_deep_keeps_the_imports() {
    let nest = format!("{}1{}", "(\n".repeat(100_000), ")".repeat(100_000));
    let sandbox = Sandbox::with(&[("b.py", ""), ("y.js", "")]);
    sandbox.write("a.py", format!("import b\nx = {nest}\n"));
    sandbox.write("x.js", format!("import './y'\nx = {nest}\n"));
    assert_eq!(edges_in(&report(&sandbox, &[])), ["a -> b", "x -> y"]);
}

#[test]
fn a_bad_root_names_its_cause() {
    let sandbox = Sandbox::with(&[("a.py", "")]);
    let run = sandbox.gb(&["graph", "a.py"]);
    assert_eq!((run.code, &*run.stdout), (Some(1), ""));
    assert_eq!(run.stderr, "gb: a.py is a file; name the folder to look at\n");
    let run = sandbox.gb(&["graph", "nowhere", "--json"]);
    assert_eq!((run.code, &run.json()["root_error"]), (Some(1), &json!("nowhere does not exist")));
    assert!(sandbox.gb(&["graph", "--staged"]).stderr.ends_with("is not in a git repository\n"));
}
