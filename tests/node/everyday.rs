//! Failures as applications meet them: answered with 5xx, logged, or failing a test.

use std::path::Path;

use serde_json::json;

use crate::runtimes::{Observed, local, tools};
use crate::support::Sandbox;
use crate::{FAIL, armed_run, in_project, nodes, on_each};

/// With the newest libraries that we claim, and with the oldest.
fn projects() -> [Sandbox; 2] {
    ["npm", "npm-oldest"].map(|packages| {
        let sandbox = Sandbox::with_scenarios("node");
        std::os::unix::fs::symlink(
            tools().join(packages).join("node_modules"),
            sandbox.project.join("node_modules"),
        )
        .unwrap();
        sandbox
    })
}

#[test]
fn an_error_that_the_programs_own_handler_answers_names_its_request() {
    let [sandbox, _] = projects();
    for (name, route) in [
        ("bare_http", None),
        ("express_middleware", Some("/orders/:count")),
        ("express_middleware_logs", Some("/orders/:count")),
        ("fastify", Some("/orders/:count")),
        ("fastify_logs", Some("/orders/:count")),
        ("koa", None),
        ("hono", None),
    ] {
        for node in nodes() {
            println!("{name} on {}", node.display());
            let (mut clean, mut armed) = (sandbox.command(&node), sandbox.armed(&node));
            // Loading may take the first spell on a busy machine.
            let seen = sandbox.compare(
                clean.args(["main.cjs", name]),
                armed.args(["main.cjs", name]).env("GB_LOCALS", "1"),
            );
            assert_eq!((seen.local("doubled"), &seen.only()["source_kind"]), ("42", &json!("request")));
            assert_eq!(
                (seen.only()["request"]["route"].as_str(), seen.run.stdout.as_str()),
                (route, "500\n404\n")
            );
            let card = sandbox.gb(&["last"]).stdout;
            assert!(
                card.contains("\nGET /orders/21 → 500 · ") && card.contains("token=<redacted>"),
                "{card}"
            );
            assert!(!seen.on_disk.contains("s3cr3t"));
        }
    }
}

#[test]
fn with_the_inspector_off_the_first_500_has_its_error_and_no_values() {
    let seen = armed_run(&projects()[0], &["main.cjs", "bare_http"], &[("NODE_ENV", "production")]);
    assert_eq!((seen.message(), &seen.only()["request"]["path"]), ("too many: true", &json!("/orders/21")));
    assert!(seen.only()["values_missing"].is_string());
}

#[test]
fn concurrent_requests_keep_their_own_errors_or_none() {
    let program = "const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
        async function work(path) { await pause(80 - 10 * path.slice(1)); throw new Error(path) }
        const server = require('http').createServer(async ({ url }, response) => {
          const status = await work(url).catch(async (error) => { await pause(25); return url.slice(1) % 2 ? 500 : void response.writeHead(500).end() });
          if (status) response.writeHead(status).end();
        }).listen(0, '127.0.0.1', async () => {
          await Promise.all([0, 1, 2, 3, 4, 5, 6, 7].map((n) => fetch(`http://127.0.0.1:${server.address().port}/${n}`)));
          server.close().closeAllConnections();
        });";
    let seen = armed_run(&Sandbox::with(&[("main.js", program)]), &["main.js"], &[("GB_LOCALS", "1")]);
    let joined = Vec::from_iter(seen.records.iter().filter(|it| it["request"].is_object()));
    assert!(
        joined.len() >= 4 && joined.iter().all(|it| it["request"]["path"] == it["exception"]["message"]),
        "{}",
        seen.on_disk
    );
}

#[test]
fn each_logger_gives_its_error_with_the_lines_before_and_a_warning_is_no_failure() {
    let [newest, oldest] = projects();
    let names = ["pino", "winston", "bunyan", "console_error", "unknown_logger"];
    for (sandbox, name) in
        names.iter().map(|it| (&newest, it)).chain(names[..3].iter().map(|it| (&oldest, it)))
    {
        println!("{name}");
        in_project(sandbox, &["main.cjs", name], |seen| {
            assert_eq!((seen.local("doubled"), &seen.only()["source_kind"]), ("42", &json!("log")));
            assert_eq!(seen.only()["log"][0], "INFO order 7 has arrived");
        });
    }
}

#[test]
fn an_error_that_is_logged_and_then_ends_the_process_is_one_fatal_record() {
    for ending in ["throw error", "process.exit(3)", "process.exitCode = 3"] {
        let program = format!(
            "{FAIL}try {{ fail(21) }} catch (error) {{ console.error(error); console.error(error.stack); {ending} }}"
        );
        on_each("main.js", &program, |seen| {
            assert_eq!((seen.local("doubled"), &seen.only()["survived"]), ("42", &json!(false)))
        });
    }
    on_each(
        "main.js",
        &format!("{FAIL}try {{ fail(21) }} catch {{}} console.trace('here'); process.exit(3)"),
        Observed::none,
    );
}

#[test]
fn a_failing_exit_after_a_rejection() {
    let [sandbox, _] = projects();
    for (name, node) in ["catch_and_exit", "catch_and_exit_code"]
        .iter()
        .flat_map(|name| nodes().into_iter().map(move |it| (name, it)))
    {
        let seen = sandbox.compare(
            sandbox.command(&node).args(["main.cjs", name]),
            sandbox.armed(&node).args(["main.cjs", name]),
        );
        assert_eq!(
            (seen.local("doubled"), &seen.only()["source_kind"], seen.run.code),
            ("42", &json!("exit"), Some(3))
        );
    }
}

fn run_tool(sandbox: &Sandbox, node: &Path, words: &[&str]) -> Observed {
    println!("{words:?} on {}", node.display());
    sandbox.observe(sandbox.armed(node).arg(format!("node_modules/.bin/{}", words[0])).args(&words[1..]))
}

#[test]
fn each_runner_gives_the_one_test_that_failed_in_the_end() {
    let ([newest, oldest], nodes) = (projects(), nodes());
    // With one file, jest would start no worker.
    [&newest, &oldest].iter().for_each(|it| _ = it.write("other.jest.cjs", "test('passes', () => {});"));
    for (sandbox, node) in [(&newest, &nodes[nodes.len() - 1]), (&oldest, &nodes[0])] {
        for words in [
            &["jest", "--runInBand"][..],
            &["jest", "--maxWorkers=2", "--no-cache"],
            &["vitest", "run", "--pool=forks"],
            &["vitest", "run", "--pool=threads"],
            &["mocha", "cart.mocha.cjs"],
            &["mocha", "--parallel", "--jobs=2", "cart.mocha.cjs"],
        ] {
            let seen = run_tool(sandbox, node, words);
            assert_eq!(
                (seen.local("doubled"), &seen.only()["test"], seen.run.code),
                ("42", &json!("cart > totals"), Some(1))
            );
            assert!(seen.only()["log"].is_null(), "{}", seen.on_disk);
            let card = sandbox.gb(&["last"]).stdout;
            assert!(card.contains("[43]") || card.contains("[ 42 ] to deeply equal [ 43 ]"), "{card}");
        }
    }
}

#[test]
fn vitest_loads_a_file_with_the_inspector_off_and_its_first_hook_has_values() {
    let program = "import { appendFileSync } from 'node:fs';
import { beforeAll, test } from 'vitest';
import { fail } from './cart.cjs';
import { sign } from './sign.mjs';
if (process.env.GB_DEBUG) appendFileSync(process.env.GB_DEBUG, 'the file is loaded\\n');
beforeAll(() => fail(21 * sign(1)));
test('totals', () => {});";
    let sign = "export function sign(count) {\n  if (count < 0) {\n    return -1;\n  }\n  return 1;\n}\n";
    let ([newest, oldest], nodes) = (projects(), nodes());
    for (sandbox, node) in [(&newest, &nodes[nodes.len() - 1]), (&oldest, &nodes[0])] {
        sandbox.write("cart.vitest.mjs", program);
        sandbox.write("sign.mjs", sign);
        for pool in ["forks", "threads"] {
            let log = sandbox.root.join(format!("{pool}.log"));
            let words = format!(
                "node_modules/.bin/vitest run --pool={pool} --coverage --coverage.reportOnFailure \
                 --coverage.reporter=lcovonly --coverage.include=sign.mjs"
            );
            let coverage = || std::fs::read_to_string(sandbox.project.join("coverage/lcov.info")).unwrap();
            sandbox.observe(sandbox.command(node).args(words.split(' '))).none();
            let unarmed = coverage();
            let seen = sandbox.observe(sandbox.armed(node).args(words.split(' ')).env("GB_DEBUG", &log));
            assert_eq!((seen.local("doubled"), &seen.only()["source_kind"]), ("42", &json!("test")));
            assert!(unarmed.contains("DA:3,0") && coverage() == unarmed, "{unarmed}\n{}", coverage());
            let log = std::fs::read_to_string(log).unwrap();
            let (loading, _) = log.split_once("the file is loaded").unwrap();
            assert!(!loading.contains("the inspector is on"), "{log}");
        }
    }
}

#[test]
fn what_a_test_logs_is_a_failure_only_if_it_fails() {
    let program = format!(
        "{FAIL}const test = require('node:test'), logs = (count) => {{ try {{ fail(count) }} catch (error) {{ console.error(error) }} }};\n\
         test('passes', () => logs(1));\ntest('fails', () => {{ logs(21); require('node:assert').strictEqual(41, 42) }});"
    );
    let sandbox = Sandbox::with(&[("cart.test.js", &program)]);
    let seen = armed_run(&sandbox, &["--test"], &[]);
    let found = Vec::from_iter(seen.records.iter().map(|it| format!("{} {}", it["test"], it["source"])));
    assert_eq!(
        (found.join(", ").replace('"', "").as_str(), local(&seen.records[0], "doubled")),
        ("fails logging, fails test", "42")
    );
    assert!(sandbox.gb(&["last"]).stdout.contains("\n  expected 42\n  actual   41\n"));
}

#[test]
fn a_launcher_from_node_modules_has_the_projects_locals() {
    let [sandbox, _] = projects();
    sandbox.write("tsconfig.json", r#"{ "compilerOptions": { "module": "commonjs", "types": [] } }"#);
    let seen = run_tool(&sandbox, &nodes()[0], &["ts-node", "main.ts"]);
    assert_eq!((seen.local("doubled"), &crate::runtimes::own_frame(seen.only())["line"]), ("42", &json!(3)));
}

#[test]
fn bun_and_deno_are_named_and_a_deno_without_permissions_is_left_alone() {
    let sandbox =
        Sandbox::with(&[("main.js", &format!("{FAIL}console.log('ran'); setTimeout(() => fail(1))"))]);
    let [bun, deno] = ["@oven/bun-linux-x64/bin/bun", "@deno/linux-x64-glibc/deno"]
        .map(|it| tools().join("npm/node_modules").join(it));
    let both = |program: &Path, words: &[&str], more: &[&str]| {
        sandbox.compare(
            sandbox.command(program).args(words).arg("main.js"),
            sandbox.armed(program).args(words).args(more).arg("main.js"),
        )
    };
    let runtime = |seen: Observed| seen.only()["process"]["runtime"].as_str().unwrap().to_owned();
    both(&deno, &["run"], &[]).none();
    assert!(runtime(both(&deno, &["run", "-A"], &[])).starts_with("deno 2."));
    let armed = sandbox.armed(&bun);
    let options = armed.get_envs().find(|it| it.0 == "NODE_OPTIONS").unwrap().1.unwrap().to_str().unwrap();
    assert!(
        runtime(both(&bun, &[], &["--preload", options.split('"').nth(1).unwrap()])).starts_with("bun 1.")
    );
}
