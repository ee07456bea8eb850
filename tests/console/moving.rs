//! `gb prune`, `gb export`, `gb import` and `gb list --follow`.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::plant;
use crate::reading::shop;
use crate::support::{Run, Sandbox};

fn ids(sandbox: &Sandbox) -> Vec<String> {
    let listed = sandbox.gb(&["list", "--all", "--chrono", "--json"]).json();
    listed.as_array().unwrap().iter().map(|entry| entry["id"].as_str().unwrap()[16..17].to_owned()).collect()
}

#[test]
fn prune_removes_only_what_is_asked() {
    let sandbox = shop();
    plant(&sandbox, "20990101T000000-eeeeee", &gb_core::store::now(), |_| {});
    assert_eq!(sandbox.gb(&["prune"]).code, Some(2));
    assert!(
        sandbox.gb(&["prune", "--max-size", "0", "--dry-run"]).stdout.starts_with("Would remove 5 captures")
    );
    sandbox.gb(&["prune", "--project", "/srv/other"]);
    assert_eq!(ids(&sandbox), ["e", "c", "b", "a"]);
    sandbox.gb(&["prune", "--max-size", "1.7k"]);
    assert_eq!(ids(&sandbox), ["e", "c", "b"]);
    sandbox.gb(&["prune", "--older-than", "30d"]);
    assert_eq!((ids(&sandbox), sandbox.gb(&["show", "bbbbbb"]).code), (vec!["e".to_owned()], Some(1)));
}

#[test]
fn an_export_is_merged_once_and_anchored_however_it_was_saved() {
    let exported = shop().gb(&["export", "aaaaaa", "bbbbbb"]).stdout;
    let wide: Vec<u8> = format!("\u{feff}{}", exported.replace('\n', "\r\n"))
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    for saved in [exported.into_bytes(), wide] {
        let here = Sandbox::with(&[("app.py", crate::reading::APP)]);
        here.commit("first");
        here.write("export", saved);
        assert!(here.gb(&["import", "export"]).stdout.starts_with("Imported 2 captures, 2 anchored"));
        assert!(here.gb(&["import", "export"]).stdout.contains("2 already present"));
        let card = here.gb(&["last"]).stdout;
        assert!(card.contains("plan = 'gold'") && card.contains("app.bill"), "{card}");
    }
}

#[test]
fn a_damaged_or_oversized_line_is_named_and_the_rest_is_kept() {
    let good = shop().gb(&["export", "aaaaaa"]).stdout;
    let sandbox = Sandbox::new();
    let escaping = good.replace("20200101T100000-aaaaaa", "../../out");
    sandbox.write(
        "export",
        format!("{{torn\n{}\n{escaping}{}\n{good}", "x".repeat(17 << 20), "[".repeat(100_000)),
    );
    let run = sandbox.gb(&["import", "export", "absent"]);
    for problem in [
        "export:1: not a record", "export:2: longer than", "export:3: \"../../out\" is not",
        "export:4: not a record", "cannot read absent",
    ] {
        assert!(run.stderr.contains(problem), "{run:#?}");
    }
    assert_eq!((run.code, ids(&sandbox)), (Some(1), vec!["a".to_owned()]));
}

#[test]
fn sentrys_and_opentelemetrys_own_parsers_accept_an_export() {
    let sandbox = shop();
    sandbox.write("envelope", sandbox.gb(&["export", "--format", "sentry", "aaaaaa"]).stdout);
    sandbox.write("request", sandbox.gb(&["export", "--format", "otlp"]).stdout);
    let script = "from sentry_sdk.envelope import Envelope\nfrom google.protobuf.json_format import Parse\n\
        from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest as Request\n\
        print(Envelope.deserialize(open('envelope', 'rb').read()).get_event()['exception']['values'][0]['stacktrace']['frames'][0]['vars'])\n\
        print([it.scope_logs[0].log_records[0].body.string_value for it in Parse(open('request').read(), Request()).resource_logs][2])";
    let parsed =
        Run::of(sandbox.command(crate::runtimes::tools().join("frameworks/bin/python")).args(["-c", script]));
    assert_eq!(parsed.stdout, "{'plan': \"'gold'\"}\nKeyError: 'gold'\n", "{parsed:#?}");
}

#[test]
fn follow_prints_failures_as_they_arrive() {
    let sandbox = shop();
    let mut follower = sandbox
        .gb_command(&["list", "--follow", "--json"])
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    BufReader::new(follower.stderr.take().unwrap()).read_line(&mut String::new()).unwrap();
    plant(&sandbox, "20990101T000000-eeeeee", &gb_core::store::now(), |_| {});
    let line = BufReader::new(follower.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    follower.kill().unwrap();
    follower.wait().unwrap();
    assert!(line.starts_with("{\"id\":\"20990101T000000-eeeeee\""), "{line}");
}

#[test]
fn prune_removes_only_records_whatever_a_damaged_line_names() {
    let sandbox = shop();
    let (history, outside) = (sandbox.history(), sandbox.write("../outside/folder/x.json", "mine"));
    std::os::unix::fs::symlink(outside.parent().unwrap(), history.join("errors/link")).unwrap();
    let spared = [outside.clone(), sandbox.write(history.join("x.json"), ""), history.join("usos.jsonl")];
    let inside =
        ["errors", "errors/link/x.json", "errors/../x.json", "usos.jsonl", "../outside/folder/x.json", ""];
    for path in inside.map(|it| history.join(it)).into_iter().chain([outside]) {
        let line = serde_json::json!({"id": "x", "ts": "2020-01-01T00:00:00Z", "path": path});
        gb_core::store::append_line(&history.join("index.jsonl"), &line).unwrap();
    }
    let run = sandbox.gb(&["prune", "--older-than", "1d"]);
    assert_eq!((run.code, run.stderr.as_str()), (Some(0), ""));
    assert!(ids(&sandbox).is_empty() && spared.iter().all(|path| path.exists()));
}

#[test]
fn imports_that_run_at_once_take_each_capture_once() {
    let line = shop().gb(&["export", "aaaaaa"]).stdout;
    let sandbox = Sandbox::new();
    sandbox
        .write("export", String::from_iter((0..200).map(|it| line.replace("aaaaaa", &format!("{it:06}")))));
    std::thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| assert_eq!(sandbox.gb(&["import", "export"]).code, Some(0)));
        }
    });
    assert_eq!(sandbox.gb(&["list", "--all", "--json"]).json()[0]["count"], 200);
}
