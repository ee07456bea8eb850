// Tells `gb snap` where the main thread is, or what work it waits for. It runs as an interrupt of that thread.
"use strict";

const { addon } = require("./addon.cjs");
const { open } = require("./inspector.cjs");
const { choice, swallow } = require("./log.cjs");
const { RUNTIME } = require("./observer.cjs");
const { OURS, draftOf, isLibrary, parseStack, sourceMapper } = require("./places.cjs");
const { copyStack } = require("./stack.cjs");
const { className, json, plain } = require("./values.cjs");

/** @typedef {import("./places.cjs").Place} Place */

const FRAMES_KEPT = 200;
const MOST_PENDING = 2000;
/** The inspector takes 10 ms to start for each MB of code that is loaded. A heap below this holds 3 MB or less. */
const SMALL_HEAP = 8 << 20;

/** The frames below ours, with the values of the project's. @returns {Place[] | undefined} */
function paused() {
  /** @type {Place[] | undefined} */
  let places;
  const inspector = open({
    onScript() {},
    onPause({ callFrames }) {
      const isWanted = (/** @type {typeof callFrames[0]} */ { location }) => !isLibrary(inspector.script(location.scriptId)?.file ?? "<anonymous>");
      places = copyStack(inspector, callFrames.slice(0, FRAMES_KEPT), isWanted)?.places;
    },
  });
  try {
    inspector.turnOn();
    inspector.ask("Debugger.setBreakpointsActive", { active: true });
    // eslint-disable-next-line no-debugger
    debugger;
  } finally {
    inspector.close();
  }
  return places;
}

/** @returns {Place[]} */
function printed() {
  const { prepareStackTrace, stackTraceLimit } = Error;
  try {
    Object.assign(Error, { prepareStackTrace: undefined, stackTraceLimit: FRAMES_KEPT });
    return parseStack(new Error().stack ?? "");
  } finally {
    Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  }
}

/** Its name, and what it waits on. @param {unknown} handle @returns {string[]} */
function described(handle) {
  const native = /** @type {any} */ (plain(handle, "_handle") ?? (/** @type {any} */ (handle)._handle));
  /** @param {string} method */
  const address = (method) => {
    const found = /** @type {{address?: string, port?: number}} */ ({});
    return native?.[method]?.(found) === 0 ? `${found.address}:${found.port}` : undefined;
  };
  const [message, peer] = [plain(handle, "_httpMessage"), address("getpeername")];
  const served = plain(message, "req");
  if (served) return ["request", `its answer, ${plain(served, "method")} ${plain(served, "url")}`];
  if (message) return ["request", `the answer of ${peer ?? plain(message, "host")} to ${plain(message, "method")} ${plain(message, "path")}`];
  if (plain(handle, "spawnfile")) return ["child process", `the end of ${plain(handle, "spawnfile")} (${plain(handle, "pid")})`];
  if (className(handle) === "Server") return ["server", `a client at ${address("getsockname") ?? "its socket"}`];
  return peer && !plain(handle, "server") ? ["socket", `the connection to ${peer}`] : peer ? ["socket", "a client's next request"] : [];
}

function pending() {
  const handles = /** @type {{_getActiveHandles(): unknown[]}} */ (/** @type {unknown} */ (process))._getActiveHandles();
  const others = process.getActiveResourcesInfo().filter((kind) => !/^(TCP|Pipe|TTY|Process)\w*Wrap$/.test(kind));
  const named = others.map((kind) => (kind === "Timeout" ? ["timer", "its time"] : [kind, `the end of a ${kind}`]));
  return [...handles.slice(0, MOST_PENDING).map(described), ...named.slice(0, MOST_PENDING)];
}

/** @param {boolean} mayTakeLong */
function whyNoValues(mayTakeLong) {
  if (choice("GB_LOCALS") === false) return "GB_LOCALS=0 turns them off";
  // A session that another thread or process has would hold the pause.
  if (require("node:inspector").url()) return "a debugger has the inspector";
  if (mayTakeLong || require("node:v8").getHeapStatistics().used_heap_size < SMALL_HEAP) return null;
  return "reading them would hold up an event loop that is still turning; `GB_LOCALS=1 gb snap` does so anyway";
}

/** @param {boolean} mayTakeLong @returns {[string, string[][], string | null]} */
function describe(mayTakeLong) {
  const isTheirs = (/** @type {Place} */ { file }) => !file.startsWith(OURS);
  let places = printed().filter(isTheirs);
  const isInTheProject = places.some(({ file }) => !isLibrary(file));
  const obstacle = isInTheProject ? whyNoValues(mayTakeLong) : null;
  if (isInTheProject && !obstacle) places = paused()?.filter(isTheirs) ?? places;
  return [json(places.map(sourceMapper()).map(draftOf)), pending(), obstacle];
}

function answer() {
  try {
    addon().answerSnap(RUNTIME, describe, () => "");
  } catch (error) {
    swallow(error, "answering gb snap");
  }
}

module.exports = { answer };
//# sourceURL=galaxy-brain:snap.cjs
