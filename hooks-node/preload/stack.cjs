// Hands the frames of a pause to the addon, which copies their values. None of the program's objects is kept.
"use strict";

const { setFlagsFromString } = require("node:v8");
const { addon } = require("./addon.cjs");
const { GROUP } = require("./inspector.cjs");
const { originalNames } = require("./renames.cjs");
const { draftOf, sourceMapper } = require("./places.cjs");
const { UNAVAILABLE, Values, className, isObject, json, own } = require("./values.cjs");

/**
 * @typedef {import("./inspector.cjs").Inspector} Inspector
 * @typedef {import("node:inspector").Debugger.CallFrame} CallFrame
 * @typedef {import("./places.cjs").Place} Place
 */

const FRAMES_WITH_VALUES = 20;
const FRAMES_SEARCHED = 40;
const SMALL_MAP = 200_000;
const OWN_SCOPES = new Set(["local", "block", "catch", "eval"]);
/** What Node wraps a CommonJS file in. */
const WRAPPER = new Set(["exports", "require", "module", "__filename", "__dirname", "jest"]);
/** Node 20 shows a variable that has no value as `undefined`, unless this flag of V8's is set. */
const FLAG = "experimental-value-unavailable";
const NEEDS_FLAG = Number.parseInt(process.versions.node) === 20 && !process.execArgv.includes(`--${FLAG}`);

/** The variables of some scopes, innermost first. An inner one hides an outer. @param {unknown[]} scopes */
function variablesOf(scopes) {
  /** @type {Map<string, unknown>} */
  const variables = new Map();
  for (const scope of scopes.filter(isObject)) {
    for (const name of Object.keys(scope)) {
      if (!WRAPPER.has(name) && !variables.has(name)) variables.set(name, own(scope, name, UNAVAILABLE));
    }
  }
  return variables;
}

/** Which of these variables are truly `undefined`. @param {Inspector} inspector @param {CallFrame} frame @param {string[]} names */
function trulyUndefined(inspector, { callFrameId, scopeChain }, names) {
  // Looking a name up would ask the program's object.
  if (scopeChain.some(({ type }) => type === "with")) return [];
  const tests = names.map((name) => `(() => { try { ${name}; return "y" } catch { return "n" } })()`);
  // The answer is thrown: after an evaluation that returns, V8 writes the variables back into the frame.
  const expression = `throw ${tests.join(" + ")}`;
  // Left on, the flag would make V8 refuse the program's code caches.
  setFlagsFromString(`--${FLAG}`);
  try {
    const answer = inspector.ask("Debugger.evaluateOnCallFrame", { callFrameId, expression, silent: true, objectGroup: GROUP });
    return names.filter((_, at) => answer?.result.value?.[at] === "y");
  } finally {
    setFlagsFromString(`--no-${FLAG}`);
  }
}

/** @param {Inspector} inspector @param {CallFrame} frame @param {Values} values @param {(names: string[]) => Map<string, string>} originals */
function scopesOf(inspector, frame, values, originals) {
  const chain = frame.scopeChain.filter(({ type }) => type !== "global" && type !== "with");
  const [self, ...scopes] = inspector.fetch([frame.this, ...chain.map((scope) => scope.object)]);
  const end = chain.findIndex(({ type }) => type === "local" || !OWN_SCOPES.has(type));
  const ownCount = end < 0 ? chain.length : end + 1;
  const variables = variablesOf(scopes.slice(0, ownCount));
  const doubtful = NEEDS_FLAG ? [...variables.keys()].filter((name) => variables.get(name) === undefined) : [];
  if (doubtful.length > 0) {
    for (const name of doubtful) variables.set(name, UNAVAILABLE);
    for (const name of trulyUndefined(inspector, frame, doubtful)) variables.set(name, undefined);
  }
  const hasSelf = isObject(self) && self !== globalThis && (className(self) !== "Object" || (frame.functionName && Object.keys(self).length > 0));
  if (hasSelf) variables.set("this", self);
  const renamed = originals([...variables.keys()]);
  // The one that was renamed hides the one that kept the name.
  for (const [name, original] of renamed) variables.set(original, variables.get(name)).delete(name);
  /** @param {Map<string, unknown>} named */
  const handles = (named) => [...named].map(([name, value]) => [name.slice(0, 1000), values.handle(value)]);
  return { variables: handles(variables), outer: handles(variablesOf(scopes.slice(ownCount))) };
}

/**
 * Core copies the outer variables that a frame's line names, and reads that line from the disk.
 * A loader such as tsx runs other text than the file's, and says so in an inline map.
 * @param {Place} place
 */
const onDisk = (place) => (place.map?.startsWith("data:") && place.map.length < SMALL_MAP ? sourceMapper()(place) : place);

/**
 * @param {Inspector} inspector @param {CallFrame[]} frames Innermost first.
 * @param {(frame: CallFrame) => boolean} isWanted
 * @returns {{copy: number, places: Place[]} | undefined} The addon has the values, under the number `copy`.
 */
function copyStack(inspector, frames, isWanted) {
  const places = frames.map(({ functionName, location: { scriptId, lineNumber, columnNumber = 0 } }) => {
    const { file = "<anonymous>", map } = inspector.script(scriptId) ?? {};
    return /** @type {Place} */ ({ file, map, function: functionName, line: lineNumber + 1, column: columnNumber + 1 });
  });
  const wanted = frames.flatMap((frame, at) => (isWanted(frame) ? [at] : [])).slice(0, FRAMES_WITH_VALUES);
  const values = new Values();
  const drafts = wanted.map((at, position) => ({
    ...draftOf(position === 0 ? onDisk(places[at]) : places[at]),
    ...scopesOf(inspector, frames[at], values, (names) => originalNames(inspector, frames[at], places[at], names)),
  }));
  const copy = addon().copyFrames(json(drafts), values.answer);
  if (copy === null) return undefined;
  wanted.forEach((at, position) => (places[at].copied = [copy, position]));
  return { copy, places };
}

/** What these frames hold themselves, innermost first. @param {Inspector} inspector @param {CallFrame[]} frames @returns {unknown[]} */
function valuesOn(inspector, frames) {
  return frames.slice(0, FRAMES_SEARCHED).flatMap((frame) => {
    const chain = frame.scopeChain.filter(({ type }) => OWN_SCOPES.has(type));
    const [self, ...scopes] = inspector.fetch([frame.this, ...chain.map((scope) => scope.object)]);
    return [...variablesOf(scopes).values(), self];
  });
}

module.exports = { copyStack, valuesOn };
//# sourceURL=galaxy-brain:stack.cjs
