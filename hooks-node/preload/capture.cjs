// Describes a failure to the addon, in core's protocol for shims.
"use strict";

const { types } = require("node:util");
const { isMainThread, threadId } = require("node:worker_threads");
const { isLibrary, parseStack, sourceMapper } = require("./places.cjs");
const { Values, className, own, plain } = require("./values.cjs");

/**
 * @typedef {{source: string, survived: boolean, test?: string}} Circumstances
 * @typedef {(thrown: unknown, circumstances: Circumstances) => void} Observe
 * @typedef {import("./throws.cjs").Throws} Throws
 * @typedef {import("./throws.cjs").PausedFrame} PausedFrame
 */

const MOST_RELATED = 24;
const LONGEST_TEXT = 40_000;
/** What Node wraps a CommonJS file in. */
const WRAPPER = new Set(["exports", "require", "module", "__filename", "__dirname"]);
const ERROR_PARTS = new Set(["name", "message", "stack", "cause", "errors"]);
const stackGetter = Object.getOwnPropertyDescriptor(new Error(), "stack")?.get;

const addon = { exports: /** @type {any} */ ({}) };
process.dlopen(addon, require("node:path").join(__dirname, "native.node"));

/** A listener may throw again what it was told of. @type {WeakMap<object, string>} */
const firstSeenBy = new WeakMap();

/** @param {unknown} value @returns {value is object} */
const isObject = (value) => Object(value) === value && !types.isProxy(value);

/** @param {unknown} value */
const text = (value) => (typeof value === "string" ? value.slice(0, LONGEST_TEXT) : undefined);

/** @param {unknown} thrown */
function stackOf(thrown) {
  const found = isObject(thrown) ? Object.getOwnPropertyDescriptor(thrown, "stack") : undefined;
  return text(found?.get && found.get === stackGetter ? found.get.call(thrown) : found?.value);
}

/** @param {unknown} thrown */
function messageOf(thrown) {
  const said = text(plain(thrown, "message"));
  if (said !== undefined || !isObject(thrown)) return said;
  // A DOMException keeps its message behind a getter, and has put it in its stack.
  return /^[^:\n]*: ([^]*?)(\n {4}at |$)/.exec(stackOf(thrown) ?? "")?.[1];
}

/** The stack without its message, which may quote anything, other stacks included. @param {unknown} thrown */
function printedFrames(thrown) {
  const [stack, message] = [stackOf(thrown) ?? "", messageOf(thrown) ?? ""];
  return stack.slice(stack.includes(message) ? stack.indexOf(message) + message.length : 0);
}

class Description {
  values = new Values();
  #seen = new Set();
  #original = sourceMapper();
  #throws;
  hasValues = false;

  /** @param {Throws | undefined} throws */
  constructor(throws) {
    this.#throws = throws;
  }

  /** @param {unknown} thrown @returns {object} */
  of(thrown) {
    this.#seen.add(thrown);
    const frames = this.#frames(thrown).map((frame) => this.#frame(frame));
    const isError = isObject(thrown) && (types.isNativeError(thrown) || stackOf(thrown) !== undefined);
    if (!isError) return { type: className(thrown), value: this.values.handle(thrown), frames };
    const [cause, errors] = [plain(thrown, "cause"), plain(thrown, "errors")];
    const members = isObject(errors) && Array.isArray(errors) ? errors : [];
    const described = Array.from({ length: Math.min(members.length, MOST_RELATED) }, (_, index) => own(members, index)).flatMap(
      (member) => this.#related(member) ?? [],
    );
    const name = text(plain(thrown, "name"));
    return {
      type: name && name !== "Error" ? name : className(thrown),
      message: messageOf(thrown) ?? "",
      fields: this.values.named(thrown, Object.keys(thrown).filter((key) => !ERROR_PARTS.has(key))),
      frames,
      members: described,
      members_trimmed: members.length - described.length,
      cause: cause === undefined ? undefined : this.#related(cause),
    };
  }

  /** @param {unknown} thrown */
  #related(thrown) {
    return this.#seen.has(thrown) || this.#seen.size > MOST_RELATED ? undefined : this.of(thrown);
  }

  /** @param {unknown} thrown @returns {PausedFrame[]} */
  #frames(thrown) {
    const printed = parseStack(printedFrames(thrown));
    const paused = this.#throws?.framesOf(thrown);
    // A file that does not parse is named above the message, and in no frame.
    const unparsed = className(thrown) === "SyntaxError" ? /^(\S.*\.[cm]?[jt]sx?):(\d+)\n/.exec(stackOf(thrown) ?? "") : null;
    const unrun = unparsed ? parseStack(`    at ${unparsed[1]}:${unparsed[2]}:1`) : [];
    // The inspector sees every frame that is running, and none of those that await them.
    const frames = paused ? [...paused, ...printed.filter((frame) => frame.isAsync)] : printed;
    return [...unrun, ...frames.filter((frame) => !frame.file.startsWith(__dirname))].map(this.#original);
  }

  /** @param {PausedFrame} frame */
  #frame({ file, line, column, function: name, scopes }) {
    /** @param {object[]} objects */
    const variables = (objects) => {
      const named = objects.flatMap((scope) => this.values.named(scope, Object.keys(scope).filter((it) => !WRAPPER.has(it))));
      // An inner scope hides an outer one.
      return [...new Map(named.reverse())].reverse();
    };
    const { self } = scopes ?? {};
    const hasSelf = isObject(self) && self !== globalThis && (className(self) !== "Object" || (name && Object.keys(self).length > 0));
    this.hasValues ||= Boolean(scopes);
    return {
      file,
      line,
      column,
      function: name || "<anonymous>",
      is_library: isLibrary(file),
      variables: scopes && [...variables(scopes.own), ...(hasSelf ? [["this", this.values.handle(self)]] : [])],
      outer: variables(scopes?.outer ?? []),
    };
  }
}

/** JSON that owes nothing to the program's prototypes, and holds no lone surrogate. @param {unknown} data @returns {string} */
function json(data) {
  if (Array.isArray(data)) return `[${data.map(json).join(",")}]`;
  if (!isObject(data)) return JSON.stringify(typeof data === "string" ? data.toWellFormed() : data);
  const members = Object.entries(data).filter(([, value]) => value !== undefined);
  return `{${members.map(([key, value]) => `"${key}":${json(value)}`).join(",")}}`;
}

/** @param {unknown} thrown @param {Circumstances} circumstances @param {Throws | string} throws or why there are none */
function capture(thrown, circumstances, throws) {
  const reporter = `${circumstances.source} ${circumstances.test}`;
  if (isObject(thrown) && (firstSeenBy.get(thrown) ?? reporter) !== reporter) return;
  if (isObject(thrown)) firstSeenBy.set(thrown, reporter);
  const identity = stackOf(thrown) ?? (isObject(thrown) ? Object.keys(thrown).join() : typeof thrown);
  if (isMainThread && addon.exports.cameFromWorker(identity)) return;
  if (!isMainThread && !circumstances.survived) addon.exports.leaveWorker(identity);

  const watched = typeof throws === "string" ? undefined : throws;
  const description = new Description(watched);
  const draft = () => {
    let described;
    const describe = () => (described = description.of(thrown));
    if (watched) watched.unwatched(describe);
    else describe();
    return json({
      ...circumstances,
      survived: circumstances.survived || !isMainThread,
      language: /"file":"[^"]*\.[cm]?tsx?"/.test(json(described)) ? "ts" : "js",
      thread: isMainThread ? "main" : `worker ${threadId}`,
      traceback: stackOf(thrown),
      values_missing: description.hasValues ? undefined : (watched?.whyMissing() ?? throws),
      process: { argv: process.argv.slice(process.argv.length > 1 ? 1 : 0), runtime: `node ${process.version}`, executable: process.execPath },
      thrown: described,
    });
  };
  const place = watched?.framesOf(thrown)?.[0];
  const site = `${circumstances.test} ${className(thrown)} ${place?.file}:${place?.line} ${printedFrames(thrown)} ${printedFrames(plain(thrown, "cause"))}`;
  /** @type {(...question: Parameters<Values["read"]>) => string} */
  const read = (...question) => {
    try {
      return json(description.values.read(...question));
    } catch {
      return "";
    }
  };
  addon.exports.capture(site, draft, read);
}

module.exports = { capture };
