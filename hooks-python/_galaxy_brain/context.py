"""What is going on in the program. The native half reads these variables when it records a failure."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

LOG_LINES = 20
# Longer than a record keeps, so that a secret lying across that cut is still recognised.
LINE_CHARS = 900
PLAIN = frozenset([str, int, float, bool, type(None)])

log_lines: "list[str]" = []
# More than one when a test runs tests.
tests_running = 0
# The actual value, the operator and the expected value, while a failed test is being recorded.
comparison: "tuple[Any, str, Any] | None" = None
# Each exception with the message that its report gave, at the same moment.
heard: "list[tuple[Any, str]]" = []


def plain(value: "Any") -> "Any":
    """What can be formatted without running the program's code."""
    kind = type(value)
    if kind is str:
        return value[:LINE_CHARS]
    return value if kind in PLAIN else f"<{kind.__name__}>"


def remember_line(level: "Any", template: "Any", arguments: "Any" = ()) -> None:
    text = f"{plain(template)}"
    if arguments and type(arguments) is tuple:
        try:
            text %= tuple(map(plain, arguments))
        except (TypeError, ValueError, OverflowError):
            pass
    log_lines.append(f"{plain(level)} {text[:LINE_CHARS]}")
    del log_lines[:-LOG_LINES]
