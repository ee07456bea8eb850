// jest: a filter leaves files out, its JSON report says what ran, and each file has a context of its own.
"use strict";

const { readFileSync, writeFileSync } = require("node:fs");
const path = require("node:path");
const vm = require("node:vm");
const plan = require("./plan.cjs");

const COLLECTED = path.join(__dirname, "jest-collected.json");
/** What a worker's message starts with when it has finished a file. */
const DONE = 0;

/** @param {string[]} files */
function filter(files) {
  const kept = files.filter((file) => !plan.isLeftOut(file));
  kept.forEach(plan.collected);
  plan.emit("discovered");
  writeFileSync(COLLECTED, JSON.stringify([...collected(), ...kept]));
  // jest 30 takes paths, and earlier versions take objects.
  return { filtered: [...kept, ...kept.map((test) => ({ test }))] };
}

/** @returns {string[]} */
function collected() {
  try {
    return JSON.parse(readFileSync(COLLECTED, "utf8"));
  } catch {
    return [];
  }
}

function join() {
  const given = (/** @type {string} */ option) => process.argv.findIndex((word) => word.split("=")[0] === option);
  if (given("--filter") > 0) return;
  const own = given("--outputFile");
  const report = own > 0 ? (process.argv[own].split("=")[1] ?? process.argv[own + 1]) : path.join(__dirname, `jest-${process.pid}.json`);
  const added = [`--filter=${__filename}`, "--watchAll=false"];
  if (given("--json") < 0) added.push("--json");
  if (own < 0) added.push(`--outputFile=${report}`);
  // A part of the suite may be empty, and cannot reach the coverage that is asked of the whole.
  if (plan.leftOut.length) added.push(...["--passWithNoTests", "--coverageThreshold={}"].filter((word) => given(word.split("=")[0]) < 0));
  if (plan.experiment) {
    const { pattern } = require("./experiment.cjs");
    process.argv = process.argv.filter((word) => !/^--(coverage|bail)(=|$)/.test(word));
    added.push("--coverage=false", "--bail=0", ...(pattern ? [`--testNamePattern=${pattern}`] : []));
  }
  process.argv.splice(2, 0, ...added);
  process.on("exit", () => {
    try {
      for (const { name, status, startTime, endTime } of JSON.parse(readFileSync(report, "utf8")).testResults) {
        plan.result(name, status === "failed" ? "failed" : "passed", (endTime - startTime) / 1000);
      }
    } catch {
      // With no report, no test counts as run.
    }
  });
  record();
}

function record() {
  if (plan.experiment) return require("./cases.cjs").jest();
  const recorder = require("./recorder.cjs");
  /** @type {string[]} */
  let owners = [];
  const flush = () => {
    const uses = recorder.stop();
    if (!uses) return;
    const tests = new Set(collected());
    const loaded = uses.loaded.filter((file) => tests.has(file));
    if (loaded.length) owners = loaded;
    for (const file of owners) recorder.report(file, uses, true);
  };
  const { createContext } = vm;
  vm.createContext = function (/** @type {any[]} */ ...details) {
    if (new Error().stack?.includes("jest-environment")) {
      flush();
      recorder.start("recompile");
    }
    return createContext.apply(this, /** @type {any} */ (details));
  };
  process.on("exit", flush);
  const { send } = process;
  if (send) {
    process.send = function (/** @type {any[]} */ ...details) {
      if (Array.isArray(details[0]) && details[0][0] === DONE) flush();
      return send.apply(this, /** @type {any} */ (details));
    };
  }
}

module.exports = Object.assign(filter, { join, record });
