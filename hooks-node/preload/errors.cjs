// What an error says of itself, read without running the program's code.
"use strict";

const { types } = require("node:util");
const { className, isObject, own, plain } = require("./values.cjs");

const LONGEST_TEXT = 40_000;
const MOST_RELATED = 24;
const stackGetter = Object.getOwnPropertyDescriptor(new Error(), "stack")?.get;

/** @param {unknown} value */
const text = (value) => (typeof value === "string" ? value.slice(0, LONGEST_TEXT) : undefined);

/** @param {unknown} thrown */
function stackOf(thrown) {
  const found = isObject(thrown) ? Object.getOwnPropertyDescriptor(thrown, "stack") : undefined;
  // Each realm has a getter of its own, and ours reads the errors of all.
  return text(found?.get ? stackGetter?.call(thrown) : found?.value);
}

/** @param {unknown} thrown @returns {thrown is object} */
const isError = (thrown) => isObject(thrown) && (types.isNativeError(thrown) || stackOf(thrown) !== undefined);

/** @param {unknown} thrown */
function typeOf(thrown) {
  const name = isError(thrown) ? text(plain(thrown, "name")) : undefined;
  return name && name !== "Error" ? name : className(thrown);
}

/** @param {unknown} thrown */
function messageOf(thrown) {
  const said = text(plain(thrown, "message"));
  if (said !== undefined || !isObject(thrown)) return said;
  // A DOMException keeps its message behind a getter, and has put it in its stack.
  return /^[^:\n]*: ([^]*?)(\n {4}at |$)/.exec(stackOf(thrown) ?? "")?.[1];
}

/** The stack without its message, which may quote anything, other stacks included. @param {unknown} thrown */
function printedFrames(thrown) {
  const [stack, message] = [stackOf(thrown) ?? "", messageOf(thrown) ?? ""];
  return stack.slice(stack.includes(message) ? stack.indexOf(message) + message.length : 0);
}

/** What an error shares with its text: its first frames, and the beginning of its message. @param {unknown} thrown */
function signatureOf(thrown) {
  const frames = printedFrames(thrown).split("\n    at ").slice(1, 4);
  return frames.length > 0 ? `${messageOf(thrown)?.split("\n", 1)[0].slice(0, 200)}\n${frames.map((frame) => frame.split("\n", 1)[0]).join("\n")}` : undefined;
}

/**
 * @typedef {{thrown: unknown, cause?: Family, members: Family[], membersTrimmed: number}} Family
 */

/** An error with its causes and members, each once. @param {unknown} thrown @returns {Family} */
function familyOf(thrown, seen = new Set()) {
  seen.add(thrown);
  if (!isError(thrown)) return { thrown, members: [], membersTrimmed: 0 };
  /** @param {unknown} other */
  const related = (other) => (seen.has(other) || seen.size > MOST_RELATED ? undefined : familyOf(other, seen));
  const [cause, errors] = [plain(thrown, "cause"), plain(thrown, "errors")];
  const all = isObject(errors) && Array.isArray(errors) ? errors : [];
  const first = Array.from({ length: Math.min(all.length, MOST_RELATED) }, (_, index) => own(all, index));
  const members = first.flatMap((member) => related(member) ?? []);
  return { thrown, members, membersTrimmed: all.length - members.length, cause: cause === undefined ? undefined : related(cause) };
}

module.exports = { familyOf, isError, messageOf, printedFrames, signatureOf, stackOf, typeOf };
//# sourceURL=galaxy-brain:errors.cjs
