"""Gives every module `gb_probe`, which logs each case's first entry to each function."""

import builtins
import os

LOG = os.open(os.environ["PROBE_LOG"], os.O_WRONLY | os.O_APPEND | os.O_CREAT)
TEST = os.environ["PROBE_TEST"]
ENVIRONMENT = os.environ
entered: set[tuple[str, int]] = set()


def probe(number: int) -> None:
    # What runs outside every case is needed by the whole file.
    case = ENVIRONMENT.get("PYTEST_CURRENT_TEST", "").rpartition(" (")[0] or TEST
    if (case, number) not in entered:
        entered.add((case, number))
        os.write(LOG, f"{case} {number}\n".encode(errors="replace"))


vars(builtins)["gb_probe"] = probe
