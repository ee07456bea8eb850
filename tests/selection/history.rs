//! Ranges, and repositories in awkward states.

use super::*;

#[test]
fn a_first_commit_is_compared_with_nothing() {
    let report = report(&shop(&[]), &[]);
    assert_eq!((&report["range_error"], &report["n_tests"]), (&Value::Null, &3.into()));
}

#[test]
fn an_unreadable_range_selects_everything() {
    let sandbox = shop(&[]);
    assert_all(&report(&sandbox, &["nowhere..HEAD"]), "no commit named nowhere");
    assert_all(&report(&sandbox, &["--", "--output=x"]), "no commit named --output=x");
    assert_eq!(sandbox.gb(&["tests", "HEAD", "missing"]).code, Some(1));
}

#[test]
fn a_shallow_clone_is_named_as_the_cause() {
    let sandbox = shop(&[]);
    sandbox.commit("second");
    sandbox.git(&["clone", "--quiet", "--depth=1", "--no-local", ".", "../shallow"]);
    assert_all(&report(&sandbox, &["HEAD~1..HEAD", "../shallow"]), "shallow clone");
}

#[test]
fn the_index_and_the_disk_are_told_apart() {
    let sandbox = shop(&[]);
    sandbox.edit("lib.py", "return 1", "return 0");
    sandbox.git(&["add", "lib.py"]);
    sandbox.edit("lib.py", "return 2", "return 0");
    assert_eq!(report(&sandbox, &["--staged"])["tests"], serde_json::json!(["tests/test_one.py"]));
    assert_selects(&sandbox, &["tests/test_one.py", "tests/test_two.py"]);
}

#[test]
fn a_renamed_module_selects_those_who_imported_it() {
    let sandbox = shop(&[]);
    sandbox.git(&["mv", "lib.py", "año nuevo.py"]);
    let tests = report(&sandbox, &["--staged"])["tests"].to_string();
    assert!(tests.contains("test_one") && tests.contains("test_two"), "{tests}");
}

#[test]
fn a_merge_in_conflict_selects_everything() {
    let sandbox = shop(&[]);
    sandbox.git(&["switch", "--quiet", "--create", "other"]);
    sandbox.edit("lib.py", "return 1", "return 5");
    sandbox.commit("five");
    sandbox.git(&["switch", "--quiet", "main"]);
    sandbox.edit("lib.py", "return 1", "return 6");
    sandbox.commit("six");
    let merge = Run::of(
        sandbox
            .command("git")
            .args(["-c", "user.name=t", "-c", "user.email=t@example.invalid", "merge", "other"]),
    );
    assert!(merge.stdout.contains("CONFLICT"), "{merge:?}");
    assert_all(&report(&sandbox, &["--worktree"]), "lib.py");
    let staged = report(&sandbox, &["--staged"]);
    assert!(staged["tests"].to_string().contains("test_one"), "{staged:#}");
}

#[test]
fn a_submodule_selects_everything() {
    let sandbox = shop(&[]);
    let entry = format!("160000,{},inner", sandbox.git(&["rev-parse", "HEAD"]));
    sandbox.git(&["update-index", "--add", "--cacheinfo", &entry]);
    assert_all(&report(&sandbox, &["--staged"]), "inner");
}

#[test]
fn a_bom_and_crlf_change_nothing() {
    let sandbox = shop(&[("lib.py", &format!("\u{feff}{}", LIB.replace('\n', "\r\n")))]);
    sandbox.edit("lib.py", "return 2", "return 0");
    assert_selects(&sandbox, &["tests/test_two.py"]);
}
