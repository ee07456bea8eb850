//! Failures that never reach the top of the stack, and storms of them.

use std::path::PathBuf;
use std::sync::LazyLock;

use crate::runtimes::{Observed, local, tools};
use crate::support::Sandbox;
use crate::{on_each, one_python};

const FAIL: &str = "def fail(count):\n    doubled = count * 2\n    raise ValueError('too many')\n";

fn seen_by(seen: &Observed, source: &str, survived: bool) {
    assert_eq!(
        (seen.local("doubled"), &seen.only()["source"], &seen.only()["survived"]),
        ("42", &source.into(), &survived.into())
    );
}

#[test]
fn an_exception_logged_at_error_level_is_one_record_however_often_it_is_reported() {
    let catch = format!("import logging\n{FAIL}try:\n    fail(21)\nexcept ValueError:\n");
    on_each(
        &format!("{catch}    logging.exception('once')\n    logging.critical('twice', exc_info=True)"),
        |seen| seen_by(seen, "logging", true),
    );
    on_each(&format!("{catch}    logging.exception('once')\n    raise"), |seen| {
        seen_by(seen, "logging", false)
    });
    on_each(&format!("{catch}    logging.warning('mild', exc_info=True)\nlogging.error('bare')"), |seen| {
        seen.none()
    });
}

#[test]
fn a_swallowed_failure_adds_no_notice_and_can_be_left_out() {
    let sandbox = Sandbox::with(&[(
        "main.py",
        &format!("import logging\n{FAIL}try:\n    fail(21)\nexcept ValueError:\n    logging.exception('x')"),
    )]);
    let seen = sandbox.observe(sandbox.command(&one_python().armed).arg("main.py"));
    assert!(seen.records.len() == 1 && seen.run.stderr.ends_with("too many\n"));
    one_python().run(&sandbox, |command| _ = command.env("GB_CAPTURE", "uncaught")).none();
}

#[test]
fn tasks_and_futures_whose_error_nobody_collects() {
    let task = "async def work():\n    fail(21)\nasync def main():\n    asyncio.ensure_future(work())\n    await asyncio.sleep(0.01)\nasyncio.run(main())";
    on_each(&format!("import asyncio\n{FAIL}{task}"), |seen| seen_by(seen, "task", true));
    let pool = format!(
        "from concurrent.futures import ThreadPoolExecutor\n{FAIL}with ThreadPoolExecutor() as pool:\n"
    );
    on_each(&format!("{pool}    pool.submit(fail, 21)"), |seen| seen_by(seen, "future", true));
    on_each(&format!("{pool}    kept = pool.submit(fail, 21)"), |seen| seen_by(seen, "future", true));
    on_each(&format!("{pool}    pool.submit(fail, 21).result()"), |seen| seen_by(seen, "excepthook", false));
    on_each(&format!("{pool}    print(pool.submit(fail, 21).exception())"), |seen| seen.none());
}

#[test]
fn processes_and_pools_with_the_childs_locals() {
    let main = format!("import concurrent.futures, multiprocessing\n{FAIL}if __name__ == '__main__':\n");
    for method in ["fork", "spawn"] {
        on_each(
            &format!(
                "{main}    multiprocessing.get_context('{method}').Process(target=fail, args=[21]).start()"
            ),
            |seen| seen_by(seen, "process", false),
        );
    }
    // The results are read last, since a future raises from another line if it has to wait.
    for pool in ["multiprocessing.Pool(1)", "concurrent.futures.ProcessPoolExecutor(1)"] {
        let program =
            format!("{main}    with {pool} as pool:\n        done = pool.map(fail, [21])\n    list(done)");
        on_each(&program, |seen| seen_by(seen, "pool", true));
    }
}

#[test]
fn a_storm_keeps_ten_records_and_an_exact_count() {
    let program = format!(
        "import logging\nlogging.basicConfig(handlers=[logging.NullHandler()])\n{FAIL}for n in range(3000):\n    try:\n        fail(n)\n    except ValueError:\n        logging.exception('x')"
    );
    let sandbox = Sandbox::with(&[("main.py", &program)]);
    assert_eq!(one_python().run(&sandbox, |_| {}).records.len(), 10);
    assert_eq!(sandbox.gb(&["list", "--json"]).json()[0]["count"], 3000);
    let card = sandbox.gb(&["last"]).stdout;
    assert!(card.contains("Seen 3000 times; these values differ\n    count: 9 | 8 | 7 | 6 | …"), "{card}");

    // Across processes, a day has room for a hundred.
    for _ in 0..11 {
        sandbox.command(&one_python().armed).arg("main.py").output().unwrap();
    }
    assert_eq!(sandbox.gb(&["list", "--json"]).json()[0]["count"], 36_000);
    assert_eq!(
        sandbox.gb(&["list", "--chrono", "-n", "999", "--json"]).json().as_array().unwrap().len(),
        100
    );
}

#[test]
fn a_group_holds_when_its_line_moves_and_keeps_other_causes_apart() {
    let sandbox = Sandbox::new();
    for (padding, cause) in [("", "KeyError"), ("\n\n", "KeyError"), ("", "OSError")] {
        sandbox.write("main.py", format!("{padding}cause = {cause}()\nraise ValueError from cause"));
        sandbox.command(&one_python().armed).arg("main.py").output().unwrap();
    }
    let groups = sandbox.gb(&["list", "--json"]).json();
    assert_eq!(groups.as_array().unwrap().iter().map(|group| &group["count"]).collect::<Vec<_>>(), [2, 1]);
}

/// An armed Python that has the frameworks.
pub static FRAMEWORKS: LazyLock<PathBuf> = LazyLock::new(|| {
    let python = tools().join("frameworks/bin/python");
    let on = Sandbox::new().gb(&["on", "--python", python.to_str().unwrap()]);
    assert_eq!(on.code, Some(0), "tests/run installs it: {on:#?}");
    python
});

fn with_frameworks(file: &str, program: &str, arguments: &[&str]) -> Observed {
    let sandbox = Sandbox::with(&[(file, &format!("{FAIL}{program}"))]);
    sandbox.observe(sandbox.command(&*FRAMEWORKS).args(arguments).arg(file))
}

#[test]
fn web_frameworks_and_celery() {
    for program in [
        "import django.conf, django.test, django.urls\nurlpatterns = [django.urls.path('', lambda request: fail(21))]\n\
         django.conf.settings.configure(ROOT_URLCONF='__main__', ALLOWED_HOSTS=['*'], SECRET_KEY='k')\ndjango.setup()\n\
         print(django.test.Client(raise_request_exception=False).get('/').status_code)",
        "import flask\napp = flask.Flask('shop')\napp.add_url_rule('/', 'home', lambda: fail(21))\nprint(app.test_client().get('/').status_code)",
        "import fastapi, http.client, socket, threading, uvicorn\napp = fastapi.FastAPI()\napp.get('/')(lambda: fail(21))\n\
         door = socket.create_server(('127.0.0.1', 0))\nserver = uvicorn.Server(uvicorn.Config(app, access_log=False))\n\
         def visit():\n    client = http.client.HTTPConnection(*door.getsockname())\n    client.request('GET', '/')\n    \
         print(client.getresponse().status)\n    server.should_exit = True\nthreading.Thread(target=visit).start()\nserver.run([door])",
        "import celery, celery.contrib.testing.worker as testing\napp = celery.Celery(broker='memory://', backend='cache+memory://')\n\
         app.conf.broker_transport_options = {'polling_interval': 0.01}\ntask = app.task(fail)\n\
         with testing.start_worker(app, perform_ping_check=False):\n    task.delay(21).get(propagate=False, interval=0.01)\nprint(500)",
    ] {
        let seen = with_frameworks("main.py", program, &[]);
        assert_eq!(seen.run.stdout, "500\n", "{:#?}", seen.run);
        seen_by(&seen, "logging", true);
    }
}

#[test]
fn a_message_that_a_compiled_extension_writes_is_heard() {
    let seen = with_frameworks(
        "main.py",
        "import pydantic\npydantic.TypeAdapter(int).validate_python('three')",
        &[],
    );
    assert!(seen.message().contains("Input should be a valid integer"), "{}", seen.message());
}

#[test]
fn failing_tests_with_their_ids_and_no_expected_failure() {
    let tests = "import pytest\ndef test_total():\n    fail(21)\ndef test_raises():\n    with pytest.raises(ValueError):\n        fail(1)\n\
        @pytest.mark.xfail\ndef test_known():\n    fail(2)\ndef test_skipped():\n    pytest.skip()\ndef test_equal():\n    total = 41\n    assert total == 42";
    let seen = with_frameworks("test_cart.py", tests, &["-m", "pytest", "-p", "no:cacheprovider"]);
    assert_eq!(
        seen.records.iter().map(|record| &record["test"]).collect::<Vec<_>>(),
        ["test_cart.py::test_total", "test_cart.py::test_equal"]
    );
    assert_eq!(
        (local(&seen.records[0], "doubled"), &seen.records[1]["exception"]["message"]),
        ("42", &"assert 41 == 42".into())
    );

    let tests = "import unittest\nclass Cart(unittest.TestCase):\n    def test_total(self):\n        fail(21)\n    \
        @unittest.expectedFailure\n    def test_known(self):\n        fail(2)";
    let seen = with_frameworks("test_cart.py", tests, &["-m", "unittest"]);
    seen_by(&seen, "test", true);
    assert_eq!(seen.only()["test"], "test_cart.Cart.test_total");
}
