"""JSON over HTTP to a model server, with retries and errors that say what to do."""

import random
import re
import socket as sockets
import time
from collections.abc import Callable
from contextlib import suppress
from email.utils import parsedate_to_datetime
from ipaddress import ip_address
from typing import Any

import httpx

from rosesql.errors import ModelError, UnfinishedError
from rosesql.turn_control import announce, check_stopped, on_stop, stop_signal

_ATTEMPTS = 4
_FIRST_WAIT_SECONDS = 0.5
_LONGEST_WAIT_SECONDS = 30.0
# A large model on a CPU can take minutes over a long prompt.
_TIMEOUT = httpx.Timeout(900.0, connect=10.0)
_PROBE_TIMEOUT = httpx.Timeout(10.0)
_OVER_CONTEXT = re.compile(r"context (size|length|window)", re.IGNORECASE)
_ADVICE = {
    **dict.fromkeys((301, 302, 303, 307, 308), "Redirects are not followed: pass the final URL."),
    401: "Set ROSESQL_API_KEY to a key that it accepts.",
    402: "Its credit is spent: add some, or choose another model.",
    403: "Set ROSESQL_API_KEY to a key that it accepts.",
    404: "Check the URL and --model-name.",
    429: "It is busy: try again later.",
}
_CONNECTED = ("connect_tcp.complete", "connect_unix_socket.complete", "start_tls.complete")
_HIGHEST_PORT = 65535
_BAD_URL = "The model's URL is not valid. Write http://HOST:PORT."
TOO_LONG = "Start a new conversation, or give the model a larger context."


class BadRequestError(ModelError):
    """The server is well, but does not take the request as it was put."""


class Endpoint:
    def __init__(self, url: str, api_key: str | None = None, socket: str | None = None) -> None:
        try:
            address = httpx.URL(url)
        except httpx.InvalidURL as error:
            raise ModelError(_BAD_URL) from error
        if not address.host or (address.port or 0) > _HIGHEST_PORT:
            raise ModelError(_BAD_URL)
        if api_key and not (api_key.isascii() and api_key.isprintable()):
            raise ModelError("ROSESQL_API_KEY holds characters that no key has. Set it again.")
        self.label = f"The model server at {address.scheme}://{address.netloc.decode()}"
        self._api_key = api_key
        # A proxy named in the environment must never see a local conversation.
        trusts_env = not _is_this_machine(address.host)
        # Each request that may be stopped has a client, and loading the certificates takes 16 ms.
        tls = httpx.create_ssl_context(trust_env=trusts_env)
        self._new_client: Callable[[], httpx.Client] = lambda: httpx.Client(
            base_url=address,
            headers={"Authorization": f"Bearer {api_key}"} if api_key else {},
            timeout=_TIMEOUT,
            verify=tls,
            transport=httpx.HTTPTransport(tls, uds=socket) if socket else None,
            trust_env=trusts_env,
        )
        self._client = self._new_client()

    def probe(self, path: str) -> dict[str, Any]:
        """What the server holds at `path`; nothing, if it has no such page."""
        response = self._send("GET", path, None, _PROBE_TIMEOUT)
        if response.status_code in (401, 503):
            raise self._failure(response)
        return _json_object(response) if response.is_success else {}

    def post(self, path: str, body: dict[str, Any]) -> dict[str, Any]:
        announce("Asking the model")
        response = self._send("POST", path, body, _TIMEOUT)
        if not response.is_success:
            raise self._failure(response)
        return _json_object(response)

    def unexpected_reply(self) -> ModelError:
        return ModelError(f"{self.label} gave a reply that no model gives. Check the URL.")

    def close(self) -> None:
        self._client.close()

    def _send(
        self, method: str, path: str, body: dict[str, Any] | None, timeout: httpx.Timeout
    ) -> httpx.Response:
        attempt = 0
        while True:
            attempt += 1
            asked_wait = None
            try:
                response = self._request(method, path, body, timeout)
            except httpx.HTTPError as error:
                check_stopped()
                dropped = isinstance(error, httpx.RemoteProtocolError | httpx.ReadError)
                if not dropped or attempt == _ATTEMPTS:
                    raise ModelError(
                        f"{self.label} does not answer. Start it, or check the URL."
                    ) from error
            else:
                passing = response.status_code in (408, 429) or response.status_code >= 500
                if not passing or attempt == _ATTEMPTS:
                    return response
                asked_wait = _retry_after(response)
                if asked_wait is not None and asked_wait > _LONGEST_WAIT_SECONDS:
                    return response
            backoff = _FIRST_WAIT_SECONDS * 2 ** (attempt - 1) * random.uniform(0.5, 1.0)
            wait = stop.wait if (stop := stop_signal()) else time.sleep
            wait(backoff if asked_wait is None else asked_wait)

    def _request(
        self, method: str, path: str, body: dict[str, Any] | None, timeout: httpx.Timeout
    ) -> httpx.Response:
        """A turn that may be stopped gets a connection of its own. Cutting it stops the server."""
        if not stop_signal():
            return self._client.request(method, path, json=body, timeout=timeout)
        opened: list[sockets.socket] = []

        def note(event: str, details: dict[str, Any]) -> None:
            if event.endswith(_CONNECTED):
                opened.append(details["return_value"].get_extra_info("socket"))

        def cut() -> None:
            for each in opened.copy():
                with suppress(OSError):
                    each.shutdown(sockets.SHUT_RDWR)

        with self._new_client() as client, on_stop(cut):
            return client.request(
                method, path, json=body, timeout=timeout, extensions={"trace": note}
            )

    def _failure(self, response: httpx.Response) -> ModelError:
        detail: Any = _json_object(response)
        for field in ("error", "message"):
            if isinstance(detail, dict):
                detail = detail.get(field, detail)
        said = " ".join(detail.split()) if isinstance(detail, str) else response.reason_phrase
        if self._api_key:
            said = said.replace(self._api_key, "***")
        facts = f"{self.label} answered {response.status_code}: {said[:200].rstrip('.')}."
        if _OVER_CONTEXT.search(said):
            # This request is at fault and the server is well, as with a reply that ran too long.
            return UnfinishedError(f"{facts} {TOO_LONG}")
        advice = _ADVICE.get(response.status_code, "See its log, then try again.")
        kind = BadRequestError if response.status_code in (400, 422) else ModelError
        return kind(f"{facts} {advice}")


def _is_this_machine(host: str) -> bool:
    try:
        address = ip_address(host)
    except ValueError:
        return host.rpartition(".")[2] == "localhost"
    # Servers announce themselves as 0.0.0.0, and people paste that.
    return address.is_loopback or address.is_unspecified


def _json_object(response: httpx.Response) -> dict[str, Any]:
    try:
        body = response.json()
    except ValueError:
        return {}
    return body if isinstance(body, dict) else {}


def _retry_after(response: httpx.Response) -> float | None:
    header = response.headers.get("Retry-After", "")
    try:
        if header.isdigit():
            return float(header)
        return max(0.0, parsedate_to_datetime(header).timestamp() - time.time())
    except ValueError:
        return None
