// When the inspector is on, and which throws it pauses on.
//
// Merely being on slows every await, so it is on for spells that end once the process has been busy for a
// while. No timer ends them: one would not fire in a chain of microtasks, and leak detectors would see it.
// We look at the clock where being on has a cost: at promises, requests, pauses and new scripts.
"use strict";

const channels = require("node:diagnostics_channel");
const { promiseHooks } = require("node:v8");
const { addon } = require("./addon.cjs");
const { choice, log, swallow } = require("./log.cjs");
const { isLibrary } = require("./places.cjs");

// Taken before the program can replace them.
const { cpuUsage, uptime } = process;

/** In seconds of processor time. */
const FIRST_SPELL = 1;
const SPELL_AFTER_FAILURE = 5;
/** What being on costs a server, as a part of its processor time. */
const SLOWDOWN = 0.25;
/** A launcher may compile the project for this long before any of it runs. */
const LONGEST_LOAD = 30;
const SECONDS_BETWEEN_LOOKS = 0.02;
/** Some failures never pause in the project's code, however often they repeat. */
const SPELLS_PER_FAILURE = 3;
const FAILURES_REMEMBERED = 256;

/**
 * @typedef {object} Spell
 * @property {number} began
 * @property {number} ends
 * @property {boolean} followsFailure
 * @property {Function} stopLooking
 */

function busySeconds() {
  const { user, system } = cpuUsage();
  return (user + system) / 1e6;
}

/** @param {import("./inspector.cjs").Inspector} inspector @param {boolean} startsAsTestRun */
function pace(inspector, startsAsTestRun) {
  const isLifted = choice("GB_LOCALS") === true;
  const { NODE_ENV, NODE_TEST_CONTEXT, npm_lifecycle_event: script } = process.env;
  const { moduleLoadList } = /** @type {{moduleLoadList?: string[]}} */ (process);
  let isTestRun = startsAsTestRun || Boolean(NODE_TEST_CONTEXT || NODE_ENV === "test" || script === "test" || script?.startsWith("test:"));
  /** @type {Spell | undefined} */
  let spell;
  /** @type {import("./addon.cjs").Pauses} */
  let pauses = "none";
  let whyOff = "it starts so under NODE_ENV=production";
  let hasStopped = false;
  let awaitsScript = false;
  let nextLook = 0;
  /** @type {Map<string, number>} */
  const spellsByFailure = new Map();

  /** @param {string} reason @param {number} seconds @param {boolean} followsFailure */
  function begin(reason, seconds, followsFailure) {
    const began = busySeconds();
    // `onBefore` runs on an empty stack. In `onInit` an overflow would be ours, and would end the program.
    const stopLooking = isLifted ? () => {} : promiseHooks.onBefore(look);
    inspector.turnOn();
    spell = { began, ends: busySeconds() + seconds, followsFailure, stopLooking };
    log(`the inspector is on: ${reason}`);
    review();
  }

  /** @param {string} reason */
  function end(reason) {
    whyOff = reason;
    if (!spell) return;
    const { began, followsFailure, stopLooking } = spell;
    [spell, pauses] = [undefined, "none"];
    stopLooking();
    log(inspector.turnOff() ? `the inspector is off: ${reason}` : `the inspector no longer pauses, and stays on for coverage: ${reason}`);
    // Paid for afterwards, or it would leave no room for the pause that it waits for.
    if (followsFailure) addon().spend((busySeconds() - began) * SLOWDOWN);
  }

  function isDue() {
    const now = uptime();
    if (now < nextLook) return false;
    nextLook = now + SECONDS_BETWEEN_LOOKS;
    return true;
  }

  function look() {
    try {
      if (spell && isDue()) review();
    } catch (error) {
      swallow(error, "looking at the budget");
    }
  }

  function isOver() {
    isTestRun ||= Boolean(moduleLoadList?.includes("NativeModule test"));
    return spell !== undefined && !isLifted && !isTestRun && busySeconds() > (awaitsScript ? Math.max(spell.ends, LONGEST_LOAD) : spell.ends);
  }

  function review() {
    if (isOver()) end("the process was busy");
    if (!spell) return;
    const affordable = addon().affordablePauses(isTestRun || spell.followsFailure);
    if (affordable === pauses && !inspector.hasGivenUp()) return;
    inspector.pauseOn((pauses = affordable));
    log(`throws that the budget has room to pause on: ${pauses}`);
  }

  return {
    review,

    start() {
      channels.subscribe("http.server.request.start", look);
      if (isLifted || startsAsTestRun || NODE_ENV !== "production") begin(isLifted ? "GB_LOCALS=1" : "the program starts", FIRST_SPELL, false);
      else log("the inspector is off until a failure: NODE_ENV=production");
    },

    /** The time that it takes to compile the project is not the project's own. */
    awaitScript() {
      awaitsScript = spell !== undefined;
    },

    testsBegin() {
      isTestRun = true;
      if (spell) review();
      else if (!hasStopped) begin("tests run", FIRST_SPELL, false);
    },

    seesProjectsThrows: () => pauses === "all" || pauses === "project",

    /** A spell cannot end while V8 lists a script, so we ask for a pause just after. @param {string} file */
    onScript(file) {
      if (spell && awaitsScript && file && !isLibrary(file)) {
        awaitsScript = false;
        spell.ends = Math.max(spell.ends, Math.min(busySeconds(), LONGEST_LOAD) + FIRST_SPELL);
      }
      if (!isDue() || !isOver()) return;
      inspector.pauseOn((pauses = "none"));
      inspector.ask("Debugger.pause");
    },

    /** Turns the inspector off for good. @param {string} reason */
    stop(reason) {
      hasStopped = true;
      end(reason);
    },

    /** After a failure that the program lives through. @param {string} site @param {boolean} hadValues */
    failed(site, hadValues) {
      if (hadValues && spell?.followsFailure) spell.ends = Math.min(spell.ends, busySeconds() + FIRST_SPELL);
      // With every throw paused on, more of the same would not help.
      if (hadValues || hasStopped || pauses === "all" || spell?.followsFailure) return;
      if (!addon().mayWake() || !addon().lacksValues(site)) return;
      const spells = spellsByFailure.get(site) ?? 0;
      if (spells >= SPELLS_PER_FAILURE) return;
      if (spellsByFailure.size >= FAILURES_REMEMBERED) spellsByFailure.clear();
      spellsByFailure.set(site, spells + 1);
      if (!spell) return begin("a failure had no values", SPELL_AFTER_FAILURE, true);
      const now = busySeconds();
      spell = { ...spell, began: now, ends: now + SPELL_AFTER_FAILURE, followsFailure: true };
      review();
    },

    /** Why a throw may have gone unseen. @param {boolean} survived */
    whyUnseen(survived) {
      if (hasStopped) return whyOff;
      if (!spell) return `the inspector was off: ${whyOff}; ${survived ? "a repeat may have values, and " : ""}GB_LOCALS=1 keeps it on`;
      return pauses === "all" ? undefined : addon().whySpent();
    },
  };
}

module.exports = { pace };
//# sourceURL=galaxy-brain:pacing.cjs
