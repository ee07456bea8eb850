// Loggers that write past the console. Each function gets the exports of the file that `adapters.cjs` names.
"use strict";

const { heard } = require("./lines.cjs");
const { swallow } = require("./log.cjs");
const observer = require("./observer.cjs");
const { own, plain } = require("./values.cjs");
const { precede, whenAsked } = require("./wrapping.cjs");

const NUMBERED = ["trace", "trace", "debug", "info", "warn", "error", "fatal"];
const SEVERE = ["error", "fatal", "crit", "alert", "emerg"];

/** @param {unknown} level A name, or a number on the scale of pino and bunyan. @param {unknown} message @param {unknown[]} details */
function said(level, message, details) {
  if (observer.isTool()) return;
  const name = typeof level === "number" ? (NUMBERED[Math.floor(level / 10)] ?? "fatal") : typeof level === "string" ? level : "";
  const isSevere = SEVERE.includes(name);
  try {
    heard(name, isSevere ? [message ?? "", ...details] : [message ?? ""], isSevere ? "logging" : undefined);
  } catch (error) {
    swallow(error, "looking at a logged line");
  }
}

/** @param {any} tools */
function pino(tools) {
  precede(tools, "asJson", (fields, message, level) => said(level, message, [fields]));
}

/** @param {any} Logger */
function bunyan(Logger) {
  precede(Logger.prototype, "_emit", (/** @type {any} */ entry, onlyFormats) => onlyFormats || said(own(entry, "level"), own(entry, "msg"), [entry]));
}

/** Formats find their caller by its depth in the stack, so we must not be in it. @param {any} Logger */
function winston(Logger) {
  whenAsked(Logger.prototype, "_transform", (logger) => {
    const entry = logger._transformState?.writechunk;
    if (!entry || logger.silent) return;
    const extra = entry[Symbol.for("splat")];
    said(plain(entry, "level"), plain(entry, "message"), [...(Array.isArray(extra) ? extra : []), entry]);
  });
}

module.exports = { bunyan, pino, winston };
//# sourceURL=galaxy-brain:loggers.cjs
