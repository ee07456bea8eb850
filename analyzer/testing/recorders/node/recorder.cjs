// Records which functions run, which files are read and which programs start.
"use strict";

const childProcess = require("node:child_process");
const fs = require("node:fs");
const inspector = require("node:inspector");
const path = require("node:path");
const { fileURLToPath } = require("node:url");
const workerThreads = require("node:worker_threads");
const coverage = require("./coverage.cjs");
const plan = require("./plan.cjs");
const sources = require("./sources.cjs");

const READERS = ["readFile", "open", "createReadStream", "exists", "stat", "access", "copyFile"];
const LISTERS = ["readdir", "opendir"];
const LOADER = /^node:internal\/modules|node_modules[\\/](@jest|jest|@vitest|vite|@babel|ts-jest|ts-node|tsx|source-map|mocha)/;
const SCRIPT = /\.[cm]?[jt]sx?$/;

/**
 * @typedef {object} Uses
 * @property {Record<string, number[]>} entered
 * @property {string[]} loaded
 * @property {string[]} read
 * @property {string[]} listed
 * @property {string[]} launched
 */

/** @type {coverage.Way | undefined} */
let way;
/** The project's files that run outside jest's contexts, such as an environment. V8 reports them only once. */
const outside = new Set();
/** @type {Record<"read" | "listed" | "launched", Set<string>> | undefined} */
let noted;
/** V8 has one set of counters, so the project's own coverage comes first. */
let isCrowded = Boolean(process.env.NODE_V8_COVERAGE || plan.experiment);

/** @param {any} holder @param {string} name @param {(details: any[]) => void} listener */
function hear(holder, name, listener) {
  if (typeof holder[name] !== "function") return;
  holder[name] = new Proxy(holder[name], {
    apply: (target, self, details) => (listener(details), Reflect.apply(target, self, details)),
    construct: (target, details, kind) => (listener(details), Reflect.construct(target, details, kind)),
  });
}

/** @param {any} named */
function inProject(named) {
  const written = typeof named === "string" ? named : named?.protocol === "file:" ? fileURLToPath(named.href) : "";
  const file = written && path.resolve(written);
  return (file + path.sep).startsWith(plan.root) && !file.includes("node_modules") ? file : "";
}

/** Runners and Node read scripts in order to load them, and list folders to find them. */
function whoAsks() {
  const { prepareStackTrace, stackTraceLimit } = Error;
  Object.assign(Error, { prepareStackTrace: (/** @type {any} */ _, /** @type {any} */ sites) => sites, stackTraceLimit: 20 });
  const sites = /** @type {NodeJS.CallSite[]} */ (/** @type {unknown} */ (new Error().stack));
  Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  const files = sites.map((site) => site.getFileName() ?? "").map((file) => (file.startsWith("file:") ? fileURLToPath(file) : file));
  const asker = files.find((file) => LOADER.test(file) || (path.isAbsolute(file) && inProject(file)));
  return asker === undefined ? "library" : LOADER.test(asker) ? "loader" : "project";
}

function listen() {
  for (const [holder, ending] of /** @type {[any, string][]} */ ([[fs, ""], [fs, "Sync"], [fs.promises, ""]])) {
    for (const name of READERS) {
      hear(holder, name + ending, ([named]) => {
        const file = noted && inProject(named);
        const isSettings = file && /(package|[jt]sconfig)\.json$/.test(file);
        if (file && (isSettings ? whoAsks() === "project" : !SCRIPT.test(file) || whoAsks() !== "loader")) noted?.read.add(file);
      });
    }
    for (const name of LISTERS) hear(holder, name + ending, ([named]) => noted && inProject(named) && whoAsks() === "project" && noted.listed.add(inProject(named)));
  }
  hear(childProcess.ChildProcess.prototype, "spawn", ([options]) => noted?.launched.add(options.args.join(" ")));
  for (const name of ["spawnSync", "execSync", "execFileSync"]) {
    hear(childProcess, name, ([program, words]) => noted?.launched.add([program, ...(Array.isArray(words) ? words : [])].join(" ")));
  }
  hear(workerThreads, "Worker", ([script]) => /esbuild/.test(String(script)) || noted?.launched.add("Worker"));
  hear(inspector.Session.prototype, "post", ([method]) => (isCrowded ||= method === "Profiler.startPreciseCoverage"));
  sources.listen(hear);
  require("node:module").syncBuiltinESMExports();
}

function beginNotes() {
  noted = { read: new Set(), listed: new Set(), launched: new Set() };
}

/** @param {coverage.Way} [wanted] The first holds for the whole process. */
function start(wanted = "restart") {
  if (isCrowded || noted) return;
  if (!way) listen();
  way ??= wanted;
  if (way === "recompile") sources.renew();
  coverage.start(way);
  beginNotes();
}

/** For a runner that takes V8's coverage of each test file itself. @param {(uses: Uses) => void} done */
function share(done) {
  if (!way) listen();
  way = "count";
  beginNotes();
  coverage.overhear((scripts) => {
    const kept = noted;
    noted = undefined;
    if (kept) done(usesOf(kept, scripts));
  });
}

/** What was used since the start, unless that is not known. @returns {Uses | undefined} */
function stop() {
  const kept = noted;
  noted = undefined;
  const scripts = kept && !isCrowded && coverage.take();
  return scripts ? usesOf(kept, scripts) : undefined;
}

/** @param {NonNullable<typeof noted>} kept @param {inspector.Profiler.ScriptCoverage[]} scripts */
function usesOf(kept, scripts) {
  /** @type {Uses} */
  const uses = { entered: {}, loaded: [], read: [...kept.read], listed: [...kept.listed], launched: [...kept.launched] };
  for (const { url, functions } of scripts.filter(({ url }) => !url.includes("node_modules"))) {
    const named = url.startsWith("file:") ? fileURLToPath(url) : url.replace(/\?.*/, "");
    const file = path.isAbsolute(named) && inProject(named);
    // A function that goes on after an `await` has only its later blocks counted.
    const ranges = functions.filter((it) => it.ranges.some((range) => range.count > 0)).map((it) => it.ranges[0]);
    if (!file || !ranges.length) continue;
    if (way === "recompile" && !sources.renewed.has(file)) outside.add(file);
    const whole = ranges.find((range) => range.startOffset === 0 && functions[0].ranges[0] === range && !functions[0].functionName);
    if (whole) uses.loaded.push(file);
    const lines = sources.linesOf(file, ranges.filter((range) => range !== whole), whole?.endOffset);
    if (lines) (uses.entered[file] ??= []).push(...lines);
    else uses.read.push(file);
  }
  uses.read.push(...outside);
  return uses;
}

/** @param {string} file @param {Uses} uses @param {boolean} isIsolated */
function report(file, uses, isIsolated) {
  const entered = { ...uses.entered };
  delete entered[file];
  plan.emit("case", { file, case: "", uses: { ...uses, entered, read: [file, ...uses.read], is_isolated: isIsolated } });
  if (!isIsolated) reportLoads([file], uses);
}

/** What ran while some test files were loaded. @param {string[]} files @param {Uses} uses */
function reportLoading(files, uses) {
  if (plan.isLeftOut(files[0])) reportLoads(files, uses);
  else report(files[0], uses, false);
}

/** What ran while a module was loaded, ran for the later tests too. @param {string[]} tests @param {Uses} uses */
function reportLoads(tests, { entered, read, loaded }) {
  const shared = Object.fromEntries(Object.entries(entered).filter(([file]) => !tests.includes(file)));
  for (const file of loaded.filter((file) => tests.length === 1 || !tests.includes(file))) {
    plan.emit("load", { file, by_library: false, uses: { entered: shared, read } });
  }
}

module.exports = { start, share, stop, report, reportLoading };
