"""For each file and line read from stdin, where jedi says that the names on that line lead."""

from __future__ import annotations

import importlib
import json
import sys
from pathlib import Path

jedi = importlib.import_module("jedi")


def main() -> None:
    root = Path(sys.argv[1])
    project = jedi.Project(root, added_sys_path=[root / "src"])
    answers = []
    for file, questions in json.load(sys.stdin).items():
        script = jedi.Script(path=root / file, project=project)
        names = script.get_names(all_scopes=True, definitions=False, references=True)
        for line, wanted in questions:
            asked = [it for it in names if it.line == line and it.name == wanted]
            found = [
                definition
                for name in asked
                for definition in script.goto(line, name.column, follow_imports=True)
                + script.infer(line, name.column)
                if definition.type in ("function", "class", "property") and definition.name == wanted
            ]
            places = {(str(it.module_path), it.line) for it in found}
            answers.append([file, line, wanted, sorted(places, key=str)])
    json.dump(answers, sys.stdout)


main()
