"""What the Node hook costs, with and without locals, beside @sentry/node with local variables on."""

from __future__ import annotations

import sys

from common import WORK, Subject, exports, node_modules, side_by_side, table

SENTRY = """require("@sentry/node").init({ dsn: "http://key@localhost/1", includeLocalVariables: true,
  transport: () => ({ send: async () => ({}), flush: async () => true }) });
"""
# Sentry starts its inspector in a worker, so each loop waits for that first.
PROGRAMS = {
    "start-up": "",
    "300,000 awaits": "setTimeout(async () => { for (let n = 0; n < 3e5; n++) await null }, 300)",
    "100,000 caught throws": "setTimeout(() => { for (let n = 0; n < 1e5; n++) try { null.x } catch {} }, 300)",
}


def main() -> None:
    """The argument is the Node to measure."""
    node = sys.argv[1] if len(sys.argv) > 1 else "node"
    preload = node_modules("sentry", "@sentry/node@9").parent / "sentry.cjs"
    preload.write_text(SENTRY)
    # Node reads these certificates at every start, which would hide what a hook adds.
    clean = {"NODE_EXTRA_CA_CERTS": "", "NODE_OPTIONS": ""}
    armed = {**clean, **exports()}
    variants = {
        "gb, no locals": {**armed, "GB_LOCALS": "0"},
        "gb": armed,
        "@sentry/node": {**clean, "NODE_OPTIONS": f"--require {preload}"},
    }
    rows = []
    for name, program in PROGRAMS.items():
        script = WORK / "program.js"
        script.write_text(program)
        subjects = {it: Subject([node, script], env=env) for it, env in {"clean": clean, **variants}.items()}
        costs = side_by_side(subjects, 5 if program else 30)
        ratios = [f"{costs[it].cpu_ms / costs['clean'].cpu_ms:.2f}" for it in variants]
        rows.append([name, f"{costs['clean'].cpu_ms:.0f}", *ratios])
    table("Processor time over that of an unobserved Node", ["program", "clean, ms", *variants], rows)


if __name__ == "__main__":
    main()
