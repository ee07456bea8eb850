// Listens for the failures of one thread. What describes them loads when there is one.
"use strict";

const { choice, log, swallow } = require("./log.cjs");
const observer = require("./observer.cjs");

const TOOL = /[\\/](node_modules|\.yarn|corepack|nodejs[\\/]npm)[\\/]|[\\/](yarn|pnpm)[^\\/]*$/;
/** These run the project's code where no `require` shows it. */
const LAUNCHER = /[\\/]node_modules[\\/](vite-node|jiti)[\\/]/;
const VITEST = /[\\/]node_modules[\\/](vitest|tinypool)[\\/]/;

function mainFile() {
  const loader = /** @type {{_findPath: (path: string, among: null, isMain: true) => string | false}} */ (
    /** @type {unknown} */ (module.constructor)
  );
  return `${loader._findPath(process.argv[1] ?? "", null, true)}`;
}

function watchRequests() {
  /** @type {((response: any) => void) | undefined} */
  let opened;
  // We stay subscribed: early Node 20 passes over the subscriber after one that leaves.
  require("node:diagnostics_channel").subscribe("http.server.request.start", (/** @type {any} */ { response }) => {
    try {
      (opened ??= require("./answers.cjs").watch())(response);
    } catch (error) {
      swallow(error, "following a request");
    }
  });
}

/** A listener of ours would count as handling the rejection, so we look on only once the program has one. */
function watchRejections() {
  process.on("newListener", function onListener(event) {
    if (event !== "unhandledRejection") return;
    process.off("newListener", onListener);
    const original = process.emit;
    /** @this {unknown} @param {unknown[]} event */
    function emit(...event) {
      if (event[0] === "unhandledRejection" && process.listenerCount(event[0]) > 0) {
        observer.record(event[1], { source: event[0], survived: true });
      }
      return Reflect.apply(original, this, event);
    }
    Object.defineProperty(process, "emit", { value: emit, writable: true, configurable: true });
  });
}

/** @param {boolean} mayBeVitests */
function watchSwallowed(mayBeVitests) {
  if (process.env.NODE_TEST_CONTEXT) require("./runners.cjs").nodeTest();
  if (process.env.VITEST && mayBeVitests) require("./runners.cjs").vitest();
  require("./printing.cjs").watch();
  watchRequests();
  process.on("exit", observer.exits);
}

function awaitSnap() {
  try {
    require("./addon.cjs").addon().listen?.(() => require("./snap.cjs").answer());
  } catch (error) {
    swallow(error, "listening for gb snap");
  }
}

function arm() {
  // Only a worker has this stub.
  const isWorker = "disabled" in process.abort;
  const main = observer.IS_NODE ? mainFile() : `${process.argv[1]}`;
  const seesSwallowed = process.env.GB_CAPTURE?.trim().toLowerCase() !== "uncaught";
  log(`armed ${isWorker ? "a worker of " : ""}${observer.RUNTIME}`);
  try {
    // The main thread may be pausing even if this one is not.
    if (isWorker && observer.IS_NODE && choice("GB_LOCALS") !== false) require("./sessions.cjs").announceSessions();
  } catch (error) {
    swallow(error, "preparing for the program's own sessions");
  }
  // A worker does not know its file yet. One that a test starts has inherited its pool's number.
  const isInVitestsPool = isWorker && Boolean(process.env.VITEST) && !process.env.VITEST_POOL_ID;
  observer.begin(isInVitestsPool || TOOL.test(main));
  if (LAUNCHER.test(main)) observer.loadsProject();

  process.on("uncaughtExceptionMonitor", (thrown, source) => {
    const survived = process.listenerCount("uncaughtException") > 0 || process.hasUncaughtExceptionCaptureCallback();
    observer.inspecting()?.reported(thrown, source === "unhandledRejection" && !survived && !isWorker);
    observer.record(thrown, { source, survived });
  });
  watchRejections();
  if (observer.IS_NODE) require("./adapters.cjs").watch(seesSwallowed);
  if (seesSwallowed) watchSwallowed(isWorker || VITEST.test(main));
  if (observer.IS_NODE && !isWorker) awaitSnap();
}

module.exports = { arm };
//# sourceURL=galaxy-brain:arm.cjs
