"""What every request must pass before it is routed, and the headers of every reply."""

import ipaddress
import re

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from rosesql.web.failures import error_response
from rosesql.web.limits import Limits
from rosesql.web.tokens import Tokens

API = "/api/v1"

_TAKE_FILES = (f"{API}/sources", f"{API}/files")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data: blob:; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
}
_HOST = re.compile(r"(?:\[(?P<bracketed>[^]]+)]|(?P<plain>[^:]+))(?::\d+)?")


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


class Gate:
    def __init__(self, app: ASGIApp, tokens: Tokens, limits: Limits) -> None:
        self._app = app
        self._tokens = tokens
        self._limits = limits

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        headers, is_api = Headers(scope=scope), scope["path"].startswith(API)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                caching = {"Cache-Control": "no-store" if is_api else "no-cache"}
                MutableHeaders(scope=message).update(_HEADERS | caching)
            await send(message)

        try:
            self._check_host(headers)
            if is_api:
                _check_origin(headers)
                scope.setdefault("state", {})["owner"] = self._owner(headers)
                receive = self._limited(scope, headers, receive)
        except HTTPException as refusal:
            response = error_response(refusal.status_code, refusal.detail, refusal.headers)
            await response(scope, receive, send_with_headers)
        else:
            await self._app(scope, receive, send_with_headers)

    def _check_host(self, headers: Headers) -> None:
        """Another site can point its own name at this machine, but it cannot know a token."""
        host = _HOST.fullmatch(headers.get("host", ""))
        if not self._tokens and not (host and is_loopback(host["bracketed"] or host["plain"])):
            raise HTTPException(403, "Open this server as localhost, or start it with --tokens.")

    def _owner(self, headers: Headers) -> str:
        owner = self._tokens.owner_of(headers.get("authorization", ""))
        if owner is None:
            message = "This server needs one of its tokens. Send: Authorization: Bearer TOKEN"
            raise HTTPException(401, message, {"WWW-Authenticate": "Bearer"})
        return owner

    def _limited(self, scope: Scope, headers: Headers, receive: Receive) -> Receive:
        is_upload = scope["method"] == "POST" and scope["path"] in _TAKE_FILES
        most = self._limits.upload_bytes if is_upload else self._limits.body_bytes
        advice = "Serve a larger file with --db." if is_upload else "Send less."
        what = "file" if is_upload else "request"
        too_large = HTTPException(413, f"The {what} is over {most / 2**20:g} MiB. {advice}")
        declared, received = int(headers.get("content-length", 0)), 0
        if declared > most:
            raise too_large
        if declared or "transfer-encoding" in headers:
            _check_type(headers, is_upload)

        async def counting() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > most:
                raise too_large
            return message

        return counting


def _check_origin(headers: Headers) -> None:
    """Either scheme, because a proxy may add TLS. Clients that are no browser send neither."""
    host, origin = headers.get("host", "").lower(), headers.get("origin")
    is_foreign = origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}")
    if is_foreign or headers.get("sec-fetch-site", "none") not in ("same-origin", "none"):
        raise HTTPException(403, "Other sites may not use this server. Open its own page.")


def _check_type(headers: Headers, is_upload: bool) -> None:
    media_type = headers.get("content-type", "").partition(";")[0].strip().lower()
    if is_upload and media_type.startswith("multipart/"):
        raise HTTPException(415, "Send the file itself as the body, and not a form.")
    if not is_upload and media_type != "application/json":
        raise HTTPException(415, "Send JSON, with: Content-Type: application/json")
