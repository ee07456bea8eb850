"""Arms a Python that gb-run started, through PYTHONPATH, and then steps aside."""

import _imp
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# No descriptor has this number. The runner reads what is written to it, as the tracer.
NOWHERE = 1 << 30


def arm() -> None:
    folder = os.path.dirname(__file__)
    try:
        if sys.version_info >= (3, 9) and sys.implementation.name == "cpython":  # noqa: UP036
            import _galaxy_brain

            faults: Any = _imp.create_builtin(_galaxy_brain.Namespace(name="faulthandler"))
            _imp.exec_builtin(faults)
            if not faults.is_enabled():
                faults.enable(NOWHERE)
    except Exception:
        pass
    sys.path[:] = [entry for entry in sys.path if entry != folder]


arm()
# The environment's own, if it has one. Python expects the error if it has none.
ours = sys.modules.pop("sitecustomize")
import sitecustomize  # noqa: E402, F401
