// Copies the variables of the frames that throw, while the inspector pauses there.
//
// Whether a throw will be caught is often unknown when it happens: Node's own loader catches what an ES
// module throws. So every throw is paused on, for as long as the budget has room.
"use strict";

const { url } = require("node:inspector");
const { isNativeError } = require("node:util").types;
const { addon } = require("./addon.cjs");
const { signatureOf } = require("./errors.cjs");
const { open } = require("./inspector.cjs");
const { choice, swallow } = require("./log.cjs");
const { pace } = require("./pacing.cjs");
const { OURS, isLibrary } = require("./places.cjs");
const { isStandIn } = require("./printed.cjs");
const { giveWay } = require("./sessions.cjs");
const { copyStack, valuesOn } = require("./stack.cjs");

// Taken before fake timers replace them.
const { nextTick, uptime } = process;

const FRAMES_KEPT = 200;
const THROWS_KEPT = 100;
/** In seconds. The text of an error is taken for that of a throw no older. */
const TEXT_PATIENCE = 10;
const LOSES_RETHROWN_ERRORS = Number.parseInt(process.versions.v8) < 13;
const DEBUGGED = "a debugger has the inspector";
/** What V8 takes to describe a pause, in seconds. It parses the function of each frame again. */
const COST = { pause: 1e-3, frame: 1e-4, character: 6e-8 };

/**
 * @typedef {import("./inspector.cjs").Pause} Pause
 * @typedef {import("node:inspector").Debugger.CallFrame} CallFrame
 * @typedef {{copy: number, innermost: string, at: number, signature?: string}} Throw
 * @typedef {ReturnType<typeof watch>} Throws
 */

/** A proxy too, since nothing is read of it. @param {unknown} value @returns {value is object} */
const isObject = (value) => Object(value) === value;

/** Tells primitives apart, and holds no part of a long string. @param {unknown} value */
function fingerprint(value) {
  const text = String(value);
  return JSON.stringify(`${typeof value} ${text.length} ${text.slice(0, 1000)}`);
}

/** @param {(thrown: unknown, isRejection: boolean) => void} onThrow @param {boolean} isTestRun */
function watch(onThrow, isTestRun) {
  const readsLibraries = choice("GB_LOCALS") === true;
  // Node throws a failed `dlopen` while it holds that call's lock, so a pause must never be the first to load it.
  addon();
  const inspector = open({ onPause, onScript: (file) => pacing.onScript(file) });
  const pacing = pace(inspector, isTestRun);
  /** Every object that was paused on. @type {WeakMap<object, Throw | undefined>} */
  const byObject = new WeakMap();
  /** @type {(Throw & {thrown: string}) | undefined} */
  let lastPrimitive;
  /** The frames of the latest throws, by the number of their copy. @type {Map<number, import("./places.cjs").Place[]>} */
  const stacks = new Map();
  /** The latest throws of objects, for a report that has only their text. @type {Throw[]} */
  const latest = [];
  /** Takes the frames of the next pause, which is ours. @type {((frames: CallFrame[]) => void) | undefined} */
  let lookout;
  let lastResumed = 0;
  let reports = 0;

  /** @param {CallFrame} frame */
  const fileOf = ({ location }) => inspector.script(location.scriptId)?.file ?? "<anonymous>";

  /** @param {CallFrame} frame */
  function isWanted(frame) {
    const file = fileOf(frame);
    return !isLibrary(file) || (readsLibraries && !file.startsWith("node:") && !file.startsWith(OURS));
  }

  /** @param {Pause} pause */
  function remember({ callFrames, data, reason }) {
    const fetched = data ? inspector.fetch([data]) : [];
    if (fetched.length === 0) return;
    const [thrown] = fetched;
    const frames = callFrames.slice(0, FRAMES_KEPT);
    const first = frames.find(isWanted);
    const innermost = first && `${fileOf(first)}:${first.location.lineNumber}`;
    const earlier = isObject(thrown) ? byObject.get(thrown) : undefined;
    if (isObject(thrown)) byObject.set(thrown, earlier);
    // A rethrow happens further out. The same place again is a new failure with an old object.
    if (!innermost || (earlier && earlier.innermost !== innermost)) return;
    onThrow(thrown, reason === "promiseRejection");
    const isListed = !frames.some(({ location }) => inspector.isUnlisted(location.scriptId));
    const stack = isListed ? copyStack(inspector, frames, isWanted) : undefined;
    if (stack && stacks.set(stack.copy, stack.places).size > THROWS_KEPT) stacks.delete([...stacks.keys()][0]);
    const signature = stack && isObject(thrown) ? signatureOf(thrown) : undefined;
    const seen = stack && { copy: stack.copy, innermost, at: uptime(), signature };
    if (seen && signature && latest.push(seen) > THROWS_KEPT) latest.shift();
    if (isObject(thrown)) byObject.set(thrown, seen);
    else lastPrimitive = seen && { ...seen, thrown: fingerprint(thrown) };
  }

  /**
   * Before V8 13, an uncaught error is never reported if we pause while native code throws it again,
   * as `vm` and `require` of an ES module do. So we sit out the rest of such a throw. If the pause was
   * that very rethrow, we throw once more.
   * @param {Pause} pause
   */
  function keepReportable({ callFrames, data, reason }) {
    const rethrows = (/** @type {CallFrame} */ frame) =>
      frame.functionName === "importSyncForRequire" || ["node:vm", "node:internal/vm"].some((it) => fileOf(frame).startsWith(it));
    const depth = callFrames.findIndex(rethrows);
    if (depth < 0 || reason !== "exception") return;
    inspector.ask("Debugger.setSkipAllPauses", { skip: true });
    nextTick(() => inspector.ask("Debugger.setSkipAllPauses", { skip: false }));
    const pause = /** @type {any} */ (data);
    if (pause.uncaught && callFrames.slice(0, depth).every((frame) => fileOf(frame).startsWith("node:"))) {
      const [thrown] = inspector.fetch([pause]);
      const reportsBefore = reports;
      nextTick(() => {
        if (reports === reportsBefore) throw thrown;
      });
    }
  }

  /** V8's work is done before we hear of a pause, so it cannot be timed. @param {CallFrame[]} frames */
  function estimatedCost(frames) {
    let cost = COST.pause;
    for (const { location, scopeChain } of frames) {
      const script = inspector.script(location.scriptId);
      const scope = scopeChain.find(({ type }) => type === "local" || type === "module");
      const { startLocation: start, endLocation: end } = scope ?? {};
      let characters = script?.length ?? 0;
      if (start && end && start.lineNumber === end.lineNumber) characters = (end.columnNumber ?? 0) - (start.columnNumber ?? 0);
      else if (start && end && script) characters *= Math.min(1, (end.lineNumber - start.lineNumber + 1) / script.lines);
      cost += COST.frame + characters * COST.character;
    }
    return cost;
  }

  /** @param {Pause} pause */
  function onPause(pause) {
    const began = uptime();
    if (LOSES_RETHROWN_ERRORS && !lookout) keepReportable(pause);
    const before = Math.min(estimatedCost(pause.callFrames), began - lastResumed);
    try {
      if (lookout) lookout(pause.callFrames);
      else if (pause.reason === "exception" || pause.reason === "promiseRejection") remember(pause);
    } catch (error) {
      swallow(error, "copying locals");
    }
    addon().spend(before + uptime() - began);
    // SIGUSR1 has opened the port.
    if (url()) nextTick(pacing.stop, DEBUGGED);
    else pacing.review();
    lastResumed = uptime();
  }

  giveWay(() => pacing.stop(DEBUGGED));
  pacing.start();

  /** @param {unknown} thrown @returns {Throw | undefined} */
  function lastThrowOf(thrown) {
    if (isObject(thrown) && byObject.get(thrown)) return byObject.get(thrown);
    if (isObject(thrown)) {
      const signature = signatureOf(thrown);
      const alike = latest.filter((seen) => signature && seen.signature === signature && uptime() - seen.at < TEXT_PATIENCE);
      // A framework may pass a clone on. Unlike a text, that could also be an error whose own throw went unseen.
      return isStandIn(thrown) || (alike.length === 1 && pacing.whyUnseen(true) === undefined) ? alike.at(-1) : undefined;
    }
    return lastPrimitive?.thrown === fingerprint(thrown) ? lastPrimitive : undefined;
  }

  return {
    awaitScript: pacing.awaitScript,
    testsBegin: pacing.testsBegin,

    /** Something has failed, and we do not know what. @param {string} site */
    expectFailure: (site) => pacing.failed(site, false),

    /**
     * What the running code holds: its innermost error, and the rest. Nothing, if the budget has no room for a pause.
     * @param {boolean} inProjectOnly @returns {{error?: unknown, others?: unknown[]}}
     */
    inHand(inProjectOnly) {
      /** @type {unknown[]} */
      let others = [];
      const isSearched = (/** @type {string} */ file) => (inProjectOnly ? !isLibrary(file) : !file.startsWith("node:") && !file.startsWith(OURS));
      lookout = (frames) => void (others = valuesOn(inspector, frames.filter((frame) => isSearched(fileOf(frame)))));
      try {
        if (pacing.seesProjectsThrows()) throw lookout;
      } catch {
        // It was thrown for its pause.
      }
      lookout = undefined;
      return { error: others.find(isNativeError), others };
    },

    /** The frames that threw this value, if their locals are at hand. @param {unknown} thrown */
    framesOf(thrown) {
      const seen = lastThrowOf(thrown);
      return seen && addon().hasCopy(seen.copy) ? stacks.get(seen.copy) : undefined;
    },

    /** Node has reported an uncaught error. @param {unknown} thrown @param {boolean} isFatalRejection */
    reported(thrown, isFatalRejection) {
      reports++;
      try {
        if (isFatalRejection && isObject(thrown) && byObject.has(thrown)) require("./heading.cjs").restoreHeading(thrown, inspector);
      } catch (error) {
        swallow(error, "restoring the source line above an error");
      }
    },

    /** A failure is recorded or counted. @param {unknown} thrown @param {string} site @param {boolean} hadValues @param {boolean} survived */
    failed(thrown, site, hadValues, survived) {
      // If it is thrown again unseen, these locals would be the wrong ones.
      const seen = lastThrowOf(thrown);
      if (seen) seen.signature = undefined;
      if (!isObject(thrown)) lastPrimitive = undefined;
      else if (byObject.has(thrown)) byObject.set(thrown, undefined);
      if (!survived) return;
      if (url()) pacing.stop(DEBUGGED);
      pacing.failed(site, hadValues);
    },

    /** Runs our own work, whose throws are of no interest. @template T @param {() => T} work */
    unwatched(work) {
      inspector.ask("Debugger.setSkipAllPauses", { skip: true });
      try {
        return work();
      } finally {
        inspector.ask("Debugger.setSkipAllPauses", { skip: false });
      }
    },

    /** @param {unknown} thrown @param {boolean} survived */
    whyMissing(thrown, survived) {
      if (lastThrowOf(thrown)) return "the locals of later throws took their place";
      return pacing.whyUnseen(survived) ?? "the inspector did not stop in the project's code for this error";
    },
  };
}

module.exports = { watch };
//# sourceURL=galaxy-brain:throws.cjs
