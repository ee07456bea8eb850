// Runs at every start of an armed Node, and in each of its workers. Node 10 must parse it, and `log.cjs`.
//
// Each file here ends by giving itself a name that is no path, which keeps it out of the program's coverage.
"use strict";

const OLDEST_NODE = 20;
// Two versions of gb may both be in NODE_OPTIONS.
const ARMED = Symbol.for("galaxy-brain");

function start() {
  const { choice, log, logAlone, swallow } = require("./log.cjs");
  try {
    if (Number.parseInt(process.versions.node) < OLDEST_NODE) {
      logAlone(`not armed: it needs Node ${OLDEST_NODE} or later, and this is ${process.version}`);
    } else if (choice("GB_DISABLE")) {
      log("not armed: GB_DISABLE is set");
    } else if (ARMED in process) {
      log("not armed twice: another copy of the hook came first");
    } else {
      Object.defineProperty(process, ARMED, { value: true });
      require("./arm.cjs").arm();
    }
  } catch (error) {
    swallow(error, "arming");
  }
}

/** Deno reads NODE_OPTIONS too, and would end the program or prompt at our first use of what it was not granted. */
function isAllowed() {
  const { permissions } = /** @type {any} */ (globalThis).Deno;
  return ["read", "write", "env", "ffi", "sys"].every((name) => permissions.querySync({ name }).state === "granted");
}

if (!process.versions.deno || isAllowed()) start();
//# sourceURL=galaxy-brain:hook.cjs
