"""Keeps what the model made of a prompt's fixed front on disk, so that it is read only once."""

import hashlib
import secrets
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from rosesql.errors import ModelError
from rosesql.models.base import Message
from rosesql.models.endpoint import Endpoint

# Three fronts for each of a few models, at 20 to 40 MB each.
_MOST_FILES = 9
_WHERE_THE_USER_BEGINS = "\ue000"


class Fronts:
    """For a runtime with one slot, which nothing else uses meanwhile."""

    def __init__(self, endpoint: Endpoint, folder: Path, model: object) -> None:
        """`model` differs wherever a saved state would not fit."""
        self._endpoint = endpoint
        self._folder = folder
        self._model = model
        self._in_the_slot = ""

    def load(self, front: Sequence[Message]) -> None:
        name = hashlib.sha256(repr((self._model, front)).encode()).hexdigest()[:32] + ".front"
        if front and name != self._in_the_slot:
            # A damaged file or a full disk only costs the time that the file would have saved.
            with suppress(ModelError, OSError):
                if not self._restore(name):
                    self._read_and_save(front, name)
        self._in_the_slot = name

    def _restore(self, name: str) -> bool:
        with suppress(ModelError):
            if (self._folder / name).is_file():
                self._endpoint.post("/slots/0?action=restore", {"filename": name})
                return True
        return False

    def _read_and_save(self, front: Sequence[Message], name: str) -> None:
        messages = [*front, Message(role="user", content=_WHERE_THE_USER_BEGINS)]
        prompt = self._endpoint.post("/apply-template", {"messages": messages})["prompt"]
        self._endpoint.post(
            "/completion",
            {"prompt": prompt.partition(_WHERE_THE_USER_BEGINS)[0], "n_predict": 1},
        )
        partial = f"{secrets.token_hex(8)}.part"
        self._endpoint.post("/slots/0?action=save", {"filename": partial})
        (self._folder / partial).replace(self._folder / name)
        newest_first = sorted(self._folder.iterdir(), key=lambda path: -path.stat().st_mtime)
        for path in newest_first[_MOST_FILES:]:
            path.unlink()
