// Finds this system's binary, which an optional dependency carries, and runs it.
"use strict";

const { spawn } = require("node:child_process");
const { readFileSync } = require("node:fs");

/** Older package managers install the packages of both C libraries, and the hooks must suit this Node's. */
function usesMusl() {
  if (process.platform !== "linux") return false;
  try {
    return /\/(ld-musl-|libc\.musl-|[^/]*-linux-musl\/libc\.so)/.test(readFileSync("/proc/self/maps", "latin1"));
  } catch {
    return !(/** @type {any} */ (process.report.getReport()).header.glibcVersionRuntime);
  }
}

/** @param {string} program */
function binaryOf(program) {
  const carrier = `galaxy-brain-${process.platform}-${process.arch}${usesMusl() ? "-musl" : ""}`;
  try {
    return require.resolve(`${carrier}/${program}${process.platform === "win32" ? ".exe" : ""}`);
  } catch {
    throw new Error(`${carrier} is not installed: optional dependencies were left out, or gb is not built for this system`);
  }
}

/** @param {unknown} error */
function giveUp(error) {
  console.error(`gb: ${error instanceof Error ? error.message : error}`);
  process.exit(1);
}

/** @param {string} program */
function launch(program) {
  try {
    const child = spawn(binaryOf(program), process.argv.slice(2), { stdio: "inherit" });
    /** @type {NodeJS.Signals[]} */
    const signals = ["SIGINT", "SIGTERM", "SIGHUP"];
    // A terminal sends Ctrl-C to the child as well.
    const pass = (/** @type {NodeJS.Signals} */ signal) => (signal === "SIGINT" && process.stdin.isTTY) || child.kill(signal);
    for (const signal of signals) process.on(signal, pass);
    child.on("error", giveUp).on("exit", (code, ending) => {
      for (const signal of signals) process.off(signal, pass);
      if (ending) process.kill(process.pid, ending);
      process.exit(code ?? 1);
    });
  } catch (error) {
    giveUp(error);
  }
}

module.exports = { binaryOf, launch };
