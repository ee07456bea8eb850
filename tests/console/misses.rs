//! What gb says when there is no card, or none that is wanted.

use crate::plant;
use crate::support::{Run, Sandbox};

const OLD: &str = "2026-01-02T03:04:05+00:00";

#[test]
fn a_dismissed_failure_stays_aside_until_it_happens_in_a_new_way() {
    let sandbox = Sandbox::new();
    let occur = |id: &str, group: &str| {
        plant(&sandbox, &format!("20260102T030405-{id}"), OLD, |it| it["group"] = group.into())
    };
    let last = || sandbox.gb(&["last", "--json"]).json()["id"].as_str().unwrap()[16..].to_owned();
    occur("aaaaaa", "usual");
    assert_eq!(sandbox.gb(&["dismiss", "aaaaaa"]).code, Some(0));
    assert!(sandbox.gb(&["last"]).stderr.contains("every failure here is dismissed"));
    occur("bbbbbb", "new");
    occur("cccccc", "usual");
    let listing = sandbox.gb(&["list"]).stdout;
    assert!(
        listing.contains("bbbbbb") && !listing.contains("cccccc") && listing.contains("1 dismissed"),
        "{listing}"
    );
    assert_eq!(last(), "bbbbbb");
    assert_eq!(sandbox.gb(&["list", "--dismissed", "--json"]).json()[0]["stage"], "dismissed");
    sandbox.gb(&["dismiss", "--undo", "cccccc"]);
    assert_eq!(last(), "cccccc");
    assert_eq!(sandbox.gb(&["dismiss", "dddddd"]).code, Some(1));
}

#[test]
fn last_says_when_its_failure_is_old() {
    let sandbox = Sandbox::new();
    plant(&sandbox, "20200102T030405-aaaaaa", "2020-01-02T03:04:05+00:00", |_| {});
    assert!(sandbox.gb(&["last"]).stdout.contains("\nThis is old: it happened "));
    plant(&sandbox, "20260102T030405-bbbbbb", &gb_core::store::now(), |_| {});
    assert!(!sandbox.gb(&["last"]).stdout.contains("This is old"));
}

#[test]
fn the_runner_owns_up_to_a_failure_that_it_did_not_capture() {
    let sandbox = Sandbox::new();
    let said = |script| Run::of(sandbox.runner().args(["sh", "-c", script])).stderr;
    assert_eq!(
        said("exit 3"),
        "[galaxy-brain] exit status 3, and no failure was captured; `gb status` says what is covered\n"
    );
    assert_eq!([said("exit 0"), said("exit 130")], ["", ""]);
    assert!(!said("python3 -c '1 / 0'; exit 3").contains("no failure was captured"));
}

#[test]
fn status_names_the_frameworks_of_each_manifest() {
    let sandbox = Sandbox::with(&[
        (
            "api/pyproject.toml",
            "[project]\ndescription = \"Django is not used\"\ndependencies = [\"Flask[async]>=3\"]",
        ),
        ("api/requirements-dev.txt", "\u{feff}pytest==8\r\n# celery\r\n"),
        ("web/package.json", r#"{"keywords": ["koa"], "devDependencies": {"ava": "6"}}"#),
    ]);
    sandbox.commit("first");
    let status = sandbox.gb(&["status"]).stdout;
    assert!(
        status.contains(" covered: flask, pytest\n") && status.contains(" not covered: ava\n"),
        "{status}"
    );
}
