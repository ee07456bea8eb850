// Describes a failure to the addon, in core's protocol for shims.
"use strict";

const { stripVTControlCharacters } = require("node:util");
const { isMainThread, threadId } = require("node:worker_threads");
const { addon } = require("./addon.cjs");
const { isEcho } = require("./echoes.cjs");
const { familyOf, isError, messageOf, printedFrames, stackOf, typeOf } = require("./errors.cjs");
const { lastLines } = require("./lines.cjs");
const { log, swallow } = require("./log.cjs");
const { RUNTIME } = require("./observer.cjs");
const { OURS, draftOf, isLibrary, parseStack, sourceMapper } = require("./places.cjs");
const { Values, className, isObject, json, own, plain } = require("./values.cjs");

/**
 * @typedef {{source: string, survived: boolean, test?: string, request?: import("./request.cjs").Request}} Circumstances
 * @typedef {import("./errors.cjs").Family} Family
 * @typedef {import("./places.cjs").Place} Place
 * @typedef {import("./throws.cjs").Throws} Throws
 */

const { uptime } = process;

const ERROR_PARTS = new Set(["name", "message", "stack", "cause", "errors", "matcherResult"]);

/** A file that does not parse is named above the message, and in no frame. @param {unknown} thrown */
function unparsedFile(thrown) {
  const found = className(thrown) === "SyntaxError" ? /^(\S.*\.[cm]?[jt]sx?):(\d+)\n/.exec(stackOf(thrown) ?? "") : null;
  return found ? `    at ${found[1]}:${found[2]}:1\n` : "";
}

/** @param {string} printed */
const namesProject = (printed) => parseStack(printed).some(({ file }) => !isLibrary(file));

/** A frame with no values, and `new Cart`, `Cart.add` or `Object.add [as push]` with only its own name. @param {Place} place @returns {Place} */
const bare = (place) => ({ ...place, copied: undefined, function: place.function?.replace(/^new | \[as .*/g, "").replace(/.*\./, "") });

class Description {
  values = new Values();
  #original = sourceMapper();
  #throws;

  /** @param {Throws | undefined} throws */
  constructor(throws) {
    this.#throws = throws;
  }

  /** @param {Family} family @returns {object} */
  whole({ thrown, cause, members, membersTrimmed }) {
    const [type, frames] = [typeOf(thrown), this.#frames(thrown)];
    if (!isError(thrown)) return { type, value: this.values.handle(thrown), frames };
    return {
      type,
      message: stripVTControlCharacters(messageOf(thrown) ?? ""),
      fields: this.values.named(thrown, Object.keys(thrown).filter((key) => !ERROR_PARTS.has(key))),
      frames,
      members: members.map((member) => this.whole(member)),
      members_trimmed: membersTrimmed,
      cause: cause && this.whole(cause),
    };
  }

  /** What decides the group. @param {Family} family @returns {object} */
  identity({ thrown, cause, members: [member] }) {
    const { printed, paused } = this.#identifying(thrown);
    return {
      type: typeOf(thrown),
      frames: this.#drafts((paused ?? parseStack(printed)).map(bare)),
      members: member && [this.identity(member)],
      cause: cause && this.identity(cause),
    };
  }

  /** The same as text, which is quick to make and at least as fine. @param {Family | undefined} family @returns {string} */
  site(family) {
    if (!family) return "";
    const { printed, paused } = this.#identifying(family.thrown);
    return `${typeOf(family.thrown)} ${printed} ${paused?.map(({ file, line, column }) => `${file}:${line}:${column}`)} (${this.site(family.members[0])}) (${this.site(family.cause)})`;
  }

  /** Whether the frame that a card blames has values. @param {Family} family @returns {boolean} */
  hasValues({ thrown, cause, members }) {
    if (this.#throws?.framesOf(thrown)) return true;
    const related = [...members, ...(cause ? [cause] : [])];
    return related.some((it) => this.hasValues(it)) && !namesProject(printedFrames(thrown));
  }

  /**
   * The printed stack is there whether or not the inspector was on, so it identifies a failure.
   * The throw does only when that stack names none of the project's code.
   * @param {unknown} thrown
   */
  #identifying(thrown) {
    const printed = unparsedFile(thrown) + printedFrames(thrown);
    const paused = this.#throws?.framesOf(thrown);
    return { printed, paused: paused && !namesProject(printed) ? paused : undefined };
  }

  /** @param {unknown} thrown */
  #frames(thrown) {
    const printed = parseStack(printedFrames(thrown));
    const paused = this.#throws?.framesOf(thrown);
    // The inspector sees every frame that is running, and none of those that await them.
    const ran = paused ? [...paused, ...printed.filter((frame) => frame.isAsync)] : printed;
    return this.#drafts([...parseStack(unparsedFile(thrown)), ...ran]);
  }

  /** @param {Place[]} places */
  #drafts(places) {
    return places.filter(({ file }) => !file.startsWith(OURS)).map((place) => draftOf(this.#original(place)));
  }
}

/** The two sides of a failed assertion, as jest, chai and `node:assert` leave them. @param {unknown} thrown @param {Values} values */
function comparisonOf(thrown, values) {
  const sides = plain(thrown, "matcherResult") ?? thrown;
  if (!isObject(sides) || !Object.hasOwn(sides, "actual") || !Object.hasOwn(sides, "expected")) return undefined;
  const [named] = [plain(sides, "operator"), plain(sides, "name")].filter((it) => typeof it === "string");
  const isNegated = plain(sides, "pass") === true || /^(not|!=)/.test(named);
  // Any other assertion says in its message how the two should stand.
  if (isNegated || !/^(==+|toBe|(to)?(deep)?(strict)?equal)$/i.test(named)) return undefined;
  return { actual: values.handle(own(sides, "actual")), operator: "==", expected: values.handle(own(sides, "expected")) };
}

/** @param {unknown} thrown @param {Circumstances} circumstances @param {Throws | string} throws or why there are none */
function capture(thrown, circumstances, throws) {
  const began = uptime();
  const { source, survived } = circumstances;
  const isRepeated = isEcho(thrown, circumstances);
  const endsProcess = !survived && isMainThread;
  if (isRepeated && !endsProcess) return log(`a failure from ${source} is left alone: it is already recorded`);

  const watched = typeof throws === "string" ? undefined : throws;
  const description = new Description(watched);
  const family = familyOf(thrown);
  const site = `${circumstances.test} ${description.site(family)}`;
  if (isRepeated) return void addon().turnFatal(site, source);
  const hasValues = description.hasValues(family);
  const describe = () => {
    const [whole, identity] = [description.whole(family), description.identity(family)];
    return json({
      ...circumstances,
      survived: !endsProcess,
      comparison: source === "test" ? comparisonOf(thrown, description.values) : undefined,
      log: lastLines(),
      language: /"file":"[^"]*\.[cm]?tsx?"/.test(json(whole)) ? "ts" : "js",
      thread: isMainThread ? "main" : `worker ${threadId}`,
      traceback: stripVTControlCharacters(stackOf(thrown) ?? ""),
      values_missing: hasValues ? undefined : (watched?.whyMissing(thrown, survived) ?? throws),
      process: { argv: process.argv.slice(process.argv.length > 1 ? 1 : 0), runtime: RUNTIME, executable: process.execPath },
      thrown: whole,
      grouped_as: identity,
    });
  };
  const draft = () => {
    try {
      return watched ? watched.unwatched(describe) : describe();
    } catch (error) {
      swallow(error, "describing a failure");
      return "";
    }
  };
  addon().spendOnCount(uptime() - began);
  addon().capture(site, hasValues, draft, description.values.answer);
  watched?.failed(thrown, site, hasValues, survived);
}

module.exports = { capture };
//# sourceURL=galaxy-brain:capture.cjs
