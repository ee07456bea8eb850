// The libraries that tell us what only they know, each by the file that brings it in.
//
// Nothing of ours stands in the stack while a file loads: Node marks each module as `loaded`, and we hear of that.
"use strict";

const { log, swallow } = require("./log.cjs");
const observer = require("./observer.cjs");

/** A file under `node_modules`, and the function of ours that gets its exports. @type {Map<string, [string, string]>} */
const ADAPTERS = new Map([
  ["bunyan/lib/bunyan.js", ["./loggers.cjs", "bunyan"]],
  ["express/lib/response.js", ["./express.cjs", "express"]],
  ["jest-runtime/build/index.js", ["./runners.cjs", "jest"]],
  ["mocha/lib/mocha.cjs", ["./runners.cjs", "mocha"]],
  ["mocha/lib/mocha.js", ["./runners.cjs", "mocha"]],
  ["pino/lib/tools.js", ["./loggers.cjs", "pino"]],
  ["winston/lib/winston/logger.js", ["./loggers.cjs", "winston"]],
]);
const INSTALLED = "/node_modules/";
/** On Windows it may go by its short name. */
const OWN_FOLDER = __dirname.replaceAll("\\", "/");
const COMPILED = [".ts", ".tsx", ".cts", ".mts", ".jsx"];

/** @param {object} module @param {unknown} value */
const mark = (module, value) => Reflect.defineProperty(module, "loaded", { value, writable: true, enumerable: true, configurable: true });

/** @param {{exports: unknown}} module @param {[string, string]} adapter */
function whenLoaded(module, [file, name]) {
  /** @param {unknown} value */
  function set(value) {
    mark(module, value);
    try {
      require(file)[name](module.exports);
      log(`watching ${name}`);
    } catch (error) {
      swallow(error, `attaching to ${name}`);
    }
  }
  Reflect.defineProperty(module, "loaded", { get: () => false, set, enumerable: true, configurable: true });
}

/** A tool reads its settings from the project, and that is no run of the project. @param {string} file */
function isProgram(file) {
  const name = file.slice(file.lastIndexOf("/") + 1);
  const isSettings = name.startsWith(".") || name.includes("config") || name.endsWith(".json") || name.endsWith(".node");
  const isTools = [OWN_FOLDER, "/galaxy-brain/", "/.yarn/", "/corepack/", "/nodejs/", "/yarn", "/pnpm"].some((folder) => file.includes(folder));
  return file.includes("/") && !isSettings && !isTools;
}

/** @param {boolean} attaches Whether to adapt libraries, or only to notice the project's code. */
function watch(attaches) {
  /** @this {{id: unknown, exports: unknown}} @param {unknown} value */
  function set(value) {
    mark(this, value);
    try {
      if (value || typeof this.id !== "string") return;
      const file = this.id.replaceAll("\\", "/");
      const at = file.lastIndexOf(INSTALLED);
      const adapter = at >= 0 && attaches && ADAPTERS.get(file.slice(at + INSTALLED.length));
      if (adapter) whenLoaded(this, adapter);
      if (at < 0 && (observer.isTool() || COMPILED.some((ending) => file.endsWith(ending))) && isProgram(file)) observer.loadsProject();
    } catch (error) {
      swallow(error, "looking at a module");
    }
  }
  Reflect.defineProperty(module.constructor.prototype, "loaded", { set, configurable: true });
}

module.exports = { watch };
//# sourceURL=galaxy-brain:adapters.cjs
