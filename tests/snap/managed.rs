//! The JVM and Node, which answer for themselves.

use crate::Running;
use crate::runtimes::versions;
use crate::support::{Run, Sandbox};

const JAVA: &str = r#"package shop;
import java.util.concurrent.*;
import java.util.concurrent.locks.*;
public class Main {
    static final CyclicBarrier BOTH = new CyclicBarrier(2);
    static final Lock LEDGER = new ReentrantLock();
    static void there(Object stock, int amount) throws Exception {
        synchronized (stock) { BOTH.await(); LEDGER.lock(); }
    }
    static void back(Object stock, String password) throws Exception {
        LEDGER.lock(); BOTH.await();
        synchronized (stock) { stock.notify(); }
    }
    public static void main(String[] words) throws Exception {
        Object stock = new Object();
        new Thread(new FutureTask<>(() -> { there(stock, 5); return 0; }), "there").start();
        new Thread(new FutureTask<>(() -> { back(stock, "hunter22"); return 0; }), "back").start();
        ((ThreadPoolExecutor) Executors.newFixedThreadPool(4)).prestartAllCoreThreads();
        System.out.println(ProcessHandle.current().pid());
        System.in.read();
        System.out.println("done");
        System.exit(0);
    }
}
"#;

#[test]
fn a_jvm_names_its_deadlock_and_has_values_if_armed() {
    let (file, javas) = ("src/main/java/shop/Main.java", versions("openjdk", "lib/jvm/bin/java"));
    let sandbox = Sandbox::with(&[(file, JAVA), ("pom.xml", "")]);
    assert_eq!(
        Run::of(sandbox.command(javas[0].with_file_name("javac")).args(["-g", "-d", "target/classes", file]))
            .code,
        Some(0)
    );
    let words = ["-cp", "target/classes", "shop.Main"];
    for java in &javas {
        for (mut command, parts) in [
            (sandbox.armed(java), ["amount = 5", "password = <redacted>"]),
            (sandbox.command(java), ["Values: a JVM shows them only"; 2]),
        ] {
            let running = Running::start(&sandbox, command.args(words));
            running.card_with(&[
                "Deadlock: there and back wait on each other",
                "there: waiting on the ReentrantLock at 0x",
                "back: waiting on the monitor of the Object at 0x",
                "→   12 │     synchronized (stock)",
                "and 3 alike: waiting on work",
                parts[0],
                parts[1],
            ]);
            running.ends_well();
        }
    }
    // The signal that asks would end the one, and have the other print its threads.
    for option in ["-Xrs", "-XX:+DisableAttachMechanism"] {
        let running = Running::start(&sandbox, sandbox.command(&javas[0]).arg(option).args(words));
        running.card_with(&["waiting on"]);
        running.ends_well();
    }
}

const BUSY: &str = "const fs = require('fs');
function search(order, limit) {
  let turns = 0;
  while (++turns % 1e6 || !fs.existsSync('enough')) order.seen = limit;
  return turns;
}
fs.writeSync(1, `${process.pid}\\n`);
search({ plan: 'gold', password: 'hunter22' }, 9);
console.log('done');
";

#[test]
fn node_in_a_busy_loop() {
    for node in versions("nodejs", "bin/node") {
        for mode in ["", "production"] {
            let sandbox = Sandbox::with(&[("main.js", BUSY)]);
            let running = Running::start(&sandbox, sandbox.armed(&node).arg("main.js").env("NODE_ENV", mode));
            running.card_with(&[
                "main: running",
                "main.js:4 in search",
                "plan: 'gold', password: <redacted>",
                "called from main.js:8",
            ]);
            let sockets = std::fs::read_dir(format!("/proc/{}/fd", running.pid))
                .unwrap()
                .flatten()
                .filter_map(|it| it.path().read_link().ok());
            assert_eq!(sockets.filter(|it| it.to_string_lossy().starts_with("socket:")).count(), 0);
            sandbox.write("enough", "");
            running.ends_well();
        }
    }
}

#[test]
fn node_deep_in_a_pattern_or_in_optimised_code_computes_the_same() {
    let program = "const fs = require('fs');
function match(text) { return /^(a+)+$/.test(text); }
function add(rows) { let sum = 0; for (let n = 0; n < 2e7; n++) sum += rows[n & 1]; return sum; }
fs.writeSync(1, `${process.pid}\\n`);
while (!fs.existsSync('enough')) if (match('a'.repeat(22) + '!') || add([1, 2]) !== 3e7) console.log('wrong');
console.log('done');";
    for node in versions("nodejs", "bin/node") {
        let sandbox = Sandbox::with(&[("main.js", program)]);
        let running = Running::start(&sandbox, sandbox.armed(&node).arg("main.js"));
        for part in ["main.js:2 in match", "main.js:3 in add"].repeat(4) {
            running.card_with(&[part]);
        }
        sandbox.write("enough", "");
        running.ends_well();
    }
}

#[test]
fn a_large_node_is_held_up_for_its_values_only_if_it_is_stuck() {
    let program = "const fs = require('fs'), ballast = Array.from({ length: 2e6 }, (_, n) => n + 0.5);
function work(job) {
  for (const until = Date.now() + 20; Date.now() < until || fs.existsSync('stick'); );
  return fs.existsSync('enough') ? console.log('done') : setImmediate(work, job, ballast);
}
fs.writeSync(1, `${process.pid}\\n`);
setImmediate(work, 'tea');";
    let sandbox = Sandbox::with(&[("main.js", program)]);
    let running = Running::start(&sandbox, sandbox.armed("node").arg("main.js"));
    running.card_with(&["main.js:3 in ", "still turning"]);
    let stick = sandbox.write("stick", "");
    running.card_with(&["= 'tea'"]);
    std::fs::remove_file(stick).unwrap();
    sandbox.write("enough", "");
    running.ends_well();
}

#[test]
fn node_idle_with_pending_work_and_unarmed() {
    let program = "const http = require('http');
const server = http.createServer(() => console.log(String(process.pid))).listen(0, '127.0.0.1', () => http.get({ host: '127.0.0.1', port: server.address().port, path: '/orders?token=zq8vk3mw7' }));
setTimeout(() => {}, 9e5), setTimeout(() => {}, 9e5);
process.stdin.on('end', () => { console.log('done'); process.exit(0); }).resume();";
    let sandbox = Sandbox::with(&[("main.js", program)]);
    for node in versions("nodejs", "bin/node") {
        let running = Running::start(&sandbox, sandbox.armed(&node).arg("main.js"));
        running.card_with(&[
            "main: waiting on its event loop",
            "server: waiting on a client at 127.0.0.1:",
            "its answer, GET /orders?token=<redacted>",
            "the answer of 127.0.0.1:",
            "timer and 1 alike",
        ]);
        running.ends_well();
    }
    let running = Running::start(&sandbox, sandbox.command("node").arg("main.js"));
    running.card_with(&["main: waiting on its event loop", "Values: only an armed Node shows"]);
    running.ends_well();
}
