"""Measures the processor time that the JVM agent adds.

Each figure is a median, taken in turns with the unarmed program. No other tool gives locals on the JVM.
"""

from __future__ import annotations

import json
import shutil
import sys

from common import WORK, Subject, exports, gb, run, side_by_side, table

PROGRAM = """import java.util.*;
import java.util.concurrent.*;
import java.util.logging.*;

public class Load {
    static int parse(int n) { if (n % 2 == 0) throw new IllegalStateException("even"); return n; }
    static int below(int depth, int n) { return depth == 0 ? parse(n) : below(depth - 1, n) + 1; }
    static long read(Future<Integer> task) throws Exception {
        try { return task.get(); } catch (ExecutionException error) { return 1; }
    }
    static List<Callable<Integer>> tasks(int count, int step) {
        var tasks = new ArrayList<Callable<Integer>>();
        for (int n = 0; n < count; n++) { int number = n * step; tasks.add(() -> parse(number)); }
        return tasks;
    }
    public static void main(String[] words) throws Exception {
        long sum = 0;
        var pool = Executors.newFixedThreadPool(2);
        switch (words[0]) {
            case "compute" -> { for (long n = 0; n < 400_000_000L; n++) sum += n * n % 7; }
            case "throw" -> {
                for (int n = 0; n < 1_000_000; n++) try { sum += parse(n); } catch (RuntimeException error) { sum++; }
            }
            case "throw deep" -> {
                for (int n = 0; n < 100_000; n++) try { sum += below(50, n); } catch (RuntimeException error) { sum++; }
            }
            case "uncollected" -> {
                var lost = pool.submit(() -> parse(0));
                while (!lost.isDone()) Thread.sleep(1);
                for (int n = 0; n < 1_000_000; n++) {
                    var task = new FutureTask<>(() -> parse(1));
                    task.run();
                    sum += task.get();
                }
            }
            case "half" -> {
                var futures = new ArrayList<Future<Integer>>();
                for (var task : tasks(20_000, 1)) futures.add(pool.submit(task));
                for (var future : futures) sum += read(future);
            }
            case "invokeAll" -> { for (var future : pool.invokeAll(tasks(500, 2))) sum += read(future); }
            case "log" -> {
                var logger = Logger.getLogger("load");
                for (int n = 0; n < 2_000; n++)
                    try { parse(0); } catch (RuntimeException error) { logger.log(Level.SEVERE, "failed", error); }
            }
            default -> {}
        }
        pool.shutdown();
        System.out.println(sum);
    }
}
"""
# The program's argument, what it does, its repetitions, and the failures that one run must list.
CASES = [
    ("nothing", "Start-up", 30, 0),
    ("compute", "CPU-bound", 5, 0),
    ("throw", "500,000 caught throws", 7, 0),
    ("throw deep", "50,000 caught throws, 50 frames deep", 7, 0),
    ("uncollected", "One failed task that nobody collects, then a million that succeed", 11, 1),
    ("half", "20,000 tasks, half failing, all collected", 11, 0),
    ("invokeAll", "500 failing tasks from `invokeAll`, all collected", 11, 0),
    ("log", "2,000 logged errors", 5, 2000),
]


def main() -> None:
    folder = WORK / "jvm"
    history = folder / "history"
    armed = {**exports(), "GB_HOME": str(history)}
    folder.mkdir(exist_ok=True)
    (folder / "Load.java").write_text(PROGRAM)
    run(["javac", "-g", "Load.java"], cwd=folder)
    rows = []
    for case, title, repetitions, failures in CASES:
        command = ["java", "Load", case]
        subjects = {
            "clean": Subject(command, folder),
            "gb": Subject(command, folder, armed, before=lambda: shutil.rmtree(history, ignore_errors=True)),
        }
        clean, observed = (cost.cpu_ms for cost in side_by_side(subjects, repetitions).values())
        listed = sum(it["count"] for it in json.loads(run([gb(), "list", "--all", "--json"], env=armed)))
        if listed != failures:
            sys.exit(f"{title}: {listed} failures are listed, and there were {failures}")
        rows.append([title, f"{clean:.0f}", f"{observed:.0f}", f"{observed / clean:.2f}", f"{listed:,}"])
    header = ["Program", "Unarmed, ms", "Armed, ms", "Ratio", "Failures listed"]
    table("Processor time beside that of an unarmed JVM", header, rows)


if __name__ == "__main__":
    main()
