"""Times `gb snap` beside `py-spy dump --locals`, and measures how long each pauses the program.

Each waiting thread is 30 calls deep. The program reads the clock in a loop, and its pause is the longest gap that it
sees. The figures are medians.
"""

from __future__ import annotations

import statistics
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from common import WORK, Argv, Subject, exports, gb, node_modules, run, side_by_side, table, venv

FOLDER = WORK / "snap"
REPETITIONS = 15

# Each takes a number of threads that wait 30 calls deep. A line of input asks for the gap, in ms.
PROGRAMS = {
    "app.py": """import sys, threading, time
gap = 0
def wait(depth, order, note):
    return wait(depth - 1, {"id": depth, "lines": [1, 2, 3]}, "tea") if depth else threading.Event().wait()
def tick():
    global gap
    while True:
        before = time.perf_counter(); time.sleep(.0005)
        gap = max(gap, time.perf_counter() - before)
for _ in range(int(sys.argv[1])): threading.Thread(target=wait, args=(30, None, ""), daemon=True).start()
threading.Thread(target=tick, daemon=True).start()
for _ in sys.stdin: print(gap * 1e3, flush=True); gap = 0
""",
    "app.c": """#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>
volatile double gap;
double now() { struct timespec it; clock_gettime(CLOCK_MONOTONIC, &it); return it.tv_sec * 1e3 + it.tv_nsec / 1e6; }
void *stay(void *depth) { const char *note = "tea"; if (depth) stay((char *)depth - 1); else pause(); return 0; }
void *tick(void *unused) { for (;;) { double before = now(); usleep(500); if (now() - before > gap) gap = now() - before; } }
int main(int count, char **words) {
    pthread_t thread;
    for (int n = atoi(words[1]); n--;) pthread_create(&thread, 0, stay, (void *)30);
    pthread_create(&thread, 0, tick, 0);
    while (getchar() != EOF) printf("%f\\n", gap), fflush(stdout), gap = 0;
}
""",
    "app.go": """package main
import ("bufio"; "fmt"; "os"; "strconv"; "sync/atomic"; "time")
func wait(depth int, note string) { if depth > 0 { wait(depth-1, note) } else { select {} } }
func main() {
	var gap atomic.Int64
	count, _ := strconv.Atoi(os.Args[1])
	for n := 0; n < count; n++ { go wait(30, "tea") }
	go func() { for { before := time.Now(); time.Sleep(500 * time.Microsecond); gap.Store(max(gap.Load(), int64(time.Since(before)))) } }()
	for input := bufio.NewScanner(os.Stdin); input.Scan(); { fmt.Println(float64(gap.Swap(0)) / 1e6) }
}
""",
    "App.java": """import java.util.concurrent.locks.LockSupport;
public class App {
    static volatile long gap;
    static void stay(int depth, String note) { if (depth > 0) stay(depth - 1, note); else for (;;) LockSupport.park(); }
    static void tick() { for (;;) { long before = System.nanoTime(); LockSupport.parkNanos(500_000); gap = Math.max(gap, System.nanoTime() - before); } }
    public static void main(String[] words) throws Exception {
        for (int n = Integer.parseInt(words[0]); n-- > 0;) new Thread(() -> stay(30, "tea")).start();
        new Thread(App::tick).start();
        while (System.in.read() >= 0) { System.out.println(gap / 1e6); gap = 0; }
    }
}
""",
    "app.js": """const fs = require('fs'), input = fs.openSync('/dev/stdin', fs.constants.O_NONBLOCK), byte = Buffer.alloc(1);
Error.stackTraceLimit = 0;
const isAsked = () => { try { return fs.readSync(input, byte) > 0; } catch { return false; } };
function spin(depth, note) {
  if (depth) return spin(depth - 1, note) + 1;
  for (let gap = 0, before = performance.now(), turns = 0; ; ) {
    const now = performance.now();
    gap = Math.max(gap, now - before), before = now;
    if (++turns % 1e6 === 0 && isAsked()) fs.writeSync(1, `${gap}\\n`), gap = 0, before = performance.now();
  }
}
spin(30, 'tea');
""",
}


@contextmanager
def running(argv: Argv, env: Mapping[str, str]) -> Iterator[subprocess.Popen[bytes]]:
    with subprocess.Popen(
        argv, cwd=FOLDER, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as program:
        try:
            time.sleep(2)
            yield program
        finally:
            program.kill()


def longest_gap(program: subprocess.Popen[bytes]) -> float:
    assert program.stdin and program.stdout
    program.stdin.write(b"\n")
    program.stdin.flush()
    return float(program.stdout.readline())


def pauses(program: subprocess.Popen[bytes], argv: Argv, env: Mapping[str, str]) -> str:
    """The median and the longest. What is taken must reach the waiting function's values."""
    gaps = []
    for _ in range(REPETITIONS):
        longest_gap(program)
        if "tea" not in (printed := run(argv, FOLDER, env)):
            sys.exit(f"{argv} shows no values:\n{printed}")
        time.sleep(0.01)
        gaps.append(longest_gap(program))
    return f"{statistics.median(gaps):.1f} ({max(gaps):.1f})"


def main() -> None:
    armed = exports()
    history = {"GB_HOME": armed["GB_HOME"]}
    spy = venv("py-spy", "py-spy==0.4.4") / "py-spy"
    FOLDER.mkdir(exist_ok=True)
    for name, text in {**PROGRAMS, "package.json": "{}"}.items():
        (FOLDER / name).write_text(text)
    run(["cc", "-g", "-o", "c-app", "app.c"], FOLDER)
    run(["go", "build", "-gcflags=-N -l", "-o", "go-app", "app.go"], FOLDER)
    run(["javac", "-g", "App.java"], FOLDER)

    rows = []
    for threads in ("1", "20", "200"):
        with running([sys.executable, "app.py", threads], {}) as program:
            pid = str(program.pid)
            both: list[Argv] = [[gb(), "snap", pid], [spy, "dump", "--locals", "--pid", pid]]
            costs = side_by_side({str(argv): Subject(argv, FOLDER, history) for argv in both}, REPETITIONS)
            times = [f"{cost.wall_ms:.1f}" for cost in costs.values()]
            rows.append([threads, *times, *(pauses(program, argv, history) for argv in both)])
    header = ["Waiting threads", "gb snap", "py-spy", "gb's pause (longest)", "py-spy's pause (longest)"]
    table("Python, in ms", header, rows)

    rows = []
    node = run(["sh", "-c", "command -v node"]).strip()
    bundle = node_modules("bundle", "typescript@5.7.2") / "typescript/lib/typescript.js"
    programs: dict[str, tuple[Argv, Mapping[str, str]]] = {
        "C, 200 threads": (["./c-app", "200"], {}),
        "Go, 2,000 goroutines": (["./go-app", "2000"], {}),
        "JVM, 200 threads": ([run(["sh", "-c", "command -v java"]).strip(), "App", "200"], armed),
        "Node, a busy loop": ([node, "app.js"], armed),
        f"The same, with a bundle of {bundle.stat().st_size / 1e6:.0f} MB and the inspector off": (
            [node, "-r", bundle, "app.js"],
            {**armed, "NODE_ENV": "production"},
        ),
    }
    for name, (argv, env) in programs.items():
        with running(argv, env) as program:
            snap: Argv = [gb(), "snap", str(program.pid)]
            paused = pauses(program, snap, history)
            cost = side_by_side({"gb": Subject(snap, FOLDER, history)}, REPETITIONS)["gb"]
            rows.append([name, f"{cost.wall_ms:.0f}", paused])
    table("Other runtimes, in ms", ["Program", "gb snap", "Pause (longest)"], rows)


if __name__ == "__main__":
    main()
