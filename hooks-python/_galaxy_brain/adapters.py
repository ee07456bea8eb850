"""The adapter of each watched module. `__init__.py` lists the same names."""

from _galaxy_brain import logs, testing, workers
from _galaxy_brain.responses import patch_flask, status_argument, status_field

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

ADAPTERS: "dict[str, Callable[[Any], None]]" = {
    "threading": workers.patch_threading,
    "concurrent.futures._base": workers.patch_futures,
    "concurrent.futures.process": workers.patch_pool,
    "multiprocessing.pool": workers.patch_pool,
    "multiprocessing.process": workers.patch_process,
    "logging": logs.patch_logging,
    "traceback": logs.patch_traceback,
    "loguru._handler": logs.patch_loguru,
    "structlog._base": logs.patch_structlog,
    "IPython.core.interactiveshell": logs.patch_ipython,
    "unittest.result": testing.patch_unittest,
    "_pytest.config": testing.patch_pytest,
    "http.server": status_argument("BaseHTTPRequestHandler", "send_response_only"),
    "wsgiref.handlers": status_argument("BaseHandler", "start_response"),
    "gunicorn.http.wsgi": status_argument("Response", "start_response"),
    "aiohttp.web_response": status_argument("StreamResponse", "_set_status", "set_status"),
    "bottle": status_argument("BaseResponse", "status"),
    "falcon.response": status_argument("Response", "status"),
    "tornado.web": status_argument("RequestHandler", "set_status"),
    "webob.response": status_argument("Response", "status"),
    "werkzeug.sansio.response": status_argument("Response", "status"),
    "django.http.response": status_field("HttpResponseBase", "__init__"),
    "litestar.response.base": status_field("ASGIResponse", "__init__"),
    "starlette.responses": status_field("Response", "init_headers"),
    "flask.app": patch_flask,
    "quart.app": patch_flask,
}
