// An error that is known only by its text.
"use strict";

const { stripVTControlCharacters } = require("node:util");

const LONGEST_TEXT = 20_000;
const HEADING = /\b(\w{0,60}(?:Error|Exception))(?: \[\w+\])?(?:: |$)/gm;
const MILD = /\b(warn|warning|info|debug|verbose|trace)\b/i;

/** @type {WeakSet<object>} */
const standIns = new WeakSet();

/** @param {{name: string, message: string, stack: string}} parts @returns {object} */
function standIn(parts) {
  const error = Object.assign(Object.create(Error.prototype), parts);
  standIns.add(error);
  return error;
}

/** @param {string} printed @param {boolean} isAtErrorLevel Else the words before the error must not speak of a milder one. */
function errorIn(printed, isAtErrorLevel) {
  const text = stripVTControlCharacters(printed.slice(0, LONGEST_TEXT));
  const [frames] = /(\n {4}at .*)+/.exec(text) ?? [];
  if (!frames) return undefined;
  const above = text.slice(0, text.indexOf(frames));
  const headings = [...above.matchAll(HEADING)];
  const heading = headings.findLast(({ index }) => index === 0 || above[index - 1] === "\n") ?? headings[0];
  if (!heading || (!isAtErrorLevel && MILD.test(above.slice(0, heading.index)))) return undefined;
  const message = above.slice(heading.index + heading[0].length);
  // Node prints an error's fields after a brace on its last frame.
  return standIn({ name: heading[1], message, stack: above.slice(heading.index) + frames.replace(/ \{$/, "") });
}

module.exports = { errorIn, isStandIn: (/** @type {any} */ thrown) => standIns.has(thrown), standIn };
//# sourceURL=galaxy-brain:printed.cjs
