"""Gives every module `gb_probe`, which logs the first entry to each function."""

import builtins
import os

LOG = os.open(os.environ["PROBE_LOG"], os.O_WRONLY | os.O_APPEND | os.O_CREAT)
TEST = os.environ["PROBE_TEST"]
entered: set[int] = set()


def probe(number: int) -> None:
    if number not in entered:
        entered.add(number)
        os.write(LOG, f"{TEST} {number}\n".encode())


vars(builtins)["gb_probe"] = probe
