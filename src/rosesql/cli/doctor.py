"""`rosesql doctor`: whether the database and the model work."""

import platform
import sqlite3
import time
from collections.abc import Callable
from contextlib import closing, suppress
from importlib.metadata import version
from tempfile import TemporaryFile

from rosesql.cli.failures import failure
from rosesql.cli.option_groups import Target
from rosesql.cli.output import Output
from rosesql.cli.schema import read_knowledge
from rosesql.errors import ModelError, UnfinishedError
from rosesql.home import home, unwritable
from rosesql.models import load_model
from rosesql.models.base import Message, Request
from rosesql.models.embedded import Embedded, devices
from rosesql.reply import Reply
from rosesql.saved.overview import summary

_TRIAL = Request((Message(role="user", content="Reply with the word OK."),), max_tokens=8)


def examine(
    target: Target,
    glossary: str | None,
    model: str | None,
    model_name: str | None,
    output: Output,
) -> None:
    """Every check runs, even after one has failed."""
    checks: dict[str, Callable[[], str]] = {
        "versions": _versions,
        "home": _home,
        "database": lambda: summary(*read_knowledge(target, glossary)),
        "model": lambda: _model(model, model_name),
    }
    for name, check in checks.items():
        try:
            found = Reply("answer", check())
        except Exception as error:
            found = failure(error)
            output.failed = True
        verdict = "FAILED" if found.kind == "error" else "ok"
        output.report(
            {"kind": found.kind, "check": name, "message": found.message},
            [Reply("chat", f"{verdict:<7} {name:<9} {found.message}")],
        )


def _versions() -> str:
    return (
        f"rosesql {version('rosesql')}, Python {platform.python_version()}, "
        f"SQLite {sqlite3.sqlite_version}"
    )


def _home() -> str:
    folder = home()
    try:
        TemporaryFile(dir=folder).close()
    except OSError as error:
        raise unwritable(folder) from error
    return str(folder)


def _model(choice: str | None, name: str | None) -> str:
    with closing(load_model(choice, name)) as model:
        began = time.perf_counter()
        try:
            # A model that talks past the limit has shown that it works.
            with suppress(UnfinishedError):
                model.complete(_TRIAL)
        except ModelError as error:
            raise ModelError(f"{model.name}: {error}") from error
        grammar = "takes a grammar" if model.takes_grammar else "takes no grammar"
        seconds = time.perf_counter() - began
        place = f" on {devices()}" if isinstance(model, Embedded) else ""
        return f"{model.name} answered in {seconds:.1f} s{place}, and {grammar}"
