"""Measures what the Node hook costs, beside an unarmed Node and @sentry/node with local variables on.

The largest cost falls on a program that does little but await: it loses most of its first second, while the
inspector is on. An armed server and an unarmed one answer in turn, so that noise falls on both alike.

    bench/run capture_node [-- NODE]
"""

from __future__ import annotations

import os
import socket
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

from common import REPO, WORK, Subject, exports, node_modules, run, side_by_side, table

Variants = Mapping[str, Mapping[str, str]]

SENTRY = """require("@sentry/node").init({ dsn: "http://key@localhost/1", includeLocalVariables: true,
  transport: () => ({ send: async () => ({}), flush: async () => true }) });
"""
DOWN = "const down = (depth) => (depth ? down(depth - 1) + 1 : null.x);"
# Sentry starts its inspector in a worker, so each loop waits for that first.
WHOLE_PROGRAMS = {
    "Start-up": "",
    "300,000 awaits": "setTimeout(async () => { for (let n = 0; n < 3e5; n++) await null }, 300)",
    "100,000 caught throws": "setTimeout(() => { for (let n = 0; n < 1e5; n++) try { null.x } catch {} }, 300)",
    "5,000 caught throws at depth 100": DOWN
    + "setTimeout(() => { for (let n = 0; n < 5e3; n++) try { down(100) } catch {} }, 300)",
}
ONCE_BUSY = """const used = () => (process.cpuUsage().user + process.cpuUsage().system) / 1000;
const awaits = async (count) => { while (count--) await null };
(async () => {
  while (used() < 1400) await awaits(10_000);
  const began = used();
  await awaits(3e6);
  console.log((used() - began) / 3);
})();
"""
BUFFERS = """const kept = [];
function work() { const buffer = Buffer.alloc(10 << 20); if (buffer.length) throw new Error("refused") }
for (let n = 0; n < 100; n++) try { work() } catch (error) { %s }
gc(); gc();
const { arrayBuffers, heapUsed } = process.memoryUsage();
console.log((arrayBuffers + heapUsed) / 2 ** 20);
"""
# Each prints its own figure.
SELF_MEASURING = {
    "A million awaits, once the inspector is off, in ms": ONCE_BUSY,
    "MB alive after 100 functions each hold 10 MB and throw": BUFFERS % "",
    "The same, with the errors kept": BUFFERS % "kept.push(error)",
}
SERVERS = {"Express": "server.cjs", "Fastify": "fastify.cjs"}
HEADERS = {"Authorization": "Bearer made-up-token", "Cookie": "sid=made-up", "X-Api-Key": "made-up-key"}
BATCH = 100
PAIRS = 7
WARM_UP_SECONDS = 6
LOAD_SECONDS = 8


def whole_programs(node: str, variants: Variants) -> None:
    rows = []
    for name, program in WHOLE_PROGRAMS.items():
        script = WORK / "program.js"
        script.write_text(program)
        subjects = {it: Subject([node, script], env=env) for it, env in variants.items()}
        unarmed, *others = (it.cpu_ms for it in side_by_side(subjects, 3 if program else 15).values())
        rows.append([name, f"{unarmed:.0f} ms", *(f"{it / unarmed:.2f}" for it in others)])
    table(
        f"Processor time on Node {run([node, '-v']).strip()}, as a multiple of the unarmed run's",
        ["Program", *variants],
        rows,
    )


def self_measuring(node: str, variants: Variants) -> None:
    rows = []
    for name, program in SELF_MEASURING.items():
        script = WORK / "program.js"
        script.write_text(program)
        command: list[str | Path] = [node, "--expose-gc", script]
        rounds = [[float(run(command, env=env)) for env in variants.values()] for _ in range(5)]
        rows.append([name, *(f"{statistics.median(it):.1f}" for it in zip(*rounds, strict=True))])
    table("Steady state and memory", ["Median", *variants], rows)


@contextmanager
def serving(node: str, file: str, variables: Mapping[str, str]) -> Iterator[tuple[int, socket.socket]]:
    """A server's process id, and a connection to it."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command: list[str | Path] = [node, REPO / "bench" / "servers" / file, str(port)]
    with subprocess.Popen(command, env={**os.environ, **variables}) as process:
        try:
            while process.poll() is None:
                with socket.socket() as connection:
                    if connection.connect_ex(("127.0.0.1", port)) == 0:
                        yield process.pid, connection
                        return
                time.sleep(0.1)
            sys.exit(f"{file} ended before it listened")
        finally:
            process.kill()


def ask(connection: socket.socket) -> None:
    """One batch of pipelined requests, which leaves the processor to the server."""
    headers = "".join(f"{name}: {value}\r\n" for name, value in HEADERS.items())
    connection.sendall(f"GET /team HTTP/1.1\r\nHost: localhost\r\n{headers}\r\n".encode() * BATCH)
    answers = b""
    while answers.count(b"HTTP/1.1 ") < BATCH or not answers.endswith(b"}"):
        answers += connection.recv(1 << 16) or sys.exit("a server hung up")
    if answers.count(b"HTTP/1.1 200") != BATCH:
        sys.exit(f"a server refused a request: {answers[:400]!r}")


def processor_ns(pid: int) -> int:
    return sum(int(it.read_text().split()[0]) for it in Path(f"/proc/{pid}/task").glob("*/schedstat"))


def throughputs(node: str, file: str, variants: list[Mapping[str, str]]) -> list[float]:
    """Requests for each second of processor time. The servers answer in turn, so that noise falls on all alike."""
    with ExitStack() as stack:
        twins = [stack.enter_context(serving(node, file, it)) for it in variants]
        for seconds in (WARM_UP_SECONDS, LOAD_SECONDS):
            before, requests = [processor_ns(pid) for pid, _ in twins], 0
            ends = time.monotonic() + seconds
            while time.monotonic() < ends:
                for _, connection in twins:
                    ask(connection)
                requests += BATCH
        return [requests / (processor_ns(pid) - it) * 1e9 for (pid, _), it in zip(twins, before, strict=True)]


def servers(node: str, unarmed: Mapping[str, str], armed: Mapping[str, str]) -> None:
    """One start of a server can be a fifth slower than the next, so several pairs are started."""
    modules = {"NODE_PATH": str(node_modules("servers", "express@5", "fastify@5"))}
    twins: list[Mapping[str, str]] = [{**unarmed, **modules}, {**armed, **modules}]
    rows = []
    for name, file in SERVERS.items():
        orders = [(-1) ** number for number in range(PAIRS)]
        pairs = [throughputs(node, file, twins[::order])[::order] for order in orders]
        ratios = sorted(theirs / own for own, theirs in pairs)
        usual = statistics.median(own for own, _ in pairs)
        spread = f"{ratios[0]:.2f} to {ratios[-1]:.2f}"
        rows.append([name, f"{usual:,.0f}", f"{statistics.median(ratios):.3f}", spread])
    table(
        "Requests for each second of processor time",
        ["Server", "Unarmed", "gb, times that", f"Range in {PAIRS} pairs"],
        rows,
    )


def main() -> None:
    node = sys.argv[1] if len(sys.argv) > 1 else "node"
    preload = node_modules("sentry", "@sentry/node@9").parent / "sentry.cjs"
    preload.write_text(SENTRY)
    # Node reads these certificates at every start, which would hide what a hook adds.
    unarmed = {"NODE_EXTRA_CA_CERTS": "", "NODE_OPTIONS": "", "NODE_ENV": ""}
    armed = {**unarmed, **exports()}
    twins = {"Unarmed": unarmed, "gb": armed}
    others = {
        "gb, NODE_ENV=production": {**armed, "NODE_ENV": "production"},
        "gb, GB_LOCALS=0": {**armed, "GB_LOCALS": "0"},
        "@sentry/node": {**unarmed, "NODE_OPTIONS": f"--require {preload}"},
    }
    whole_programs(node, {**twins, **others})
    self_measuring(node, twins)
    servers(node, unarmed, armed)


if __name__ == "__main__":
    main()
