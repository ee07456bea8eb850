// Listens for the failures of one thread. What describes them loads when there is one.
"use strict";

const { choice, log, swallow } = require("./log.cjs");

/** Why locals are never read, if they are not. */
function reasonForNoLocals() {
  const asked = choice("GB_LOCALS");
  const script = process.argv[1] ?? "";
  if (asked === false) return "GB_LOCALS=0 turns them off";
  if (/--inspect(-brk|-wait)?[=, ]/.test(`${process.execArgv} ${process.env.NODE_OPTIONS} `)) return "a debugger has the inspector";
  if (asked) return undefined;
  const main = /** @type {{_findPath: (path: string, among: null, isMain: true) => string | false}} */ (
    /** @type {unknown} */ (module.constructor)
  )._findPath(script, null, true);
  const isTool = /[\\/](node_modules|\.yarn|corepack|nodejs[\\/]npm)[\\/]|[\\/](yarn|pnpm)[^\\/]*$/.test(`${main}`);
  return isTool ? "they are off for tools started from node_modules; GB_LOCALS=1 reads them" : undefined;
}

/** @param {import("./capture.cjs").Observe} observe */
function watchSwallowed(observe) {
  if (process.env.NODE_TEST_CONTEXT) require("./swallowed.cjs").watchTests(observe);
  // By the first request, Express has been loaded if it ever will be.
  let hasLooked = false;
  // We stay subscribed: early Node 20 passes over the subscriber after one that leaves.
  require("node:diagnostics_channel").subscribe("http.server.request.start", () => {
    if (hasLooked) return;
    hasLooked = true;
    try {
      require("./swallowed.cjs").watchExpress(observe);
    } catch (error) {
      swallow(error, "looking for Express");
    }
  });
}

/** A listener of ours would count as handling the rejection, so we look on only once the program has one. @param {import("./capture.cjs").Observe} observe */
function watchRejections(observe) {
  process.on("newListener", function onListener(event) {
    if (event !== "unhandledRejection") return;
    process.off("newListener", onListener);
    const original = process.emit;
    /** @this {unknown} @param {unknown[]} event */
    function emit(...event) {
      if (event[0] === "unhandledRejection" && process.listenerCount(event[0]) > 0) {
        observe(event[1], { source: event[0], survived: true });
      }
      return Reflect.apply(original, this, event);
    }
    Object.defineProperty(process, "emit", { value: emit, writable: true, configurable: true });
  });
}

function arm() {
  // Only a worker has this stub.
  const isWorker = "disabled" in process.abort;
  /** @type {import("./throws.cjs").Throws | string} */
  let throws = reasonForNoLocals() ?? "";
  log(`armed ${isWorker ? "a worker of " : ""}Node ${process.version}${throws && `, without locals: ${throws}`}`);
  try {
    // The main thread may be pausing even if this one is not.
    if (isWorker && choice("GB_LOCALS") !== false) require("./sessions.cjs").announceSessions();
    throws ||= require("./throws.cjs").watch();
  } catch (error) {
    swallow(error, "opening the inspector");
    throws = "this Node does not let the inspector be used";
  }

  /** @type {import("./capture.cjs").Observe} */
  function observe(thrown, circumstances) {
    try {
      require("./capture.cjs").capture(thrown, circumstances, throws);
    } catch (error) {
      swallow(error, "recording a failure");
    }
  }

  process.on("uncaughtExceptionMonitor", (thrown, source) => {
    const survived = process.listenerCount("uncaughtException") > 0 || process.hasUncaughtExceptionCaptureCallback();
    if (typeof throws !== "string") throws.reported(thrown, source === "unhandledRejection" && !survived && !isWorker);
    observe(thrown, { source, survived });
  });
  watchRejections(observe);

  // Express and the test runner keep their failures to themselves.
  if (process.env.GB_CAPTURE?.trim().toLowerCase() !== "uncaught") watchSwallowed(observe);
}

module.exports = { arm };
//# sourceURL=galaxy-brain:arm.cjs
