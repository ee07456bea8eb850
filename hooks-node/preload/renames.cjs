// The source's names for locals that a compiler has renamed, as esbuild makes `order2` of an `order` that hides another.
"use strict";

const { mapOf } = require("./places.cjs");

const SMALL_MAP = 200_000;

/** @param {string | undefined} character */
const isInAName = (character = "") => character !== "" && ("_$0123456789".includes(character) || character.toLowerCase() !== character.toUpperCase());

/**
 * The map names each use of a renamed variable, so the first in the frame's function is asked.
 * @param {import("./inspector.cjs").Inspector} inspector @param {import("node:inspector").Debugger.CallFrame} frame
 * @param {import("./places.cjs").Place} place @param {string[]} names
 * @returns {Map<string, string>}
 */
function originalNames(inspector, frame, place, names) {
  const suspects = names.filter((name) => "0123456789".includes(name.slice(-1)));
  const map = suspects.length > 0 && place.map && place.map.length < SMALL_MAP ? mapOf(place) : undefined;
  const lines = (map && inspector.sourceOf(place.file)?.split("\n")) || [];
  const { lineNumber: first = 0, columnNumber: start = 0 } = frame.functionLocation ?? {};
  /** @param {string} name */
  function original(name) {
    for (let line = first; line <= frame.location.lineNumber && line < lines.length; line++) {
      const text = lines[line];
      for (let at = text.indexOf(name, line === first ? start : 0); at >= 0; at = text.indexOf(name, at + 1)) {
        const entry = /** @type {{generatedColumn?: number, name?: string} | undefined} */ (map?.entries.findEntry(line, at));
        const isUse = !isInAName(text[at - 1]) && !isInAName(text[at + name.length]) && entry?.generatedColumn === at;
        if (isUse && entry.name && entry.name !== name && name.startsWith(entry.name)) return entry.name;
      }
    }
    return undefined;
  }
  return new Map(suspects.flatMap((name) => [original(name)].filter((it) => it !== undefined).map((it) => [name, it])));
}

module.exports = { originalNames };
//# sourceURL=galaxy-brain:renames.cjs
