// An error that reaches Express's final handler, which needs no inspector to be seen.
"use strict";

const { OutgoingMessage } = require("node:http");
const { clearImmediate, setImmediate } = require("node:timers");
const { swallow } = require("./log.cjs");
const observer = require("./observer.cjs");

/** As the final handler works it out. @param {unknown} error @param {import("node:http").ServerResponse} response */
function statusFor(error, response) {
  const { plain } = require("./values.cjs");
  const statuses = [plain(error, "status"), plain(error, "statusCode"), response.statusCode];
  return Number(statuses.find((status) => typeof status === "number" && status >= 400 && status < 600) ?? 500);
}

/** @param {unknown} thrown @param {import("node:http").ServerResponse} response */
function reached(thrown, response) {
  const status = statusFor(thrown, response);
  require("./answers.cjs").explained.add(response);
  // Express is about to print it, whatever its status.
  if (status < 500) return require("./echoes.cjs").dismiss(thrown);
  const request = require("./request.cjs").requestOf(response, status, []);
  observer.swallowed({ thrown, circumstances: { source: "express", survived: true, request } });
}

/**
 * The final handler queues the error for its logger with `setImmediate`, and next asks the response
 * whether its headers are sent. At that question the error is the last thing in the queue.
 * @param {object} responses Express's prototype for them.
 */
function express(responses) {
  const seen = new WeakSet();
  /** @this {import("node:http").ServerResponse} */
  function headersSent() {
    try {
      const probe = setImmediate(Boolean);
      const last = /** @type {any} */ (probe)._idlePrev;
      clearImmediate(probe);
      if (last?._onImmediate?.name === "bound logerror" && !seen.has(last)) {
        seen.add(last);
        reached(last._argv[0], this);
      }
    } catch (error) {
      swallow(error, "looking for Express's error");
    }
    return Reflect.get(OutgoingMessage.prototype, "headersSent", this);
  }
  Object.defineProperty(responses, "headersSent", { get: headersSent, configurable: true });
}

module.exports = { express };
//# sourceURL=galaxy-brain:express.cjs
