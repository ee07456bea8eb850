"""Reads what each binary of a package, and each hook inside it, asks of the system."""

import os
import re
from pathlib import Path

from trial import HERE, Trial, expect, tool

HOOKS = {"node", "jvm", "native", "native.abi3", "native.cp314t", "native.abi3t"}
OLDEST_GLIBC = (2, 17)
FORMATS = {
    "x86_64-unknown": "elf64-x86-64",
    "aarch64-unknown": "elf64-littleaarch64",
    "x86_64-pc": "coff-x86-64",
    "x86_64-apple": "mach-o 64-bit x86-64",
    "aarch64-apple": "mach-o arm64",
}
# By the end of the target: how a needed library is listed, and those that the system has.
LIBRARIES = {
    "linux-gnu": (r"NEEDED +(\S+)", r"lib(c|m|dl|pthread|rt|util)\.so\.\d|ld-linux.*"),
    "linux-musl": (r"NEEDED +(\S+)", r"libc\.so"),
    "windows-gnu": (r"DLL Name: (\S+)", r"(?!lib|vcruntime).*\.dll"),
    "apple-darwin": (r"cmd LC_LOAD_DYLIB\n.*\n +name (\S+)", r"/usr/lib/.*|/System/Library/.*"),
}


def carried_hooks(trial: Trial, gb: Path) -> list[Path]:
    """The libraries of the build whose bytes are in this gb."""
    builds = HERE.parent.parent / os.environ.get("CARGO_TARGET_DIR", "target") / trial.target
    built = [path for path in builds.glob("*/build/gb-arming-*/out/**/*") if path.is_file()]
    content = gb.read_bytes()
    found = {
        path.stem: path
        for path in built
        if path.stem in HOOKS and path.suffix != ".py" and path.read_bytes() in content
    }
    expect(found.keys() == HOOKS, f"{builds} does not hold its {HOOKS - found.keys()}")
    return list(found.values())


def inspect(trial: Trial) -> None:
    programs = sorted(path for path in trial.unpacked.glob("gb*"))
    listed, allowed = next(rule for system, rule in LIBRARIES.items() if trial.target.endswith(system))
    expected_format = FORMATS["-".join(trial.target.split("-")[:2])]
    headers: dict[str, str] = {}
    with trial.check(
        "both programs and six hooks are for this processor, and need only the system's libraries"
    ):
        expect(len(programs) == 2, programs)
        for path in programs + carried_hooks(trial, programs[0]):
            headers[path.name] = header = tool("llvm-objdump", "--private-headers", path)
            expect(f"file format {expected_format}" in header, f"{path} is not {expected_format}")
            needed = re.findall(listed, header)
            expect(needed and all(re.fullmatch(allowed, name) for name in needed), f"{path} needs {needed}")
    if trial.target.endswith("linux-gnu"):
        with trial.check("none needs a glibc newer than 2.17"):
            expect(headers, "none was read")
            for name, header in headers.items():
                versions = re.findall(r"GLIBC_(\S+)", header)
                newer = [it for it in versions if not it[0].isdigit() or as_numbers(it) > OLDEST_GLIBC]
                expect(versions and not newer, f"{name} needs {newer}")
    if trial.target == "aarch64-apple-darwin":
        with trial.check("each is signed, without which macOS would not load it"):
            unsigned = [name for name, header in headers.items() if "LC_CODE_SIGNATURE" not in header]
            expect(headers and not unsigned, unsigned)


def as_numbers(version: str) -> tuple[int, ...]:
    return tuple(map(int, version.split(".")))
