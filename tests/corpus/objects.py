"""Objects of real Python libraries, each holding the secret `s` and the innocent value `i`.

The arguments are the two, reversed so that no other part of a record holds them, and `sentry` to print
what sentry-sdk would send. Nothing here connects anywhere.
"""

import argparse
import base64
import configparser
import dataclasses
import email.message
import http.cookies
import io
import json
import logging
import sqlite3
import subprocess
import sys
import urllib.parse
import urllib.request
import xml.etree.ElementTree as xml

import aiohttp
import attrs
import azure.core.credentials
import azure.storage.blob
import boto3
import botocore.awsrequest
import botocore.credentials
import django.conf
import django.http
import django.test
import flask
import google.oauth2.credentials
import httpx
import kombu
import pika
import psycopg.conninfo
import pydantic
import pydantic_settings
import pymongo
import pymongo.uri_parser
import pymysql
import redis
import requests
import sqlalchemy
import sqlalchemy.orm
import starlette.datastructures
import starlette.requests
import tornado.httpclient
import tornado.httputil
import urllib3
import werkzeug.datastructures
import werkzeug.test
import yaml
import yarl

django.conf.settings.configure(ALLOWED_HOSTS=["*"])
URL = "https://api.example.invalid/v1"


@dataclasses.dataclass
class Database:
    host: str
    unlock: str = dataclasses.field(repr=False)


@attrs.define
class Device:
    owner: str
    unlock: str = attrs.field(repr=False)


class Account(pydantic.BaseModel):
    owner: str
    unlock: str = pydantic.Field(repr=False)


class Login(pydantic.BaseModel):
    age: int
    password: str = pydantic.Field(min_length=99)


class Settings(pydantic_settings.BaseSettings):
    region: str
    vendor: pydantic.SecretStr = ""
    email_pass: str = ""


def raised(work):
    try:
        work()
    except Exception as error:
        return error


def ini(text):
    parser = configparser.ConfigParser()
    parser.read_string(text)
    return dict(parser["db"])


def mail(headers):
    message = email.message.Message()
    for name, value in headers.items():
        message[name] = value
    return message


def changed(subject, **fields):
    for name, value in fields.items():
        setattr(subject, name, value)
    return subject


def failed_insert(s, i):
    table = sqlalchemy.table("absent", sqlalchemy.column("name"), sqlalchemy.column("password"))
    connection = sqlalchemy.create_engine("sqlite://").connect()
    return raised(lambda: connection.execute(table.insert().values(name=i, password=s)))


def rows(s, i):
    cursor = sqlite3.connect(":memory:").execute("SELECT ? AS name, ? AS password", (i, s))
    return {"columns": [column[0] for column in cursor.description], "rows": cursor.fetchall()}


def headers(s, i):
    return {"X-Api-Key": s, "X-Shop": i}


def dsn(scheme, s, i):
    return f"{scheme}://app:{s}@db.example.invalid:5432/{i}"


def scope(s, i):
    pairs = [(b"cookie", f"sid={s}".encode()), (b"x-shop", i.encode())]
    return {"type": "http", "method": "GET", "path": "/", "query_string": b"", "headers": pairs}


CASES = {
    "requests Request": lambda s, i: requests.Request("GET", URL, headers=headers(s, i)),
    "requests auth tuple": lambda s, i: requests.Request("GET", f"{URL}/{i}", auth=("bob", s)),
    "requests prepared query": lambda s, i: requests.Request(
        "GET", URL, params={"api_key": s, "q": i}
    ).prepare(),
    "requests prepared form": lambda s, i: requests.Request(
        "POST", URL, data={"password": s, "q": i}
    ).prepare(),
    "requests prepared JSON": lambda s, i: requests.Request(
        "POST", URL, json={"api_keys": [s], "q": i}
    ).prepare(),
    "requests multipart": lambda s, i: requests.Request(
        "POST", URL, files={"password": (None, s), "q": (None, i)}
    ).prepare(),
    "requests headers": lambda s, i: requests.structures.CaseInsensitiveDict(headers(s, i)),
    "requests HTTPBasicAuth": lambda s, i: requests.auth.HTTPBasicAuth(i, s),
    "requests Session": lambda s, i: changed(requests.Session(), headers=headers(s, i)),
    "requests proxies": lambda s, i: changed(requests.Session(), proxies={"https": dsn("http", s, i)}),
    "requests cookie": lambda s, i: requests.cookies.create_cookie("sid", s, domain=i),
    "httpx Headers": lambda s, i: httpx.Headers(headers(s, i)),
    "httpx URL": lambda s, i: httpx.URL(dsn("postgres", s, i)),
    "httpx Request": lambda s, i: httpx.Request("GET", f"{URL}/{i}", headers=headers(s, i)),
    "httpx form": lambda s, i: httpx.Request("POST", URL, data={"client_secret": s, "q": i}),
    "httpx QueryParams": lambda s, i: httpx.QueryParams({"access_token": s, "q": i}),
    "httpx Client": lambda s, i: httpx.Client(base_url=f"{URL}/{i}", headers=headers(s, i), trust_env=False),
    "httpx DigestAuth": lambda s, i: httpx.DigestAuth(i, s),
    "httpx Proxy": lambda s, i: httpx.Proxy(dsn("http", s, i)),
    "urllib3 headers": lambda s, i: urllib3.HTTPHeaderDict(headers(s, i)),
    "urllib3 Url": lambda s, i: urllib3.util.parse_url(dsn("https", s, i)),
    "urllib urlparse": lambda s, i: urllib.parse.urlparse(dsn("postgres", s, i)),
    "urllib parse_qsl": lambda s, i: urllib.parse.parse_qsl(f"token={s}&q={i}"),
    "urllib Request": lambda s, i: urllib.request.Request(URL, headers=headers(s, i)),
    "email Message": lambda s, i: mail({"Authorization": f"Token {s}", "X-Shop": i}),
    "http SimpleCookie": lambda s, i: [http.cookies.SimpleCookie(f"sid={s}").output(), i],
    "aiohttp BasicAuth": lambda s, i: aiohttp.BasicAuth(i, s),
    "aiohttp FormData": lambda s, i: aiohttp.FormData({"password": s, "q": i}),
    "statement and parameters": lambda s, i: ("UPDATE users SET name = ?, password = ?", [i, s]),
    "Redis command": lambda s, i: [redis.Connection().pack_command("GET", i), ("AUTH", "app", s)],
    "yarl URL": lambda s, i: yarl.URL(dsn("amqp", s, i)),
    "werkzeug Headers": lambda s, i: werkzeug.datastructures.Headers(headers(s, i)),
    "werkzeug MultiDict": lambda s, i: werkzeug.datastructures.MultiDict({"password": s, "q": i}),
    "werkzeug Authorization": lambda s, i: werkzeug.datastructures.Authorization(
        "basic", {"username": i, "password": s}
    ),
    "werkzeug Request": lambda s, i: werkzeug.test.EnvironBuilder(
        f"/{i}", headers=headers(s, i)
    ).get_request(),
    "flask Config": lambda s, i: flask.Config(".", {"SECRET_KEY": s, "SHOP": i}),
    "flask session": lambda s, i: flask.sessions.SecureCookieSession({"csrf_token": s, "page": i}),
    "django request": lambda s, i: django.test.RequestFactory().get(f"/{i}", headers=headers(s, i)),
    "django QueryDict": lambda s, i: django.http.QueryDict(f"password={s}&q={i}"),
    "django response": lambda s, i: django.http.JsonResponse({"refresh_token": s, "q": i}),
    "starlette Headers": lambda s, i: starlette.datastructures.Headers(headers(s, i)),
    "starlette Request": lambda s, i: starlette.requests.Request(scope(s, i)),
    "starlette Secret": lambda s, i: [starlette.datastructures.Secret(s), i],
    "starlette FormData": lambda s, i: starlette.datastructures.FormData({"password": s, "q": i}),
    "tornado HTTPHeaders": lambda s, i: tornado.httputil.HTTPHeaders(headers(s, i)),
    "tornado HTTPRequest": lambda s, i: tornado.httpclient.HTTPRequest(f"{URL}/{i}", auth_password=s),
    "psycopg conninfo": lambda s, i: psycopg.conninfo.make_conninfo(password=s, dbname=i),
    "pymysql Connection": lambda s, i: pymysql.Connection(user=i, password=s, defer_connect=True),
    "sqlalchemy URL": lambda s, i: sqlalchemy.make_url(dsn("postgresql", s, i)),
    "sqlalchemy Engine": lambda s, i: sqlalchemy.create_engine(dsn("mysql+pymysql", s, i)),
    "sqlalchemy Session": lambda s, i: sqlalchemy.orm.Session(
        sqlalchemy.create_engine(dsn("mysql+pymysql", s, i))
    ),
    "sqlalchemy error": failed_insert,
    "sqlalchemy message": lambda s, i: str(failed_insert(s, i)),
    "sqlite3 rows": rows,
    "redis Redis": lambda s, i: redis.Redis(username=i, password=s),
    "redis Connection": lambda s, i: redis.Connection(host=i, password=s),
    "pymongo parse_uri": lambda s, i: pymongo.uri_parser.parse_uri(dsn("mongodb", s, i)),
    "pika URLParameters": lambda s, i: pika.URLParameters(dsn("amqp", s, i)),
    "kombu Connection": lambda s, i: kombu.Connection(dsn("amqp", s, i)),
    "botocore Credentials": lambda s, i: botocore.credentials.Credentials("id", s, s + "2", method=i),
    "botocore AWSRequest": lambda s, i: botocore.awsrequest.AWSRequest(
        "GET", f"{URL}/{i}", {"X-Amz-Security-Token": s}
    ),
    "boto3 Session": lambda s, i: boto3.Session("id", s, region_name=i),
    "SSM parameter": lambda s, i: {
        "Parameters": [{"Name": "db_password", "Value": s}, {"Name": "a", "Value": i}]
    },
    "azure key": lambda s, i: [azure.core.credentials.AzureKeyCredential(s), i],
    "azure named key": lambda s, i: azure.core.credentials.AzureNamedKeyCredential(i, s),
    "azure blob client": lambda s, i: azure.storage.blob.BlobServiceClient.from_connection_string(
        f"AccountName={i};AccountKey={s};EndpointSuffix=example.invalid"
    ),
    "google Credentials": lambda s, i: google.oauth2.credentials.Credentials(
        s, client_secret=s + "2", token_uri=f"{URL}/{i}"
    ),
    "pydantic settings": lambda s, i: Settings(region=i, vendor=s),
    "pydantic EMAIL_PASS": lambda s, i: Settings(region=i, email_pass=s),
    "pydantic repr=False": lambda s, i: Account(owner=i, unlock=s),
    "pydantic message": lambda s, i: str(raised(lambda: Login(age=i, password=s))),
    "pydantic errors": lambda s, i: raised(lambda: Login(age=i, password=s)).errors(),
    "dataclass repr=False": lambda s, i: Database(i, s),
    "attrs repr=False": lambda s, i: Device(i, s),
    "configparser": lambda s, i: ini(f"[db]\npassword = {s}\nname = {i}"),
    "argparse Namespace": lambda s, i: argparse.Namespace(api_token=s, shop=i),
    "yaml text": lambda s, i: yaml.dump(
        {"env": [{"name": "DB_PASS", "value": s}, {"name": "A", "value": i}]}
    ),
    "json stream": lambda s, i: io.StringIO(json.dumps({"auth": {"phrase": s}, "q": i})).getvalue(),
    "xml text": lambda s, i: xml.tostring(xml.Element("add", key="ApiKey", value=s, shop=i)),
    "subprocess error": lambda s, i: subprocess.CalledProcessError(1, ["mysql", f"-p{s}", i]),
    "subprocess message": lambda s, i: str(subprocess.CalledProcessError(1, ["curl", "-u", f"bob:{s}", i])),
    "Basic header": lambda s, i: {"Proxy-Authorization": base64.b64encode(s.encode()) + s.encode(), "q": i},
}


def hold(subject, case):
    raise type(case, (Exception,), {})


def fail(subject, case, report):
    try:
        hold(subject, case)
    except Exception:
        report(case)


def main():
    logging.basicConfig(handlers=[logging.NullHandler()])
    report = logging.exception
    if "sentry" in sys.argv:
        import sentry_sdk
        import sentry_sdk.scrubber

        class Printer(sentry_sdk.Transport):
            def capture_envelope(self, envelope):
                print(json.dumps(envelope.get_event()["exception"]["values"][-1]))

        scrubber = sentry_sdk.scrubber.EventScrubber(recursive=True)
        sentry_sdk.init(
            "http://key@localhost/1", transport=Printer, event_scrubber=scrubber, default_integrations=False
        )

        def report(_):
            sentry_sdk.capture_exception()

    for case, make in CASES.items():
        fail(make(sys.argv[1][::-1], sys.argv[2][::-1]), case, report)
    print(len(CASES))


main()
