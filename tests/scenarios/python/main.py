"""Everyday ways in which a Python program fails and lives on. The argument names one.

Each calls `fail(21)` once. A server's own handler answers 500 and logs nothing, and the server also answers
a 404 from an exception, which is no failure.
"""

import asyncio
import logging
import sys
import threading
import traceback
import urllib.error
import urllib.request
import wsgiref.simple_server

QUERY = "?page=2&token=" + "t3rc3s"[::-1]
PATHS = ["/orders/21" + QUERY, "/absent"]


class Refused(Exception):
    def __str__(self):
        return "too many"


def fail(count):
    doubled = count * 2
    raise Refused(doubled)


def fetch(port, path):
    try:
        return urllib.request.urlopen(f"http://127.0.0.1:{port}{path}").status
    except urllib.error.HTTPError as refusal:
        return refusal.code


def serve_wsgi(app):
    class Quiet(wsgiref.simple_server.WSGIRequestHandler):
        def log_message(self, *_):
            pass

    server = wsgiref.simple_server.make_server("127.0.0.1", 0, app, handler_class=Quiet)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    print([fetch(server.server_port, path) for path in PATHS])


def serve_asgi(app):
    import socket

    import uvicorn

    door = socket.create_server(("127.0.0.1", 0))
    logging.getLogger("uvicorn.access").addHandler(logging.NullHandler())
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, log_level="info", lifespan="off"))

    def visit():
        print([fetch(door.getsockname()[1], path) for path in PATHS])
        server.should_exit = True

    threading.Thread(target=visit).start()
    server.run([door])


async def visit(port):
    print([await asyncio.to_thread(fetch, port, path) for path in PATHS])


def bare_wsgi():
    def app(environ, start_response):
        try:
            {"/orders/21": fail}[environ["PATH_INFO"]](21)
        except Exception as error:
            start_response("404 Not Found" if isinstance(error, KeyError) else "500 Sorry", [])
        return [b""]

    serve_wsgi(app)


def bare_asgi():
    async def app(scope, receive, send):
        try:
            {"/orders/21": fail}[scope["path"]](21)
        except Exception as error:
            await send({"type": "http.response.start", "status": 404 if isinstance(error, KeyError) else 500})
        await send({"type": "http.response.body"})

    serve_asgi(app)


def flask_handler():
    import flask

    app = flask.Flask("shop")
    app.add_url_rule("/orders/<int:count>", "orders", fail)
    app.register_error_handler(Refused, lambda error: ({"error": "sorry"}, 500))
    serve_wsgi(app)


def flask_view():
    import flask

    def orders(count):
        try:
            fail(count)
        except Refused:
            return flask.jsonify(error="sorry"), 500

    app = flask.Flask("shop")
    app.add_url_rule("/orders/<int:count>", "orders", orders)
    serve_wsgi(app)


def answering(get_response):
    import django.http

    def middleware(request):
        return get_response(request)

    middleware.process_exception = lambda request, error: django.http.JsonResponse({}, status=500)
    return middleware


def django_middleware():
    import django.conf
    import django.core.wsgi
    import django.urls

    global urlpatterns
    urlpatterns = [django.urls.path("orders/<int:count>", lambda request, count: fail(count))]
    django.conf.settings.configure(
        ROOT_URLCONF="__main__", ALLOWED_HOSTS=["*"], MIDDLEWARE=["__main__.answering"]
    )
    serve_wsgi(django.core.wsgi.get_wsgi_application())


def fastapi_handler():
    import fastapi

    app = fastapi.FastAPI()

    @app.get("/orders/{count}")
    def orders(count: int):
        fail(count)

    app.add_exception_handler(Refused, lambda request, error: fastapi.Response(status_code=500))
    serve_asgi(app)


def falcon_handler():
    import falcon

    class Orders:
        def on_get(self, req, resp, count):
            fail(count)

    app = falcon.App()
    app.add_route("/orders/{count:int}", Orders())
    app.add_error_handler(Refused, lambda req, resp, error, params: setattr(resp, "status", falcon.HTTP_500))
    serve_wsgi(app)


def bottle_plugin():
    import bottle

    def orders(count):
        try:
            fail(count)
        except Refused:
            bottle.response.status = 500

    app = bottle.Bottle()
    app.route("/orders/<count:int>")(orders)
    serve_wsgi(app)


def pyramid_view():
    import pyramid.config
    import pyramid.response

    config = pyramid.config.Configurator()
    config.add_route("orders", "/orders/{count}")
    config.add_view(lambda request: fail(int(request.matchdict["count"])), route_name="orders")
    config.add_exception_view(lambda request: pyramid.response.Response(status=500), context=Refused)
    serve_wsgi(config.make_wsgi_app())


def quart_handler():
    import quart

    async def orders(count):
        fail(count)

    async def sorry(error):
        return "sorry", 500

    app = quart.Quart("shop")
    app.add_url_rule("/orders/<int:count>", "orders", orders)
    app.register_error_handler(Refused, sorry)
    serve_asgi(app)


def litestar_handler():
    import litestar

    @litestar.get("/orders/{count:int}")
    async def orders(count: int) -> None:
        fail(count)

    handlers = {Refused: lambda request, error: litestar.Response("sorry", status_code=500)}
    serve_asgi(litestar.Litestar([orders], exception_handlers=handlers, logging_config=None))


def aiohttp_middleware():
    from aiohttp import web

    @web.middleware
    async def sorry(request, handler):
        try:
            return await handler(request)
        except Refused:
            return web.json_response({}, status=500)

    async def orders(request):
        fail(int(request.match_info["count"]))

    async def main():
        app = web.Application(middlewares=[sorry])
        app.router.add_get("/orders/{count}", orders)
        runner = web.AppRunner(app)
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        await visit(runner.addresses[0][1])
        await runner.cleanup()

    asyncio.run(main())


def tornado_handler():
    import tornado.httpserver
    import tornado.netutil
    import tornado.web

    class Orders(tornado.web.RequestHandler):
        def get(self, count):
            try:
                fail(int(count))
            except Refused:
                self.set_status(500)

    async def main():
        doors = tornado.netutil.bind_sockets(0, "127.0.0.1")
        app = tornado.web.Application([(r"/orders/(\d+)", Orders)], log_function=lambda handler: None)
        tornado.httpserver.HTTPServer(app).add_sockets(doors)
        await visit(doors[0].getsockname()[1])

    asyncio.run(main())


def caught(report):
    try:
        fail(21)
    except Refused as error:
        report(error)


def logging_without_traceback():
    logging.basicConfig(level=logging.INFO)
    logging.info("order %d has %s", 7, "arrived")
    caught(lambda error: [logging.error("it failed: %s", error) for _ in range(2)])


def loguru_exception():
    from loguru import logger

    logger.remove()
    for stream in (sys.stdout, sys.stderr):
        logger.add(stream, format="{function} {message}", backtrace=True, diagnose=False)
    logger.info("order {} has arrived", 7)
    caught(lambda error: logger.exception("it failed"))


def structlog_exception():
    import structlog

    steps = structlog.processors
    site = steps.CallsiteParameterAdder([steps.CallsiteParameter.FUNC_NAME])
    structlog.configure([site, steps.format_exc_info, steps.JSONRenderer()])
    structlog.get_logger().info("order 7 has arrived")
    caught(lambda error: structlog.get_logger().exception("it failed"))


def print_exc():
    caught(lambda error: traceback.print_exc())


def print_format_exc():
    caught(lambda error: print(traceback.format_exc()))


def exit_while_handling():
    caught(lambda error: sys.exit(3))


def ipython_cell():
    from IPython.core.interactiveshell import InteractiveShell

    shell = InteractiveShell.instance(user_ns={"fail": fail})
    shell.run_cell("count = 21\nfail(count)")


globals()[sys.argv[1]]()
