// From a function in the code that V8 ran to a line in the file that people edit.
"use strict";

const { readFileSync } = require("node:fs");
const Module = require("node:module");
const path = require("node:path");
const { fileURLToPath } = require("node:url");
const vm = require("node:vm");
const plan = require("./plan.cjs");

const INLINE_MAP = "sourceMappingURL=data:application/json";

/** The latest code that each file was compiled from. @type {Map<string, {code: string, shift: number}>} */
const compiled = new Map();

/** The files that have been compiled for a context since `renew`. @type {Set<string>} */
const renewed = new Set();
let renewals = 0;

/** From now on, V8's cache of compiled code gives no function that an earlier test file has run. */
function renew() {
  renewals += 1;
  renewed.clear();
}

/** @param {any[]} details Those of a call whose first is code. @param {any} options @param {boolean} isForContext */
function keep(details, options, isForContext) {
  const named = typeof options === "string" ? options : options?.filename;
  if (typeof details[0] !== "string" || typeof named !== "string" || named.includes("node_modules")) return;
  const file = named.startsWith("file:") ? fileURLToPath(named) : named;
  if (!file.startsWith(plan.root)) return;
  if (renewals && isForContext) {
    details[0] += `\n// ${renewals}`;
    renewed.add(file);
  }
  compiled.set(file, { code: details[0], shift: options.columnOffset ?? 0 });
}

/** @param {(holder: any, name: string, listener: (details: any[]) => void) => void} hear */
function listen(hear) {
  hear(vm, "Script", (details) => keep(details, details[1], true));
  hear(vm, "SourceTextModule", (details) => keep(details, details[1]?.identifier, true));
  hear(vm, "runInThisContext", (details) => keep(details, details[1], false));
  hear(vm, "compileFunction", (details) => keep(details, details[2], Boolean(details[2]?.parsingContext)));
  hear(Module.prototype, "_compile", (details) => keep(details, details[1], false));
}

/** @param {string} code */
function positions(code) {
  const starts = [0];
  for (let at = code.indexOf("\n"); at >= 0; at = code.indexOf("\n", at + 1)) starts.push(at + 1);
  return (/** @type {number} */ offset) => {
    let [low, high] = [0, starts.length];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if (starts[middle] <= offset) low = middle;
      else high = middle;
    }
    return { line: low, column: offset - starts[low] };
  };
}

/** @param {string} file @param {string} code */
function mapOf(file, code) {
  const at = code.lastIndexOf(INLINE_MAP);
  const encoded = at < 0 ? undefined : /base64,([\w+/=]+)/.exec(code.slice(at))?.[1];
  const payload = encoded && JSON.parse(Buffer.from(encoded, "base64").toString());
  const isOwn = payload?.sources?.length === 1 && path.basename(payload.sources[0] ?? "") === path.basename(file);
  return isOwn ? new Module.SourceMap(payload) : undefined;
}

/**
 * A line inside each function, or nothing if they cannot be told.
 * @param {string} file @param {{startOffset: number, endOffset: number}[]} ranges @param {number} [length] Of the script.
 */
function linesOf(file, ranges, length) {
  try {
    const onDisk = () => readFileSync(file, "utf8").replace(/^\uFEFF/, "");
    const { code, shift } = compiled.get(file) ?? { code: onDisk(), shift: 0 };
    if (length !== undefined && length !== code.length) return;
    // What holds the map itself is the wrapper of the module.
    const mapAt = code.lastIndexOf(INLINE_MAP);
    const mapped = ranges.filter((range) => range.endOffset <= mapAt);
    // Behind a barrel, most modules are loaded and never entered.
    if (!ranges.length || (mapAt >= 0 && !mapped.length && compiled.has(file))) return [];
    const [positionOf, map] = [positions(code), mapOf(file, code)];
    if (!map) {
      const start = code.indexOf(onDisk());
      const own = ranges.filter((range) => range.startOffset >= start);
      return start < 0 ? undefined : own.map((range) => positionOf(range.startOffset).line - positionOf(start).line + 1);
    }
    return mapped.flatMap(({ startOffset, endOffset }) => {
      const [start, end] = [startOffset, endOffset - 1].map(positionOf).map(({ line, column }) => ({ line, column: line ? column : column + shift }));
      const last = /** @type {import("node:module").SourceMapping} */ (map.findEntry(end.line, end.column));
      // A function with no mapping inside it is the compiler's own.
      const isInside = last.generatedLine > start.line || (last.generatedLine === start.line && last.generatedColumn >= start.column);
      return isInside && last.originalLine !== undefined ? [last.originalLine + 1] : [];
    });
  } catch {
    return undefined;
  }
}

module.exports = { listen, linesOf, renew, renewed };
