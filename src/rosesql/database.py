"""An open database, and the model that answers questions about it."""

import threading
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import Self

from rosesql.conversation import Conversation
from rosesql.indexing import Knowledge, study
from rosesql.models import load_model
from rosesql.models.base import Model
from rosesql.reasoning.handles import Handles
from rosesql.reasoning.linking import Linker
from rosesql.reasoning.settings import Settings
from rosesql.reasoning.solver import Solver
from rosesql.sources.base import Source


class Database:
    """Get one from `rosesql.connect()`."""

    def __init__(
        self,
        source: Source,
        model: Model | str | Path | None,
        model_name: str | None,
        settings: Settings,
        max_rows: int,
    ) -> None:
        self._source = source
        self._choice = model
        self._model_name = model_name
        self._settings = settings
        self._max_rows = max_rows
        self._loaded: Model | None = None
        self._loading = threading.Lock()

    def conversation(self, clarify: bool = True, today: date | None = None) -> Conversation:
        """Start a conversation. `today` is the day from which "last month" is counted."""
        return Conversation(
            self._source, self._knowledge, self._linker, self._solver, self._settings, today
        )

    def close(self) -> None:
        self._source.close()
        if self._loaded:
            self._loaded.close()
            self._loaded = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @cached_property
    def _knowledge(self) -> Knowledge:
        return study(self._source)

    @cached_property
    def _linker(self) -> Linker:
        return Linker(self._knowledge)

    @cached_property
    def _handles(self) -> Handles:
        return Handles(self._knowledge.catalog)

    def _solver(self) -> Solver:
        return Solver(self._source, self._model(), self._handles, self._settings, self._max_rows)

    def _model(self) -> Model:
        """A model that the caller loaded stays the caller's to close."""
        if isinstance(self._choice, Model):
            return self._choice
        with self._loading:
            self._loaded = self._loaded or load_model(self._choice, self._model_name)
            return self._loaded
