"""The results under `bench/results`: NAME.json is a benchmark's whole run, and NAME.LABEL.json a variant."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass
from pathlib import Path

FOLDER = Path(__file__).resolve().parent / "results"


@dataclass
class Table:
    title: str
    header: list[str]
    rows: list[list[str]]
    date: str
    commit: str
    machine: str
    # What a reader of these rows should know. It is added by hand, and lasts until a run changes them.
    remark: str = ""
    # Older than this store: the date and the commit are those at which the figures were written down.
    is_transcribed: bool = False


@dataclass
class Result:
    command: str
    seconds: int | None
    tables: list[Table]


def path_of(name: str, label: str = "") -> Path:
    return FOLDER / (f"{name}.{label}.json" if label else f"{name}.json")


def load(path: Path) -> Result:
    fields = json.loads(path.read_text(encoding="utf-8"))
    return Result(fields["command"], fields["seconds"], [Table(**it) for it in fields["tables"]])


def results_of(name: str) -> list[Result]:
    """The whole run first, then its variants."""
    return [load(it) for it in (*FOLDER.glob(f"{name}.json"), *sorted(FOLDER.glob(f"{name}.*.json")))]


def save(path: Path, result: Result) -> None:
    replace(path, as_json(asdict(result)) + "\n")


def as_json(value: object, margin: str = "") -> str:
    """A row takes one line, so that a diff shows which figures moved."""
    inner = margin + "  "
    if isinstance(value, dict):
        items = [f"{inner}{json.dumps(key)}: {as_json(it, inner)}" for key, it in value.items()]
        return "{\n" + ",\n".join(items) + f"\n{margin}}}"
    if isinstance(value, list) and value and not isinstance(value[0], str):
        return "[\n" + ",\n".join(inner + as_json(it, inner) for it in value) + f"\n{margin}]"
    return json.dumps(value, ensure_ascii=False)


def replace(path: Path, text: str) -> None:
    """An interrupt leaves the old file or the new one."""
    partial = path.with_name(f".{path.name}.partial")
    partial.write_text(text, encoding="utf-8")
    partial.replace(path)
