// A Fastify service, whose every request awaits. GET /team succeeds.
const rates = { team: { price: 8.5, seats: 10 } };

require("fastify")()
  .addHook("onRequest", async (request) => {
    request.headers.role = request.headers.authorization ? "member" : "guest";
  })
  .get("/:plan", async ({ params: { plan } }) => ({ plan, price: (await rates[plan]).price }))
  .listen({ port: Number(process.argv[2]), host: "127.0.0.1" });
