// Everyday ways in which a Node program fails and lives on. The argument names one.
//
// Each calls `fail(21)` once. A server's own handler answers 500 and logs nothing, unless its name says so,
// and the server also answers a 404 from an error, which is no failure.
const http = require("node:http");
const { fail } = require("./cart.cjs");

const PATHS = [`/orders/21?page=2&token=${[..."t3rc3s"].reverse().join("")}`, "/orders/absent"];

async function order(count) {
  await new Promise((resolve) => setTimeout(resolve, 1));
  if (count === "absent") throw Object.assign(new Error("absent"), { status: 404, statusCode: 404 });
  fail(Number(count));
}

async function visit(server) {
  if (!server.listening) await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  for (const path of PATHS) console.log((await fetch(`http://127.0.0.1:${server.address().port}${path}`)).status);
  server.close().closeAllConnections();
}

function express(report) {
  const routes = require("express").Router();
  routes.get("/:count", (request, response, next) => order(request.params.count).catch(next));
  const app = require("express")().use("/orders", routes);
  // eslint-disable-next-line no-unused-vars -- Express knows a handler of errors by its four parameters.
  app.use((error, request, response, next) => {
    report(error);
    response.status(error.status ?? 500).json({});
  });
  return visit(http.createServer(app));
}

async function fastify(logger) {
  const app = require("fastify")({ logger }).get("/orders/:count", (request) => order(request.params.count));
  await app.ready();
  return visit(app.server);
}

function caught(logger, report) {
  logger.info("order 7 has arrived");
  for (const level of ["warn", "error"]) {
    try {
      fail(level === "warn" ? 1 : 21);
    } catch (error) {
      report(level, error);
    }
  }
}

const scenarios = {
  bare_http: () =>
    visit(http.createServer((request, response) => order(request.url.split(/[/?]/)[2]).catch((error) => response.writeHead(error.status ?? 500).end()))),
  express_middleware: () => express(() => {}),
  express_middleware_logs: () => express((error) => console.error(error.stack)),
  fastify: () => fastify(false),
  fastify_logs: () => fastify({ stream: { write() {} } }),
  koa() {
    const app = new (require("koa"))();
    app.use((context, next) => next().catch((error) => void (context.status = error.status ?? 500)));
    return visit(http.createServer(app.use((context) => order(context.path.split("/")[2])).callback()));
  },
  hono() {
    const app = new (require("hono").Hono)().get("/orders/:count", (context) => order(context.req.param("count")));
    return visit(require("@hono/node-server").createAdaptorServer(app.onError((error, context) => context.text("no", error.status ?? 500))));
  },
  async hapi() {
    const server = require("@hapi/hapi").server({ debug: false });
    const absent = (request, toolkit) => toolkit.response().code(404);
    server.route([{ method: "GET", path: "/orders/{count}", handler: (request) => order(request.params.count) }, { method: "GET", path: "/orders/absent", handler: absent }]);
    await server.initialize();
    return visit(server.listener);
  },
  async nest() {
    const { Controller, Get, Module, Param } = require("@nestjs/common");
    class Orders {
      show(count) {
        return order(count);
      }
    }
    class Shop {}
    Param("count")(Orders.prototype, "show", 0);
    Get(":count")(Orders.prototype, "show", Object.getOwnPropertyDescriptor(Orders.prototype, "show"));
    Controller("orders")(Orders);
    Module({ controllers: [Orders] })(Shop);
    const app = await require("@nestjs/core").NestFactory.create(Shop, { logger: ["error"] });
    return visit((await app.init()).getHttpServer());
  },
  console_error: () => caught(console, (level, error) => console[level]("it failed:", error)),
  pino() {
    const logger = require("pino")({ base: null, timestamp: false });
    caught(logger, (level, err) => logger[level]({ err }, "it failed"));
  },
  winston() {
    const winston = require("winston");
    const logger = winston.createLogger({ transports: [new winston.transports.Console()] });
    caught(logger, (level, error) => logger[level]("it failed", error));
  },
  bunyan() {
    const logger = require("bunyan").createLogger({ name: "shop", stream: { write() {} } });
    caught(logger, (level, error) => logger[level](error));
  },
  unknown_logger: () => caught(console, (level, error) => process.stderr.write(`[shop] ${level.toUpperCase()} ${error.stack}\n`)),
  catch_and_exit: () =>
    order(21).catch((error) => {
      console.log(error.message);
      process.exit(3);
    }),
  catch_and_exit_code: () => order(21).catch(() => void (process.exitCode = 3)),
};

scenarios[process.argv[2]]();
