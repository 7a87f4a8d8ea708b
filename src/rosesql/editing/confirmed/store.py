"""What one user has taught about one database, as JSON Lines."""

import hashlib
from collections.abc import Callable
from datetime import date
from functools import cached_property, lru_cache
from pathlib import Path

import msgspec
from filelock import FileLock

from rosesql.atomic_file import replacing
from rosesql.errors import InputError
from rosesql.home import home, unwritable
from rosesql.state.query import Query
from rosesql.turns.history import Choice, Example, Plan

FORMAT_VERSION = 1
_MOST_IN_USE = 500


class _Version(msgspec.Struct):
    version: int


class _Line(msgspec.Struct, omit_defaults=True):
    version: int
    database: str
    question: str
    before: Query | None
    query: Query
    must_match: tuple[str, ...]
    is_editable: bool = True
    state: Query | None = None
    day: date | None = None
    glossary: dict[str, str] | None = None
    values: tuple[str, ...] = ()
    choice: Choice | None = None


class ConfirmedAnswers:
    def __init__(self, database: str) -> None:
        self._database = database

    def recent(self) -> list[Example]:
        """Read each time, since another process may have withdrawn one."""
        return [example for line in self._lines()[-_MOST_IN_USE:] if (example := self._read(line))]

    def add(self, new: Example) -> None:
        """It replaces any earlier answer to the same question."""
        name, plan = self._database.encode(errors="replace").decode(), new.plan
        facts = (plan.is_editable, new.state, new.day, new.glossary, new.values, new.choice)
        line = _Line(
            FORMAT_VERSION, name, new.question, new.before, plan.query, plan.must_match, *facts
        )
        self._rewrite(lambda old: old.id == new.id, msgspec.json.encode(line))

    def remove(self, is_unwanted: Callable[[Example], bool]) -> None:
        if any(map(is_unwanted, self.recent())):
            self._rewrite(is_unwanted)

    @cached_property
    def path(self) -> Path:
        digest = hashlib.sha256(self._database.encode(errors="surrogateescape")).hexdigest()
        return home() / "examples" / f"{digest[:24]}.jsonl"

    def _rewrite(self, is_unwanted: Callable[[Example], bool], *added: bytes) -> None:
        try:
            self.path.parent.mkdir(exist_ok=True)
            with FileLock(home() / "examples.lock"), replacing(self.path, 0o600) as file:
                lines = self._lines()
                # A new line outlives the older ones, so those that are out of use need no decoding.
                start = max(len(lines) - _MOST_IN_USE, 0) if added else 0
                kept = (x for x in lines[start:] if not ((e := self._read(x)) and is_unwanted(e)))
                file.write(b"\n".join([*lines[:start], *kept, *added]))
        except OSError as error:
            raise unwritable(self.path.parent) from error

    def _lines(self) -> list[bytes]:
        try:
            return self.path.read_bytes().removeprefix(b"\xef\xbb\xbf").splitlines()
        except FileNotFoundError:
            return []
        except OSError as error:
            raise InputError(
                f"Cannot read {self.path} ({error.strerror}). Check its rights."
            ) from error

    def _read(self, text: bytes) -> Example | None:
        return _example(text, self.path)


@lru_cache(maxsize=4 * _MOST_IN_USE)
def _example(text: bytes, path: Path) -> Example | None:
    try:
        if msgspec.json.decode(text, type=_Version).version > FORMAT_VERSION:
            raise InputError(f"{path} was written by a newer rosesql. Upgrade rosesql.")
        line = msgspec.json.decode(text, type=_Line)
    except (msgspec.MsgspecError, UnicodeDecodeError, RecursionError):
        return None  # A damaged line stays in the file, and costs only its own example.
    plan = Plan(line.query, line.must_match, line.is_editable)
    facts = (line.state, line.day, line.glossary, line.values, line.choice)
    return Example(line.question, line.before, plan, *facts)
