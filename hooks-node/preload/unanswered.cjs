// The responses that have no status yet. A `Set` would cost a fast server a third of its throughput.
"use strict";

/** @typedef {import("node:http").ServerResponse} Response */

const MOST_KEPT = 8;

/** @type {(Response | undefined)[]} */
const slots = new Array(MOST_KEPT).fill(undefined);
/** Those that found no slot. One that is never answered stays counted, which errs on the safe side. */
let others = 0;

/** @param {Response} response */
function opened(response) {
  for (let at = 0; at < MOST_KEPT; at++) {
    if (slots[at]?.destroyed !== false) return void (slots[at] = response);
  }
  others++;
}

/** @param {Response} response */
function closed(response) {
  const at = slots.indexOf(response);
  if (at >= 0) slots[at] = undefined;
  else if (others > 0) others--;
}

const kept = () => slots.filter((response) => response?.destroyed === false);
const count = () => kept().length + others;

module.exports = { closed, count, only: () => (count() === 1 ? kept()[0] : undefined), opened };
//# sourceURL=galaxy-brain:unanswered.cjs
