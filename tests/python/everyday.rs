//! Failures as applications meet them: answered with 5xx, logged, printed, or failing a test.

use serde_json::json;

use crate::on_each;
use crate::runtimes::{Observed, local};
use crate::support::Sandbox;
use crate::swallowed::FRAMEWORKS;

const FAIL: &str = "import logging, sys, traceback\ndef fail(count):\n    doubled = count * 2\n    raise ValueError('too many')\n";

/// Runs with the frameworks, against the same run with the hook switched off.
#[track_caller]
fn compared(sandbox: &Sandbox, arguments: &[&str]) -> Observed {
    let [mut clean, mut armed] = [(); 2].map(|()| sandbox.command(&*FRAMEWORKS));
    sandbox.compare(clean.args(arguments).env("GB_DISABLE", "1"), armed.args(arguments))
}

#[track_caller]
fn scenario(name: &str) -> (Sandbox, Observed) {
    let sandbox = Sandbox::with(&[("main.py", include_str!("../scenarios/python/main.py"))]);
    let seen = compared(&sandbox, &["main.py", name]);
    assert_eq!(seen.local("doubled"), "42", "{name}");
    (sandbox, seen)
}

#[test]
fn an_error_that_the_programs_own_handler_answers_names_its_request() {
    for (name, route) in [
        ("bare_wsgi", None),
        ("bare_asgi", None),
        ("falcon_handler", Some("/orders/{count:int}")),
        ("flask_handler", Some("/orders/<int:count>")),
        ("flask_view", Some("/orders/<int:count>")),
        ("django_middleware", Some("orders/<int:count>")),
        ("fastapi_handler", Some("/orders/{count}")),
    ] {
        let (sandbox, seen) = scenario(name);
        assert_eq!(
            (seen.run.stdout.as_str(), &seen.only()["source_kind"]),
            ("[500, 404]\n", &json!("request"))
        );
        assert_eq!(seen.only()["request"]["route"].as_str(), route, "{name}");
        let card = sandbox.gb(&["last"]).stdout;
        assert!(
            card.contains("\nGET /orders/21 → 500 · ") && card.contains("page='2', token=<redacted>"),
            "{card}"
        );
        assert!(!seen.on_disk.contains("s3cr3t"), "{name}");
    }
}

#[test]
fn concurrent_requests_keep_their_own_errors() {
    let program = "import asyncio, starlette.responses
async def app(scope):
    try:
        await asyncio.sleep(0.01 * (9 - int(scope['path'])))
        raise ValueError(scope['path'])
    except ValueError:
        await asyncio.sleep(0.02)
        starlette.responses.Response(status_code=500)
async def main():
    await asyncio.gather(*(app({'type': 'http', 'method': 'GET', 'path': str(n)}) for n in range(8)))
asyncio.run(main())";
    let seen = compared(&Sandbox::with(&[("main.py", program)]), &["main.py"]);
    assert_eq!(seen.records.len(), 8);
    assert!(seen.records.iter().all(|it| it["request"]["path"] == it["exception"]["message"]));
}

#[test]
fn each_logger_gives_the_real_message_and_the_lines_before() {
    for name in ["logging_without_traceback", "loguru_exception", "structlog_exception"] {
        let (sandbox, seen) = scenario(name);
        assert_eq!((seen.message(), &seen.only()["source_kind"]), ("too many", &json!("log")), "{name}");
        assert!(
            sandbox.gb(&["last"]).stdout.contains("Logged before\n  INFO order 7 has arrived\n"),
            "{name}"
        );
    }
}

#[test]
fn only_the_last_lines_are_kept_with_no_secret_and_no_code_run() {
    let program = format!(
        "{FAIL}class Loud:\n    def __str__(self): print('ran'); return ''\nlogging.getLogger().addHandler(logging.NullHandler())\n\
         for n in range(30): logging.warning('%d %s password=%s', n, Loud(), 't3rc3s'[::-1])\nfail(21)"
    );
    on_each(&program, |seen| {
        let lines = seen.only()["log"].as_array().unwrap();
        assert_eq!((lines.len(), &lines[19]), (20, &json!("WARNING 29 <Loud> password=<redacted>")));
    });
}

#[test]
fn a_printed_traceback_is_a_failure_and_one_in_a_warning_is_none() {
    assert_eq!(scenario("print_exc").1.message(), "too many");
    let catch = |report: &str| format!("{FAIL}try:\n    fail(21)\nexcept ValueError:\n    {report}");
    for report in ["traceback.print_exc()", "print(traceback.format_exc())"] {
        on_each(&catch(report), |seen| assert_eq!(seen.only()["source"], "print"));
    }
    on_each(&catch("logging.warning('again', exc_info=True); traceback.format_exc()"), Observed::none);
}

#[test]
fn a_failing_exit_while_an_error_is_handled() {
    let catch = |report: &str| format!("{FAIL}try:\n    fail(21)\nexcept ValueError as error:\n    {report}");
    for report in ["sys.exit(3)", "raise SystemExit(f'no: {error}')", "exit(1)"] {
        on_each(&catch(report), |seen| {
            assert_eq!((seen.local("doubled"), &seen.only()["source_kind"]), ("42", &json!("exit")));
        });
    }
    on_each(&catch("logging.error('no'); sys.exit(3)"), |seen| assert_eq!(seen.only()["survived"], false));
    for report in [
        "sys.exit(0)",
        "try: sys.exit(3)\n    except SystemExit as request: request.code += 1; print(request.code)",
        "__import__('argparse').ArgumentParser().error('usage')",
    ] {
        on_each(&catch(report), Observed::none);
    }
}

#[test]
fn a_cell_has_its_source() {
    let (_sandbox, seen) = scenario("ipython_cell");
    assert_eq!(seen.only()["source_kind"], "cell");
    let frames = seen.only()["frames"].as_array().unwrap();
    assert!(frames.iter().any(|frame| frame["source"][1]["text"] == "fail(count)"), "{frames:#?}");
}

const TESTS: &str = "import unittest
def logs():
    try: fail(21)
    except ValueError: logging.exception('no')
class Cart(unittest.TestCase):
    def test_logs_and_passes(self): logs()
    def test_logs_and_fails(self): logs(); self.assertEqual([41], [42])
    def test_logs_and_raises(self):
        try: fail(4)
        except ValueError: logging.exception('no'); raise
";

#[test]
fn what_a_test_logs_is_a_failure_only_if_it_fails() {
    let sandbox = Sandbox::with(&[("test_cart.py", &format!("{FAIL}{TESTS}"))]);
    for runner in ["pytest", "unittest"] {
        let seen = sandbox.observe(sandbox.command(&*FRAMEWORKS).args(["-m", runner]));
        let test_of = |record: &serde_json::Value| {
            record["test"].as_str().unwrap().rsplit('_').next().unwrap().to_owned()
        };
        let found =
            seen.records.iter().map(|it| format!("{} {}", test_of(it), it["source"].as_str().unwrap()));
        assert_eq!(Vec::from_iter(found), ["fails logging", "fails test", "raises test"], "{runner}");
        assert_eq!(local(&seen.records[0], "doubled"), "42");
        let card = sandbox.gb(&["show", seen.records[1]["id"].as_str().unwrap()]).stdout;
        assert!(card.contains("\n  expected [42]\n  actual   [41]\n"), "{card}");
    }
}

#[test]
fn a_retry_that_passed_is_no_failure_and_an_assert_has_its_two_sides() {
    let tests = "import pytest\ntries = []\n@pytest.mark.flaky(reruns=2)\ndef test_flaky():\n    tries.append(1)\n    assert len(tries) == 2\n\
        @pytest.mark.flaky(reruns=2)\ndef test_broken():\n    total = 41\n    assert total > 42";
    let sandbox = Sandbox::with(&[("test_cart.py", tests)]);
    let seen = sandbox.observe(sandbox.command(&*FRAMEWORKS).args(["-m", "pytest"]));
    assert_eq!(seen.only()["test"], "test_cart.py::test_broken");
    assert!(sandbox.gb(&["last"]).stdout.contains("\n  expected > 42\n  actual   41\n"));
}

#[test]
fn each_adapter_is_watched() {
    let program = "import _galaxy_brain as hook, _galaxy_brain.adapters as table\n\
        print(set(hook.watched.split()) ^ set(table.ADAPTERS))";
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.observe(sandbox.command(&*FRAMEWORKS).args(["-c", program])).run.stdout, "set()\n");
}
