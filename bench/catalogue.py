"""Every benchmark, by chapter and heading of `docs/figures.md`. Its script's docstring is its method."""

CHAPTERS = {
    "Capture": {
        "everyday": "Everyday failures",
        "redaction": "Redaction",
        "native_values": "Native values",
        "repro": "Repro in Python",
        "repro_others": "Repro in JavaScript and Java",
    },
    "Overhead": {
        "capture_python": "Python hook",
        "capture_node": "Node hook",
        "capture_jvm": "JVM agent",
        "capture_shims": "Ruby, PHP, Lua and .NET hooks",
        "capture_runner": "gb-run",
        "snap": "Snapshots",
        "unchanged": "Real suites and tools",
        "soak": "Servers under load",
    },
    "Causes": {
        "why": "Suspects",
        "why_card": "Cost of suspects",
    },
    "Accuracy of the graph": {
        "graph_imports": "Imports",
        "calls_definitions": "Definitions",
        "calls_python": "Calls in Python",
        "calls_typescript": "Calls in TypeScript",
        "calls_go": "Calls in Go",
        "calls_java": "Calls in Java",
        "calls_rust": "Calls in Rust",
        "refs": "References",
        "explore": "Explore",
        "dead": "Dead code",
        "signals": "Signals",
    },
    "Speed of the graph": {
        "graph_speed": "Module graph",
        "calls_speed": "Questions about symbols",
        "graph_languages": "Each language, and five million lines",
        "agents": "Agent context and the map",
    },
    "Test selection": {
        "selection": "Planted breaks",
        "selection_peers": "Planted breaks, with other tools",
        "selection_replay": "Real changes",
        "selection_speed": "Cost of selecting and recording",
    },
    "Notes, scale and the build": {
        "memory": "Recall of notes",
        "scale": "Scale",
        "build": "Build time",
    },
}

HEADINGS = {name: heading for chapter in CHAPTERS.values() for name, heading in chapter.items()}

# These need an argument, so only their variants are run and stored.
NEED_ARGUMENTS = {"why_card"}

# These scripts can be run, but they report no figure.
TOOLS = {"driver", "why_corpus", "why_weights"}
