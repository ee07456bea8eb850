// Where the signals of one thread meet: it decides when each report becomes a record.
"use strict";

const { isNativeError } = require("node:util").types;
const { choice, log, swallow } = require("./log.cjs");

/**
 * @typedef {import("./capture.cjs").Circumstances} Circumstances
 * @typedef {import("./throws.cjs").Throws} Throws
 * @typedef {{thrown: unknown, circumstances: Circumstances}} Report
 * @typedef {{threw: (thrown: unknown) => void, defers: (report: Report) => boolean}} Server
 */

// Taken before fake timers replace it.
const { nextTick } = process;

const { bun, deno } = process.versions;
const IS_NODE = !bun && !deno;
/** The others claim a version of Node too. */
const RUNTIME = bun ? `bun ${bun}` : deno ? `deno ${deno}` : `node ${process.version}`;
const MOST_HELD = 8;
const IS_A_TOOL = "they are off for tools from node_modules, until one runs the project's code; GB_LOCALS=1 reads them";

/** Or why there are none. @type {Throws | string} */
let throws = IS_A_TOOL;
let isTool = false;
let awaitsTests = false;
let hasDied = false;
/** @type {Server | undefined} */
let server;
/** In a test run, what was logged or answered since the last verdict. @type {Report[] | undefined} */
let held;
/** What this turn logged, or else its last rejection. @type {{thrown: unknown, wasLogged: boolean} | undefined} */
let suspect;
/** The suspect of the turn that set a failing `exitCode`. @type {typeof suspect} */
let culprit;
/** @type {(() => void)[]} */
const atTurnsEnd = [];

/** @param {boolean} isTestRun */
function openInspector(isTestRun) {
  if (throws !== IS_A_TOOL) return;
  try {
    if (!IS_NODE) throws = "they are read on Node alone";
    else if (choice("GB_LOCALS") === false) throws = "GB_LOCALS=0 turns them off";
    else if (/--inspect(-brk|-wait)?[=, ]/.test(`${process.execArgv} ${process.env.NODE_OPTIONS} `)) throws = "a debugger has the inspector";
    else throws = require("./throws.cjs").watch(threw, isTestRun);
  } catch (error) {
    swallow(error, "opening the inspector");
    throws = "this runtime does not let the inspector or addons be used";
  }
  if (typeof throws === "string") log(`without locals: ${throws}`);
}

const inspecting = () => (typeof throws === "string" ? undefined : throws);

function endTurn() {
  for (const work of atTurnsEnd.splice(0)) {
    try {
      work();
    } catch (error) {
      swallow(error, "ending a turn");
    }
  }
}

/**
 * A turn is one callback of the event loop, with the promise reactions that it sets off. A tick that is
 * asked for from a reaction comes after them all, and so is in none of their stacks.
 * @param {() => void} work
 */
async function afterTurn(work) {
  if (atTurnsEnd.push(work) > 1) return;
  await undefined;
  nextTick(endTurn);
}

/** @param {unknown} thrown @param {boolean} wasLogged */
function suspects(thrown, wasLogged) {
  if (!suspect) {
    const wasFailing = Boolean(process.exitCode);
    afterTurn(() => {
      if (process.exitCode && !wasFailing) culprit = suspect;
      suspect = undefined;
    });
  }
  if (wasLogged || !suspect?.wasLogged) suspect = { thrown, wasLogged };
}

/** The inspector has paused on a throw through the project's code. @param {unknown} thrown @param {boolean} isRejection */
function threw(thrown, isRejection) {
  server?.threw(thrown);
  if (!isRejection || !isNativeError(thrown)) return;
  // Most are handled, so only the text is kept: the error itself may hold much.
  const { messageOf, stackOf, typeOf } = require("./errors.cjs");
  suspects(require("./printed.cjs").standIn({ name: typeOf(thrown), message: messageOf(thrown) ?? "", stack: stackOf(thrown) ?? "" }), false);
}

/** @param {unknown} thrown @param {Circumstances} circumstances */
function record(thrown, circumstances) {
  hasDied ||= !circumstances.survived;
  try {
    require("./capture.cjs").capture(thrown, circumstances, throws);
  } catch (error) {
    swallow(error, "recording a failure");
  }
}

/** An error that the program kept to itself. In a test, it is a failure only if the test fails. @param {Report} report */
function swallowed(report) {
  if (!held) return record(report.thrown, report.circumstances);
  if (held.push(report) > MOST_HELD) held.shift();
}

module.exports = {
  IS_NODE,
  RUNTIME,
  afterTurn,
  inspecting,
  record,
  swallowed,

  /** @param {boolean} startsAsTool */
  begin(startsAsTool) {
    isTool = startsAsTool;
    if (!isTool || choice("GB_LOCALS") !== undefined) openInspector(false);
    else log(`without locals: ${throws}`);
  },

  isTool: () => isTool,

  /** A file of the project's is about to be compiled and run. */
  loadsProject() {
    if (awaitsTests) return;
    isTool = false;
    openInspector(false);
    inspecting()?.awaitScript();
  },

  /** @param {Server} listener */
  serves(listener) {
    server = listener;
  },

  /** @param {unknown} thrown @param {"logging" | "print"} source */
  logged(thrown, source) {
    const report = { thrown, circumstances: { source, survived: true } };
    suspects(thrown, true);
    if (!server?.defers(report)) swallowed(report);
  },

  /** What a runner loads is no run of the project yet. Pausing on its loader's throws can cost more than the tests. */
  awaitTests() {
    awaitsTests = true;
  },

  testsBegin() {
    [held, isTool] = [held ?? [], false];
    openInspector(true);
    inspecting()?.testsBegin();
  },

  /** What was logged so far says nothing of the next test. */
  testPassed() {
    endTurn();
    require("./lines.cjs").forget();
    if (held?.splice(0).length) log("errors that a test logged are left alone: it did not fail");
  },

  /** @param {unknown} thrown @param {string} test */
  testFailed(thrown, test) {
    endTurn();
    const earlier = held?.splice(0) ?? [];
    const request = earlier.find((report) => report.thrown === thrown)?.circumstances.request;
    for (const report of earlier) {
      if (report.thrown !== thrown) record(report.thrown, { ...report.circumstances, test });
    }
    record(thrown, { source: "test", survived: true, test, request });
  },

  /** @param {number} code */
  exits(code) {
    try {
      const [last, earlier] = [suspect, culprit];
      endTurn();
      if (!Number(code) || hasDied || held || isTool) return;
      const cause = last?.wasLogged ? last.thrown : (inspecting()?.inHand(true).error ?? earlier?.thrown);
      if (cause !== undefined) record(cause, { source: "exit", survived: false });
    } catch (error) {
      swallow(error, "looking at the exit");
    }
  },
};
//# sourceURL=galaxy-brain:observer.cjs
