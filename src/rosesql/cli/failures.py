"""Turns whatever goes wrong into a reply of one line."""

import os
from collections.abc import Callable

from rosesql.cli.passwords import without_passwords
from rosesql.cli.streams import decoded
from rosesql.errors import RoseSQLError
from rosesql.reply import Reply


def attempt(work: Callable[[str], Reply], text: str) -> Reply:
    """One input's failure must cost neither the conversation nor the inputs after it."""
    try:
        return work(decoded(text))
    except Exception as error:
        return failure(error)


def failure(error: Exception) -> Reply:
    return Reply("error", without_passwords(_reason(error)))


def _reason(error: Exception) -> str:
    if isinstance(error, RoseSQLError):
        return str(error)
    if os.environ.get("ROSESQL_DEBUG"):
        raise error
    if isinstance(error, OSError) and error.strerror:
        return f"The system reported: {error}. Put that right, then try again."
    cause = f"{type(error).__name__}: {error}"[:200]
    return f"rosesql failed ({cause}). To report it, rerun with ROSESQL_DEBUG=1."
