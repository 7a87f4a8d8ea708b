"""One owner's saved conversations on one database."""

import threading
from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from typing import Any
from weakref import WeakValueDictionary

from rosesql.database import Database, as_saved, expect_first, identity, pipeline_of, settings_of
from rosesql.editing.confirmed import Teaching
from rosesql.editing.confirmed.store import ConfirmedAnswers
from rosesql.indexing import Knowledge
from rosesql.pipeline import Pipeline
from rosesql.reports import shelf
from rosesql.saved.chat import SavedChat
from rosesql.saved.overview import schema_of
from rosesql.saved.starters import starters
from rosesql.saved.store import Store, Summary


class Library:
    """Any number of threads may use one. The database stays the caller's to close."""

    def __init__(self, database: Database, owner: str = "") -> None:
        self._database = database
        # What one owner confirms must neither reach nor steer another's questions.
        self._confirmed = ConfirmedAnswers(f"{identity(database)}\n{owner}") if owner else None
        self._reports = lambda name: shelf.read(shelf.existing(name, owner))
        self._store = Store(owner, identity(database))
        # One object for each conversation, so that its turns wait for each other.
        self._chats: WeakValueDictionary[str, SavedChat] = WeakValueDictionary()
        # These keep their history in memory between one request and the next.
        self._recent: deque[SavedChat] = deque(maxlen=32)
        self._starters: tuple[Knowledge, Sequence[str]] | None = None
        self._lock = threading.Lock()

    def create(self, clarify: bool = True, today: date | None = None) -> SavedChat:
        return self.open(self._store.create(clarify, today))

    def open(self, id: str) -> SavedChat:
        self._store.head(id)
        with self._lock:
            chat = self._chats.setdefault(
                id, SavedChat(id, self._store, self._opened, self._reports)
            )
            if chat not in self._recent:
                self._recent.append(chat)
            return chat

    def expect(self, typed: str, today: date | None) -> None:
        """For a conversation that has yet to be created."""
        expect_first(self._database, typed, today)

    def delete(self, id: str) -> None:
        self._store.delete(id)

    def starters(self) -> list[str]:
        knowledge = pipeline_of(self._database).knowledge
        if not self._starters or self._starters[0] is not knowledge:
            self._starters = knowledge, starters(self._database)
        return [*self._starters[1]]

    def schema(self) -> dict[str, Any]:
        built = pipeline_of(self._database)
        return schema_of(built.source, built.knowledge)

    def teaching(self) -> Teaching:
        teaching = self._for_owner(pipeline_of(self._database)).teaching
        assert teaching
        return teaching

    def list(self) -> list[Summary]:
        """The one last talked in comes first."""
        return [head.summary for head in self._store.heads()]

    def close(self) -> None:
        self._store.close()

    def _opened(self, saved: dict[str, Any]) -> tuple[Pipeline, dict[str, Any]]:
        database = as_saved(self._database, saved)
        return self._for_owner(pipeline_of(database)), settings_of(database)

    def _for_owner(self, built: Pipeline) -> Pipeline:
        if not self._confirmed:
            return built
        own = built.teaching and replace(built.teaching, own=self._confirmed, may_edit_shared=False)
        return replace(built, teaching=own, may_edit_glossary=False)
