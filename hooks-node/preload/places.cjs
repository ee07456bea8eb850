// Where a frame is: in whose code, and on which line before that code was compiled.
//
// All but `parseStack` also runs in the middle of the program's work. It matches no regular expression,
// which would change `RegExp.$1`, and uses only functions that were taken before any spy or mock.
"use strict";

const { readFileSync, statSync } = require("node:fs");
const { SourceMap } = require("node:module");
const { resolve } = require("node:path");
const { fileURLToPath, pathToFileURL } = require("node:url");
const { swallow } = require("./log.cjs");

/** @typedef {{file: string, url?: string, line?: number, column?: number, function?: string, map?: string, isAsync?: boolean, copied?: [number, number]}} Place */

const LARGEST_FILE = 32 << 20;
const OURS = "galaxy-brain:";
const NOT_FILES = [OURS, "node:", "<", "wasm:", "evalmachine."];
const MAP_LINK = "\n//# sourceMappingURL=";

/** @param {string} file */
function isLibrary(file) {
  // Mocha makes the paths of a stack relative.
  const isInstalled = `/${file}`.replaceAll("\\", "/").includes("/node_modules/");
  return isInstalled || file.endsWith("-wrapper") || NOT_FILES.some((start) => file.startsWith(start));
}

/** @param {string} url */
function pathOf(url) {
  try {
    return url.startsWith("file://") ? fileURLToPath(url) : url;
  } catch {
    // A script may name itself by a URL that is no path here.
    return url;
  }
}

/** The frames that V8 printed in a stack, innermost first. @param {string} stack @returns {Place[]} */
function parseStack(stack) {
  return stack.split("\n").flatMap((text) => {
    const found = /^ {4}at (async )?(?:(.*?) \()?(.+?):(\d+):(\d+)\)?$/.exec(text.slice(0, 5000));
    if (!found) return [];
    const [, awaited, name, url, line, column] = found;
    const file = url.startsWith("eval at ") ? "<anonymous>" : pathOf(url);
    return [{ file, url, line: Number(line), column: Number(column), function: name, isAsync: Boolean(awaited) }];
  });
}

/** @param {string} file */
function read(file) {
  const found = statSync(file, { throwIfNoEntry: false });
  // Trimming takes a byte order mark away.
  return found?.isFile() && found.size < LARGEST_FILE ? readFileSync(file, "utf8").trimStart() : "";
}

/** @param {string} source */
function linkIn(source) {
  const at = source.lastIndexOf(MAP_LINK);
  return at < 0 ? undefined : source.slice(at + MAP_LINK.length).split("\n", 1)[0].trim();
}

/** @param {Place} place */
function loadMap({ file, map }) {
  const link = map ?? linkIn(read(file));
  if (!link) return undefined;
  const isInline = link.startsWith("data:");
  const base = isInline ? pathToFileURL(file) : new URL(link, pathToFileURL(file));
  const payload = JSON.parse(isInline ? Buffer.from(link.slice(link.indexOf(",") + 1), "base64").toString() : read(pathOf(base.href)));
  const root = payload.sourceRoot || "";
  // Node would keep a copy of the sources' text.
  return { entries: new SourceMap({ ...payload, sourcesContent: [] }), base, root: root && !root.endsWith("/") ? `${root}/` : root };
}

/** None if it is missing or broken. @param {Place} place */
function mapOf(place) {
  try {
    return loadMap(place);
  } catch (error) {
    swallow(error, "reading a source map");
    return undefined;
  }
}

/** @param {string} source As a map names it. @param {URL} base */
function fileOf(source, base) {
  if (source.startsWith("webpack://")) return resolve(source.split("/").slice(3).join("/"));
  const escaped = [..."%#?"].reduce((text, mark) => text.replaceAll(mark, encodeURIComponent(mark)), source);
  return pathOf(new URL(source.startsWith("file:") ? source : escaped, base).href);
}

/** Puts places on their original lines. A map that is missing or broken leaves them where they are. */
function sourceMapper() {
  /** @type {Map<string, ReturnType<typeof loadMap>>} */
  const maps = new Map();
  /** @param {Place} place @returns {Place} */
  return (place) => {
    try {
      if (isLibrary(place.file) || !place.line || place.map === "") return place;
      if (!maps.has(place.file)) maps.set(place.file, undefined).set(place.file, loadMap(place));
      const map = maps.get(place.file);
      const entry = map?.entries.findEntry(place.line - 1, (place.column ?? 1) - 1);
      if (!map || !entry || !("originalSource" in entry) || entry.generatedLine !== place.line - 1) return place;
      const file = fileOf(map.root + entry.originalSource, map.base);
      return { ...place, file, line: entry.originalLine + 1, column: entry.originalColumn + 1 };
    } catch (error) {
      swallow(error, "reading a source map");
      return place;
    }
  };
}

/** A frame, as core takes it. @param {Place} place */
function draftOf({ file, line, column, function: name, copied }) {
  return { file, line, column, function: name || "<anonymous>", is_library: isLibrary(file), copied };
}

module.exports = { OURS, draftOf, isLibrary, mapOf, parseStack, pathOf, sourceMapper };
//# sourceURL=galaxy-brain:places.cjs
