// Test runners, each heard where its verdict is final: after retries, and after a failure that was expected.
"use strict";

const { swallow } = require("./log.cjs");
const observer = require("./observer.cjs");
const { whenAsked } = require("./wrapping.cjs");

/** @param {any} test @param {string} parent The key of its suite. @param {(it: any) => boolean} isRoot @returns {string} */
function nameOf(test, parent, isRoot) {
  return test[parent] && !isRoot(test[parent]) ? `${nameOf(test[parent], parent, isRoot)} > ${test.name}` : `${test.name}`;
}

/** @template {unknown[]} T @param {(...given: T) => void} listener @returns {(...given: T) => void} */
const guarded =
  (listener) =>
  (...given) => {
    try {
      listener(...given);
    } catch (error) {
      swallow(error, "hearing a test's verdict");
    }
  };

/** The class of a test is private, and its first instance gives it away. */
function nodeTest() {
  const failed = guarded((/** @type {any} */ test, /** @type {any} */ failure) => {
    if (test.isTodo || test.expectFailure || test.error || !["testCodeFailure", "hookFailed"].includes(failure?.failureType)) return;
    observer.testFailed(failure.cause, nameOf(test, "parent", (suite) => !suite.parent));
  });
  const watcher = require("node:async_hooks").createHook({
    init(_id, type, _trigger, resource) {
      const prototype = type === "Test" && Object.getPrototypeOf(resource);
      if (!prototype || !Object.hasOwn(prototype, "fail")) return;
      watcher.disable();
      guarded(observer.testsBegin)();
      // A hook passes too, in the middle of its test.
      whenAsked(prototype, "pass", (test) => Object.getPrototypeOf(test) === prototype && observer.testPassed());
      const { fail } = prototype;
      /** @this {any} @param {any} failure */
      prototype.fail = function (failure) {
        failed(this, failure);
        return fail.call(this, failure);
      };
    },
  });
  watcher.enable();
}

/** @param {any} Mocha */
function mocha({ Runner }) {
  const seen = new WeakSet();
  const failed = guarded((/** @type {any} */ test, /** @type {unknown} */ error) => observer.testFailed(error, test.titlePath().join(" > ")));
  whenAsked(Runner.prototype, "run", (runner) => {
    if (!runner.suite || seen.has(runner)) return;
    seen.add(runner);
    observer.testsBegin();
    // Before the reporters, which write on the error.
    runner.prependListener("fail", failed).on("test", guarded(observer.testPassed));
  });
}

/** @param {any} event @param {any} environment */
function hearCircus({ name, test, hook, error }, environment) {
  const isRoot = (/** @type {any} */ block) => !block.parent;
  if (name === "run_start") observer.testsBegin();
  if (name === "hook_failure" && hook.type === "afterAll") observer.testFailed(error, nameOf({ name: "afterAll", parent: hook.parent }, "parent", isRoot));
  if (name !== "test_done") return;
  const [first] = test.errors;
  if (first === undefined || test.invocations <= Number(environment.global[Symbol.for("RETRY_TIMES")] ?? 0)) return observer.testPassed();
  // Beside the error, jest keeps one that it made where the test was declared. A timeout is only a text.
  const [thrown, declared] = Array.isArray(first) ? first : [first];
  const { standIn } = require("./printed.cjs");
  // A failure of `node:assert` is rewritten as a message alone, with its frames in it.
  const isRewritten = thrown && Object.keys(thrown).join() === "message" && thrown.stack === undefined;
  const text = isRewritten ? thrown.message : thrown;
  const [message, ...frames] = typeof text === "string" ? text.split(/(?=\n {4}at )/) : [];
  const stack = frames.length ? `Error${frames.join("")}` : declared?.stack;
  const type = isRewritten ? "AssertionError" : "Error";
  const isText = message !== undefined && typeof stack === "string";
  observer.testFailed(isText ? standIn({ name: type, message, stack }) : (thrown ?? declared), nameOf(test, "parent", isRoot));
}

/** Each test file has an environment, whose `handleTestEvent` is jest's public way to hear its tests. @param {any} runtimes */
function jest(runtimes) {
  const seen = new WeakSet();
  const hear = guarded(hearCircus);
  whenAsked(runtimes.default.prototype, "requireInternalModule", ({ _environment: environment }) => {
    if (!environment || seen.has(environment)) return;
    seen.add(environment);
    const theirs = environment.handleTestEvent;
    /** @this {unknown} @param {unknown[]} given */
    function handleTestEvent(...given) {
      hear(given[0], environment);
      return theirs?.apply(this, given);
    }
    Object.defineProperty(environment, "handleTestEvent", { value: handleTestEvent, writable: true, configurable: true });
  });
}

/** @param {any} task */
function hearVitest(task) {
  const { state, errors = [] } = task.result;
  // Only a copy of the error is left, and the errors of earlier tries come first.
  const error = task.result.retryCount ? errors.at(-1) : errors[0];
  if (state !== "fail" || !error) return observer.testPassed();
  const { standIn } = require("./printed.cjs");
  const { name = "Error", message = "", stack = "" } = error;
  observer.testFailed(standIn({ name, message, stack }), nameOf(task, "suite", (suite) => "filepath" in suite || !suite.name));
}

/** A worker of vitest says in a global which task it runs, and awaits before and after each. */
function vitest() {
  /** @type {Set<any>} */
  const running = new Set();
  /** @type {any} */
  let current;
  let hasBegun = false;
  const look = guarded(() => {
    const worker = /** @type {any} */ (globalThis).__vitest_worker__;
    const task = worker?.current;
    if (worker && !hasBegun) {
      // Nothing is awaited between the start of a file and its `beforeAll`, so we begin once it is collected.
      hasBegun = task?.type === "test" || (task?.file ?? task)?.collectDuration !== undefined;
      if (hasBegun) observer.testsBegin();
      else observer.awaitTests();
    }
    if (task !== current && task && task.result?.duration === undefined) running.add(task);
    current = task;
    for (const started of running) {
      if (started.result?.duration !== undefined && running.delete(started)) hearVitest(started);
    }
  });
  require("node:v8").promiseHooks.onBefore(look);
}

module.exports = { jest, mocha, nodeTest, vitest };
//# sourceURL=galaxy-brain:runners.cjs
