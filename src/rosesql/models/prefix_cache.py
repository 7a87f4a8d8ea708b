"""Keeps the model's state after a prompt's fixed prefix on disk, so that it is read only once."""

import hashlib
import secrets
from contextlib import suppress
from pathlib import Path

from rosesql.errors import ModelError
from rosesql.models.endpoint import Endpoint
from rosesql.turn_control import announce

SLOT = 0
# The prefixes of a few models, at about 100 MB each.
_MOST_FILES = 3


class PrefixCache:
    """For a runtime that nothing else uses meanwhile."""

    def __init__(self, endpoint: Endpoint, folder: Path, model: object) -> None:
        """`model` differs wherever a saved state would not fit."""
        self._endpoint = endpoint
        self._folder = folder
        self._model = model
        self._loaded = ""

    def load(self, prefix: str) -> None:
        name = hashlib.sha256(repr((self._model, prefix)).encode()).hexdigest()[:32] + ".prefix"
        if prefix and name != self._loaded:
            # A damaged file or a full disk only costs the time that the file would have saved.
            with suppress(ModelError, OSError):
                if not self._restore(name):
                    announce("Reading the worked examples, which happens once")
                    self.read(prefix)
                    self._save(name)
        self._loaded = name

    def read(self, text: str) -> None:
        self._endpoint.post("/completion", {"prompt": text, "n_predict": 1, "id_slot": SLOT})

    def _restore(self, name: str) -> bool:
        with suppress(ModelError):
            if (self._folder / name).is_file():
                self._endpoint.post(f"/slots/{SLOT}?action=restore", {"filename": name})
                return True
        return False

    def _save(self, name: str) -> None:
        partial = f"{secrets.token_hex(8)}.part"
        self._endpoint.post(f"/slots/{SLOT}?action=save", {"filename": partial})
        (self._folder / partial).replace(self._folder / name)
        newest_first = sorted(self._folder.iterdir(), key=lambda path: -path.stat().st_mtime)
        for path in newest_first[_MOST_FILES:]:
            path.unlink()
