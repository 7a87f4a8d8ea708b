"""Turns whatever goes wrong into a status and one sentence."""

import json
import logging
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.responses import JSONResponse

from rosesql.errors import CancelledError, NotFoundError, RoseSQLError

_log = logging.getLogger("rosesql")
_UNREADABLE = "The body cannot be read as JSON. Check it."
_FRAMEWORK_WORDS = {
    "Not Found": "There is nothing at this address. See /openapi.json.",
    "Method Not Allowed": "This address does not take that method. See /openapi.json.",
    "There was an error parsing the body": _UNREADABLE,
}


class Json(JSONResponse):
    """In ASCII, because a cell or a name may hold half of a surrogate pair."""

    def render(self, content: Any) -> bytes:
        return json.dumps(content, separators=(",", ":")).encode()


class Discretion:
    """Takes the server's folders out of messages, and leaves the names of the files."""

    def __init__(self, folders: Iterable[Path] = ()) -> None:
        forms = {str(form) for each in folders for form in (each.absolute(), each.resolve())}
        roots = sorted((form for form in forms if len(Path(form).parts) > 1), key=len, reverse=True)
        separator = re.escape(os.sep)
        below = rf"(?:{separator}(?:[^{separator}\s]+{separator})*|\b)"
        self._pattern = re.compile("|".join(re.escape(root) + below for root in roots) or "(?!)")

    def hide(self, message: str) -> str:
        return self._pattern.sub("", message)

    def reply(self, reply: dict[str, Any]) -> dict[str, Any]:
        if reply["kind"] not in ("error", "refused"):
            return reply
        return reply | {key: self.hide(reply[key]) for key in reply.keys() & {"message", "reading"}}

    def explain(self, error: Exception) -> tuple[int, str]:
        match error:
            case HTTPException():
                return error.status_code, _FRAMEWORK_WORDS.get(error.detail, error.detail)
            case RequestValidationError():
                return 400, _first_mistake(error)
            case ClientDisconnect():
                return 400, "The request was cut off. Send it again."
            case CancelledError():
                return 409, "The work was stopped, and nothing of it was saved."
            case RoseSQLError():
                return 404 if isinstance(error, NotFoundError) else 400, self.hide(str(error))
        _log.error("A request failed.", exc_info=error)
        return 500, "rosesql failed. The server's log has the cause."


def error_response(status: int, message: str, headers: Mapping[str, str] | None = None) -> Json:
    return Json({"error": message}, status, headers)


def _first_mistake(error: RequestValidationError) -> str:
    mistake = error.errors()[0]
    if mistake["type"] == "json_invalid":
        return _UNREADABLE
    part, *steps = mistake["loc"]
    # Pydantic adds the name of the type that it tried, in brackets.
    place = ".".join(str(step) for step in steps if "[" not in str(step))[:80] or f"the {part}"
    if mistake["type"] == "extra_forbidden":
        return f"{place} is not a known field. Leave it out."
    reason = mistake["msg"].removeprefix("Value error, ")[:200].rstrip(".")
    return f"Check {place}: {reason[:1].lower()}{reason[1:]}."
