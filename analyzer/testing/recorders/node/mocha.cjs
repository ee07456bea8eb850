// mocha: the suites of the files that are left out are dropped, and its events say what ran. Every file is
// still loaded, since any may hold hooks for all.
"use strict";

const plan = require("./plan.cjs");
const recorder = require("./recorder.cjs");

function join() {
  process.argv.splice(2, 0, `--require=${__filename}`);
  recorder.start("count");
}

/** Gives what `describe` runs to its own file. Those that are left out are not told apart, which saves time. */
function followLoading(/** @type {any} */ Suite) {
  const { emit } = Suite.prototype;
  /** @type {string[]} */
  let files = [];
  let hasAddedTests = () => false;
  const flush = () => {
    const uses = recorder.stop();
    if (uses && files.length) recorder.reportLoading(files, uses);
    // A file with no tests prepares something for the others.
    const isForAll = !files.length || (!plan.isLeftOut(files[0]) && !hasAddedTests());
    if (uses && isForAll) plan.emit("load", { file: "", by_library: false, uses });
    files = [];
    recorder.start("count");
  };
  Suite.prototype.emit = function (/** @type {any[]} */ ...details) {
    const [event, , file] = details;
    if (event === "pre-require" && typeof file === "string") {
      if (!(files.length && plan.isLeftOut(files[0]) && plan.isLeftOut(file))) flush();
      files.push(plan.real(file));
      const count = () => this.suites.length + this.tests.length;
      const before = count();
      hasAddedTests = () => count() > before;
    }
    return emit.apply(this, details);
  };
  return () => {
    Suite.prototype.emit = emit;
    flush();
  };
}

/** @param {any} runner */
function follow(runner) {
  const root = runner.suite;
  if (plan.experiment) {
    const { pattern } = require("./experiment.cjs");
    if (pattern) runner.grep(new RegExp(pattern));
    require("./cases.cjs").mocha(runner);
  }
  const rank = (/** @type {any} */ part) => plan.rank(part.file ?? "");
  for (const list of ["suites", "tests"]) {
    const kept = root[list].filter((/** @type {any} */ part) => !part.file || !plan.isLeftOut(part.file));
    root[list] = kept.sort((/** @type {any} */ one, /** @type {any} */ other) => rank(one) - rank(other));
  }
  /** @type {string | undefined} */
  let owner;
  /** @param {string} [next] */
  const switchTo = (next) => {
    if (next === owner) return;
    const uses = recorder.stop();
    if (uses && owner) recorder.report(owner, uses, false);
    else if (uses) plan.emit("load", { file: "", by_library: false, uses });
    if ((owner = next)) plan.collected(owner);
    recorder.start("count");
  };
  runner.on("suite", (/** @type {any} */ suite) => suite.parent === root && switchTo(suite.file));
  runner.on("test", (/** @type {any} */ test) => test.parent === root && switchTo(test.file));
  runner.on("hook", (/** @type {any} */ hook) => hook.parent === root && hook.title.includes('all"') && switchTo());
  for (const [event, verdict] of /** @type {const} */ ([["pass", "passed"], ["fail", "failed"], ["pending", "skipped"]])) {
    runner.on(event, (/** @type {any} */ test) => owner && plan.result(owner, verdict, (test.duration ?? 0) / 1000));
  }
  runner.on("suite end", (/** @type {any} */ suite) => suite.parent === root && owner && plan.result(owner, "skipped", 0));
  runner.on("end", () => {
    switchTo();
    plan.emit("discovered");
  });
  // A test has ended the process.
  process.on("exit", () => owner && plan.emit("collected", { file: owner, cases: ["the rest of it"] }));
}

/** mocha asks for this before it runs anything. */
function mochaHooks() {
  const mocha = require("node:module").createRequire(plan.real(process.argv[1]))("mocha");
  const { Runner, Suite } = mocha.Runner ? mocha : mocha.default;
  const endLoading = followLoading(Suite);
  const { run } = Runner.prototype;
  Runner.prototype.run = function (/** @type {any[]} */ ...details) {
    Runner.prototype.run = run;
    endLoading();
    follow(this);
    return run.apply(this, details);
  };
  recorder.start("count");
  return {};
}

module.exports = { join, mochaHooks };
