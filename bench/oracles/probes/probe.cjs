// Gives every module `gbProbe`, which logs the first entry to each function.
const { appendFileSync } = require("node:fs");
const { relative } = require("node:path");

const entered = new Set();

globalThis.gbProbe = (number) => {
  const test = process.env.PROBE_TEST || relative(process.cwd(), globalThis.__vitest_worker__.filepath);
  const line = `${test} ${number}\n`;
  if (!entered.has(line)) appendFileSync(process.env.PROBE_LOG, line);
  entered.add(line);
};
