"""All that one owner can reach: the served database, their uploads and their conversations."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from rosesql.database import Database, identity
from rosesql.errors import InputError, NotFoundError
from rosesql.saved import Library, SavedChat
from rosesql.saved.store import Head, Store
from rosesql.sources.files.manifest import DataFile
from rosesql.sources.reading_options import ReadingOptions
from rosesql.turn_control import check_stopped
from rosesql.web.uploads import Upload, Uploads

MAIN = "main"

OpenFile = Callable[[Path, ReadingOptions], Database]


@dataclass(frozen=True)
class OpenSource:
    id: str
    database: Database
    library: Library


@dataclass(frozen=True)
class Filed:
    """A conversation, and the source that it is about."""

    head: Head
    source: str
    deleted_source: str | None
    """The source's name, if only the answers are left."""


class Workspace:
    def __init__(self, owner: str, main: Database, open_file: OpenFile) -> None:
        self.owner = owner
        self.uploads = Uploads(owner)
        self.arriving = 0
        """The uploads that are on their way. Only the event loop changes it."""
        self._open_file = open_file
        self._main_location = identity(main).encode(errors="backslashreplace").decode()
        self._open = {MAIN: OpenSource(MAIN, main, Library(main, owner))}
        self.store = Store(owner)
        self._opening = threading.RLock()

    def source(self, source_id: str) -> OpenSource:
        if found := self._open.get(source_id):
            return found
        with self._opening:
            if source_id not in self._open:
                self._open[source_id] = self._opened(self.upload(source_id))
            return self._open[source_id]

    def conversations(self) -> list[Filed]:
        """The last used first. No source is opened."""
        places = {self.uploads.location(u): (u.id, u.deleted_as) for u in self.uploads.recorded()}
        places[self._main_location] = MAIN, None
        return [Filed(h, *places[h.location]) for h in self.store.heads() if h.location in places]

    def filed(self, conversation: str) -> Filed:
        head = self.store.head(conversation)
        if head.location == self._main_location:
            return Filed(head, MAIN, None)
        for upload in self.uploads.recorded():
            if head.location == self.uploads.location(upload):
                return Filed(head, upload.id, upload.deleted_as)
        raise NotFoundError("There is no such conversation. Choose one from the list.")

    def chat(self, conversation: str) -> tuple[OpenSource, SavedChat]:
        if name := (filed := self.filed(conversation)).deleted_source:
            raise InputError(f"{name} was deleted, and only its answers are left. Add it again.")
        source = self.source(filed.source)
        return source, source.library.open(conversation)

    def add(self, upload: Upload) -> None:
        """Reads the data, so that what cannot be read is refused now."""
        source = self._opened(upload)
        with self._opening:
            try:
                check_stopped()
                self.uploads.keep(upload)
            except BaseException:
                _close(source)
                raise
            self._open[upload.id] = source

    def change(self, upload: Upload, files: Sequence[tuple[DataFile, Path]]) -> None:
        with self._opening:
            self._shut(upload.id)
            with self.uploads.holding(upload, files) as changed:
                self.add(changed)

    def remove(self, source_id: str, keep_answers: bool) -> None:
        with self._opening:
            upload = self.upload(source_id)
            ids = [f.head.summary.id for f in self.conversations() if f.source == source_id]
            for id in [] if keep_answers else ids:
                self.store.delete(id)
            self._shut(source_id)
            self.uploads.remove(upload, leave_name=keep_answers and bool(ids))

    def delete(self, conversation: str) -> None:
        """What is left of a deleted source goes with its last conversation."""
        self.store.delete(conversation)
        in_use = {filed.source for filed in self.conversations()}
        for upload in self.uploads.recorded():
            if upload.deleted_as and upload.id not in in_use:
                self.uploads.remove(upload)

    def close(self) -> None:
        self.store.close()
        for source in self._open.values():
            _close(source)

    def upload(self, source_id: str) -> Upload:
        for upload in self.uploads.kept():
            if upload.id == source_id:
                return upload
        raise NotFoundError("There is no such upload. Choose one from the list of sources.")

    def _shut(self, source_id: str) -> None:
        if source := self._open.pop(source_id, None):
            _close(source)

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
