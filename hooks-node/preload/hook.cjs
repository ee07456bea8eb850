// Runs at every start of an armed Node, and in each of its workers. Node 10 must parse it, and `log.cjs`.
//
// Each file here ends by giving itself a name that is no path, which keeps it out of the program's coverage.
"use strict";

const OLDEST_NODE = 20;
// Two versions of gb may both be in NODE_OPTIONS.
const ARMED = Symbol.for("galaxy-brain");

const { choice, log, logAlone, swallow } = require("./log.cjs");

try {
  if (Number.parseInt(process.versions.node) < OLDEST_NODE || process.versions.bun || process.versions.deno) {
    logAlone(`not armed: it needs Node itself, ${OLDEST_NODE} or later, and this is ${process.version}`);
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
//# sourceURL=galaxy-brain:hook.cjs
