//! `gb why --run`, under pytest.

use std::time::{Duration, Instant};

use serde_json::json;

use super::*;

fn experiment(sandbox: &Sandbox) -> Value {
    fail_pytest(sandbox);
    why(sandbox, &["--run", "--budget", "10m"])
}

#[test]
fn the_hunk_is_proven_and_its_call_is_shown() {
    let sandbox = shop(&[("prices.py", &PRICES.replace('\n', "\r\n"))]);
    sandbox.edit("prices.py", "return 21", "return 12");
    sandbox.edit("prices.py", "return 10", "return 5 + 5");
    sandbox.edit("prices.py", "net * rate(country)", "rate(country) * net");
    sandbox.edit("cart.py", "net + tax", "0 + net + tax");
    fail_pytest(&sandbox);
    let text = Run::of(&mut gb(&sandbox, &["why", "--run"])).stdout;
    assert!(text.contains("rate(country='ES')\n       returned 12\n       when undone: 21\n"), "{text}");
    let report = why(&sandbox, &["--run", "--budget", "10m"]);
    assert_finds(&report, "undone", "Undoing 1 of 3 hunks");
    assert_first(&report, "prices.rate", 3, "the test passes when this hunk is undone");
    assert_eq!(
        (&report["suspects"][0]["is_proven"], &report["suspects"][1]["is_proven"]),
        (&json!(true), &json!(false))
    );
}

#[test]
fn two_hunks_that_are_both_needed_are_found_and_so_is_data() {
    let sandbox = shop(&[
        ("rate.txt", "21"),
        ("prices.py", &PRICES.replace("return 21", "return int(open('rate.txt').read())")),
    ]);
    sandbox.write("rate.txt", "12");
    sandbox.edit("cart.py", "net + tax(net, country)", "net + tax(net, country) + (country == 'ES')");
    sandbox.edit("prices.py", "title", "capitalize");
    let report = experiment(&sandbox);
    assert_finds(&report, "undone", "Undoing 2 of 3");
    assert_eq!(
        [&report["suspects"][0]["symbol"], &report["suspects"][1]["symbol"]],
        ["cart.total", "rate.txt"]
    );
}

#[test]
fn an_old_commit_is_found_for_a_test_that_is_newer() {
    let sandbox = shop(&[("tests/test_cart.py", "")]);
    let mut culprit = String::new();
    for number in 0..12 {
        sandbox.write("other.py", format!("N = {number}\n"));
        if number == 2 {
            sandbox.edit("prices.py", "return 21", "return 12");
            culprit = sandbox.commit("Lower the rate");
        }
        sandbox.commit("Count");
    }
    sandbox.edit("prices.py", "def rate", "import os\n\n\ndef rate");
    sandbox.write("tests/test_cart.py", TESTS);
    let report = experiment(&sandbox);
    assert_finds(&report, "undone", "(Lower the rate). Undoing 1 of 2");
    assert_first(&report, "prices.rate", 6, "undone");
    assert_eq!(report["suspects"][0]["commit"]["id"], culprit);
}

#[test]
fn with_no_diff_a_branch_that_only_the_failure_takes_outranks_its_caller() {
    let abroad = "import pytest\nfrom cart import total\n\n\n@pytest.mark.parametrize('net', range(60))\ndef test_it(net):\n    assert total(net, 'FR') >= net\n";
    let report =
        experiment(&shop(&[("prices.py", &PRICES.replace("21", "12")), ("tests/test_abroad.py", abroad)]));
    assert_finds(&report, "compared", "1 failing test were compared with those of 61 passing");
    let rate = suspect(&report, "prices.rate");
    assert!(rate["line"] == 3 && rate["reasons"].to_string().contains("in 0 of 61 passing"), "{report:#}");
    assert_eq!(report["suspects"][2]["symbol"], "prices.tax");
    assert_eq!(
        rate["calls"],
        json!([{"arguments": [["country", "'ES'"]], "ending": "returned", "result": "12"}])
    );
}

#[test]
fn a_flaky_test_is_reported_as_such() {
    let test = "import os\n\n\ndef test_it():\n    open('runs', 'a').write('x')\n    assert os.path.getsize('runs') % 3 != 1\n";
    assert_finds(&experiment(&shop(&[("tests/test_flaky.py", test)])), "flaky", "flaky: it passed");
}

#[test]
fn a_test_that_depends_on_order_is_reported_with_the_one_that_spoils_it() {
    let spoiler = "import prices\n\n\ndef test_a():\n    pass\n\n\ndef test_b():\n    prices.SPOILT = True\n\n\ndef test_c():\n    pass\n";
    let victim = "import prices\n\n\ndef test_it():\n    assert not hasattr(prices, 'SPOILT')\n";
    let report = experiment(&shop(&[("tests/test_a.py", spoiler), ("tests/test_z.py", victim)]));
    assert_finds(&report, "order", "fails with tests/test_a.py::test_b.");
}

#[test]
fn no_secret_is_shown_in_a_call_or_a_hunk() {
    let code = "def sign(text, salt):\n    api_key = 'k-0a1b2c3d4e5f'\n    return text + salt\n";
    let test = "import os\nfrom sign import sign\n\n\ndef test_it():\n    password = 'q7Rv' + 'Lm29xT'\n    assert len(sign('order', password)) == 15\n";
    let sandbox = shop(&[("sign.py", code), ("tests/test_sign.py", test)]);
    sandbox.edit("sign.py", "4e5f'\n    return text + salt", "4e6f'\n    return text + '.' + salt");
    let report = experiment(&sandbox).to_string();
    assert!(report.contains(r#"["text","'order'"]"#) && report.contains("api_key"), "{report}");
    assert!(!report.contains("q7RvLm29xT") && !report.contains("0a1b2c3d"), "{report}");
}

#[test]
fn a_package_below_the_root_runs_from_its_folder_with_its_ignored_files() {
    let files = Vec::from_iter(SHOP.iter().map(|(path, text)| (format!("backend/{path}"), *text)));
    let sandbox = committed(&Vec::from_iter(files.iter().map(|(path, text)| (path.as_str(), *text))));
    sandbox.write("backend/.gitignore", "built.py\n");
    sandbox.write("backend/built.py", "");
    sandbox.edit("backend/cart.py", "from prices", "import built\nfrom prices");
    sandbox.commit("build");
    sandbox.edit("backend/prices.py", "return 21", "return 12");
    fail_python(&sandbox, "backend", &["-m", "pytest", "-p", "no:cacheprovider"]);
    let first = &why(&sandbox, &["--run", "--budget", "10m"])["suspects"][0];
    assert!(
        first["file"] == "backend/prices.py" && first["calls"][0]["result_when_undone"] == "21",
        "{first:#}"
    );
}

/// Its test fails at once for the user, and in a copy writes its process id and waits.
fn hanging() -> Sandbox {
    let test = "import os, time\n\n\ndef test_it():\n    if 'gb-tests-' in __file__:\n        open(os.environ['HOME'] + '/id', 'w').write(str(os.getpid()))\n        time.sleep(300)\n    assert False\n";
    let sandbox = shop(&[("tests/test_wait.py", test)]);
    fail_pytest(&sandbox);
    sandbox
}

#[test]
fn the_budget_ends_a_test_that_hangs() {
    assert_finds(&why(&hanging(), &["--run", "--budget", "3"]), "not_run", "did not end within the budget");
}

#[test]
fn ctrl_c_leaves_nothing_behind() {
    let sandbox = hanging();
    let (mut asking, began) = (gb(&sandbox, &["why", "--run"]).spawn().unwrap(), Instant::now());
    let id = loop {
        match std::fs::read_to_string(sandbox.root.join("home/id")) {
            Ok(id) if !id.is_empty() => break id,
            _ => assert!(began.elapsed() < Duration::from_secs(120)),
        }
        std::thread::sleep(Duration::from_millis(20));
    };
    assert!(Command::new("kill").args(["-INT", &asking.id().to_string()]).status().unwrap().success());
    assert_eq!(asking.wait().unwrap().code(), Some(130));
    assert_no_copy_is_left(&sandbox);
    assert!(!Command::new("kill").args(["-0", &id]).output().unwrap().status.success());
}
