// An Express service behind an auth middleware. GET /team succeeds, and GET /gold reaches the final handler.
const express = require("express");

const rates = { team: { price: 8.5, seats: 10 } };

function parseCookies(header = "") {
  return Object.fromEntries(header.split("; ").map((pair) => pair.split("=", 2)));
}

function authenticate(request, response, next) {
  const [scheme, token] = (request.get("Authorization") ?? "").split(" ");
  const apiKey = request.get("X-Api-Key");
  const cookies = parseCookies(request.get("Cookie"));
  // Whoever brings no credential is a guest, so that a load without headers gets the same answers.
  const isMember = (scheme === "Bearer" && Boolean(token)) || Boolean(apiKey);
  request.user = { role: isMember ? "member" : "guest", token, apiKey, cookies };
  response.set("Vary", "Authorization, Cookie");
  next();
}

function quote(plan, user) {
  const discount = user.role === "member" ? 0.1 : 0;
  const { price, seats } = rates[plan];
  return { plan, seats, price: price * (1 - discount) };
}

express()
  .use(express.json())
  .use(authenticate)
  .get("/:plan", (request, response) => {
    const { plan } = request.params;
    response.json(quote(plan, request.user));
  })
  .listen(Number(process.argv[2]), "127.0.0.1");
