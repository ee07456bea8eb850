// A request, as a card names it.
"use strict";

const { isObject, own, plain } = require("./values.cjs");

/** @typedef {{method: string, target: string, status: number, route?: string}} Request */

const LONGEST_TARGET = 8000;
/** The keys that lead from a request, or from a framework's object around it, to its route. */
const ROUTES = [
  ["route", "path"], // Express
  ["fastify.context", "config", "url"],
  ["_matchedRoute"], // Koa's router
  ["_route", "path"], // hapi
];

/** @param {unknown} holder @param {string} key A name, or the description of a symbol. */
function step(holder, key) {
  if (!isObject(holder)) return undefined;
  const symbol = Object.getOwnPropertySymbols(holder).find((it) => it.description === key);
  return Object.getOwnPropertyDescriptor(holder, symbol ?? key)?.value;
}

/** @param {import("node:http").ServerResponse} response @param {number} status @param {unknown[]} nearby What the answering code holds. @returns {Request} */
function requestOf({ req: incoming }, status, nearby) {
  const text = (/** @type {string[]} */ ...keys) => keys.map((key) => plain(incoming, key)).find((it) => typeof it === "string") ?? "";
  const target = text("originalUrl", "url").slice(0, LONGEST_TARGET);
  const wraps = (/** @type {object} */ holder) => [own(holder, "raw"), own(holder, "req"), step(own(holder, "raw"), "req")].includes(incoming);
  const holders = [incoming, ...nearby.filter(isObject).filter(wraps)];
  const route = holders.flatMap((holder) => ROUTES.map((keys) => keys.reduce(step, /** @type {unknown} */ (holder)))).find((it) => typeof it === "string");
  return { method: text("method"), target, status, route };
}

module.exports = { requestOf };
//# sourceURL=galaxy-brain:request.cjs
