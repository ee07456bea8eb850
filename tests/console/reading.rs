use std::fs;

use serde_json::json;

use crate::support::{Run, Sandbox};
use crate::{plant, transcript};

pub const APP: &str = "def price(plan):\n    return RATES[plan]\n\n\ndef bill():\n    return price('gold')\n";

pub fn shop() -> Sandbox {
    let sandbox = Sandbox::with(&[
        ("app.py", APP),
        ("tests/test_app.py", "from app import price\n\ndef test_price():\n    price('free')\n"),
    ]);
    sandbox.git(&["init", "--quiet"]);
    plant(&sandbox, "20200101T100000-aaaaaa", "2020-01-01T10:00:00+00:00", |_| {});
    plant(&sandbox, "20200101T110000-bbbbbb", "2020-01-01T11:00:00+00:00", |_| {});
    plant(&sandbox, "20200101T120000-cccccc", "2020-01-01T12:00:00+00:00", |it| {
        it["frames"][0]["file"] = "<string>".into()
    });
    plant(&sandbox, "20200101T130000-dddddd", "2020-01-01T13:00:00+00:00", |it| {
        it["process"]["project"] = "/srv/other".into()
    });
    sandbox
}

#[test]
fn the_card() {
    insta::assert_snapshot!(transcript(&shop(), &["show", "20200101T11"]));
}

#[test]
fn the_lists() {
    let sandbox = shop();
    sandbox.gb(&["show", "aaaaaa"]);
    let calls: [&[&str]; 4] =
        [&["list"], &["list", "--efimeros"], &["list", "--all", "-n", "1"], &["list", "--chrono"]];
    insta::assert_snapshot!(
        calls.map(|call| format!("$ gb {}\n{}", call.join(" "), transcript(&sandbox, call))).join("\n")
    );
    let group = &sandbox.gb(&["list", "--json"]).json()[0];
    assert_eq!(
        [&group["count"], &group["first_ts"], &group["last_id"]],
        [&json!(2), &json!("2020-01-01T10:00:00+00:00"), &json!("20200101T110000-bbbbbb")]
    );
}

#[test]
fn last_keeps_to_the_project_and_to_the_time_asked() {
    let sandbox = shop();
    assert_eq!(sandbox.gb(&["last", "--json"]).json()["id"], "20200101T120000-cccccc");
    assert_eq!(sandbox.gb(&["last", "--json", "--all"]).json()["id"], "20200101T130000-dddddd");
    assert_eq!(sandbox.gb(&["show", "20200101T13", "--json"]).json()["id"], "20200101T130000-dddddd");
    let codes = ["90", "1.5h", "99999d", "0", "-3", "soon"]
        .map(|since| sandbox.gb(&["last", "--since", since]).code.unwrap());
    assert_eq!(codes, [1, 1, 0, 2, 2, 2]);
}

#[test]
fn json_has_english_keys_or_those_of_0_7() {
    let sandbox = shop();
    let (english, legacy) =
        (sandbox.gb(&["last", "--format", "json"]).json(), sandbox.gb(&["last", "--json"]).json());
    assert_eq!([&english["process"]["argv_shape"][0], &legacy["process"]["argv_forma"][0]], ["app.py"; 2]);
    assert!(english["exception"].get("place").is_some() && legacy["exception"].get("origen").is_some());
}

#[test]
fn what_is_missing_or_damaged_is_named() {
    let empty = Sandbox::new();
    assert_eq!(
        [&["last"][..], &["list"], &["status"], &["list", "--pendientes"]]
            .map(|call| empty.gb(call).code.unwrap()),
        [1, 0, 0, 2]
    );
    let sandbox = shop();
    let unknown = sandbox.gb(&["show", "nope"]);
    assert!(unknown.code == Some(1) && unknown.stderr.contains("`nope`"), "{unknown:#?}");
    let path = sandbox.gb(&["list", "--chrono", "--json"]).json()[0]["path"].as_str().unwrap().to_owned();
    fs::write(&path, "{\"schema\"").unwrap();
    let damaged = sandbox.gb(&["last"]);
    assert!(
        damaged.code == Some(1) && damaged.stderr.contains(&format!("{path} is damaged")),
        "{damaged:#?}"
    );
}

#[test]
fn a_lost_index_is_rebuilt() {
    let sandbox = shop();
    let before = sandbox.gb(&["list", "--all", "--chrono", "--json"]).stdout;
    fs::remove_file(sandbox.history().join("index.jsonl")).unwrap();
    assert_eq!(sandbox.gb(&["list", "--all", "--chrono", "--json"]).stdout, before);
}

#[test]
fn escapes_are_shown_as_text() {
    let sandbox = shop();
    plant(&sandbox, "20200102T100000-eeeeee", "2020-01-02T10:00:00+00:00", |record| {
        record["exception"]["message"] = "\u{1b}[2Jwiped\r".into();
        record["frames"][0]["locals"]["plan"] = "\u{1b}]0;title\u{7}".into();
    });
    for call in ["last", "list"] {
        let shown = sandbox.gb(&[call]).stdout;
        assert!(shown.contains("\\x1b[2Jwiped") && !shown.contains(['\u{1b}', '\u{7}', '\r']), "{shown}");
    }
}

#[test]
fn a_commit_makes_a_failure_quiet_until_it_is_back() {
    let sandbox = shop();
    let stage = || sandbox.gb(&["list", "--json"]).json()[0]["stage"].clone();
    assert_eq!(stage(), "captured");
    sandbox.gb(&["show", "bbbbbb"]);
    assert_eq!(stage(), "read");
    let commit = sandbox.commit("fix");
    assert_eq!((stage(), sandbox.gb(&["list", "--pending", "--json"]).json()), ("quiet".into(), json!([])));
    let now = gb_core::store::now();
    plant(&sandbox, "20990101T000000-ffffff", &now, |record| record["process"]["commit"] = commit.into());
    assert_eq!(
        (stage(), &sandbox.gb(&["status", "--json"]).json()["failures"]["back"]),
        ("back".into(), &1.into())
    );
}

#[test]
fn spanish_on_request() {
    let sandbox = shop();
    let shown = Run::of(sandbox.gb_command(&["show", "aaaaaa"]).env("GB_LANG", "es_ES")).stdout;
    assert!(shown.contains("hace ") && shown.contains("app.py:2 en price"), "{shown}");
}
