"""A source that is opened anew when its file, its schema, its rows or its glossary change."""

import os
import threading
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

from rosesql.catalog.schema import Catalog
from rosesql.errors import SourceError
from rosesql.indexing import Knowledge
from rosesql.indexing.glossary_file import apply_glossary, glossary_texts
from rosesql.indexing.lookup import Lookup
from rosesql.live.settings import SourceSettings
from rosesql.sources import open_source
from rosesql.sources.base import Result, Source
from rosesql.sources.frames import is_frames, open_frames
from rosesql.turn_control import holding

# Work that takes longer than this is not repeated at every turn, but rests for so many times
# as long as it took.
QUICK_SECONDS = 0.25
_REST_AFTER_INDEXING, _REST_AFTER_LISTING = 100, 10
_SECONDS_WITHOUT_FINGERPRINT = 600
_SECONDS_TO_SETTLE = 0.1


class LiveSource:
    """Stands in for a `Source`, so that whatever holds it reads by the rules of the moment."""

    def __init__(self, target: Any, timeout: float, settings: SourceSettings) -> None:
        self._timeout = timeout
        self._refreshing = threading.Lock()
        self._counting = threading.Lock()
        self._closed = False
        self._now = _Opening(lambda: _open(target, timeout, settings), settings.glossary)
        self._target = _lasting(target, self._now.source)
        self.settings = SourceSettings.from_dict(settings.to_dict())
        self._version = 0

    def __getattr__(self, name: str) -> Any:
        return getattr(self._now.source, name)

    def as_source(self) -> Source:
        return cast(Source, self)

    def listed(self) -> Catalog:
        """The catalog as it was at the last refresh, which costs no query."""
        return self._now.binding.visible

    def refresh(self) -> int:
        """How often it has been opened anew. Raises for as long as that is due and fails."""
        with holding(self._refreshing):
            if not self._closed and self._now.is_stale():
                fresh = _Opening(self._reopen, self.settings.glossary)
                stale, self._now = self._now, fresh
                self._version += 1
                self._release(stale)
            return self._version

    def with_settings(self, settings: SourceSettings) -> "LiveSource":
        return LiveSource(self._target or self._now.source, self._timeout, settings)

    def completed(self, saved: dict[str, Any]) -> SourceSettings:
        """A saved glossary replaces none, since that one may hide more."""
        usable = {
            name: value
            for name, value in saved.items()
            if (not self._now.texts if name == "glossary" else self._now.source.path)
        }
        return SourceSettings.from_dict(usable | self.settings.to_dict())

    def knowledge(self) -> Knowledge:
        with self._using() as now:
            began = time.monotonic()
            knowledge = now.binding.knowledge()
            now.seconds += time.monotonic() - began
        lookup = Lookup(self.as_source(), knowledge.catalog, knowledge.values)
        return replace(knowledge, lookup=lookup)

    def run(self, sql: str, max_rows: int) -> Result:
        with self._using() as now:
            return now.source.run(sql, max_rows)

    def stream(self, sql: str) -> Generator[Result, None, None]:
        self.refresh()  # An export may come long after its answer.
        with self._using() as now:
            yield from now.source.stream(sql)

    def close(self) -> None:
        with self._refreshing:
            self._closed = True
            self._now.source.close()

    def _reopen(self) -> Source:
        return _open(self._target or self._now.source, self._timeout, self.settings)

    @contextmanager
    def _using(self) -> Iterator["_Opening"]:
        with self._counting:
            now = self._now
            now.users += 1
        try:
            yield now
        finally:
            self._release(now)

    def _release(self, opening: "_Opening") -> None:
        """One that has been replaced is closed by its last user."""
        with self._counting:
            opening.users -= 1
            is_last = not opening.users
        if is_last:
            opening.source.close()


class _Opening:
    """One source under one glossary, and the marks by which a change to either is noticed."""

    def __init__(self, open_it: Callable[[], Source], chosen: str | Path | None) -> None:
        self.users = 1
        self._since = time.monotonic()
        self.source = source = open_it()
        try:
            # The marks come first, so that a change while the rest is read is noticed later.
            self._path = source.path.absolute() if source.path else None
            self._chosen = None if chosen is None else os.path.abspath(os.path.expanduser(chosen))
            self._file = self._file_now()
            self._indexed = self._listed = source.fingerprint()
            self.texts = self._texts_now()
            self.binding = apply_glossary(source, chosen)
        except BaseException:
            source.close()
            raise
        self.seconds = time.monotonic() - self._since
        self._list_after = 0.0

    def is_stale(self) -> bool:
        if self._has_new_glossary() or self._file_now() != self._file:
            return True
        fingerprint, age = self.source.fingerprint(), time.monotonic() - self._since
        is_due = age > _rest(self.seconds, _REST_AFTER_INDEXING)
        if fingerprint is None:
            if is_due and age > _SECONDS_WITHOUT_FINGERPRINT:
                return True
            return time.monotonic() >= self._list_after and self._has_new_schema()
        if is_due and fingerprint != self._indexed:
            return True
        if fingerprint != self._listed and self._has_new_schema():
            return True
        self._listed = fingerprint
        return False

    def _has_new_schema(self) -> bool:
        began = time.monotonic()
        if self.binding.hidden and not self._path:
            self.source.hide(self.binding.hidden)  # A view may have come to show one.
        if self.source.catalog() != self.binding.visible:
            return True
        self._list_after = began + _rest(time.monotonic() - began, _REST_AFTER_LISTING)
        return False

    def _has_new_glossary(self) -> bool:
        """While an editor saves a file, it is empty or absent for a moment, and hides nothing."""
        before = self.texts
        while (texts := self._texts_now()) != before:
            before = texts
            time.sleep(_SECONDS_TO_SETTLE)
        return texts != self.texts

    def _texts_now(self) -> list[str]:
        return glossary_texts(self.source.location, self._path, self._chosen)

    def _file_now(self) -> tuple[int, int] | None:
        try:
            status = self._path.stat() if self._path else None
        except OSError as error:
            reason = f"cannot be read ({error.strerror}). Check the path"
            raise SourceError(f"{self._path} {reason}.") from error
        return (status.st_dev, status.st_ino) if status else None


def _rest(seconds: float, times: int) -> float:
    return seconds * times if seconds > QUICK_SECONDS else 0.0


def _open(target: Any, timeout: float, settings: SourceSettings) -> Source:
    if isinstance(target, Source) or is_frames(target):
        return open_frames(target, timeout)
    return open_source(target, timeout, settings.reading)


def _lasting(target: Any, source: Source) -> Any:
    """What opens the same data from any working folder. Frames are opened from their copy."""
    if isinstance(target, Source) or is_frames(target):
        return None
    if not source.path:
        return target
    if isinstance(target, str | os.PathLike) and "://" not in os.fspath(target):
        return source.path.absolute()
    is_own_engine = not isinstance(target, str) or target.lower().startswith(source.dialect)
    return f"{source.dialect}:///{source.path.absolute()}" if is_own_engine else target
