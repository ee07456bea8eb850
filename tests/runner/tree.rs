//! A whole process tree: every runtime armed, one record for each failure, and the deaths that raise nothing.

use crate::runtimes::{local, old_versions, own_frame, versions};
use crate::support::Sandbox;
use crate::{both, in_c};

const TRACE: &str = "0af7651916cd43dd8448eb211c80319c";

#[test]
fn the_failures_of_one_run_share_its_id_and_its_trace() {
    let sandbox = in_c("int main(void) { return *(int *)0; }");
    let (python, node) =
        (versions("python", "bin/python3").remove(0), versions("nodejs", "bin/node").remove(0));
    let script = format!("{python:?} -c 'count = 3; 1 / 0'; {node:?} -e 'null.x'; ./app");
    let seen = sandbox.observe(
        sandbox
            .runner()
            .args(["sh", "-c", &script])
            .env("TRACEPARENT", format!("00-{TRACE}-b7ad6b7169203331-01")),
    );
    assert_eq!(
        seen.records.iter().map(|record| &record["language"]).collect::<Vec<_>>(),
        ["python", "js", "c"]
    );
    assert!(
        seen.records
            .iter()
            .all(|record| record["run_id"] == seen.records[0]["run_id"] && record["trace_id"] == TRACE)
    );
    assert_eq!(local(&seen.records[0], "count"), "3");
    let card = sandbox.gb(&["last"]).stdout;
    assert!(card.contains("Also in this run\n    TypeError") && card.contains("ZeroDivisionError"), "{card}");
}

#[test]
fn python_keeps_its_path_and_its_own_sitecustomize() {
    let sandbox = Sandbox::with(&[("own/sitecustomize.py", "print('theirs')")]);
    for (python, path) in crate::runtimes::armed_pythons().iter().zip(["own", ""].into_iter().cycle()) {
        let words = ["-c", "import sys; print(sys.path, sys.modules.get('sitecustomize'))"];
        sandbox.compare(
            sandbox.command(python).args(words).env("PYTHONPATH", path),
            sandbox.runner().arg(python).args(words).env("PYTHONPATH", path),
        );
    }
}

#[test]
fn a_launcher_that_writes_over_a_variable_does_not_disarm_its_runtime() {
    let sandbox = Sandbox::with(&[
        ("src/rates.py", "RATE = 0"),
        ("job.py", "import rates\ndef price(count):\n    return count / rates.RATE\nprice(3)"),
        ("mine.js", "console.log('mine')"),
        ("job.js", "function price(count) { return count.rate.usual }\nprice(3)"),
    ]);
    let python = versions("python", "bin/python3").remove(0);
    let python = python.to_str().unwrap();
    assert_eq!(both(&sandbox, &["env", "PYTHONPATH=src", python, "job.py"]).local("count"), "3");
    assert_eq!(both(&sandbox, &["sh", "-c", "NODE_OPTIONS='-r ./mine.js' node job.js"]).local("count"), "3");
    both(&sandbox, &["env", "NODE_OPTIONS=", "node", "job.js"]).none();
    both(&sandbox, &["env", "PYTHONPATH=src", "printenv", "PYTHONPATH"]);
    both(&sandbox, &["env", "-i", "PYTHONPATH=src", python, "-c", "import os; print(os.environ)"]);
}

#[test]
fn an_old_python_runs_as_it_did_and_the_log_says_why_it_is_left_alone() {
    let sandbox = Sandbox::with(&[("below/main.py", "print('ran')\n1 / 0")]);
    for python in old_versions("python", "bin/python") {
        let words = ["sh", "-c", "cd below && \"$0\" main.py", python.to_str().unwrap()];
        sandbox.write("gb.log", "");
        sandbox
            .compare(
                sandbox.command("env").args(words),
                sandbox.runner().args(words).env("GB_DEBUG", "gb.log"),
            )
            .none();
        let log = std::fs::read_to_string(sandbox.project.join("gb.log")).unwrap();
        for line in ["and is traced", "python: it is not armed", "ended (Exited(1)) with no fault"] {
            assert!(log.contains(line), "{log}");
        }
    }
}

#[test]
fn a_segfault_under_python_shows_its_python_frames() {
    let sandbox =
        Sandbox::with(&[("main.py", "import ctypes\ndef peek():\n    ctypes.string_at(0)\npeek()")]);
    for python in crate::runtimes::armed_pythons() {
        let seen = both(&sandbox, &[python.to_str().unwrap(), "main.py"]);
        let frame = own_frame(seen.only());
        assert_eq!(
            [&seen.only()["exception"]["type"], &frame["function"], &frame["source"][2]["text"]],
            ["SIGSEGV", "peek", "    ctypes.string_at(0)"]
        );
    }
}

#[test]
fn a_kill_is_recorded_without_blaming_memory() {
    let sandbox = Sandbox::new();
    for script in ["kill -9 $$", "sh -c 'kill -9 $$'; exit $?"] {
        let seen = both(&sandbox, &["sh", "-c", script]);
        assert_eq!([&seen.only()["exception"]["type"], &seen.only()["source"]], ["SIGKILL", "signal"]);
    }
    both(&sandbox, &["sh", "-c", "sleep 9 & kill -9 $!"]).none();
}

#[test]
fn untraced_it_falls_back_to_the_signal_and_says_why() {
    let sandbox = in_c("int main(void) { int zero = 0; assert(zero); }");
    let seen =
        sandbox.compare(&mut sandbox.command("./app"), sandbox.runner().arg("./app").env("GB_LOCALS", "0"));
    assert!(
        seen.message() == "zero" && seen.only()["values_missing"].as_str().unwrap().contains("GB_LOCALS=0")
    );
    sandbox
        .compare(&mut sandbox.command("./app"), sandbox.runner().arg("./app").env("GB_DISABLE", "1"))
        .none();
}
