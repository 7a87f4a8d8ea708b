"""One model for every database of a server, loaded while the page is already up."""

import logging
import threading
from collections.abc import Callable

from rosesql.errors import ModelError, RoseSQLError
from rosesql.models.base import Model, Request

_log = logging.getLogger("rosesql")


class SharedModel:
    """A load that failed is tried again by the next turn that needs the model."""

    def __init__(self, load: Callable[[], Model]) -> None:
        self._load = load
        self._loading = threading.Lock()
        self._loaded: Model | None = None

    def load_in_background(self) -> None:
        threading.Thread(target=self._load_and_report, daemon=True).start()

    @property
    def name(self) -> str:
        return self._model().name

    @property
    def takes_grammar(self) -> bool:
        return self._model().takes_grammar

    def complete(self, request: Request) -> str:
        return self._model().complete(request)

    def close(self) -> None:
        if self._loaded:
            self._loaded.close()

    def _model(self) -> Model:
        with self._loading:
            try:
                self._loaded = self._loaded or self._load()
            except RoseSQLError:
                raise
            except Exception as error:
                raise ModelError(f"The model does not load ({error}). Check --model.") from error
            return self._loaded

    def _load_and_report(self) -> None:
        try:
            _log.info("Model: %s", self.name)
        except RoseSQLError as error:
            _log.warning("%s Until then, only questions that need no model are answered.", error)
