"""Hands failures to the native half. `__init__.py` runs this file where imports may no longer work."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    # The variables of `__init__.py`.
    hook: Any = None

library: "Any" = None


def native() -> "Any":
    global library
    if library is None:
        hook.reserve.clear()
        abi = "abi3"
        if "free-threading" in hook.sys.version:
            abi = "cp314t" if hook.sys.version_info < (3, 15) else "abi3t"
        path = f"{hook.folder}native.{abi}.{'pyd' if hook.sys.platform == 'win32' else 'so'}"
        loaded = hook._imp.create_dynamic(hook.Namespace(name="_galaxy_brain_native", origin=path))
        hook._imp.exec_dynamic(loaded)
        loaded.stdlib = hook.stdlib
        library = loaded
    return library


def log(line: "str", error: "Any" = None) -> None:
    if hook.is_logging:
        try:
            __import__("_galaxy_brain.debugging").debugging.write(line, error)
        except Exception:
            pass


def observing(source: "str", error: "Any", about: "Any", prints: "bool", report: "Any") -> "Any":
    # Yields `report` for the caller to run. `prints` says that it will ask the exception for its message.
    listener = notice = None
    try:
        if native().is_new(source, error, about):
            try:
                writers = prints and library.message_writers(error)
                if writers:
                    from _galaxy_brain.listening import Listener

                    listener = Listener(writers)
            finally:
                if listener is None:
                    notice = library.capture(source, error, about, [])
    except Exception as fault:
        log("a failure is not recorded", fault)
    try:
        yield report
    finally:
        try:
            if listener is not None:
                notice = library.capture(source, error, about, listener.stop())
            if notice:
                library.announce(notice)
        except Exception as fault:
            log("a failure is not recorded", fault)


def observe(
    source: "str", error: "Any", about: "Any", prints: "bool", report: "Any", *arguments: "Any"
) -> "Any":
    for step in observing(source, error, about, prints, report):
        outcome = step(*arguments)
    return outcome


def forget_held() -> None:
    if library is not None:
        library.forget_held()


def watcher() -> "Any":
    return __import__("_galaxy_brain.watching").watching


def find_spec(name: str, path: "Any", target: "Any") -> "Any":
    try:
        return watcher().find_spec(name, path, target)
    except Exception as fault:
        log(name + " is not watched", fault)
        return None


def begin_log() -> None:
    log("it is armed" if hook.is_wanted else "it is not armed: GB_DISABLE is set")
    try:
        # Now, so that both halves of the hook log to one file if the program changes its folder.
        hook.is_wanted and native()
    except Exception as fault:
        log("its library does not load", fault)
