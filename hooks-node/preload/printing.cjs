// What the program prints: the console, and text that it writes to stderr itself.
"use strict";

const { heard } = require("./lines.cjs");
const { swallow } = require("./log.cjs");
const observer = require("./observer.cjs");

const [major, minor] = process.versions.node.split(".").map(Number);
const HAS_CHANNELS = observer.IS_NODE && (major >= 24 || (major === 22 && minor >= 14));
const LEVELS = /** @type {const} */ (["log", "info", "warn", "error"]);
const FRAME = "\n    at ";

/** The console is about to write what we have already looked at. */
let expectsEcho = false;

/** @param {(typeof LEVELS)[number]} level @param {unknown[]} parts */
function said(level, parts) {
  try {
    if (observer.isTool()) return;
    expectsEcho = level === "warn" || level === "error";
    heard(level === "log" ? "" : level, parts, level === "error" ? "logging" : level === "log" ? "print" : undefined);
  } catch (error) {
    swallow(error, "looking at a line of the console");
  }
}

/** @param {unknown} text */
function written(text) {
  try {
    const isNew = !expectsEcho;
    expectsEcho = false;
    // Bytes are most often another process's, passed on.
    if (isNew && typeof text === "string" && text.includes(FRAME) && !observer.isTool()) heard("", [text], "print");
  } catch (error) {
    swallow(error, "looking at stderr");
  }
}

/** Node makes the stream when it is first asked for. */
function watchStderr() {
  const original = Object.getOwnPropertyDescriptor(process, "stderr");
  if (!original?.get || !original.configurable) return;
  function get() {
    const stream = original?.get?.call(process);
    if (Object.getOwnPropertyDescriptor(process, "stderr")?.get === get) Object.defineProperty(process, "stderr", { ...original });
    if (Object.hasOwn(stream, "write")) return stream;
    /** @type {ProxyHandler<Function>} */
    const listening = {
      apply(_, self, given) {
        written(given[0]);
        return Reflect.apply(Object.getPrototypeOf(stream).write, self, given);
      },
    };
    return Object.defineProperty(stream, "write", { value: new Proxy(stream.write, listening), writable: true, configurable: true });
  }
  Object.defineProperty(process, "stderr", { ...original, get });
}

function watch() {
  for (const level of LEVELS) {
    if (HAS_CHANNELS) {
      require("node:diagnostics_channel").subscribe(`console.${level}`, (parts) => said(level, /** @type {unknown[]} */ (parts)));
    } else {
      console[level] = new Proxy(console[level], {
        apply(original, self, parts) {
          said(level, parts);
          return Reflect.apply(original, self, parts);
        },
      });
    }
  }
  if (observer.IS_NODE) watchStderr();
}

module.exports = { watch };
//# sourceURL=galaxy-brain:printing.cjs
