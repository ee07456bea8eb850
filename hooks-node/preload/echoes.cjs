// One failure is one record, however many signals see it: as an object, as text, or in another thread.
"use strict";

const { isMainThread } = require("node:worker_threads");
const { addon } = require("./addon.cjs");
const { familyOf, signatureOf, stackOf } = require("./errors.cjs");
const { isStandIn } = require("./printed.cjs");
const { isObject } = require("./values.cjs");

const { uptime } = process;

const SIGNATURES_KEPT = 64;
/** In seconds. An error and its text come closer together than this. */
const PATIENCE = 2;
/** These may speak of one occurrence many times. The others speak of an old object only if it is thrown again. */
const REPEATERS = ["logging", "print"];

/** @type {WeakMap<object, string>} */
const firstSeenBy = new WeakMap();
/** How often each error has come lately, as an object and as text. @type {Map<string, {objects: number, texts: number, at: number}>} */
const lately = new Map();

/** Whether this occurrence has already come in the other form. @param {unknown} thrown */
function cameOtherwise(thrown) {
  const signature = signatureOf(thrown);
  if (!signature) return false;
  const earlier = lately.get(signature);
  const counts = earlier && uptime() - earlier.at < PATIENCE ? earlier : { objects: 0, texts: 0, at: 0 };
  if (lately.size >= SIGNATURES_KEPT && !earlier) lately.clear();
  lately.set(signature, counts);
  counts.at = uptime();
  return isStandIn(thrown) ? ++counts.texts <= counts.objects : ++counts.objects <= counts.texts;
}

/** @param {unknown} thrown @param {import("./capture.cjs").Circumstances} circumstances */
function isEcho(thrown, { source, survived, test }) {
  const reporter = `${source} ${test}`;
  const first = isObject(thrown) ? firstSeenBy.get(thrown) : undefined;
  if (first !== undefined && (first !== reporter || REPEATERS.includes(source))) return true;
  // Its record holds its causes.
  for (let link = /** @type {import("./errors.cjs").Family | undefined} */ (familyOf(thrown)); link; link = link.cause) {
    if (isObject(link.thrown) && !firstSeenBy.has(link.thrown)) firstSeenBy.set(link.thrown, reporter);
  }
  if (source !== "test" && cameOtherwise(thrown)) return true;
  const identity = stackOf(thrown) ?? (isObject(thrown) ? Object.keys(thrown).join() : typeof thrown);
  if (!isMainThread && !survived) addon().leaveWorker(identity);
  return isMainThread && addon().cameFromWorker(identity);
}

/** The program expected this error, so no later report of it is a failure. @param {unknown} thrown */
const dismiss = (thrown) => void isEcho(thrown, { source: "expected", survived: true });

module.exports = { dismiss, isEcho };
//# sourceURL=galaxy-brain:echoes.cjs
