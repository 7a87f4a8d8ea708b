"""One model for every database of a server, loaded while the page is already up."""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait

from rosesql.errors import ModelError, RoseSQLError
from rosesql.models.base import Model, Request
from rosesql.models.reading_ahead import Opening, ReadsAhead, reading_ahead
from rosesql.turn_control import SECONDS_BETWEEN_LOOKS, announce

_log = logging.getLogger("rosesql")


class SharedModel:
    """No turn loads it itself, so a turn that waits for it can be stopped."""

    def __init__(self, load: Callable[[], Model]) -> None:
        self._load = load
        self._lock = threading.Lock()
        self._loading: Future[Model] | None = None

    def load_in_background(self) -> Future[Model]:
        """Does nothing, unless there has been no attempt or the last one failed."""
        with self._lock:
            if not self._loading or (self._loading.done() and self._loading.exception()):
                self._loading = Future()
                threading.Thread(target=self._attempt, args=[self._loading], daemon=True).start()
            return self._loading

    @property
    def name(self) -> str:
        return self._model().name

    @property
    def takes_grammar(self) -> bool:
        return self._model().takes_grammar

    def complete(self, request: Request) -> str:
        return self._model().complete(request)

    def read_ahead(self, opening: Opening) -> None:
        def begin(loading: Future[Model]) -> None:
            if not loading.exception() and isinstance(model := loading.result(), ReadsAhead):
                model.read_ahead(opening)

        if self._loading:
            self._loading.add_done_callback(begin)

    def close(self) -> None:
        if self._loading and self._loading.done() and not self._loading.exception():
            self._loading.result().close()

    def _model(self) -> Model:
        loading = self.load_in_background()
        while not loading.done():
            announce("Loading the model")
            wait([loading], SECONDS_BETWEEN_LOOKS)
        return loading.result()

    def _attempt(self, loading: Future[Model]) -> None:
        try:
            model = reading_ahead(self._load())
        except Exception as error:
            unforeseen = ModelError(f"The model does not load ({error}). Check --model.")
            failure = error if isinstance(error, RoseSQLError) else unforeseen
            _log.warning("%s", failure)
            loading.set_exception(failure)
        else:
            _log.info("Model: %s", model.name)
            loading.set_result(model)
