"""Measures the wall time that `gb-run` adds to a working program, and how soon a crash is over, beside gdb."""

from __future__ import annotations

import os

from common import WORK, Subject, exports, gb, run, side_by_side, table

PROGRAM = """#include <pthread.h>
#include <signal.h>
static void *nothing(void *unused) { return unused; }
static void ignore(int signal) {}
int main(int count, char **words) {
    volatile long sum = 0;
    pthread_t thread;
    signal(SIGUSR1, ignore);
    switch (*words[1]) {
    case 'c': for (long n = 0; n < 400000000; n++) sum += n; break;
    case 't': for (int n = 0; n < 5000; n++) pthread_create(&thread, 0, nothing, 0), pthread_join(thread, 0); break;
    case 's': for (int n = 0; n < 20000; n++) raise(SIGUSR1); break;
    case 'f': return *(int *)sum;
    }
}
"""
RUST = 'fn main() { let rows = vec![1, 2]; println!("{}", rows[std::env::args().count() + 5]); }'


def main() -> None:
    # Printing a backtrace would take longer than all that is measured.
    os.environ.pop("RUST_BACKTRACE", None)
    history = {name: value for name, value in exports().items() if name in ("GB_HOME", "XDG_DATA_HOME")}
    runner = gb().with_name("gb-run")
    (WORK / "load.c").write_text(PROGRAM)
    (WORK / "panics.rs").write_text(RUST)
    run(["cc", "-g", "-o", "load", "load.c"], cwd=WORK)
    run(["rustc", "-g", "panics.rs"], cwd=WORK)

    def measure(case: str, repetitions: int) -> tuple[float, float]:
        subjects = {
            "clean": Subject(["./load", case], WORK),
            "gb": Subject([runner, "./load", case], WORK, history),
        }
        costs = side_by_side(subjects, repetitions)
        return costs["clean"].wall_ms, costs["gb"].wall_ms

    start, work, threads, signals = (
        measure("none", 100),
        measure("cpu", 7),
        measure("threads", 5),
        measure("signals", 5),
    )
    rows = [
        ["Start", f"+{start[1] - start[0]:.1f} ms"],
        ["CPU-bound work", f"{work[1] / work[0]:.3f} times"],
        ["Each thread started", f"+{(threads[1] - threads[0]) / 5:.0f} µs"],
        ["Each signal", f"+{(signals[1] - signals[0]) / 20:.0f} µs"],
    ]
    table("Wall time that gb-run adds", ["To", "Cost"], rows)

    rows = []
    for name, words, status, stop in [
        ("C, SIGSEGV", ["./load", "fault"], -11, []),
        ("Rust, panic", ["./panics"], 101, ["-ex", "break rust_panic"]),
    ]:
        gdb = ["gdb", "-batch", *stop, "-ex", "run", "-ex", "bt full", "--args", *words]
        costs = side_by_side(
            {"gb": Subject([runner, *words], WORK, history, exit_code=status), "gdb": Subject(gdb, WORK)}, 7
        )
        ours, theirs = costs["gb"].wall_ms, costs["gdb"].wall_ms
        rows.append([name, f"{ours:.0f}", f"{theirs:.0f}", f"{theirs / ours:.0f}"])
    table("A whole run that dies at once", ["Program", "gb-run, ms", "gdb, ms", "Times faster"], rows)


if __name__ == "__main__":
    main()
