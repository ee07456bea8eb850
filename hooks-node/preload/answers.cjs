// Requests that `node:http` answers with 5xx, and the error behind each.
//
// An error is joined to a request only if the code that answers holds it, or if no other request was open.
"use strict";

const { ServerResponse } = require("node:http");
const observer = require("./observer.cjs");
const { requestOf } = require("./request.cjs");
const unanswered = require("./unanswered.cjs");
const { whenAsked } = require("./wrapping.cjs");

/**
 * @typedef {import("./observer.cjs").Report} Report
 * @typedef {import("./request.cjs").Request} Request
 * @typedef {{thrown?: unknown, logged: Report[], unexplained: {request: Request, earlier: unknown}[], answers: number, refusals: number, failures: number}} Turn
 */

const MOST_DEFERRED = 8;

/** The last error of a request, thrown while it was the only one. @type {WeakMap<ServerResponse, unknown>} */
const thrownDuring = new WeakMap();
/** Their framework has told us why they failed. @type {WeakSet<ServerResponse>} */
const explained = new WeakSet();
/** @type {Turn | undefined} */
let turn;

function thisTurn() {
  if (!turn) observer.afterTurn(settle);
  return (turn ??= { logged: [], unexplained: [], answers: 0, refusals: 0, failures: 0 });
}

/** @param {unknown} thrown @param {Request | undefined} request */
const failed = (thrown, request) => observer.swallowed({ thrown, circumstances: { source: "request", survived: true, request } });

function settle() {
  const { thrown, logged, unexplained, answers, refusals, failures } = thisTurn();
  turn = undefined;
  const latest = logged.at(-1)?.thrown ?? thrown;
  const isAlone = answers === 1 && unanswered.count() === 0;
  for (const { request, earlier } of unexplained) {
    const sure = isAlone ? (latest ?? earlier) : earlier;
    if (sure !== undefined) failed(sure, request);
    else if (latest !== undefined && unexplained.length === 1) failed(latest, undefined);
  }
  // An error that is answered with 4xx is one that the program expects.
  if (failures > 0 || refusals < answers || answers === 0) logged.forEach(observer.swallowed);
}

/** @param {ServerResponse} response */
function answered(response) {
  unanswered.closed(response);
  const status = response.statusCode;
  if (status < 400) return void (turn && turn.answers++);
  const current = thisTurn();
  current.answers++;
  current[status < 500 ? "refusals" : "failures"]++;
  if (status < 500 || explained.has(response)) return;
  const throws = observer.inspecting();
  const outline = requestOf(response, status, []);
  if (current.logged.length === 0) throws?.expectFailure(`${outline.method} ${status} ${outline.route ?? outline.target.replace(/\?.*|\d+/g, "")}`);
  const { error, others = [] } = throws?.inHand(false) ?? {};
  const request = requestOf(response, status, others);
  if (error !== undefined) failed(error, request);
  else current.unexplained.push({ request, earlier: thrownDuring.get(response) });
  thrownDuring.delete(response);
}

/** @returns {(response: ServerResponse) => void} To be told of each request. */
function watch() {
  // `writeHead` asks for it once the status is final.
  whenAsked(ServerResponse.prototype, "_storeHeader", (response) => response.req && answered(response));
  observer.serves({
    threw(thrown) {
      if (unanswered.count() === 0) return;
      const only = unanswered.only();
      thisTurn().thrown = thrown;
      if (only) thrownDuring.set(only, thrown);
    },
    defers: (report) => (turn !== undefined || unanswered.count() > 0) && thisTurn().logged.length < MOST_DEFERRED && thisTurn().logged.push(report) > 0,
  });
  return unanswered.opened;
}

module.exports = { explained, watch };
//# sourceURL=galaxy-brain:answers.cjs
