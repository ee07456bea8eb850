// Failures that a framework keeps to itself. Nothing here stands in the stack of the program's own code.
"use strict";

/** @typedef {import("./capture.cjs").Observe} Observe */

/**
 * Express's final handler queues the error for its logger with `setImmediate`, and next asks the
 * response whether its headers are sent. At that question the error is the last thing in the queue.
 * @param {Observe} observe
 */
function watchExpress(observe) {
  const { setImmediate, clearImmediate } = require("node:timers");
  const { OutgoingMessage } = require("node:http");
  const seen = new WeakSet();
  /** @this {object} */
  function headersSent() {
    const probe = setImmediate(Boolean);
    const last = /** @type {any} */ (probe)._idlePrev;
    clearImmediate(probe);
    if (last?._onImmediate?.name === "bound logerror" && !seen.has(last)) {
      seen.add(last);
      observe(last._argv[0], { source: "express", survived: true });
    }
    return Reflect.get(OutgoingMessage.prototype, "headersSent", this);
  }
  for (const [file, loaded] of Object.entries(require.cache)) {
    if (/[\\/]express[^\\/]*[\\/]lib[\\/]response\.js$/.test(file) && loaded?.exports instanceof OutgoingMessage) {
      Object.defineProperty(loaded.exports, "headersSent", { get: headersSent, configurable: true });
    }
  }
}

/** The test runner's class is private, and its first instance gives it away. @param {Observe} observe */
function watchTests(observe) {
  const watcher = require("node:async_hooks").createHook({
    init(_id, type, _trigger, resource) {
      const prototype = type === "Test" && Object.getPrototypeOf(resource);
      if (!prototype || !Object.hasOwn(prototype, "fail")) return;
      watcher.disable();
      const { fail } = prototype;
      /** @this {any} @param {any} failure */
      prototype.fail = function (failure) {
        const isExpected = this.isTodo || this.expectFailure || this.error;
        if (!isExpected && ["testCodeFailure", "hookFailed"].includes(failure?.failureType)) {
          observe(failure.cause, { source: "test", survived: true, test: nameOf(this) });
        }
        return fail.call(this, failure);
      };
    },
  });
  watcher.enable();
}

/** @param {any} test @returns {string} */
function nameOf(test) {
  return test.parent?.parent ? `${nameOf(test.parent)} > ${test.name}` : `${test.name}`;
}

module.exports = { watchExpress, watchTests };
//# sourceURL=galaxy-brain:swallowed.cjs
