"""All that one owner can reach: the served database, their uploads and their conversations."""

import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from rosesql.database import Database
from rosesql.errors import NotFoundError, RoseSQLError
from rosesql.saved import Library, SavedChat
from rosesql.sources.reading_options import ReadingOptions
from rosesql.web.uploads import Upload, Uploads

MAIN = "main"

OpenFile = Callable[[Path, ReadingOptions], Database]


@dataclass(frozen=True)
class OpenSource:
    id: str
    database: Database
    library: Library


class Workspace:
    def __init__(self, owner: str, main: Database, open_file: OpenFile) -> None:
        self.owner = owner
        self.uploads = Uploads(owner)
        self.arriving = 0
        """The uploads that are on their way. Only the event loop changes it."""
        self._open_file = open_file
        self._open = {MAIN: OpenSource(MAIN, main, Library(main, owner))}
        self._opening = threading.RLock()

    def source(self, source_id: str) -> OpenSource:
        if found := self._open.get(source_id):
            return found
        with self._opening:
            if source_id not in self._open:
                self._open[source_id] = self._opened(self._upload(source_id))
            return self._open[source_id]

    def sources(self) -> Iterator[OpenSource]:
        """An upload that no longer opens must not hide the others."""
        yield self._open[MAIN]
        for upload in self.uploads.kept():
            try:
                source = self.source(upload.id)
            except RoseSQLError:
                continue
            yield source

    def chat(self, conversation: str) -> tuple[OpenSource, SavedChat]:
        for source in self.sources():
            with suppress(NotFoundError):
                return source, source.library.open(conversation)
        raise NotFoundError("There is no such conversation. Choose one from the list.")

    def add(self, upload: Upload) -> None:
        """Reads the file, so that one which cannot be read is refused now."""
        source = self._opened(upload)
        with self._opening:
            try:
                self.uploads.keep(upload)
            except OSError:
                _close(source)
                raise
            self._open[upload.id] = source

    def remove(self, source_id: str) -> None:
        with self._opening:
            upload = self._upload(source_id)
            with suppress(RoseSQLError):
                library = self.source(source_id).library
                for summary in library.list():
                    library.delete(summary.id)
            if source := self._open.pop(source_id, None):
                _close(source)
            self.uploads.remove(upload)

    def close(self) -> None:
        for source in self._open.values():
            _close(source)

    def _upload(self, source_id: str) -> Upload:
        for upload in self.uploads.kept():
            if upload.id == source_id:
                return upload
        raise NotFoundError("There is no such upload. Choose one from the list of sources.")

    def _opened(self, upload: Upload) -> OpenSource:
        database = self._open_file(self.uploads.path(upload), upload.reading)
        try:
            return OpenSource(upload.id, database, Library(database, self.owner))
        except BaseException:
            database.close()
            raise


def _close(source: OpenSource) -> None:
    source.library.close()
    if source.id != MAIN:
        source.database.close()
