// Usage: map_browser.cjs SCENARIO PAGE. Uses the map as a person would; map.rs sets the projects up.
/* global getComputedStyle */
const assert = require("node:assert/strict");
const { appendFileSync, existsSync, readFileSync, writeFileSync } = require("node:fs");
const { setTimeout: sleep } = require("node:timers/promises");
const { pathToFileURL } = require("node:url");
const launch = require("./chromium.cjs");

const box = (page, label) => page.locator(`.node[aria-label="${label}"]`);
const trail = (page) => page.locator("#trail button").allTextContents();
const panel = (page) => page.locator("#panel").textContent();
const camera = (page) => page.locator("#world").getAttribute("transform");

async function find(page, words) {
  await page.keyboard.press("/");
  await page.keyboard.type(words);
  await page.keyboard.press("Enter");
}

const heading = (page) => page.locator("#panel h1").textContent();
const focused = (page) => page.locator(":focus").textContent();

async function inTheCard(page) {
  await find(page, "shop.left");
  await page.locator('section[aria-label="Imports"] button').dblclick();
  assert.equal(await heading(page), "right.py");
  await page.goBack();
  await page.locator("#panel h1", { hasText: "left.py" }).waitFor();

  await find(page, "pricing.price");
  for (const key of ["c", "ArrowDown", "ArrowDown"]) await page.keyboard.press(key);
  assert.equal(await focused(page), "gb show 20260101T000000-abcdef");
  await page.keyboard.press("Enter");
  await page.locator(".copied").waitFor();
  for (const key of ["ArrowDown", "Enter"]) await page.keyboard.press(key);
  assert.deepEqual([await heading(page), await focused(page)], ["total", "total"]);
  await page.keyboard.press("Escape");
}

async function phone(page) {
  await page.setViewportSize({ width: 390, height: 780 });
  await page.reload();
  await find(page, "shop.cart");
  assert.ok(await page.locator("html").evaluate((it) => it.scrollWidth <= 390));
  const height = async () => (await page.locator(".selected .name").boundingBox()).height;
  const before = await height();
  assert.ok(before >= 11, `${before}`);
  const touches = await page.context().newCDPSession(page);
  for (const [type, gap] of [["touchStart", 30], ["touchMove", 45], ["touchMove", 60], ["touchEnd", 0]]) {
    const touchPoints = gap ? [-gap, gap].map((x, id) => ({ x: 195 + x, y: 250, id })) : [];
    await touches.send("Input.dispatchTouchEvent", { type, touchPoints });
  }
  await page.locator("#world").evaluate(() => new Promise((resolve) => setTimeout(resolve, 200)));
  assert.ok((await height()) > 1.5 * before);
}

async function failures(page) {
  await page.locator("#trail button").first().click();
  assert.match(await panel(page), /Failures · 2.*Failures not placed · 1ValueError/);
  await find(page, "views.render");
  assert.match(await panel(page), /ZeroDivisionError ×1unreadpage\.html:1.*views\.countsuspect/);
  await find(page, "views.other");
  assert.match(await panel(page), /KeyError ×1unread.*in ana/);
  await find(page, "views.count");
  assert.deepEqual(await box(page, "function views.count").locator(".badge").allTextContents(), ["suspect", "café shop"]);
  await find(page, "views.py");
  const top = async (name) => (await box(page, `module ${name}`).boundingBox()).y;
  assert.ok((await top("views")) < (await top("low")));
}

async function routes(page) {
  const badges = (label) => box(page, label).locator(".badge.route").allTextContents();
  const listed = page.locator('section[aria-label="Routes"] button');
  await find(page, "web.py");
  assert.deepEqual([await badges("module web"), await badges("module other")], [["2 routes"], []]);
  assert.deepEqual(await listed.allTextContents(), ["GET /ordersweb.listing", "POST /orders/<id>/refundweb.repay"]);
  await listed.first().click();
  assert.equal(await heading(page), "listing");
  assert.deepEqual([await badges("function web.listing"), await badges("function web.helper")], [["1 route"], []]);

  await find(page, "post refund");
  assert.equal(await heading(page), "repay");
  assert.deepEqual(await listed.allTextContents(), ["POST /orders/<id>/refund"]);
  await page.locator("#legend").getByRole("button", { name: "Routes" }).click();
  assert.deepEqual(await badges("function web.repay"), []);
}

async function tour(page) {
  assert.deepEqual(await trail(page), ["café shop", "shop"]);
  await page.locator("#trail button").first().click();
  assert.match(await panel(page), /Crossings · 2.*shop\.cart\.totalana and bea.*KeyError ×1unread.*shop\.left → shop\.right/);
  await box(page, "package shop").dblclick();
  assert.deepEqual(await trail(page), ["café shop", "shop"]);
  const look = (kind) =>
    page.locator(`.edge.${kind}`).first().evaluate((it) => getComputedStyle(it).stroke + getComputedStyle(it).strokeDasharray);
  const looks = await Promise.all(["import", "call", "possible", "cycle", "violation"].map(look));
  assert.equal(new Set(looks).size, 5);
  assert.equal(await box(page, "module shop.cart").locator(".halo").count(), 1);
  assert.deepEqual(await box(page, "module shop.cart").locator(".badge").allTextContents(), ["ana", "bea"]);
  assert.deepEqual(await box(page, "module shop.pricing").locator(".badge").allTextContents(), ["1 unread"]);
  await page.getByRole("button", { name: "Cycles" }).click();
  assert.equal(await page.locator(".edge.cycle, .in-cycle").count(), 0);

  const cameras = [await camera(page)];
  await page.mouse.move(30, 200);
  await page.mouse.down();
  await page.mouse.move(90, 240, { steps: 3 });
  await page.mouse.up();
  cameras.push(await camera(page));
  await page.keyboard.press("+");
  cameras.push(await camera(page));
  assert.equal(new Set(cameras).size, 3);
  await page.keyboard.press("0");
  assert.equal(await camera(page), cameras[0]);

  await box(page, "module shop.pricing").dblclick();
  await box(page, "function shop.pricing.price").click();
  assert.match(await panel(page), /shop\/pricing\.py:1\(item\)What one item costs\..*gb show 20260101T000000-abcdef.*Called by · 1shop\.cart\.total/);
  await page.keyboard.press("Backspace");
  await page.keyboard.press("Escape");
  await page.keyboard.press("ArrowDown");
  const first = await page.locator(".selected").getAttribute("aria-label");
  await page.keyboard.press("ArrowDown");
  assert.notEqual(await page.locator(".selected").getAttribute("aria-label"), first);
  await page.keyboard.press("Enter");
  assert.equal((await trail(page)).length, 3);

  await find(page, "brake stop");
  assert.deepEqual(await trail(page), ["café shop", "shop", "right.py", "Brake"]);
  assert.match(await panel(page), /<\/script><img src=x/);
  await find(page, "<b>");
  assert.equal(await page.locator("#panel h1").textContent(), "<b>.py");
  assert.equal(await page.locator("img, h1 b").count(), 0);
  await page.goBack();
  await box(page, "method shop.right.Brake.stop").waitFor();
  await inTheCard(page);

  const background = () => page.locator("body").evaluate((it) => getComputedStyle(it).backgroundColor);
  const light = await background();
  await page.emulateMedia({ colorScheme: "dark" });
  assert.notEqual(await background(), light);
  await page.keyboard.press("t");
  assert.equal(await background(), light);
}

async function watch(page) {
  await find(page, "cart.total");
  await page.setViewportSize({ width: 1280, height: 200 });
  for (const key of ["-", "c", "ArrowDown"]) await page.keyboard.press(key);
  const scrolled = () => page.locator("#panel").evaluate((it) => it.scrollTop);
  await page.locator("#panel").evaluate((it) => (it.scrollTop = 30));
  const view = async () => [await trail(page), await page.locator(".selected").boundingBox(), await heading(page), await focused(page), await scrolled()];
  const before = await view();
  // A module that sorts first changes the number of every node.
  writeFileSync("shop/aaa.py", "def early():\n    pass\n");
  appendFileSync("shop/cart.py", "\n\ndef discount():\n    pass\n");
  await box(page, "function shop.cart.discount").locator(".badge.worktree").waitFor();
  assert.deepEqual(await view(), before);

  const whole = readFileSync("shop/cart.py", "utf8");
  writeFileSync("shop/cart.py", whole.replace("def total(", "def (("));
  await page.getByText("Waiting for shop/cart.py to parse").waitFor();
  assert.deepEqual(await view(), before);
  writeFileSync("shop/cart.py", whole.replace("def discount", "def rebate"));
  await box(page, "function shop.cart.rebate").waitFor();
  assert.deepEqual(await view(), before);

  process.kill(Number(process.env.WATCHER), "SIGINT");
  await page.getByText("The watcher has stopped").waitFor();
}

async function main() {
  const [scenario, file] = process.argv.slice(2);
  for (let tries = 0; !existsSync(file) && tries < 600; tries++) await sleep(100);
  const browser = await launch();
  try {
    const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, hasTouch: scenario === "phone" });
    const faults = [];
    page.on("pageerror", (error) => faults.push(String(error)));
    page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
    page.on("request", (request) => request.url().startsWith(pathToFileURL(file)) || faults.push(request.url()));
    await page.goto(pathToFileURL(file).href);
    await { failures, phone, routes, tour, watch }[scenario](page).finally(() => assert.deepEqual(faults, []));
  } finally {
    await browser.close();
  }
}

main();
