// Node heads a fatal rejection with the source line where its error was made, which V8 finds in the
// error's stack until that has been turned into text. The inspector does so at every pause, and Node would
// then quote a line of its own. So we give Node the heading, in the private slot where it looks first.
"use strict";

const { isNativeError } = require("node:util").types;
const { printedFrames } = require("./errors.cjs");
const { parseStack } = require("./places.cjs");
const { className, plain } = require("./values.cjs");

/** @typedef {import("./inspector.cjs").Inspector} Inspector */

const LONGEST_UNDERLINE = 1020;

/** Node's key for the slot, from the scope of one of its own functions. @param {Inspector} inspector @returns {symbol} */
function headingKey({ ask, fetch }) {
  /** @param {any} described @returns {any[]} */
  const inside = ({ objectId }) => Object.values(ask("Runtime.getProperties", { objectId, ownProperties: true })).flat();
  const { result } = ask("Runtime.evaluate", { expression: "process._linkedBinding", silent: true });
  const scopes = inside(result).find(({ name }) => name === "[[Scopes]]").value;
  const closures = inside(scopes).filter(({ value }) => value?.subtype === "internal#scope" && value.description !== "Global");
  const found = closures.flatMap(({ value }) => inside(value)).find(({ name }) => name === "internalBinding");
  const [internalBinding] = /** @type {any[]} */ (fetch([found.value]));
  return internalBinding("util").privateSymbols.arrow_message_private_symbol;
}

/** As Node's `GetErrorSource`, which counts bytes. @param {string} line @param {number} column */
function underline(line, column) {
  const before = [...Buffer.from(line).subarray(0, column - 1)].map((byte) => (byte === 9 ? "\t" : " "));
  return `${before.join("")}^`.slice(0, LONGEST_UNDERLINE);
}

/** @param {any} error @param {Inspector} inspector */
function restoreHeading(error, inspector) {
  // These have read their own stack, and so have Node's line unobserved too.
  const isFormatted = className(error) === "DOMException" ? process.version.startsWith("v20.") : !isNativeError(error);
  if (isFormatted || plain(error, "code") === "ERR_ASSERTION") return;
  const [place] = parseStack(printedFrames(error));
  if (!place?.line || !place.column) return;
  inspector.turnOn();
  inspector.pauseOn("none");
  const line = inspector.sourceOf(place.file)?.split(/\r\n|[\n\r\u2028\u2029]/)[place.line - 1];
  // A stack that a source map has rewritten no longer names what V8 ran.
  if (line === undefined || (process.sourceMapsEnabled && require("node:module").findSourceMap(place.file))) return;
  // A parser's error points into what it parsed, and keeps that place.
  if (className(error) === "SyntaxError" && !line.startsWith("new ", place.column - 1)) return;
  /** @type {any} */ (error)[headingKey(inspector)] ??= `${place.url}:${place.line}\n${line}\n${underline(line, place.column)}\n`;
}

module.exports = { restoreHeading };
//# sourceURL=galaxy-brain:heading.cjs
