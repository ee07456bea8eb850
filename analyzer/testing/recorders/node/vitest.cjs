// vitest: a reporter leaves files out and says what ran, and a set-up file records each.
"use strict";

const path = require("node:path");
const { pathToFileURL } = require("node:url");
const plan = require("./plan.cjs");

// In such a folder, so that vitest leaves it to Node to load.
const SETUP = path.join(__dirname, "node_modules", "gb", "setup.mjs");
// The reporter tells the workers with this that vitest takes V8's coverage.
const SHARES_COUNTERS = "GB_TESTS_SHARES_COUNTERS";

function join() {
  let words = process.argv.slice(2).filter((word) => word !== "-w");
  // The coverage of a part says nothing.
  if (plan.leftOut.length || plan.isLearning || plan.experiment) {
    words = [...words.filter((word) => !/^--coverage(\.enabled)?(=|$)/.test(word)), "--coverage.enabled=false"];
  }
  if (["watch", "dev"].includes(words[0])) words[0] = "run";
  else if (!words.includes("run") && !words.includes("--run")) words.push("--run");
  const pattern = plan.experiment && require("./experiment.cjs").pattern;
  if (pattern) words.push(`--testNamePattern=${pattern}`);
  if (!words.some((word) => word.startsWith("--reporter"))) words.push("--reporter=default");
  words.push(`--reporter=${path.join(__dirname, "node_modules", "gb", "reporter.mjs")}`);
  process.argv.splice(2, Infinity, ...words);
  process.env.GB_TESTS_VITEST = pathToFileURL(path.join(path.dirname(plan.real(process.argv[1])), "dist", "index.js")).href;
}

/** @param {string} file */
const asPattern = (file) => file.split(path.sep).join("/").replace(/[()[\]{}*?!+@|]/g, "\\$&");

/** They run no code. vitest checks them all whenever it starts, and any change of source starts it. @param {any[]} files */
function reportTypeTests(files) {
  const isType = (/** @type {any} */ file) => file.pool === "typescript" || file.meta?.typecheck;
  const running = new Set(files.filter((file) => !isType(file)).map((file) => file.filepath));
  for (const { filepath: file } of files.filter(({ filepath }) => !running.has(filepath))) {
    plan.emit("case", { file, case: "", uses: { read: [file], is_isolated: true } });
  }
}

class Reporter {
  /** @param {any} vitest */
  onInit(vitest) {
    const { coverage, sequence } = vitest.config;
    if (plan.leftOut.length) vitest.config.passWithNoTests = true;
    for (const { config } of vitest.projects) {
      const folder = config.dir || config.root;
      config.exclude = [...config.exclude, ...plan.leftOut.map((file) => asPattern(path.relative(folder, file)))];
      if (plan.experiment && config.typecheck) config.typecheck.enabled = false;
      const pool = config.pool ?? "threads";
      if (!config.browser?.enabled && /^(forks|threads)$/.test(pool)) config.setupFiles = [SETUP, ...config.setupFiles];
    }
    if (coverage?.enabled && coverage.provider !== "istanbul") process.env[SHARES_COUNTERS] = "1";
    sequence.sequencer = class extends sequence.sequencer {
      /** @param {any[]} files */
      async sort(files) {
        const rank = (/** @type {any} */ file) => plan.rank(file.moduleId ?? file[1]);
        return (await super.sort(files)).sort((/** @type {any} */ one, /** @type {any} */ other) => rank(one) - rank(other));
      }
    };
    this.hasModules = Number.parseInt(vitest.version) >= 3;
    plan.emit("discovered");
  }

  /** @param {string[]} [files] */
  onPathsCollected(files) {
    files?.forEach(plan.collected);
  }

  /** @param {any[]} specifications */
  onTestRunStart(specifications) {
    specifications.forEach((specification) => plan.collected(specification.moduleId));
  }

  /** @param {any[]} [files] */
  onFinished(files) {
    if (this.hasModules) return;
    reportTypeTests(files ?? []);
    for (const { filepath, result, mode, collectDuration } of files ?? []) {
      if (result?.state === "run" || (!result && mode === "run")) continue;
      plan.result(filepath, result?.state === "fail" ? "failed" : "passed", ((result?.duration ?? 0) + (collectDuration ?? 0)) / 1000);
    }
  }

  /** @param {any[]} modules */
  onTestRunEnd(modules) {
    reportTypeTests(modules.map((module) => module.task));
    for (const module of modules.filter((module) => !["pending", "queued"].includes(module.state()))) {
      const { duration, collectDuration } = module.diagnostic();
      plan.result(module.moduleId, module.state() === "failed" ? "failed" : "passed", (duration + collectDuration) / 1000);
    }
  }
}

/** In a worker, before its first test file. With no isolation, the later ones are left to the graph. @param {any} vitest */
function record(vitest) {
  const { afterAll, expect } = vitest;
  const recorder = require("./recorder.cjs");
  const file = expect.getState().testPath ?? /** @type {any} */ (globalThis).__vitest_worker__?.filepath;
  if (plan.experiment) return require("./cases.cjs").vitest(vitest, file);
  const report = (/** @type {any} */ uses) => uses && file && recorder.report(file, uses, true);
  if (process.env[SHARES_COUNTERS]) return recorder.share(report);
  recorder.start();
  afterAll(() => void report(recorder.stop()));
}

module.exports = { join, record, Reporter };
