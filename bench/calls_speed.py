"""Times `gb calls` and the other questions about symbols, beside `ruff analyze graph`.

The project is Django's whole source distribution. The figures are medians of 15 whole processes.
"""

from __future__ import annotations

import shutil
import tempfile
from pathlib import Path

from common import Subject, gb, python_source, side_by_side, venv
from graph_speed import after_one_edit, cold, report


def main() -> None:
    binary = gb()
    ruff = venv("ruff", "ruff==0.17.8") / "ruff"
    with tempfile.TemporaryDirectory() as temporary:
        work = Path(temporary)
        django = Path(shutil.copytree(python_source("django", "5.1.4"), work / "django"))
        edited = django / "django/db/models/query.py"
        subjects = {
            "ruff": Subject([ruff, "analyze", "graph"], django),
            "gb calls get_object_or_404, no cache": cold(
                [binary, "calls", "get_object_or_404"], django, work / "cold"
            ),
        }
        for question in (
            ["calls", "get_object_or_404"],
            ["calls", "QuerySet.filter"],
            ["calls", "get"],
            ["refs", "get_object_or_404"],
            ["refs", "QuerySet.filter"],
            ["refs", "Options.db_table"],
            ["refs", "models.Model"],
            ["outline", "django/db/models"],
            ["path", "ModelAdmin.changeform_view", "SQLCompiler.execute_sql"],
            ["explore", "QuerySet.filter"],
            ["explore", "how is a session cookie signed"],
            ["symbols"],
            ["symbols", "--json"],
        ):
            subject = after_one_edit([binary, *question], django, work / "warm", edited)
            subjects[f"gb {' '.join(question)}, after one edit"] = subject
        report("Django 5.1.4, the whole source distribution", side_by_side(subjects))


if __name__ == "__main__":
    main()
