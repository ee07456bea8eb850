"""Checks that no secret reaches the history, beside sentry-sdk's scrubber.

`tests/corpus` builds objects with real HTTP clients and servers, database drivers, cloud SDKs and settings
libraries. Each object holds a made-up secret and an innocent value. The script makes each object the local of a
failure, and searches every byte of the history. It tries a random secret and one of plain words. It then searches
again with the depth and item limits raised, since a limit hides whatever it cuts off.

The run fails if a secret leaks, or if fewer than 98% of the innocent values are kept. `tests/run` runs it too.
The rules were written with this corpus in view, so the result is no estimate for other libraries.
"""

from __future__ import annotations

import json
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import common
from registries import maven_class_path

CORPUS = common.REPO / "tests" / "corpus"
SECRETS = ["q7Zk41Xw9mT2vLpR", "velvetmarmalade"]
INNOCENT = "lisbon"
RAISED_LIMITS = {"GB_MAX_DEPTH": "8", "GB_MAX_ITEMS": "100"}
PYTHON = """aiohttp==3.11.11 attrs==24.3.0 azure-storage-blob==12.24.0 boto3==1.35.90 django==5.1.4 flask==3.1.0
google-auth==2.37.0 httpx==0.28.1 kombu==5.4.2 pika==1.3.2 psycopg[binary]==3.2.3 pydantic-settings==2.7.1
pymongo==4.10.1 pymysql==1.1.1 pyyaml==6.0.2 redis==5.2.1 requests==2.32.3 sentry-sdk==2.19.2 sqlalchemy==2.0.36
starlette==0.41.3 tornado==6.4.2""".split()
NODE = """@aws-sdk/client-ssm@3.716.0 @azure/core-auth@1.9.0 @smithy/protocol-http@4 axios@1 dotenv@16 express@5 fastify@5
form-data@4 google-auth-library@9 ioredis@5 joi@17 js-yaml@4 knex@3 koa@2 mongodb@6 mysql2@3 node-fetch@2 nodemailer@6
pg@8 qs@6 sequelize@6 tough-cookie@5""".split()
JVM = """com.fasterxml.jackson.core:jackson-databind:2.18.2 com.google.code.gson:gson:2.11.0
com.squareup.okhttp3:okhttp:4.12.0 com.zaxxer:HikariCP:5.1.0 io.netty:netty-codec-http:4.1.115.Final
org.apache.httpcomponents.client5:httpclient5:5.4.1 org.apache.tomcat.embed:tomcat-embed-core:10.1.34
org.mongodb:mongodb-driver-core:5.2.1 org.postgresql:postgresql:42.7.4 org.springframework:spring-web:6.2.1
redis.clients:jedis:5.2.0 software.amazon.awssdk:auth:2.57.6""".split()


@dataclass
class Score:
    objects: set[str] = field(default_factory=set)
    leaked: set[str] = field(default_factory=set)
    lost: set[str] = field(default_factory=set)

    def add(self, name: str, stored: str, secret: str, has_usual_limits: bool = True) -> None:
        self.objects.add(name)
        if secret in stored:
            self.leaked.add(name)
        if INNOCENT not in stored and has_usual_limits:
            self.lost.add(name)

    def row(self, title: str) -> list[object]:
        return [title, len(self.objects), len(self.leaked), len(self.objects) - len(self.lost)]


def with_gb(command: common.Argv, variables: dict[str, str]) -> Score:
    score = Score()
    for secret, limits in [(secret, limits) for secret in SECRETS for limits in ({}, RAISED_LIMITS)]:
        with tempfile.TemporaryDirectory() as history:
            settings = {**variables, **limits, "GB_HOME": history, "GB_LOCALS": "1"}
            made = int(common.run([*command, secret[::-1], INNOCENT[::-1]], CORPUS, settings))
            records = [path.read_text() for path in Path(history).glob("errors/*/*.json")]
            if sum('"subject"' in record for record in records) != made:
                sys.exit(f"{command[0]} made {made} objects, and not each has a record with its value")
            for stored in records:
                record = json.loads(stored)
                name = record["thread"] if record["language"] == "java" else record["exception"]["type"]
                score.add(name, stored, secret, not limits)
            score.leaked |= {"the index"} if secret in Path(history, "index.jsonl").read_text() else set()
    return score


def with_sentry(command: common.Argv) -> Score:
    score = Score()
    for secret in SECRETS:
        arguments = [secret[::-1], INNOCENT[::-1], "sentry"]
        *events, _ = common.run([*command, *arguments], CORPUS, {"GB_DISABLE": "1"}).splitlines()
        for event in events:
            score.add(json.loads(event)["type"], event, secret)
    return score


def main(classes: str) -> None:
    armed = {**common.exports(), "NODE_PATH": str(common.node_modules("corpus", *NODE))}
    python = common.venv("corpus", *PYTHON) / "python"
    common.run([common.gb(), "on", "--python", python], env=armed)
    jars = maven_class_path("corpus", JVM)
    common.run(["javac", "-g", "-nowarn", "-proc:none", "-d", classes, "-cp", jars, CORPUS / "Objects.java"])
    commands: dict[str, common.Argv] = {
        "Python": [python, "-B", "objects.py"],
        "Node": ["node", "objects.cjs"],
        "JVM": ["java", "-cp", f"{classes}:{jars}", "Objects"],
    }
    scores = {runtime: with_gb(command, armed) for runtime, command in commands.items()}
    rows = [score.row(f"gb, {runtime}") for runtime, score in scores.items()]
    rows.append(with_sentry(commands["Python"]).row("sentry-sdk with its recursive scrubber, Python"))
    common.table("Redaction", ["", "Objects", "Secrets leaked", "Innocent values kept"], rows)
    leaked, lost = (
        sorted(name for it in scores.values() for name in getattr(it, kind)) for kind in ("leaked", "lost")
    )
    print(f"Leaked: {leaked}\nInnocent values lost: {lost}")
    sys.exit(bool(leaked) or len(lost) > 0.02 * sum(len(score.objects) for score in scores.values()))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(folder)
