//! What the agent does once its time is spent, and how much memory it keeps.

use crate::Program;
use crate::runtimes::{local, own_frame};

/// The program reads the agent's log to know when to go on, so no machine is too slow or too fast.
const SPENDING: &str = r#"
    static final java.util.logging.Logger LOG = java.util.logging.Logger.getLogger("shop");
    static void fail(int count) { throw new IllegalStateException("too many"); }
    static void parse(List<List<Integer>> rows) { throw new IllegalArgumentException(); }
    static void report(int count) {
        try { fail(count); } catch (RuntimeException error) { if (count >= 0) LOG.log(java.util.logging.Level.SEVERE, "failed", error); }
    }
    static void until(String line, Runnable work) throws Exception {
        String log = System.getenv("GB_DEBUG");
        long end = System.nanoTime() + 120_000_000_000L;
        while (log != null && !java.nio.file.Files.readString(java.nio.file.Path.of(log)).contains(line)) {
            if (System.nanoTime() > end) throw new Error("never logged: " + line);
            work.run();
        }
    }
    static void pause() { java.util.concurrent.locks.LockSupport.parkNanos(100_000_000); }
    public static void main(String[] words) throws Exception {
        LOG.setUseParentHandlers(false);
        var rows = Collections.nCopies(10, List.of(1, 2, 3)).stream().toList();
        Runnable caught = () -> { try { parse(rows); } catch (RuntimeException error) {} };
        if (words[0].equals("logs")) {
            until("no longer watching java.util.logging.LogRecord.setThrown", () -> { for (int n = 0; n < 100; n++) report(n); });
            until("setThrown: the budget has room again", () -> { pause(); caught.run(); });
            return;
        }
        until("the budget for locals is spent", caught);
        if (words[0].equals("trusted")) {
            for (int n = 0; n < 100; n++) {
                var error = n == 80 ? new IllegalStateException("rare")
                    : new IllegalStateException("usual");
                var wrapper = new RuntimeException(error);
                new Throwable();
                if (n == 90) LOG.log(java.util.logging.Level.WARNING, "mild", error);
                else LOG.log(java.util.logging.Level.SEVERE, "failed", error);
                java.lang.ref.Reference.reachabilityFence(wrapper);
            }
            return;
        }
        if (words[0].equals("renewed")) {
            Thread.sleep(4000);
            fail(21);
        }
        // Its records put the budget well past what throws may spend.
        for (int n = 0; n < 5; n++) LOG.log(java.util.logging.Level.SEVERE, "failed", new Error());
        // The first is caught in silence, so that the place is not a new one.
        for (int n = -1; n < 2; n++) {
            for (int other = 0; other < 100; other++) caught.run();
            report(n);
        }
    }"#;

#[test]
fn a_failure_that_the_budget_left_without_values_says_so_and_the_next_has_them() {
    let program = Program::compile(SPENDING, "-g");
    program.run("repeated", |seen| {
        let [.., first, second] = &seen.records[..] else { panic!("{}", program.log()) };
        assert_eq!(own_frame(first)["function"], "fail");
        assert!(own_frame(first)["locals"].is_null(), "{}", program.log());
        assert!(first["values_missing"].as_str().unwrap().contains("time budget"));
        assert_eq!(local(second, "count"), "1");
    });
}

#[test]
fn repeats_that_are_taken_on_trust_hide_no_other_failure_and_count_no_warning() {
    let program = Program::compile(SPENDING, "-g");
    program.run("trusted", |_| {
        let (counts, log) = (program.counts(), program.log());
        assert!(log.contains("has the habit Reports(1)"), "{log}");
        // On a starved machine ten records can spend the budget. Then the log must say so.
        let is_lower_bound = log.contains("may go uncounted") && counts.iter().sum::<u64>() < 99;
        assert!(counts == [1, 98] || is_lower_bound, "{counts:?}\n{log}");
    });
}

#[test]
fn the_budget_is_renewed_without_a_thread() {
    Program::compile(SPENDING, "-g").run("renewed", |seen| assert_eq!(seen.local("count"), "21"));
}

#[test]
fn the_agent_steps_back_from_a_flood_of_logged_errors_and_returns() {
    Program::compile(SPENDING, "-g").run("logs", |seen| {
        assert_eq!((seen.run.code, local(&seen.records[0], "count")), (Some(0), "0"), "{:#?}", seen.run);
    });
}

#[test]
fn large_locals_are_not_held_and_their_copies_are_bounded() {
    let members = r#"
        static final List<java.lang.ref.WeakReference<Object>> WATCHED = new ArrayList<>();
        static void fail(Object big, Object a, Object b, Object c, Object d, Object e) {
            var error = new IllegalStateException();
            WATCHED.add(new java.lang.ref.WeakReference<>(big));
            throw error;
        }
        static long residentMb() throws Exception {
            String status = java.nio.file.Files.readString(java.nio.file.Path.of("/proc/self/status"));
            return Long.parseLong(status.replaceAll("(?s).*RssAnon:\\s*(\\d+).*", "$1")) / 1024;
        }
        public static void main(String[] words) throws Exception {
            Object wide = "x".repeat(1000);
            for (int depth = 0; depth < 3; depth++) wide = new ArrayList<>(Collections.nCopies(10, wide));
            var kept = new ArrayList<Object>();
            long before = residentMb();
            for (int n = 0; n < 100; n++) {
                Object value = wide;
                var task = new FutureTask<>(() -> fail(new byte[10 << 20], value, value, value, value, value), 0);
                task.run();
                kept.add(task);
            }
            System.gc();
            System.out.println(WATCHED.stream().filter(it -> it.get() != null).count() + " alive");
            long grown = residentMb() - before;
            System.out.println(grown < 40 ? "flat" : grown + " MB more");
            Runtime.getRuntime().halt(kept.size());
        }"#;
    let program = Program::compile(members, "-g");
    let fixed_heap = |java: &mut std::process::Command| {
        java.env("GB_LOCALS", "1")
            .args(["-Xms96m", "-Xmx96m", "-XX:+AlwaysPreTouch", "-XX:TieredStopAtLevel=1"]);
    };
    program.with("", fixed_heap, |seen| {
        assert_eq!(seen.run.stdout, "0 alive\nflat\n");
        assert!(program.log().contains("others wait to be collected"), "{}", program.log());
    });
}
