//! The hook holds none of the program's objects.

use crate::runtimes::{Observed, local, own_frame};
use crate::support::{Run, Sandbox};
use crate::{FAIL, armed_run, nodes};

/// Runs with the budget lifted too, so that every throw is paused on.
fn on_each_with_gc(program: &str, check: impl Fn(&Observed)) {
    let sandbox = Sandbox::with(&[("main.js", program)]);
    for node in nodes() {
        for locals in ["", "1"] {
            println!("on {} with GB_LOCALS={locals}", node.display());
            // A function that V8 is still compiling keeps what it closes over, for a moment.
            let arguments = ["--expose-gc", "--no-concurrent-recompilation", "main.js"];
            let (mut clean, mut armed) = (sandbox.command(&node), sandbox.armed(&node));
            let seen = sandbox.compare(clean.args(arguments), armed.args(arguments).env("GB_LOCALS", locals));
            check(&seen);
        }
    }
}

#[test]
fn no_buffer_outlives_its_function_whatever_is_thrown_or_kept() {
    for (thrown, caught) in [("new Error('no')", ""), ("new Error('no')", "kept.push(error)"), ("'no'", "")] {
        let program = format!(
            "const kept = [];\nfunction work() {{ const buffer = Buffer.alloc(10 << 20); if (buffer.length) throw {thrown} }}
for (let n = 0; n < 100; n++) try {{ work() }} catch (error) {{ {caught} }}
gc(); gc();\nconsole.log(process.memoryUsage().arrayBuffers >> 20);"
        );
        on_each_with_gc(&program, |seen| assert_eq!(seen.run.stdout, "0\n"));
    }
}

#[test]
fn a_long_string_that_was_thrown_is_let_go() {
    let program = "const held = () => { gc(); gc(); return process.memoryUsage().heapUsed };
const before = held();
(() => { try { throw JSON.parse(`\"${'a'.repeat(10 << 20)}\"`) } catch {} })();
// V8 itself holds the last thing that was thrown.
try { null.x } catch {}
setImmediate(() => console.log(held() - before < 5 << 20));";
    on_each_with_gc(program, |seen| assert_eq!(seen.run.stdout, "true\n"));
}

#[test]
fn only_the_latest_throws_keep_their_locals() {
    let program = format!(
        "{FAIL}const caught = (n) => {{ try {{ fail(n) }} catch (error) {{ return error }} }};
const errors = Array.from({{ length: 150 }}, (_, n) => caught(n));
process.on('uncaughtExceptionMonitor', () => process.exit());\nthrow new Error('all', {{ cause: new AggregateError([errors[0], errors[149]]) }});"
    );
    let sandbox = Sandbox::with(&[("main.js", &program)]);
    let seen = sandbox.observe(sandbox.armed(&nodes()[0]).arg("main.js").env("GB_LOCALS", "1"));
    let members = &seen.only()["exception"]["chain"][0]["members"];
    assert!(own_frame(&members[0])["locals"].is_null());
    assert_eq!(local(&members[1], "count"), "149");
}

#[test]
fn the_table_of_scripts_is_bounded() {
    let program = "const map = `\\n//# sourceMappingURL=data:application/json;base64,${'A'.repeat(1 << 20)}`;
for (let n = 0; n < 60; n++) (0, eval)(`${n}\\n//# sourceURL=/made/${n}.js${map}`);
gc(); gc();
console.log(process.memoryUsage().heapUsed >> 20);";
    let sandbox = Sandbox::with(&[("main.js", program)]);
    for node in nodes() {
        let held = |command: &mut std::process::Command| -> i64 {
            let arguments = ["--expose-gc", "--no-compilation-cache", "main.js"];
            Run::of(command.args(arguments)).stdout.trim().parse().unwrap()
        };
        let extra = held(sandbox.armed(&node).env("GB_LOCALS", "1")) - held(&mut sandbox.command(&node));
        assert!(extra < 20, "{extra} MB more on {}", node.display());
    }
}

#[test]
fn it_stays_flat_over_a_million_caught_throws() {
    let program = format!(
        "{FAIL}Error.stackTraceLimit = 1;
const storm = (count) => {{ while (count--) try {{ fail(1) }} catch {{}} gc(); return process.memoryUsage().heapUsed }};
console.log(-storm(10_000) + storm(1_000_000) < 2e6);"
    );
    let seen = armed_run(&Sandbox::with(&[("main.js", &program)]), &["--expose-gc", "main.js"], &[]);
    assert_eq!(seen.run.stdout, "true\n");
}
