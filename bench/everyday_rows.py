"""The rows of `everyday.py`. Each function prepares a copy of its runtime's scenarios."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import common

PYTHON = """aiohttp==3.11.11 bottle==0.13.2 django==5.1.4 falcon==4.0.2 fastapi==0.115.6 flask==3.1.0 ipython==8.31.0
litestar==2.14.0 loguru==0.7.3 pyramid==2.0.2 pytest==8.3.4 quart==0.20.0 sentry-sdk==2.19.2 setuptools==75.6.0
sniffio==1.3.1 structlog==24.4.0 tornado==6.4.2 uvicorn==0.34.0"""
PYTHON_SCENARIOS = """bare_wsgi bare_asgi flask_handler flask_view django_middleware fastapi_handler falcon_handler
bottle_plugin pyramid_view quart_handler litestar_handler aiohttp_middleware tornado_handler logging_without_traceback
loguru_exception structlog_exception print_exc print_format_exc exit_while_handling ipython_cell"""
PYTHON_SENTRY = """import json, os, sentry_sdk
class Kept(sentry_sdk.transport.Transport):
    def capture_envelope(self, envelope):
        if envelope.get_event():
            open(os.environ["EVENTS"], "a").write(json.dumps(envelope.get_event(), default=str) + "\\n")
sentry_sdk.init("http://key@localhost/1", transport=Kept)
"""
NODE = """@hapi/hapi@21 @hono/node-server@1 @nestjs/common@11 @nestjs/core@11 @nestjs/platform-express@11 @sentry/node@9
bunyan@2 express@5 fastify@5 hono@4 jest@30 koa@3 mocha@12 next@15 pino@10 react@19 react-dom@19 reflect-metadata@0.2
rxjs@7 ts-node@10 typescript@5 vitest@4 winston@3"""
NODE_SCENARIOS = """bare_http express_middleware express_middleware_logs fastify fastify_logs koa hono hapi console_error
pino winston bunyan unknown_logger catch_and_exit catch_and_exit_code"""
NODE_SENTRY = """require("@sentry/node").init({ dsn: "http://key@localhost/1", includeLocalVariables: true,
  transport: () => ({ flush: async () => true, async send([, items]) {
    for (const [{ type }, item] of items) if (type === "event") require("fs").appendFileSync(process.env.EVENTS, JSON.stringify(item) + "\\n");
  } }) });
"""
NEXT = """sh -c 'cd next; ../node_modules/.bin/next {} -H 127.0.0.1 -p 39117 & server=$!
for try in $(seq 60); do sleep 1; curl -s -I 127.0.0.1:39117/absent && break; done
curl -s 127.0.0.1:39117/orders/21; sleep 1; kill $server; wait' >/dev/null"""
PHP_SERVER = """sh -c 'php -S 127.0.0.1:39118 index.php & server=$!; sleep 1
for path in absent handler; do curl -s -w %{http_code} 127.0.0.1:39118/$path; done; kill $server'"""


@dataclass
class Row:
    name: str
    command: str
    # Whether it prints the same each time, with no clock or seed.
    is_steady: bool = True


@dataclass
class Setup:
    rows: list[Row]
    variables: dict[str, str] = field(default_factory=dict)
    sentry: dict[str, str] = field(default_factory=dict)
    needs_runner: bool = False


def named(command: str, scenarios: str) -> list[Row]:
    return [Row(name.replace("_", " "), f"{command} {name}") for name in scenarios.split()]


def python(folder: Path) -> Setup:
    program = common.venv("everyday", *PYTHON.split()) / "python"
    (folder.parent / "sitecustomize.py").write_text(PYTHON_SENTRY)
    rows = [*named(f"{program} main.py", PYTHON_SCENARIOS), Row("pytest", f"{program} -m pytest", False)]
    return Setup(rows, sentry={"PYTHONPATH": str(folder.parent)}, needs_runner=True)


def node(folder: Path) -> Setup:
    common.run(["cp", "--archive", "--link", common.node_modules("everyday", *NODE.split()), folder])
    (folder / "node_modules/sentry.cjs").write_text(NODE_SENTRY)
    (folder / "tsconfig.json").write_text('{ "compilerOptions": { "module": "commonjs", "types": [] } }')
    tools = {"jest": "", "vitest": "run", "mocha": "cart.mocha.cjs", "ts-node": "main.ts"}
    rows = [
        *named("node main.cjs", NODE_SCENARIOS),
        Row("NestJS", "node main.cjs nest", False),
        Row("Next.js, next dev", NEXT.format("dev"), False),
        *(Row(tool, f"node_modules/.bin/{tool} {words}", False) for tool, words in tools.items()),
    ]
    sentry = {"NODE_OPTIONS": f"--require {folder}/node_modules/sentry.cjs"}
    return Setup(rows, {"NEXT_TELEMETRY_DISABLED": "1"}, sentry)


def jvm(folder: Path) -> Setup:
    def java(container: str) -> str:
        return f"java -cp 'target/classes:target/{container}/*' shop.Main"

    rows = []
    for container in ["tomcat", "jetty", "undertow"]:
        copy = [
            "dependency:copy-dependencies",
            f"-DoutputDirectory=target/{container}",
            f"-Dcontainer={container}",
        ]
        common.run(["mvn", "--quiet", "compile", *copy], cwd=folder)
        rows += [
            Row(f"Spring Boot on {container}, {it}", f"{java(container)} {it}")
            for it in ["unhandled", "handler"]
        ]
    rows += named(java("tomcat"), "printStackTrace CompletableFuture ForkJoinPool")
    rows.append(Row("slf4j", f"{java('tomcat')} slf4j", False))
    create = [
        "micromamba",
        "create",
        "--quiet",
        "--yes",
        "--override-channels",
        "--channel",
        "conda-forge",
        "gradle",
    ]
    gradle = (
        common.fetched("gradle", create, lambda into: common.run([*create, "--prefix", into / "tools"]))
        / "tools"
    )
    path = {"PATH": f"{os.environ['PATH']}{os.pathsep}{gradle}/bin"}
    tests = [
        Row("TestNG under Maven", "mvn test", False),
        Row("TestNG under Gradle", "gradle --no-daemon test", False),
    ]
    return Setup(rows + tests, path)


def go(folder: Path) -> Setup:
    common.run(["go", "get", "github.com/gin-gonic/gin@v1.10.0"], cwd=folder)
    commands = {it: f"run -tags gin . {it}" for it in ["net/http", "middleware", "gin", "log.Fatal", "panic"]}
    commands |= {f"go test, {it}": f"test -run {it}" for it in ["Error", "Fatal", "Panic"]}
    rows = [Row(name, f"go {command}", command.startswith("run")) for name, command in commands.items()]
    return Setup(rows, needs_runner=True)


def rust(folder: Path) -> Setup:
    (folder / "Cargo.toml.in").rename(folder / "Cargo.toml")
    rows = [Row("a tokio task", "cargo run dropped"), Row("main returning Err", "cargo run Err")]
    return Setup([*rows, Row("cargo test", "cargo test -- --skip rates", False)], needs_runner=True)


def ruby(_: Path) -> Setup:
    tests = [Row("minitest", "ruby main.rb minitest", False), Row("RSpec", "rspec cart_spec.rb", False)]
    return Setup(named("ruby main.rb", "rack sinatra rails logger abort") + tests)


def php(_: Path) -> Setup:
    rows = [Row("php -S", PHP_SERVER), Row("error_log", "php index.php error_log")]
    return Setup([*rows, Row("PHPUnit", "phpunit CartTest.php", False)])


def cpp(folder: Path) -> Setup:
    common.run(["cmake", "-B", "build", "-DCMAKE_BUILD_TYPE=Debug"], cwd=folder)
    common.run(["cmake", "--build", "build"], cwd=folder)
    rows = [
        Row("GoogleTest", "build/cart_test --gtest_print_time=0"),
        Row("ctest", "ctest --test-dir build", False),
    ]
    return Setup(rows, needs_runner=True)


RUNTIMES: dict[str, Callable[[Path], Setup]] = {
    it.__name__: it for it in [python, node, jvm, go, rust, ruby, php, cpp]
}
