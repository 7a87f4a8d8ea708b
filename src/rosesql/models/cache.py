"""Remembers completions on disk, so that a rerun of an evaluation pays only for what changed."""

import hashlib
import json
import sqlite3
import threading
from pathlib import Path

from rosesql.errors import InputError
from rosesql.models.base import Fork, Model, Request, Scored


class CachedModel:
    def __init__(self, model: Model, path: Path) -> None:
        self.name = model.name
        self.takes_grammar = model.takes_grammar
        self._model = model
        self._lock = threading.Lock()
        try:
            self._store = sqlite3.connect(path, check_same_thread=False, isolation_level=None)
            self._store.execute(
                "CREATE TABLE IF NOT EXISTS completions (request PRIMARY KEY, reply)"
            )
        except sqlite3.Error as error:
            raise InputError(f"{path} cannot hold a cache ({error}). Name another.") from error

    def complete(self, request: Request) -> str:
        key = hashlib.sha256(repr((self.name, request)).encode()).hexdigest()
        with self._lock:
            found = self._store.execute("SELECT reply FROM completions WHERE request = ?", (key,))
            known = found.fetchone()
        if known:
            text, probabilities, forks = json.loads(known[0])
            return Scored(text, probabilities, (Fork(*fork) for fork in forks))
        reply = self._model.complete(request)
        scores = (reply.probabilities, reply.forks) if isinstance(reply, Scored) else ((), ())
        with self._lock:
            row = (key, json.dumps([reply, *scores]))
            self._store.execute("INSERT OR REPLACE INTO completions VALUES (?, ?)", row)
        return reply

    def close(self) -> None:
        self._store.close()
        self._model.close()
