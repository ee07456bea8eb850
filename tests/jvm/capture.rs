//! Which failures are recorded, and with which locals.

use std::sync::LazyLock;

use crate::runtimes::{local, own_frame};
use crate::{Program, SOURCE, javas};

const MEMBERS: &str = r#"
    int limit = 40;
    void fail(int count, boolean strict) {
        long doubled = count * 2L;
        String label = "n" + count;
        throw new IllegalStateException("too many");
    }
    static class Refused extends RuntimeException { Refused(int tries) { super("refused"); } }
    static int down(int depth) { return down(depth + 1) + 1; }
    public static void main(String[] words) throws Exception {
        Runnable failing = () -> new Main().fail(21, true);
        ExecutorService pool = Executors.newSingleThreadExecutor();
        switch (words[0]) {
            case "main" -> failing.run();
            case "thread" -> new Thread(failing, "worker").start();
            case "execute" -> pool.execute(failing);
            case "default handler" -> { Thread.setDefaultUncaughtExceptionHandler((t, e) -> System.exit(7)); failing.run(); }
            case "own handler" -> { Thread.currentThread().setUncaughtExceptionHandler((t, e) -> System.out.println(e)); failing.run(); }
            case "finally" -> { try { failing.run(); } finally { System.out.println("finally"); } }
            case "wrapped" -> {
                try (AutoCloseable resource = () -> new Main().fail(1, false)) { failing.run(); }
                catch (IllegalStateException error) { throw new RuntimeException("wrapped", error); }
            }
            case "handled" -> { try { failing.run(); } catch (RuntimeException error) { System.exit(3); } }
            case "overflow" -> { Thread.setDefaultUncaughtExceptionHandler((t, e) -> {}); down(0); }
            case "implicit" -> { int[] sizes = {}; int last = sizes.length - 1; sizes[last]++; }
            case "subclass" -> { int tries = 3; throw new Refused(tries + 1); }
            case "traceless" -> throw new RuntimeException("bare", null, false, false) {};
            case "submit" -> pool.submit(failing);
            case "collected" -> { try { pool.submit(failing).get(); } catch (ExecutionException error) {} }
            default -> {}
        }
        pool.shutdown();
    }"#;

fn program() -> std::sync::MutexGuard<'static, Program> {
    static PROGRAM: LazyLock<std::sync::Mutex<Program>> =
        LazyLock::new(|| Program::compile(MEMBERS, "-g").into());
    crate::turn(&PROGRAM)
}

#[test]
fn every_way_to_die_keeps_the_throwing_frames_locals() {
    for case in ["main", "thread", "execute", "default handler", "own handler", "finally", "submit"] {
        program().run(case, |seen| {
            assert_eq!(
                ["this", "strict", "doubled", "label"].map(|it| seen.local(it)),
                ["Main{limit=40}", "true", "42", "\"n21\""]
            );
            assert!(own_frame(seen.only())["file"].as_str().unwrap().ends_with(SOURCE));
        });
    }
}

#[test]
fn the_locals_are_those_of_the_frame_that_the_trace_begins_with() {
    program().run("implicit", |seen| assert_eq!(seen.local("last"), "-1"));
    program().run("subclass", |seen| assert_eq!(seen.local("tries"), "3"));
}

#[test]
fn causes_and_suppressed_exceptions_keep_their_own_locals() {
    program().unbudgeted("wrapped", |seen| {
        let cause = &seen.only()["exception"]["chain"][0];
        assert_eq!(
            (local(cause, "count"), local(&cause["members"][0], "count"), &cause["members"][0]["kind"]),
            ("21", "1", &"suppressed".into())
        );
    });
}

#[test]
fn what_is_handled_or_collected_leaves_nothing() {
    for case in ["handled", "collected", "nothing"] {
        program().run(case, |seen| seen.none());
    }
    program().with("submit", |it| _ = it.env("GB_CAPTURE", "uncaught"), |seen| seen.none());
    program().with("main", |it| _ = it.env("GB_DISABLE", "1"), |seen| seen.none());
}

#[test]
fn a_record_without_values_says_why() {
    let says = |reason: &'static str| {
        move |seen: &crate::Observed| {
            assert!(seen.only()["values_missing"].as_str().unwrap().contains(reason))
        }
    };
    program().run("overflow", says("no room"));
    program().with("main", |it| _ = it.env("GB_LOCALS", "0"), says("GB_LOCALS=0"));
    program().run("traceless", says("no stack trace"));
}

#[test]
fn without_debug_data_locals_go_by_slot() {
    Program::compile(MEMBERS, "-g:source,lines").run("main", |seen| {
        assert_eq!(
            ["this", "slot1", "slot2", "slot3", "slot5"].map(|it| seen.local(it)),
            ["Main{limit=40}", "21", "true", "42", "\"n21\""]
        );
    });
}

#[test]
fn the_variable_arms_it_and_the_jvm_says_so() {
    let sandbox = &program().0;
    let seen = sandbox
        .observe(sandbox.armed(&javas()[0]).args(["-cp", "orders/target/classes", "shop.Main", "main"]));
    let notice = format!("-> gb show {}\n", seen.only()["id"].as_str().unwrap());
    assert!(
        seen.run.stderr.starts_with("Picked up JAVA_TOOL_OPTIONS") && seen.run.stderr.ends_with(&notice),
        "{}",
        seen.run.stderr
    );
}

#[test]
fn a_debugger_still_starts() {
    let debugger = "-agentlib:jdwp=transport=dt_socket,server=y,suspend=n,quiet=y,address=127.0.0.1:0";
    program().with("handled", |it| _ = it.arg(debugger), |seen| assert_eq!(seen.run.code, Some(3)));
}

#[test]
fn a_failing_junit_test_with_its_name() {
    let source = "class CartTest {\n@org.junit.jupiter.api.Test void totals() { int total = 41; org.junit.jupiter.api.Assertions.assertEquals(42, total); }\n\
        @org.junit.jupiter.api.Test void rejects() { org.junit.jupiter.api.Assertions.assertThrows(Error.class, () -> { throw new Error(); }); }\n\
        public static class OldTest { @org.junit.Test public void counts() { int count = 3; org.junit.Assert.fail(); } }\n}";
    let sandbox = crate::Sandbox::with(&[("src/test/java/CartTest.java", source)]);
    let junit = crate::runtimes::tools().join("jars/junit-platform-console-standalone.jar");
    crate::Run::of(
        sandbox
            .command(javas()[0].with_file_name("javac"))
            .arg("-cp")
            .arg(&junit)
            .args(["-g", "-d", "out", "src/test/java/CartTest.java"]),
    );
    let selection = ["execute", "-cp", "out", "-c", "CartTest", "-c", "CartTest$OldTest"];
    let seen = sandbox
        .observe(sandbox.armed(&javas()[0]).env("GB_LOCALS", "1").arg("-jar").arg(&junit).args(selection));
    let tests: Vec<_> = seen.records.iter().map(|record| record["test"].as_str().unwrap()).collect();
    assert_eq!(tests, ["CartTest#totals", "CartTest$OldTest#counts"], "{:#?}", seen.run);
    assert_eq!((local(&seen.records[0], "total"), local(&seen.records[1], "count")), ("41", "3"));
}
