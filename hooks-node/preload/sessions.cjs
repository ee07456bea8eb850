// The program's own inspector sessions.
//
// While a session from another thread or process is connected, Node holds each pause until that session
// resumes it, which a profiler never does. So our pauses end before such a session begins.
"use strict";

const inspector = require("node:inspector");
const { precede } = require("./wrapping.cjs");

const STOP = "galaxy-brain.stop";

/** @param {() => void} stop Ends the pauses of this thread. */
function giveWay(stop) {
  Object.defineProperty(process, Symbol.for(STOP), { value: stop });
  precede(inspector, "open", stop);
}

/** @param {() => void} listener */
function whenCoverageStarts(listener) {
  precede(inspector.Session.prototype, "post", (method) => method === "Profiler.startPreciseCoverage" && listener());
}

/** In a worker. The main thread takes our request first, even if it is paused by then. */
function announceSessions() {
  const { connectToMainThread } = inspector.Session.prototype;
  precede(inspector.Session.prototype, "connectToMainThread", () => {
    const session = new inspector.Session();
    connectToMainThread.call(session);
    session.post("Runtime.evaluate", { expression: `process[Symbol.for("${STOP}")]?.()`, silent: true });
    session.disconnect();
  });
}

module.exports = { announceSessions, giveWay, whenCoverageStarts };
//# sourceURL=galaxy-brain:sessions.cjs
