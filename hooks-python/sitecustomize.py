"""Arms a Python that gb-run started, through PYTHONPATH, and then steps aside.

Any Python may read this file, so it keeps to the syntax of 2.7.
"""

import os
import sys

# No descriptor has this number. The runner reads what is written to it, as the tracer.
NOWHERE = 1 << 30

try:
    oldest = (3, 14) if "free-threading" in sys.version else (3, 9)
    if sys.version_info[:2] >= oldest and sys.implementation.name == "cpython":
        import _imp

        import _galaxy_brain

        faults = _imp.create_builtin(_galaxy_brain.Namespace(name="faulthandler"))
        _imp.exec_builtin(faults)
        if not faults.is_enabled():
            faults.enable(NOWHERE)
    elif os.path.isabs(os.environ.get("GB_DEBUG", "")):
        import time

        with open(os.environ["GB_DEBUG"], "a") as log:
            moment = time.strftime("%Y-%m-%dT%H:%M:%S.000+00:00 ", time.gmtime())
            reason = "it needs CPython 3.9 or later, and 3.14 or later if it is free-threaded"
            log.write(moment + str(os.getpid()) + " python: it is not armed: " + reason + "\n")
except Exception:
    pass
folder = os.path.dirname(__file__)
sys.path[:] = [entry for entry in sys.path if entry != folder]

# The environment's own, if it has one. Python expects the error if it has none.
ours = sys.modules.pop("sitecustomize")
import sitecustomize  # noqa: E402, F401
