// Objects of real Node libraries, each holding the secret `s` and the innocent value `i`.
// The arguments are the two, reversed so that no other part of a record holds them.
// Nothing here connects anywhere but to its own server on the loopback.
"use strict";

const http = require("node:http");
const querystring = require("node:querystring");
const url = require("node:url");
const { AzureKeyCredential, AzureNamedKeyCredential } = require("@azure/core-auth");
const { HttpRequest } = require("@smithy/protocol-http");
const { PutParameterCommand } = require("@aws-sdk/client-ssm");
const axios = require("axios");
const dotenv = require("dotenv");
const express = require("express");
const fastify = require("fastify");
const FormData = require("form-data");
const { OAuth2Client } = require("google-auth-library");
const Redis = require("ioredis");
const Joi = require("joi");
const yaml = require("js-yaml");
const knex = require("knex");
const Koa = require("koa");
const { MongoClient } = require("mongodb");
const { ConnectionString } = require("mongodb-connection-string-url");
const mysql = require("mysql2");
const fetch2 = require("node-fetch");
const nodemailer = require("nodemailer");
const pg = require("pg");
const { parse } = require("pg-connection-string");
const qs = require("qs");
const { Sequelize } = require("sequelize");
const { Cookie } = require("tough-cookie");

const ADDRESS = "https://api.example.invalid/v1";
const headers = (s, i) => ({ "X-Api-Key": s, Cookie: `sid=${s}`, "X-Shop": i });
const dsn = (scheme, s, i) => `${scheme}://app:${s}@db.example.invalid:5432/${i}`;

/** What a handler is given for one real request. `serve` makes the listener, which passes that to `take`. */
function received(s, i, serve) {
  return new Promise((resolve) => {
    const take = (subject, response) => {
      resolve(subject);
      response.end();
      server.close();
    };
    const server = http.createServer(serve(take)).listen(0, "127.0.0.1", () => {
      const options = { host: "127.0.0.1", port: server.address().port, path: `/${i}?token=${s}`, agent: false };
      http.get({ ...options, headers: headers(s, i) }, (response) => response.resume());
    });
  });
}

function form(fields) {
  const body = new FormData();
  Object.entries(fields).forEach(([name, value]) => body.append(name, value));
  return body;
}

const refused = (config) => axios({ url: ADDRESS, adapter: (it) => Promise.reject(new axios.AxiosError("refused", "E", it)), ...config }).catch((error) => error);

const CASES = {
  "http request": (s, i) => received(s, i, (take) => take),
  "http rawHeaders": (s, i) => received(s, i, (take) => (request, response) => take(request.rawHeaders, response)),
  "http headersDistinct": (s, i) => received(s, i, (take) => (request, response) => take(request.headersDistinct, response)),
  "http response head": (s, i) => received(s, i, (take) => (_, response) => take(response.writeHead(200, { "Set-Cookie": `sid=${s}`, "X-Shop": i }), response)),
  "express request": (s, i) => received(s, i, (take) => express().use((request, response) => take(request, response))),
  "express response": (s, i) => received(s, i, (take) => express().use((_, response) => take(response.cookie("sid", s), response))),
  "koa context": (s, i) => received(s, i, (take) => new Koa().use((context) => take(context, context.res)).callback()),
  "fastify request": (s, i) => new Promise((resolve) => fastify().get(`/${i}`, async (request) => resolve(request)).inject({ url: `/${i}`, headers: headers(s, i) })),
  "fetch Headers entries": (s, i) => [...new Headers(headers(s, i))],
  "node-fetch Headers": (s, i) => new fetch2.Headers(headers(s, i)).raw(),
  "axios headers": (s, i) => new axios.AxiosHeaders(headers(s, i)),
  "axios defaults": (s, i) => axios.create({ baseURL: `${ADDRESS}/${i}`, auth: { username: "bob", password: s } }).defaults,
  "axios error": (s, i) => refused({ headers: { Authorization: `Token ${s}`, "X-Shop": i } }),
  "axios JSON body": (s, i) => refused({ method: "post", data: { credentials: { phrase: s }, q: i } }),
  "axios proxy": (s, i) => refused({ proxy: { host: i, auth: { username: "bob", password: s } } }),
  URL: (s, i) => new URL(dsn("postgres", s, i)),
  "url.parse": (s, i) => url.parse(dsn("https", s, i)),
  urlToHttpOptions: (s, i) => url.urlToHttpOptions(new URL(dsn("https", s, i))),
  "URLSearchParams entries": (s, i) => [...new URLSearchParams({ client_secret: s, q: i })],
  querystring: (s, i) => querystring.stringify({ next: `/a?token=${s}`, q: i }),
  qs: (s, i) => qs.stringify({ user: { password: s, name: i } }),
  "form-data": (s, i) => form({ password: s, q: i }),
  "form-data buffer": (s, i) => form({ q: i, password: s }).getBuffer(),
  "tough-cookie": (s, i) => Cookie.parse(`sid=${s}; Path=/${i}`),
  "pg Client": (s, i) => new pg.Client(dsn("postgres", s, i)),
  "pg Pool": (s, i) => new pg.Pool({ connectionString: dsn("postgres", s, i) }),
  "pg Query": (s, i) => new pg.Query("INSERT INTO users (name, password) VALUES ($1, $2)", [i, s]),
  "pg-connection-string": (s, i) => parse(dsn("postgres", s, i)),
  "mysql2 pool": (s, i) => mysql.createPool(dsn("mysql", s, i)).config,
  "mysql2 statement": (s, i) => mysql.format("UPDATE users SET ?", [{ name: i, password: s }]),
  "knex statement": (s, i) => knex({ client: "pg" })("users").insert({ name: i, password: s }).toSQL().toNative(),
  Sequelize: (s, i) => new Sequelize(dsn("postgres", s, i)),
  ioredis: (s, i) => new Redis({ host: i, password: s, lazyConnect: true }),
  "ioredis command": (s, i) => new Redis.Command("hset", [i, "password", s]),
  MongoClient: (s, i) => new MongoClient(dsn("mongodb", s, i)),
  "mongodb ConnectionString": (s, i) => new ConnectionString(dsn("mongodb", s, i)).toString(),
  nodemailer: (s, i) => nodemailer.createTransport({ host: i, auth: { user: "bob", pass: s } }),
  "AWS HttpRequest": (s, i) => new HttpRequest({ hostname: i, headers: { "x-amz-security-token": s } }),
  "AWS PutParameterCommand": (s, i) => new PutParameterCommand({ Name: `/${i}/db`, Type: "SecureString", Value: s }),
  "Azure key": (s, i) => [new AzureKeyCredential(s), i],
  "Azure named key": (s, i) => new AzureNamedKeyCredential(i, s),
  "Google OAuth2Client": (s, i) => new OAuth2Client(i, s),
  dotenv: (s, i) => dotenv.parse(`EMAIL_PASS=${s}\nSHOP=${i}`),
  "js-yaml text": (s, i) => yaml.dump({ api_keys: [s], shop: i }),
  "Joi error": (s, i) => Joi.object({ q: Joi.string(), password: Joi.string().min(99) }).validate({ q: i, password: s }).error,
};

function hold(subject, name) {
  throw new ({ [name]: class extends Error {} }[name])();
}

async function main() {
  process.on("uncaughtException", () => {});
  const given = (at) => [...process.argv[at]].reverse().join("");
  for (const name of Object.keys(CASES)) {
    setImmediate(hold, await CASES[name](given(2), given(3)), name);
    await new Promise(setImmediate);
  }
  console.log(Object.keys(CASES).length);
}

main().then(
  () => process.exit(),
  (error) => {
    console.error(error);
    process.exit(1);
  },
);
