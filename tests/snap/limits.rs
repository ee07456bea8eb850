//! A command that a time limit ends is recorded where it stood.

use crate::Running;
use crate::runtimes::local;
use crate::support::Sandbox;

const STUCK: &str = "import os, signal, sys, time
def wait(order):
    time.sleep(999)
if 'stubborn' in sys.argv: signal.signal(signal.SIGTERM, signal.SIG_IGN)
if 'alarm' in sys.argv: signal.alarm(1)
print(os.getpid(), flush=True)
wait(7)
";

#[test]
fn each_kind_of_limit_gives_one_card_and_the_usual_status() {
    let sandbox = Sandbox::with(&[
        ("main.py", STUCK),
        ("main.js", "function wait(order) { for (;;) order += 0; }\nwait(7);"),
    ]);
    for (script, status, when) in [
        ("$run --timeout 3s $python main.py", 124, "after 3s"),
        ("$run --timeout=3 sh -c '$python main.py stubborn; true'", 124, "after 3s"),
        ("$run timeout 3 $python main.py", 124, "after 3s"),
        ("$run timeout --foreground -s KILL 3 $python main.py", 137, "after 3s"),
        ("timeout 3 $run $python main.py", 124, "after 3s"),
        ("$run $python main.py alarm", 142, "at its alarm"),
        ("$run --timeout 3s node main.js", 124, "after 3s"),
    ] {
        let runner = sandbox.runner();
        let mut shell = sandbox.command("sh");
        shell
            .envs(runner.get_envs().filter_map(|(name, value)| Some((name, value?))))
            .env("run", runner.get_program())
            .env("python", "/usr/bin/python3");
        let seen = sandbox.observe(shell.args(["-c", &format!("{script}; exit $?")]));
        assert_eq!(
            (seen.run.code, &seen.only()["exception"]["type"]),
            (Some(status), &"Timeout".into()),
            "{script}: {:#?}",
            seen.run
        );
        assert!(
            seen.message().starts_with(&format!("ended {when}")) && local(seen.only(), "order") == "7",
            "{script}: {}",
            seen.on_disk
        );
    }
}

#[test]
fn an_orderly_shutdown_ctrl_c_and_a_timely_end_are_no_failures() {
    let sandbox = Sandbox::with(&[("main.py", STUCK)]);
    for (wrapper, signal) in
        [(&[][..], "TERM"), (&[], "INT"), (&["timeout", "900"], "TERM"), (&["--timeout", "900"], "TERM")]
    {
        let running =
            Running::start(&sandbox, sandbox.runner().args(wrapper).args(["/usr/bin/python3", "main.py"]));
        let runner = running.child.as_ref().unwrap().id().to_string();
        sandbox.command("sh").args(["-c", "kill -s $0 $1", signal, &runner]).status().unwrap();
        sandbox.observed(running.wait()).none();
    }
    let timely = sandbox.observe(sandbox.runner().args(["--timeout", "900", "true"]));
    assert_eq!((timely.run.code, timely.records.len()), (Some(0), 0));
    let refused = sandbox.observe(sandbox.runner().args(["--timeout", "soon", "true"])).run;
    assert!(refused.code == Some(2) && refused.stderr.contains("--timeout takes a duration"), "{refused:#?}");
}

#[test]
fn go_tests_own_limit_shows_where_the_test_waits() {
    let test = "package shop\nimport \"testing\"\nfunc TestHang(t *testing.T) {\n  jobs, count := make(chan int), 5\n  jobs <- count\n}\n";
    let sandbox = Sandbox::with(&[("go.mod", "module shop\ngo 1.19\n"), ("shop_test.go", test)]);
    let cache = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("go");
    let seen = sandbox.observe(
        sandbox.runner().args(["go", "test", "-timeout=1s"]).env("GOCACHE", cache).env("CGO_ENABLED", "0"),
    );
    assert!(
        seen.message().starts_with("test timed out after 1s") && seen.local("count") == "5",
        "{}",
        seen.on_disk
    );
}
