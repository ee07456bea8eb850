//! A failed task is a failure only if nobody collects it.

use std::sync::{LazyLock, Mutex, MutexGuard};

use crate::{Program, javas, turn};

const MEMBERS: &str = r#"
    static int parse(int n) { if (n % 2 == 0) throw new IllegalStateException("even"); return n; }
    static List<Callable<Integer>> tasks(int count, int step) {
        var tasks = new ArrayList<Callable<Integer>>();
        for (int n = 0; n < count; n++) { int number = n * step; tasks.add(() -> parse(number)); }
        return tasks;
    }
    static void collect(List<Future<Integer>> futures) throws Exception {
        int failed = 0;
        for (var future : futures) try { future.get(); } catch (ExecutionException error) { failed++; }
        System.out.println(failed);
    }
    static FutureTask<Integer> done(int n) { var task = new FutureTask<>(() -> parse(n)); task.run(); return task; }
    public static void main(String[] words) throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(2);
        switch (words[0]) {
            case "all" -> collect(pool.invokeAll(tasks(500, 2)));
            case "all but one" -> collect(pool.invokeAll(tasks(500, 2)).subList(0, 499));
            case "none" -> pool.invokeAll(tasks(500, 2));
            case "half of many" -> collect(tasks(20_000, 1).stream().map(pool::submit).toList());
            case "one among successes" -> {
                var lost = done(8);
                for (int n = 0; n < 200_000; n++) done(1).get();
            }
            case "garbage" -> {
                done(8);
                System.gc();
                Thread.sleep(300);
                try { parse(2); } catch (RuntimeException error) {}
                new ProcessBuilder("kill", "-9", "" + ProcessHandle.current().pid()).start().waitFor();
                Thread.sleep(60_000);
            }
            case "cancelled" -> {
                var started = new CountDownLatch(1);
                var task = pool.submit(() -> { started.countDown(); Thread.sleep(60_000); return 0; });
                started.await();
                task.cancel(true);
            }
            default -> Future.class.getMethod("exceptionNow").invoke(done(8));
        }
        pool.shutdown();
    }"#;

fn program() -> MutexGuard<'static, Program> {
    static PROGRAM: LazyLock<Mutex<Program>> = LazyLock::new(|| Program::compile(MEMBERS, "-g").into());
    turn(&PROGRAM)
}

#[test]
fn tasks_that_are_collected_are_no_failures_however_many_and_whatever_the_budget() {
    let program = program();
    for case in ["all", "half of many", "cancelled"] {
        program.run(case, |seen| seen.none());
        program.unbudgeted(case, |seen| seen.none());
    }
}

#[test]
fn only_those_that_are_not_collected_are_counted() {
    let program = program();
    program.unbudgeted("all but one", |seen| {
        assert_eq!((seen.local("n"), &seen.only()["source"]), ("998", &"future".into()));
        assert_eq!(program.counts(), [1]);
    });
    program.unbudgeted("none", |_| assert_eq!(program.counts(), [500]));
}

#[test]
fn a_failed_task_puts_no_breakpoint_in_the_way_of_those_that_succeed() {
    let program = program();
    program.run("one among successes", |seen| {
        assert_eq!(seen.local("n"), "8");
        let log = program.log();
        let watched =
            log.lines().filter_map(|line| line.split_once("watching java.util.concurrent.FutureTask."));
        let watched = Vec::from_iter(watched.map(|it| it.1).filter(|it| !it.starts_with("exceptionNow")));
        assert_eq!(watched, ["setException: it is loaded"]);
    });
}

#[test]
fn the_agent_steps_back_from_many_failing_tasks() {
    let program = program();
    program.run("half of many", |_| {
        let stepped_back =
            "no longer watching java.util.concurrent.FutureTask.setException: the budget is spent";
        assert!(program.log().contains(stepped_back), "{}", program.log());
    });
}

#[test]
fn a_task_that_is_garbage_is_recorded_before_the_jvm_ends() {
    program().unbudgeted("garbage", |seen| assert_eq!((seen.run.code, seen.local("n")), (None, "8")));
}

#[test]
fn asking_for_the_exception_itself_collects_it() {
    let newest = javas().split_off(javas().len() - 1);
    program().on(newest, "exceptionNow", |_| {}, |seen| seen.none());
}
