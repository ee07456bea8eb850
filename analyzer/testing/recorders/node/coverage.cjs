// V8's record of which functions have run. Starting it walks the whole heap, so that is done as seldom as may be.
"use strict";

const inspector = require("node:inspector");
const { builtinModules } = require("node:module");
const { promisify } = require("node:util");
const { getHeapStatistics } = require("node:v8");

const TAKE = "Profiler.takePreciseCoverage";
/** While it is on, V8 keeps every context that has run. A new start lets those go. */
const MOST_GROWTH = 256 << 20;

/**
 * How one test file's functions are told from the last one's.
 * - `restart`: V8 notes each function once, and is started again.
 * - `recompile`: the runner compiles the project anew for each file, so the functions are new ones.
 * - `count`: V8 counts, and each reading resets it. It counts blocks, since counting calls turns the optimiser off.
 * @typedef {"restart" | "recompile" | "count"} Way
 */

const { post } = inspector.Session.prototype;
/** @type {inspector.Session | undefined} */
let session;
let heapAtStart = 0;

/** @param {string} method @param {object} [parameters] @returns {any} */
function ask(method, parameters) {
  let answer;
  /** @type {Function} */ (post).call(session, method, parameters, (/** @type {any} */ _, /** @type {any} */ result) => (answer = result));
  return answer;
}

/** @param {Way} way */
function start(way) {
  const { used_heap_size: used, heap_size_limit: limit } = getHeapStatistics();
  const holdsTooMuch = used > heapAtStart + MOST_GROWTH || used > limit / 2;
  if (!session) {
    session = new inspector.Session();
    session.connect();
    ask("Profiler.enable");
  } else if (way === "restart" || (way === "recompile" && holdsTooMuch)) ask("Profiler.stopPreciseCoverage");
  else return;
  ask("Profiler.startPreciseCoverage", { callCount: way === "count", detailed: way === "count" });
  heapAtStart = getHeapStatistics().used_heap_size;
}

/** @returns {inspector.Profiler.ScriptCoverage[] | undefined} */
const take = () => ask(TAKE)?.result;

/** @typedef {(scripts: inspector.Profiler.ScriptCoverage[]) => void} Listener */
/** @type {Listener | undefined} */
let listener;

/** Shares the next reading that the project's own tool takes, since V8 has one set of counters. @param {Listener} next */
function overhear(next) {
  if (!listener) {
    const hears = (/** @type {any} */ method, /** @type {any} */ answer) => method === TAKE && answer?.result && listener?.(answer.result);
    inspector.Session.prototype.post = function (/** @type {any[]} */ ...details) {
      const [method, done] = [details[0], details.at(-1)];
      if (typeof done === "function") details.splice(-1, 1, (/** @type {any} */ error, /** @type {any} */ answer) => (hears(method, answer), done(error, answer)));
      return /** @type {Function} */ (post).apply(this, details);
    };
    if (builtinModules.includes("inspector/promises")) {
      const { prototype } = require("node:inspector/promises").Session;
      prototype.post = /** @type {any} */ (promisify(inspector.Session.prototype.post));
    }
  }
  listener = next;
}

module.exports = { start, take, overhear };
