"""Compares gb's calls inside a project with what `javap` shows in the classes compiled from it.

A call is a calling symbol and a method, or a class that it instantiates. Overloads count as one.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from pathlib import Path

from calls_common import Graph, explain, share
from common import fetched, run, table
from registries import maven_jar

PROJECTS = ["com.google.guava:guava:33.3.1-jre", "com.fasterxml.jackson.core:jackson-databind:2.18.2"]
INSTRUCTION = re.compile(
    r" +(\d+): (invoke\w+|new) .*// (?:\w*Method|class) (?:([\w/$]+)\.?)??(?:\"?([\w$<>]+)\"?:(\S+))?$"
)

# The class, name and descriptor of a method. A class by itself has neither of the last two.
Target = tuple[str, str, str]


@dataclass
class Method:
    calls: list[tuple[int, Target]] = field(default_factory=list)
    lines: list[tuple[int, int]] = field(default_factory=list)


@dataclass
class Class:
    file: str
    bases: list[str]
    methods: dict[tuple[str, str], Method] = field(default_factory=dict)


def disassemble(coordinates: str) -> dict[str, Class]:
    def javap(folder: Path) -> None:
        files = [it for it in maven_jar(coordinates).rglob("*.class") if "META-INF" not in it.parts]
        (folder / "listing").write_text(run(["javap", "-c", "-l", "-p", "-s", *files]))

    classes: dict[str, Class] = {}
    source, owner, name, method = "", "", "", Method()
    for line in (fetched("javap", [coordinates], javap) / "listing").read_text().splitlines():
        if line.startswith("Compiled from"):
            source = line.split('"')[1]
        elif line.endswith("{") and not line.startswith(" "):
            line = line.replace(">.", ">$")
            while "<" in line:
                line = re.sub(r"<[^<>]*>", "", line)
            owner, *bases = (it.replace(".", "/") for it in re.findall(r"[\w$]+(?:\.[\w$-]+)+", line))
            classes[owner] = Class(f"{owner.rpartition('/')[0]}/{source}", bases)
        elif line.startswith("    descriptor:"):
            method = classes[owner].methods[name, line.split()[1]] = Method()
        elif re.match(r"  \S", line):
            name = line.split("(")[0].split()[-1]
        elif found := INSTRUCTION.match(line):
            method.calls.append((int(found[1]), (found[3] or owner, found[4] or "", found[5] or "")))
        elif found := re.match(r" +line (\d+): (\d+)", line):
            method.lines.append((int(found[2]), int(found[1])))
    return classes


def declared(classes: dict[str, Class], target: Target) -> Target | None:
    """The project's method that an instruction means, past accessors and up to who declares it."""
    owner, name, descriptor = target
    waiting = [owner]
    for candidate in waiting:
        if candidate not in classes:
            continue
        method = classes[candidate].methods.get((name, descriptor))
        if method and name.startswith("access$"):
            return declared(classes, method.calls[-1][1]) if method.calls else None
        if method or not name:
            return candidate, name, descriptor
        waiting += classes[candidate].bases
    return None


def compare(coordinates: str) -> list[str]:
    """A call is a calling symbol and a method or, for `new`, a class. Overloads are one symbol."""
    classes = disassemble(coordinates)
    graph = Graph(maven_jar(coordinates, "sources"))
    real = set()
    for holder in classes.values():
        for (name, _), method in holder.methods.items():
            for offset, target in method.calls:
                line = max((it for it in method.lines if it[0] <= offset), default=(0, 0))[1]
                caller, callee = graph.at(holder.file, line), declared(classes, target)
                # Bridges stand at their class's first line. Anonymous classes have no name to compare.
                is_initialiser = name.startswith(("lambda$", "{}")) or "." in name
                if not caller or not callee or caller.kind in ("class", "module") and not is_initialiser:
                    continue
                if re.search(r"\$\d+$", callee[0]) and not callee[1]:
                    # `new Base() { .. }` is a use of the base.
                    callee = declared(
                        classes, (classes[callee[0]].bases[-1] if classes[callee[0]].bases else "", "", "")
                    )
                if (
                    not callee
                    or re.search(r"\$\d", callee[0])
                    or callee[1].startswith("$")
                    or callee[1] in ("values", "valueOf")
                    and is_enum(classes, callee[0])
                ):
                    continue
                module = classes[callee[0]].file.removesuffix(".java").replace("/", ".")
                path = [module, *callee[0].rpartition("/")[2].split("$"), callee[1]]
                real.add((caller.qual, ".".join(filter(None, path))))

    def is_constructor(qual: str) -> bool:
        return graph.symbols[qual].kind == "method" and qual.split(".")[-1] == qual.split(".")[-2]

    sites = [it for it in graph.sites if not is_constructor(it.callee)]
    certain = {(it.caller, it.callee) for it in sites if it.certain}
    explain(f"{coordinates}: not certain", real - certain)
    explain(f"{coordinates}: certain, and javap disagrees", certain - real)
    possible = {(it.caller, it.callee) for it in sites}
    explain(f"{coordinates}: no edge", real - possible)
    return [
        " ".join(coordinates.split(":")[1:]),
        share(real & certain, real),
        share(real & possible, real),
        share(real & certain, certain),
    ]


def is_enum(classes: dict[str, Class], name: str) -> bool:
    return "java/lang/Enum" in classes[name].bases


def main() -> None:
    header = ["project", "recall, CALLS", "recall, with MAY_CALL", "precision of CALLS"]
    table("Java calls", header, [compare(it) for it in PROJECTS])


if __name__ == "__main__":
    main()
