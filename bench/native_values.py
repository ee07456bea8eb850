"""Compares the values that `gb-run` reads with what the program itself prints, beside gdb, and Delve for Go.

A seeded program is a chain of calls that ends in a fault. Each function works out some numbers, changes some
of them, prints them, and calls the next. Some numbers are used again after the call, and the rest are dead by then.
"""

from __future__ import annotations

import json
import os
import random
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass

from common import INSTALLED, WORK, Argv, exports, gb, run, table

FOLDER = WORK / "native-values"
PROGRAMS, FUNCTIONS, VARIABLES = 10, 8, 4


@dataclass
class Language:
    opening: str
    function: str
    declaration: str
    printing: str
    closing: str


C = Language(
    "#include <stdio.h>\n#include <stdlib.h>\nlong f{last}(long it) {{ fflush(stdout); if (it) abort(); return it; }}\n",
    "long {name}(long {argument}) {{\n{body}\nreturn {result};\n}}\n",
    "long {} = {};",
    'printf("{0} %ld\\n", {0});',
    "int main(int count, char **words) { return f0(count + 6); }\n",
)
LANGUAGES = {
    "c": C,
    "cc": C,
    "rs": Language(
        '#![allow(warnings)]\nfn f{last}(it: i64) -> i64 {{ if it != 0 {{ panic!("end") }} it }}\n',
        "fn {name}(mut {argument}: i64) -> i64 {{\n{body}\n{result}\n}}\n",
        "let mut {}: i64 = {};",
        'println!("{0} {{}}", {0} + 0);',
        "fn main() { std::process::exit(f0(std::env::args().count() as i64 + 6) as i32) }\n",
    ),
    "go": Language(
        'package main\nimport ("fmt"; "os")\nfunc f{last}(it int) int {{ if it != 0 {{ panic("end") }}; return it }}\n',
        "func {name}({argument} int) int {{\n{body}\nreturn {result}\n}}\n",
        "{} := {}",
        'fmt.Println("{0}", {0})',
        "func main() { os.Exit(f0(len(os.Args) + 6)) }\n",
    ),
}
BUILDS = {
    "C, -O0": ("c", "cc -g"),
    "C, -O2": ("c", "cc -g -O2"),
    "C++, -O3": ("cc", "c++ -g -O3"),
    "Rust, debug": ("rs", "rustc -g"),
    "Rust, release": ("rs", "rustc -g -C opt-level=3"),
    "Go, -N -l": ("go", "go build -gcflags='-N -l'"),
    "Go, optimised": ("go", "go build"),
}

# Each variable of a program, with its declaration and what a reader must find beside its name.
COLLECTIONS = {
    "rs": (
        "rustc -g --edition 2021",
        '#![allow(unused)]\nuse std::{{collections::*, time::*}};\nfn main() {{\n{}\npanic!("end");\n}}',
        {
            "hashed": ('let hashed = HashMap::from([("team", 811)]);', "811"),
            "members": ("let members = HashSet::from([812]);", "812"),
            "ordered": ("let ordered = BTreeMap::from([(1, 813)]);", "813"),
            "ring": ("let ring = VecDeque::from([814]);", "814"),
            "maybe": ("let maybe = Some(815);", "815"),
            "span": ("let span = Duration::from_millis(1500);", "1.5"),
            "then": ("let then = UNIX_EPOCH + Duration::from_secs(86_400);", "1970-01-02"),
        },
    ),
    "cc": (
        "c++ -g -std=c++17",
        "#include <bits/stdc++.h>\nint main() {{\n{}\nabort();\n}}",
        {
            "hashed": ('std::unordered_map<std::string, int> hashed{{"team", 811}};', "811"),
            "members": ("std::set<int> members{812};", "812"),
            "ordered": ("std::map<int, int> ordered{{1, 813}};", "813"),
            "ring": ("std::deque<int> ring{814};", "814"),
            "maybe": ("std::optional<int> maybe = 815;", "815"),
            "either": ("std::variant<char, int> either = 816;", "816"),
            "then": ("auto then = std::chrono::system_clock::from_time_t(86400);", "1970-01-02"),
        },
    ),
    "go": (
        "go build -gcflags='-N -l'",
        'package main\nimport ("errors"; "fmt"; "time")\nfunc main() {{\n{}\npanic("end")\n}}',
        {
            "hashed": ('hashed := map[string]int{"team": 811}; _ = hashed', "811"),
            "boxed": ("var boxed any = 812; _ = boxed", "812"),
            "plain": ('plain := errors.New("no 813"); _ = plain', "813"),
            "wrapped": ('wrapped := fmt.Errorf("at 814: %w", plain); _ = wrapped', "814"),
            "span": ("span := 1500 * time.Millisecond; _ = span", "1.5"),
            "then": ("then := time.Unix(86400, 0).UTC(); _ = then", "1970-01-02"),
        },
    ),
}


def program(language: Language, seed: int) -> str:
    chance, text = random.Random(seed), language.opening.format(last=FUNCTIONS)
    for function in reversed(range(FUNCTIONS)):
        names, lines = [f"v{function}_in"], []
        for position in range(VARIABLES):
            formula = (
                f"({chance.choice(names)} * {chance.randint(2, 99)} + {chance.choice(names)}) % 9973 + 1"
            )
            names.append(f"v{function}_{position}")
            lines.append(language.declaration.format(names[-1], formula))
            if chance.random() < 0.4:
                lines.append(f"{chance.choice(names)} += {chance.choice(names)};")
        lines += [language.printing.format(name) for name in names]
        lines.append(language.declaration.format("below", f"f{function + 1}({chance.choice(names)})"))
        lines.append(f"{chance.choice(names)} += below;")
        result = " + ".join(["below", *chance.sample(names, 2)])
        text += language.function.format(
            name=f"f{function}", argument=names[0], body="\n".join(lines), result=result
        )
    return text + language.closing


def build(ending: str, compiler: str, source: str) -> None:
    (FOLDER / f"app.{ending}").write_text(source)
    run(["sh", "-c", f"{compiler} -o app app.{ending}"], FOLDER)


def captured(variables: dict[str, str]) -> tuple[str, dict[str, str]]:
    """What the program printed, and the values that its record holds."""
    history = FOLDER / "history"
    shutil.rmtree(history, ignore_errors=True)
    env = {**os.environ, **variables, "GB_HOME": str(history)}
    ran = subprocess.run(
        [gb().with_name("gb-run"), "./app"], cwd=FOLDER, env=env, capture_output=True, text=True
    )
    frames = json.loads(run([gb(), "last", "--all", "--format", "json"], FOLDER, env))["frames"]
    return ran.stdout, {name: text for frame in frames for name, text in (frame["locals"] or {}).items()}


def debugged(ending: str) -> dict[str, str]:
    """The same, from gdb with the language's own printers, or from Delve."""
    debugger = "rust-gdb" if ending == "rs" else "gdb"
    argv: Argv = [
        debugger,
        "-batch",
        "-ex",
        "set width 0",
        "-ex",
        "break rust_panic",
        "-ex",
        "run",
        "-ex",
        "bt full",
        "./app",
    ]
    commands = ""
    if ending == "go":
        argv = [
            INSTALLED / "delve/bin/dlv",
            "exec",
            "--allow-non-terminal-interactive",
            "--check-go-version=false",
            "./app",
        ]
        commands = "continue\n" + "".join(
            f"frame {n} args -v\nframe {n} locals -v\n" for n in range(FUNCTIONS + 4)
        )
    ran = subprocess.run(argv, cwd=FOLDER, input=commands, capture_output=True, text=True)
    printed = ran.stdout.replace("(dlv) ", "").replace("\n\t", " ")
    arguments = re.findall(r"(v\d_in)=(?:v\d_in@entry=)?(-?\d+)", re.sub(r", v\d_in@entry=\d+", "", printed))
    return dict(arguments + re.findall(r"^\s*(\w+) = (.*)$", printed, re.MULTILINE))


def main() -> None:
    variables, rows, wrong_in_all = exports(), [], 0
    FOLDER.mkdir(exist_ok=True)
    for name, (ending, compiler) in BUILDS.items():
        verdicts: list[list[bool]] = [[], []]
        for seed in range(PROGRAMS):
            build(ending, compiler, program(LANGUAGES[ending], seed))
            printed, ours = captured(variables)
            truth = dict(line.split() for line in printed.splitlines())
            for judged, shown in zip(verdicts, (ours, debugged(ending)), strict=True):
                judged += [
                    shown[it] == truth[it] for it in truth if re.fullmatch(r"-?\d+", shown.get(it, ""))
                ]
        rows.append([name, *(judged.count(verdict) for judged in verdicts for verdict in (True, False))])
        wrong_in_all += verdicts[0].count(False)
    header = ["Build", "gb, right", "gb, wrong", "gdb or Delve, right", "gdb or Delve, wrong"]
    table(f"Of {PROGRAMS * FUNCTIONS * (VARIABLES + 1)} numbers; the rest were not shown", header, rows)

    rows = []
    for ending, (compiler, outline, cases) in COLLECTIONS.items():
        build(ending, compiler, outline.format("\n".join(line for line, _ in cases.values())))
        both = (captured(variables)[1], debugged(ending))
        missed = [
            [name for name, (_, part) in cases.items() if part not in shown.get(name, "")] for shown in both
        ]
        rows.append([ending, len(cases), *(", ".join(names) or "none" for names in missed)])
    table("Types of the standard libraries", ["Language", "Values", "gb misses", "gdb or Delve misses"], rows)
    if wrong_in_all:
        sys.exit(f"{wrong_in_all} values were wrong")


if __name__ == "__main__":
    main()
