"""Measures what the Python hook costs and what it keeps, beside sentry-sdk with a null transport.

Start-up is counted in instructions, by valgrind. The cost of a capture is what a crash takes over the same program
ending well, less that difference in an unarmed Python. The worst state has a 400 MB string, 30 million items, and 60
wide locals in each frame. Repeats of a logged exception are timed past the first ten, which get whole records.

    bench/run capture_python [-- OTHER_PYTHON...]
"""

from __future__ import annotations

import json
import shutil
import subprocess
import sys
from pathlib import Path

from common import WORK, Subject, gb, instructions, run, side_by_side, table, venv

SENTRY = """import os, sentry_sdk
class Null(sentry_sdk.transport.Transport):
    def capture_envelope(self, envelope):
        if "EVENT" in os.environ:
            open(os.environ["EVENT"], "wb").write(envelope.serialize())
sentry_sdk.init("http://key@localhost/1", transport=Null)
"""
ORDINARY = """import sys
def price(customer, rates):
    return rates[customer["plan"]] if len(sys.argv) > 1 else 0
def total(customer, lines):
    return price(customer, {"free": 0, "team": 8}) * len(lines)
total({"name": "Bakery", "plan": "gold", "seats": 12}, [{"sku": n} for n in range(20)])
"""
WORST = """import resource, sys
resource.setrlimit(resource.RLIMIT_AS, (3 << 30, 3 << 30))
text, items, number = "x" * 400_000_000, [0] * 30_000_000, 1 << 5_000_000
wide = [{f"key{n}": [f"password=word{n}x{m} " * 50 for m in range(50)] for n in range(200)}] * 50
names = ", ".join(f"local{n}" for n in range(60))
exec(f"def down(depth, {names}):\\n return down(depth - 1, {names}) if depth else 1 / (len(sys.argv) - 2)")
try:
    down(30, text, items, number, *[wide] * 57)
except ZeroDivisionError:
    down(30, text, items, number, *[wide] * 57)
"""
STORM = """import logging, sys, time
logging.basicConfig(handlers=[logging.NullHandler()])
def fail(n): raise ValueError(n)
def storm(count):
    start = time.perf_counter()
    for n in range(count):
        try: fail(n)
        except ValueError: logging.exception("failed")
    return (time.perf_counter() - start) / count * 1e6
print(min(storm(int(sys.argv[1]) // 5) for _ in range(5)))
"""
STATE = """import dataclasses, datetime, decimal
class Cart:
    def __init__(self): self.owner, self.lines = "mark-plain-object", 3
@dataclasses.dataclass
class Login: user: str; db_password: str
RATES = {"team": "mark-global"}
def main():
    cart, login, day = Cart(), Login("mark-dataclass", "leak" + "-field"), datetime.date(2031, 1, 2)
    passwd = "leak" + "-echo"
    copy, url = passwd, "postgres://app:" + "leak" + "-url@mark-host/shop"
    raise KeyError(RATES["team"] and f"login failed with {passwd}")
main()
"""


def environments(python: str) -> dict[str, Path]:
    found = {name: venv(name, python=python) / "python" for name in ("clean", "gb")}
    # Setuptools' own start-up line would dilute the ratio.
    for path in found.values():
        for stray in path.parent.parent.glob("lib/*/site-packages/distutils-precedence.pth"):
            stray.unlink()
    run([gb(), "on", "--python", found["gb"]], env={"GB_HOME": str(WORK / "history")})
    found["sentry-sdk"] = venv("sentry", "sentry-sdk", python=python) / "python"
    site = next(found["sentry-sdk"].parent.parent.glob("lib/*/site-packages"))
    (site / "null_sentry.py").write_text(SENTRY)
    (site / "null_sentry.pth").write_text("import null_sentry\n")
    return found


def storm(pythons: dict[str, Path]) -> None:
    script = WORK / "storm.py"
    script.write_text(STORM)
    history = {"GB_HOME": str(WORK / "history")}
    clean, armed = (float(run([pythons[it], script, "50000"], env=history)) for it in ("clean", "gb"))
    table("Added to each repeat of a logged exception", ["Hook", "µs"], [["gb", f"{armed - clean:.1f}"]])


def crash_costs(pythons: dict[str, Path], name: str, program: str, repetitions: int) -> None:
    """What a crash costs over the same program ending well, less what it costs an unobserved Python."""
    script = WORK / f"{name}.py"
    script.write_text(program)
    history = {"GB_HOME": str(WORK / "history")}
    subjects = {}
    for peer, python in pythons.items():
        subjects[f"{peer} ends"] = Subject([python, script], env=history)
        subjects[f"{peer} dies"] = Subject([python, script, "die"], env=history, exit_code=1)
    costs = side_by_side(subjects, repetitions)
    time = {peer: costs[f"{peer} dies"].wall_ms - costs[f"{peer} ends"].wall_ms for peer in pythons}
    memory = {peer: costs[f"{peer} dies"].peak_mb - costs[f"{peer} ends"].peak_mb for peer in pythons}
    rows = [
        [p, f"{time[p] - time['clean']:.1f}", f"{memory[p] - memory['clean']:.1f}"] for p in list(pythons)[1:]
    ]
    table(f"Added by one capture, in the {name} state", ["Hook", "ms", "MB"], rows)


def state_kept(pythons: dict[str, Path]) -> None:
    script, event, history = WORK / "state.py", WORK / "event", WORK / "history"
    script.write_text(STATE)
    shutil.rmtree(history, ignore_errors=True)
    for python in pythons.values():
        subprocess.run(
            [python, script], env={"GB_HOME": str(history), "EVENT": str(event)}, capture_output=True
        )
    (record,) = history.glob("errors/*/*.json")
    frames = {
        "gb": json.loads(record.read_text())["frames"],
        "sentry-sdk": json.loads(event.read_text().splitlines()[2])["exception"]["values"][0]["stacktrace"][
            "frames"
        ],
    }
    marks = ["mark-plain-object", "mark-dataclass", "mark-global", "mark-host", "2031"]
    rows = []
    for peer, stack in frames.items():
        values = json.dumps([stack[-1].get(key) for key in ("locals", "globals", "vars")])
        whole = (record if peer == "gb" else event).read_text()
        leaks = sum(f"leak-{kind}" in whole for kind in ("field", "echo", "url"))
        rows.append([peer, f"{sum(mark in values for mark in marks)} of {len(marks)}", f"{leaks} of 3"])
    table("State of the failing frame", ["Hook", "Planted values kept", "Planted secrets leaked"], rows)


def main() -> None:
    """Arguments are further interpreters whose start is to be measured."""
    rows = []
    for python in [sys.executable, *sys.argv[1:]]:
        counts = {
            name: instructions([path, "-c", "pass"], {"PYTHONHASHSEED": "0"})
            for name, path in environments(python).items()
        }
        ratios = [f"{counts[name] / counts['clean']:.3f}" for name in ("gb", "sentry-sdk")]
        rows.append([run([python, "-V"]).strip(), *ratios])
    table("`python -c pass`, armed over unarmed, in instructions", ["Interpreter", "gb", "sentry-sdk"], rows)
    pythons = environments(sys.executable)
    state_kept(pythons)
    storm(pythons)
    crash_costs(pythons, "ordinary", ORDINARY, 40)
    # The peer writes whole values out before it cuts them, and stops only at the program's 3 GB limit.
    crash_costs(pythons, "worst", WORST, 3)


if __name__ == "__main__":
    main()
