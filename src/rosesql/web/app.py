"""Puts the routes, the page and the gate together."""

import subprocess
import sys
import threading
from functools import cache
from importlib.metadata import version
from pathlib import Path

from fastapi import APIRouter, Depends, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, Response
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp

from rosesql.errors import RoseSQLError
from rosesql.web.failures import Json, error_response
from rosesql.web.gate import API, Gate
from rosesql.web.responses import Error
from rosesql.web.routes import answers, conversations, reports, sources, turns, uploads
from rosesql.web.site import Site

_PAGE = Path(__file__).with_name("static")
_FAILURES = (HTTPException, RequestValidationError, ClientDisconnect, RoseSQLError, Exception)
_BUNDLE = "import vl_convert; print(vl_convert.javascript_bundle('export { vegaEmbed };'))"
_bundling = threading.Lock()


def create_app(site: Site) -> ASGIApp:
    app = FastAPI(
        title="rosesql",
        version=version("rosesql"),
        # FastAPI's own pages load their scripts from another host.
        docs_url=None,
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
        separate_input_output_schemas=False,
    )
    app.state.site = site
    # The gate checks tokens. This only puts them in /openapi.json.
    security = [Depends(HTTPBearer(auto_error=False))] if site.tokens else []
    api = APIRouter(
        prefix=API,
        dependencies=security,
        responses={"4XX": {"model": Error, "description": "The request was refused."}},
    )
    for part in (sources, uploads, conversations, turns, answers, reports):
        api.include_router(part.router)
    app.include_router(api)
    app.mount("/static", StaticFiles(directory=_PAGE))

    @app.api_route("/", methods=["GET", "HEAD"], include_in_schema=False)
    async def page() -> FileResponse:
        return FileResponse(_PAGE / "index.html")

    @app.get("/vega.js", include_in_schema=False)
    def vega() -> Response:
        with _bundling:
            return Response(_vega_bundle(), media_type="text/javascript")

    async def refuse(request: Request, error: Exception) -> Json:
        return error_response(*site.discretion.explain(error), getattr(error, "headers", None))

    for failure in _FAILURES:
        app.add_exception_handler(failure, refuse)
    return Gate(app, site.tokens, site.limits)


@cache
def _vega_bundle() -> bytes:
    """Made in another process, so that the server does not keep the bundler's memory."""
    return subprocess.check_output([sys.executable, "-P", "-X", "utf8", "-c", _BUNDLE])
