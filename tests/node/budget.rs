//! When the hook steps back, and when it returns. The debug log tells; nothing here is timed.

use crate::runtimes::{local, own_frame, tools};
use crate::support::Sandbox;
use crate::{FAIL, in_project, logged_on_each, nodes, on_each};

/// Ways to stay busy for a little more than some seconds of processor time.
const BUSY: &str = "const used = () => (process.cpuUsage().user + process.cpuUsage().system) / 1e6;
const busyUntil = (seconds) => { const end = used() + seconds + 0.2; return () => used() < end };
const awaitFor = async (seconds) => { for (const isBusy = busyUntil(seconds); isBusy(); ) await null };\n";
const OFF: &str = "the inspector is off: the process was busy";
const ON_AGAIN: &str = "the inspector is on: a failure had no values";

#[test]
fn a_busy_process_turns_the_inspector_off_though_no_timer_fires() {
    for work in ["await null", "try { null.x } catch {}", "new Function(`return ${Math.random()}`)"] {
        // The pauses of a loop that throws end with the budget. It awaits once afterwards.
        let after = if work.contains("catch") { "await null;" } else { "" };
        let program = format!(
            "{FAIL}{BUSY}(async () => {{ for (const isBusy = busyUntil(1); isBusy(); ) {work}; {after} fail(1) }})()"
        );
        logged_on_each(&Sandbox::with(&[("main.js", &program)]), &[], |seen, log| {
            assert!(log.contains(OFF), "{work}\n{log}");
            assert!(seen.only()["values_missing"].as_str().unwrap().contains("the process was busy"));
        });
    }
}

#[test]
fn a_test_run_and_gb_locals_keep_it_on() {
    for (preamble, variable) in [("require('node:test');", ("A", "")), ("", ("GB_LOCALS", "1"))] {
        let program = format!("{preamble}{FAIL}{BUSY}awaitFor(1).then(() => fail(21))");
        logged_on_each(&Sandbox::with(&[("main.js", &program)]), &[variable], |seen, log| {
            assert_eq!((seen.local("doubled"), log.contains(OFF)), ("42", false), "{log}");
        });
    }
}

#[test]
fn a_failure_turns_it_on_for_the_next_and_a_storm_does_not_keep_it_on() {
    let program = format!(
        "{FAIL}{BUSY}process.on('unhandledRejection', () => {{}});
const failOnce = () => new Promise((done) => {{ (async () => fail(21))(); setImmediate(done) }});
(async () => {{
  await awaitFor(1);
  for (const isBusy = busyUntil(2); isBusy(); ) await failOnce();
}})()"
    );
    logged_on_each(&Sandbox::with(&[("main.js", &program)]), &[], |seen, log| {
        assert!(seen.records[0]["values_missing"].as_str().unwrap().contains("a repeat may have values"));
        assert_eq!(local(&seen.records[1], "doubled"), "42");
        assert!(seen.records.iter().all(|it| it["group"] == seen.records[0]["group"]));
        assert_eq!((log.matches(ON_AGAIN).count(), log.matches(OFF).count()), (1, 2), "{log}");
    });
}

#[test]
fn in_production_the_second_failure_of_an_express_app_has_values() {
    for packages in ["npm", "npm-oldest"] {
        let program = format!(
            "const app = require({:?})();\napp.get('/:plan', (request) => {{ const plan = request.params.plan; null[plan] }});
const server = app.listen(0, '127.0.0.1', async () => {{
  for (const plan of ['gold', 'silver']) await fetch(`http://127.0.0.1:${{server.address().port}}/${{plan}}`);
  server.close().closeAllConnections();
}});",
            tools().join(packages).join("node_modules/express")
        );
        logged_on_each(&Sandbox::with(&[("main.js", &program)]), &[("NODE_ENV", "production")], |seen, _| {
            let [first, second] = &seen.records[..] else { panic!("{}", seen.on_disk) };
            assert!(first["values_missing"].as_str().unwrap().contains("NODE_ENV=production"));
            assert_eq!((local(second, "plan"), &second["group"]), ("'silver'", &first["group"]));
        });
    }
}

#[test]
fn an_error_that_is_thrown_again_unseen_does_not_get_its_old_locals() {
    let program = format!(
        "{BUSY}const FULL = new Error('full');\nconst add = (count) => {{ throw FULL }};
process.on('uncaughtException', () => {{}});\nsetImmediate(add, 1);\nsetImmediate(() => awaitFor(1).then(() => setImmediate(add, 2)));"
    );
    logged_on_each(&Sandbox::with(&[("main.js", &program)]), &[], |seen, _| {
        assert_eq!(local(&seen.records[0], "count"), "1");
        assert!(own_frame(&seen.records[1])["locals"].is_null());
    });
}

#[test]
fn deep_caught_throws_spend_the_budget_and_the_card_says_so() {
    let program = format!(
        "{FAIL}const down = (depth) => depth ? down(depth - 1) + 1 : fail(1);
for (let n = 0; n < 3000; n++) try {{ down(100) }} catch {{}}\n"
    );
    // Node's loader catches what a module throws, so only a script's last throw is known to be uncaught.
    on_each("main.mjs", &format!("{program}fail(21)"), |seen| {
        assert_eq!(seen.only()["values_missing"], "the hook had spent its time budget; GB_LOCALS=1 lifts it");
    });
    on_each("main.js", &format!("{program}fail(21)"), |seen| assert_eq!(seen.local("doubled"), "42"));
}

#[test]
fn pauses_end_where_the_stack_has_no_room_for_them_and_begin_again() {
    let program = format!(
        "{FAIL}function down() {{
  let above;
  try {{ above = down() + 1 }} catch {{ return 0 }}
  if (above === 200) for (let n = 0; n < 20; n++) try {{ null.x }} catch {{}}
  return above;
}}
down();\nsetTimeout(async () => {{ await null; fail(21) }}, 50);"
    );
    let sandbox = Sandbox::with(&[("main.js", &program)]);
    for node in nodes() {
        let mut armed = sandbox.armed(&node);
        armed.args(["--stack-size=200", "main.js"]).envs([("GB_DEBUG", "1"), ("NODE_ENV", "test")]);
        let seen = sandbox.observe(&mut armed);
        let beginnings = seen.run.stderr.matches("room to pause on: all").count();
        assert_eq!((beginnings, seen.local("doubled")), (2, "42"), "{:#?}", seen.run);
    }
}

#[test]
fn throws_in_libraries_leave_the_projects_share() {
    let sandbox = Sandbox::with(&[
        ("node_modules/probe/index.js", "for (let n = 0; n < 5000; n++) try { null.x } catch {}"),
        ("main.mjs", &format!("import 'probe';\n{FAIL}fail(21)")),
    ]);
    in_project(&sandbox, &["main.mjs"], |seen| assert_eq!(seen.local("doubled"), "42"));
}

#[test]
fn stepping_back_keeps_the_programs_coverage() {
    let program = format!(
        "{BUSY}const session = new (require('node:inspector').Session)();\nsession.connect();\nsession.post('Profiler.enable');
session.post('Profiler.startPreciseCoverage', {{ callCount: true, detailed: true }});
const sign = require('./sign');\nsign(1);
awaitFor(1).then(() => session.post('Profiler.takePreciseCoverage', (_, {{ result }}) =>
  console.log(JSON.stringify(result.find((it) => it.url.endsWith('sign.js')).functions))));"
    );
    let sign = "module.exports = (n) => { if (n < 0) { return -1 } return 1 }";
    in_project(&Sandbox::with(&[("main.js", &program), ("sign.js", sign)]), &["main.js"], |seen| {
        assert!(seen.run.stdout.contains("\"count\":0"), "{:#?}", seen.run);
    });
}

#[test]
fn no_timer_or_other_resource_is_made() {
    let program = format!(
        "{BUSY}const kinds = new Set();\nrequire('node:async_hooks').createHook({{ init: (_, kind) => kinds.add(kind) }}).enable();
for (let n = 0; n < 3000; n++) try {{ null.x }} catch {{}}
awaitFor(1).then(() => console.log([...kinds], process.getActiveResourcesInfo()));"
    );
    on_each("main.js", &program, |seen| assert_eq!(seen.run.stdout, "[ 'PROMISE' ] []\n"));
}
