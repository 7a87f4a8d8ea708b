"""A team's questions and their answers, as a TOML file that people can review and write."""

import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from typing import Any

import msgspec
import tomlkit
from filelock import FileLock

from rosesql.atomic_file import replacing
from rosesql.errors import InputError
from rosesql.home import home


class Entry(msgspec.Struct, forbid_unknown_fields=True):
    question: str
    sql: str = ""
    rows: list[list[Any]] | None = None
    follows: bool = False
    """Whether it goes on from the entry before."""
    asked: date | None = None
    glossary: dict[str, str] | None = None
    values: tuple[str, ...] = ()


class _File(msgspec.Struct, forbid_unknown_fields=True):
    answer: list[Entry] = []


def read_entries(path: Path) -> list[Entry]:
    try:
        return msgspec.convert(tomllib.loads(path.read_text("utf-8-sig")), _File).answer
    except OSError as error:
        raise InputError(f"{path} cannot be read ({error.strerror}). Check the path.") from error
    except (ValueError, msgspec.ValidationError) as error:
        advice = "It is TOML, and each [[answer]] has a question and its sql."
        raise InputError(f"{path}: {error}. {advice}") from error


@contextmanager
def editing(path: Path) -> Iterator[list[Any]]:
    """The entries of a file that `read_entries` has accepted. Its comments and layout stay."""
    try:
        with FileLock(home() / "examples.lock"):
            document = tomlkit.parse(path.read_text("utf-8-sig") if path.exists() else "")
            yield document.setdefault("answer", tomlkit.aot())
            path.parent.mkdir(exist_ok=True)
            with replacing(path.resolve()) as file:
                file.write(document.as_string().encode())
    except OSError as error:
        raise InputError(f"Cannot write {path} ({error.strerror}). Check its rights.") from error


def table_of(entry: Entry) -> Any:
    given: dict[str, Any] = msgspec.structs.asdict(entry)
    given["sql"] = tomlkit.string(entry.sql, multiline=True)
    if entry.glossary is not None:
        given["glossary"] = tomlkit.inline_table()
        given["glossary"].update(entry.glossary)
    return tomlkit.item({name: v for name, v in given.items() if v not in (None, False, ())})
