// The log that GB_DEBUG asks for. A line never holds a value or a message of the program's.
"use strict";

/** A `GB_*` switch. @param {string} name @returns {boolean | undefined} */
function choice(name) {
  const value = (process.env[name] || "").trim().toLowerCase();
  return value ? !["0", "false", "no", "off"].includes(value) : undefined;
}

const isOn = choice("GB_DEBUG");

/** Writes a line as core does, where the addon cannot be loaded. @param {string} line */
function logAlone(line) {
  if (!isOn) return;
  try {
    const fs = require("fs");
    const chosen = `${process.env.GB_DEBUG}`.trim();
    const text = `${new Date().toISOString().replace("Z", "+00:00")} ${process.pid} node: ${line}\n`;
    if (["1", "true", "yes", "on", "/dev/stderr"].includes(chosen.toLowerCase())) return void fs.writeSync(2, text);
    const { O_APPEND, O_CREAT, O_NOCTTY, O_NONBLOCK, O_WRONLY } = fs.constants;
    const path = chosen.startsWith("~/") ? require("os").homedir() + chosen.slice(1) : chosen;
    const file = fs.openSync(path, O_APPEND | O_CREAT | O_NOCTTY | O_NONBLOCK | O_WRONLY, 0o600);
    try {
      if (fs.fstatSync(file).isFile()) fs.writeSync(file, text);
    } finally {
      fs.closeSync(file);
    }
  } catch {
    // There is nobody to tell that the log cannot be written.
  }
}

/** @type {((line: string) => void) | undefined} */
let write;

/** @param {string} line */
function log(line) {
  if (!isOn) return;
  try {
    write = write || require("./addon.cjs").addon().log;
    write(line);
  } catch {
    logAlone(line);
  }
}

/** An exception that gb keeps from the program. @param {unknown} error @param {string} work What it stopped. */
function swallow(error, work) {
  if (!isOn) return;
  try {
    // The exception may be the program's own, so nothing of it is run or quoted.
    log(`${require("./values.cjs").className(error)} swallowed while ${work}`);
  } catch {
    // The stack is full.
  }
}

module.exports = { choice, log, logAlone, swallow };
//# sourceURL=galaxy-brain:log.cjs
