// A line that is logged or printed: the last ones are kept, and one may report an error.
"use strict";

const { isNativeError, isProxy } = require("node:util").types;
const observer = require("./observer.cjs");

const LINES_KEPT = 20;
const PARTS_KEPT = 8;
/** Longer than a record keeps, so that redaction sees a secret whole. */
const LONGEST_PART = 2000;
const FRAME = "\n    at ";
/** Where people put an error in an object that they log. */
const ERROR_KEYS = ["err", "error", "exception", "e", "cause", "message", "stack"];

/** @type {string[][]} */
const kept = [];

/** @param {unknown} value @returns {value is object} */
const isReadable = (value) => typeof value === "object" && value !== null && !isProxy(value);

/** @param {unknown} part */
function textOf(part) {
  // A slice would keep the whole string alive.
  if (typeof part === "string") return part.length > LONGEST_PART ? [...part.slice(0, LONGEST_PART)].join("") : part;
  return Object(part) === part || typeof part === "bigint" ? "…" : String(part);
}

/** @param {unknown[]} parts @returns {unknown} An error, or else a text with a stack in it. */
function errorAmong(parts) {
  const inside = parts.filter(isReadable).flatMap((part) => ERROR_KEYS.map((key) => Object.getOwnPropertyDescriptor(part, key)?.value));
  const all = [...parts, ...inside];
  const nested = inside.filter(isReadable).map((part) => Object.getOwnPropertyDescriptor(part, "stack")?.value);
  return all.find(isNativeError) ?? [...all, ...nested].find((part) => typeof part === "string" && part.includes(FRAME));
}

/**
 * @param {string} level
 * @param {unknown[]} given
 * @param {"logging" | "print" | undefined} source How an error in this line was seen, if it would be a failure.
 */
function heard(level, given, source) {
  const parts = given.slice(0, PARTS_KEPT);
  // What is merely printed reports an error only if that is what it prints.
  const found = source === "print" ? parts.find((part) => isNativeError(part) || (typeof part === "string" && part.includes(FRAME))) : source && errorAmong(parts);
  const thrown = typeof found === "string" ? require("./printed.cjs").errorIn(found, source === "logging") : found;
  if (source && thrown) return observer.logged(thrown, source);
  if (parts.every((part) => part === "")) return;
  if (kept.push([level, ...parts.map(textOf)]) > LINES_KEPT) kept.shift();
}

/** @param {string[]} line */
function format([level, first = "", ...rest]) {
  const filled = first.replace(/%[sdifjoO]/g, (mark) => rest.shift() ?? mark);
  return [level.toUpperCase(), filled, ...rest].filter(Boolean).join(" ");
}

module.exports = { forget: () => void kept.splice(0), heard, lastLines: () => kept.map(format) };
//# sourceURL=galaxy-brain:lines.cjs
