"""Shows on standard error how far indexing is, once it has taken long enough to wonder."""

import sys
import threading
from typing import Self

QUIET_SECONDS = 2.0
_SECONDS_BETWEEN_UPDATES = 0.25


class Progress:
    """A terminal gets one line that is rewritten and then erased. A log gets one line."""

    def __init__(self) -> None:
        self.step = "reading the tables"
        self._done = threading.Event()
        # A thread, because one query may take all of the time.
        self._thread = threading.Thread(target=self._show, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._done.set()
        self._thread.join()

    def _show(self) -> None:
        if self._done.wait(QUIET_SECONDS) or not sys.stderr:
            return
        if not sys.stderr.isatty():
            print(f"Indexing: {self.step}", file=sys.stderr, flush=True)
            return
        while not self._done.wait(_SECONDS_BETWEEN_UPDATES):
            print(f"\r\x1b[KIndexing: {self.step}", end="", file=sys.stderr, flush=True)
        print("\r\x1b[K", end="", file=sys.stderr, flush=True)
