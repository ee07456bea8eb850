// This thread's inspector session, which has no port.
"use strict";

const { Session } = require("node:inspector");
const { swallow } = require("./log.cjs");
const { isLibrary, pathOf } = require("./places.cjs");
const { whenCoverageStarts } = require("./sessions.cjs");

/**
 * @typedef {import("./addon.cjs").Pauses} Pauses
 * @typedef {import("node:inspector").Debugger.PausedEventDataType} Pause
 * @typedef {import("node:inspector").Runtime.RemoteObject} RemoteObject
 * @typedef {{file: string, map?: string, length: number, lines: number}} Script
 * @typedef {ReturnType<typeof open>} Inspector
 */

/** V8 puts what it describes of a pause in this group, and holds it until asked to let go. */
const GROUP = "backtrace";
/** A failed assertion is the project's throw. */
const LIBRARIES = ["^node:(?!(internal/)?assert)", "^(?!.*[\\\\/](expect|chai|should)[\\\\/]).*[\\\\/]node_modules[\\\\/]"];
const INBOX = "galaxy-brain.inbox";
const TABLE_BYTES = 16 << 20;
const ROW_BYTES = 200;
/** As the arguments of a call, these take the stack that the work of a pause needs. */
const STACK_ROOM = new Array(10_000).fill(0);

/** @param {{onPause: (pause: Pause) => void, onScript: (file: string) => void}} listeners */
function open({ onPause, onScript }) {
  const session = new Session();
  // The program may spy on its own sessions.
  const post = session.post.bind(session);
  /** @type {unknown[]} */
  const inbox = [];
  /** @type {Map<string, Script>} */
  const scripts = new Map();
  let tableBytes = 0;
  let firstUnlisted = Infinity;
  let isOn = false;
  let hasGivenUp = false;
  let measuresCoverage = Boolean(process.env.NODE_V8_COVERAGE) || process.execArgv.includes("--experimental-test-coverage");

  /** A session on its own thread answers before `post` returns. @param {string} method @param {object} [request] */
  function ask(method, request) {
    /** @type {any} */
    let answer;
    // Node turns the request into JSON, and would call a `toJSON` that the program has given to everything.
    const [onObjects, onArrays] = [Object, Array].map((it) => Object.getOwnPropertyDescriptor(it.prototype, "toJSON"));
    try {
      const isClear = [Object, Array].every((it) => Reflect.deleteProperty(it.prototype, "toJSON"));
      if (isClear) post(method, request, (_, result) => (answer = result));
    } finally {
      if (onObjects) Reflect.defineProperty(Object.prototype, "toJSON", onObjects);
      if (onArrays) Reflect.defineProperty(Array.prototype, "toJSON", onArrays);
    }
    return answer;
  }

  /** @param {import("node:inspector").Debugger.ScriptParsedEventDataType} parsed */
  function list({ scriptId, url, sourceMapURL, length = 0, endLine }) {
    const file = pathOf(url);
    const map = isLibrary(file) ? undefined : sourceMapURL;
    const bytes = ROW_BYTES + file.length + (map?.length ?? 0);
    if (tableBytes + bytes > TABLE_BYTES) return void (firstUnlisted = Math.min(firstUnlisted, Number(scriptId)));
    tableBytes += bytes;
    scripts.set(scriptId, { file, map, length, lines: endLine + 1 });
  }

  /** @param {Pauses} pauses */
  function pauseOn(pauses) {
    hasGivenUp = false;
    ask("Debugger.setBlackboxPatterns", { patterns: pauses === "project" ? LIBRARIES : [] });
    ask("Debugger.setPauseOnExceptions", { state: pauses === "project" ? "all" : pauses });
  }

  session.connect();
  whenCoverageStarts(() => void (measuresCoverage = true));
  Object.defineProperty(globalThis, "__galaxyBrainInbox", { value: inbox, configurable: true });
  const inboxId = ask("Runtime.evaluate", { expression: "__galaxyBrainInbox" }).result.objectId;
  Reflect.deleteProperty(globalThis, "__galaxyBrainInbox");

  /**
   * A call takes only the objects of its own context, and jest runs each file in a new one.
   * @param {Partial<RemoteObject>[]} described
   */
  function inboxFor(described) {
    const [ours, contextId] = [inboxId, described.find(({ objectId }) => objectId)?.objectId ?? inboxId].map((id) => Number(id.split(".")[1]));
    if (contextId === ours) return inboxId;
    Object.defineProperty(process, Symbol.for(INBOX), { value: inbox, configurable: true });
    const expression = `require("node:process")[Symbol.for("${INBOX}")]`;
    const answer = ask("Runtime.evaluate", { expression, contextId, includeCommandLineAPI: true, silent: true, objectGroup: GROUP });
    Reflect.deleteProperty(process, Symbol.for(INBOX));
    return answer?.exceptionDetails ? undefined : answer?.result.objectId;
  }

  // One listener for both, so that it is compiled before a pause at the end of the stack, where nothing can be.
  // Node would print what it throws as a warning.
  session.on("inspectorNotification", (/** @type {{method: string, params: any}} */ { method, params }) => {
    try {
      if (method === "Debugger.scriptParsed") {
        if (params.url) list(params);
        if (isOn) onScript(pathOf(params.url));
      } else if (method === "Debugger.paused") {
        try {
          Reflect.apply(Boolean, undefined, STACK_ROOM);
          onPause(params);
        } catch (error) {
          // This pause was not paid for, and a runaway recursion may throw again from each of its frames.
          hasGivenUp = true;
          ask("Debugger.setPauseOnExceptions", { state: "none" });
          throw error;
        } finally {
          ask("Runtime.releaseObjectGroup", { objectGroup: GROUP });
        }
      }
    } catch (error) {
      try {
        swallow(error, `handling ${method}`);
      } catch {
        // The stack has no room for the call.
      }
    }
  });

  return {
    ask,
    pauseOn,
    close: () => session.disconnect(),
    /** Whether pauses have ended by themselves, since `pauseOn`. */
    hasGivenUp: () => hasGivenUp,

    turnOn() {
      if (isOn) return;
      ask("Debugger.enable", { maxScriptsCacheSize: 0 });
      ask("Debugger.setBreakpointsActive", { active: false });
      isOn = true;
    },

    /** Never while a script is being listed: V8 still uses what this frees. @returns {boolean} Whether it is off. */
    turnOff() {
      pauseOn("none");
      // Without its debugger, V8 forgets which blocks have run.
      if (measuresCoverage) return false;
      ask("Debugger.disable");
      scripts.clear();
      [isOn, tableBytes, firstUnlisted] = [false, 0, Infinity];
      return true;
    },

    /** The real values behind the inspector's descriptions. @param {Partial<RemoteObject>[]} described */
    fetch(described) {
      const values = described.map(({ objectId, value, unserializableValue }) => ({ objectId, value, unserializableValue }));
      const functionDeclaration = "function (...values) { for (let at = 0; at < values.length; at++) this[at] = values[at]; }";
      ask("Runtime.callFunctionOn", { objectId: inboxFor(described), functionDeclaration, arguments: values, silent: true, objectGroup: GROUP });
      return inbox.splice(0);
    },

    /** None for a script with no name. @param {string} id */
    script: (id) => scripts.get(id),

    /** Whether the table may have had no room for a script. @param {string} id */
    isUnlisted: (id) => Number(id) >= firstUnlisted && !scripts.has(id),

    /** The text that V8 ran. @param {string} file @returns {string | undefined} */
    sourceOf(file) {
      const scriptId = [...scripts].findLast(([, script]) => script.file === file)?.[0];
      return scriptId && ask("Debugger.getScriptSource", { scriptId })?.scriptSource;
    },
  };
}

module.exports = { GROUP, open };
//# sourceURL=galaxy-brain:inspector.cjs
