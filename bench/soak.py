"""Loads an armed server and its unarmed twin at once, with one request in a hundred failing.

The twins run together on the loopback, so whatever slows one slows the other. Throughput is requests for each second
of the server's processor time, armed over unarmed. In such a flood, the JVM's counts of failures are lower bounds.

Every request carries made-up credentials. The run fails unless each history has a record with values, and none of
those credentials.

    bench/run soak [-- [--seconds N] SERVER...]
"""

from __future__ import annotations

import argparse
import json
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

import common

SERVERS = common.REPO / "bench" / "servers"
FRAMEWORKS = ("fastapi==0.115.6", "uvicorn==0.34.0")
NAMES = ("FastAPI", "Express", "JDK", "Spring")
# They have no shape that a scanner knows, so only their place can give them away.
TOKEN, SESSION, KEY = "vq7hd2mzk4tw9xrb5ncj", "pl3fy8gsa6eu1oik0wdt", "zr5bn9cxm2qh7jv4ktl8"
HEADERS = (f"Authorization: Bearer {TOKEN}", f"Cookie: theme=dark; sid={SESSION}", f"X-Api-Key: {KEY}")
REQUESTS = """local sent = 0
function request() sent = sent + 1; return wrk.format("GET", sent % 100 == 0 and "/gold" or "/team") end
"""
# A JVM that shares two cores is still compiling until then.
WARM_UP_SECONDS = 90
ROUNDS = 10


@dataclass
class Server:
    process: subprocess.Popen[bytes]
    port: int
    requests: int = 0
    resident_mb: list[float] = field(default_factory=list)

    def processor_seconds(self) -> float:
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().rsplit(")", 1)[1].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def weigh(self) -> None:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        self.resident_mb.append(int(re.findall(r"VmRSS:\s+(\d+)", status)[0]) / 1024)


def start(command: common.Argv, variables: dict[str, str], stack: ExitStack) -> Server:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    inherited = {name: value for name, value in os.environ.items() if name != "NODE_ENV"}
    process = subprocess.Popen(
        [*command, str(port)],
        env={**inherited, **variables},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    stack.enter_context(process)
    stack.callback(process.kill)
    while process.poll() is None:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return Server(process, port)
        time.sleep(0.2)
    sys.exit(f"{command} ended before it listened")


def load(servers: list[Server], script: Path, seconds: int) -> None:
    wrk: common.Argv = ["wrk", "--threads=1", "--connections=8", f"--duration={seconds}", "--script", script]
    wrk = [*wrk, *(f"--header={header}" for header in HEADERS)]
    clients = [
        subprocess.Popen([*wrk, f"http://127.0.0.1:{it.port}"], stdout=subprocess.PIPE) for it in servers
    ]
    for server, client in zip(servers, clients, strict=True):
        server.requests += int(re.findall(rb"(\d+) requests in", client.communicate()[0])[0])
        server.weigh()


def spring_jar() -> Path:
    project = SERVERS / "spring"

    def build(folder: Path) -> None:
        shutil.copytree(project, folder, dirs_exist_ok=True)
        common.run(["mvn", "--quiet", "--batch-mode", "package"], cwd=folder)

    sources = [path.read_text() for path in [project / "pom.xml", *sorted(project.rglob("*.java"))]]
    return common.fetched("spring", sources, build) / "target" / "shop.jar"


def commands(name: str, work: Path, exports: dict[str, str]) -> tuple[common.Argv, common.Argv]:
    """What starts a server unarmed, and armed."""
    command: common.Argv
    if name == "FastAPI":
        clean, armed = (common.venv(it, *FRAMEWORKS) / "python" for it in ("soak", "soak-armed"))
        common.run([common.gb(), "on", "--python", armed], env=exports)
        return [clean, SERVERS / "server.py"], [armed, SERVERS / "server.py"]
    if name == "Express":
        modules = common.node_modules("soak", "express@4.21.2")
        command = ["env", f"NODE_PATH={modules}", "node", SERVERS / "server.cjs"]
    elif name == "JDK":
        common.run(["javac", "-g", shutil.copy(SERVERS / "Server.java", work)])
        command = ["java", "-Xms64m", "-Xmx64m", "-Dsun.net.httpserver.nodelay=true", "-cp", work, "Server"]
    else:
        command = ["java", "-Xms128m", "-Xmx128m", "-jar", spring_jar()]
    return command, command


def check(name: str, history: Path) -> None:
    files = {path: path.read_bytes() for path in history.rglob("*") if path.is_file()}
    # A part of a credential is a leak too.
    pieces = [it[at : at + 8].encode() for it in (TOKEN, SESSION, KEY) for at in range(len(it) - 7)]
    for path, content in files.items():
        for at in (content.find(piece) for piece in pieces if piece in content):
            sys.exit(f"{name}: a credential is in {path.name}: {content[max(at - 300, 0) : at + 100]!r}")
    records = [json.loads(content) for path, content in files.items() if path.suffix == ".json"]
    if not any(it["locals"] and not it["is_library"] for record in records for it in record["frames"]):
        sys.exit(f"{name}: none of {len(records)} records has the values of the server's own code")


def soak(name: str, seconds: int, work: Path, stack: ExitStack) -> list[str]:
    history, script = work / "history", work / "requests.lua"
    exports = {**common.exports(), "GB_HOME": str(history)}
    script.write_text(REQUESTS)
    clean_command, armed_command = commands(name, work, exports)
    clean, armed = servers = [start(clean_command, {}, stack), start(armed_command, exports, stack)]
    load(servers, script, min(WARM_UP_SECONDS, seconds))
    warm = {it.port: (it.requests, it.processor_seconds()) for it in servers}
    for _ in range(ROUNDS):
        load(servers, script, max(seconds // ROUNDS, 1))

    def throughput(server: Server) -> float:
        requests, spent = warm[server.port]
        return (server.requests - requests) / (server.processor_seconds() - spent)

    def memory(server: Server) -> str:
        return " → ".join(f"{server.resident_mb[at]:.0f}" for at in (1, ROUNDS // 2, -1))

    ratio = f"{throughput(armed) / throughput(clean):.3f}"
    check(name, history)
    listing = common.run([common.gb(), "list", "--all", "--json"], env=exports)
    counted = sum(failure["count"] for failure in json.loads(listing))
    return [name, f"{armed.requests:,}", f"{counted:,}", ratio, memory(armed), memory(clean)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=600, help="of load on each server, after its warm-up")
    parser.add_argument("servers", nargs="*", metavar="SERVER", help=", ".join(NAMES))
    options = parser.parse_args()
    if unknown := set(options.servers) - set(NAMES):
        parser.error(f"no server is named {', '.join(sorted(unknown))}")
    header = ["Server", "Requests", "Failures counted", "Throughput", "Armed MB", "Unarmed MB"]
    rows = []
    for name in options.servers or NAMES:
        with tempfile.TemporaryDirectory() as folder, ExitStack() as running:
            rows.append(soak(name, options.seconds, Path(folder), running))
        print(*rows[-1], sep="  ", file=sys.stderr, flush=True)
    title = f"{options.seconds} s of load, with the memory after a tenth of it, halfway and at the end"
    common.table(title, header, rows)


if __name__ == "__main__":
    main()
