"""Keeps what the model made of a prompt's fixed front on disk, so that it is read only once."""

import hashlib
import secrets
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from rosesql.errors import ModelError
from rosesql.models.base import Message
from rosesql.models.endpoint import Endpoint

# A slot for each of rosesql's fronts, so that asking about a word does not cost the conversation.
SLOTS = 3
# The fronts of a few models, at 20 to 40 MB each.
_MOST_FILES = 9
_WHERE_IT_GOES_ON = "\ue000"


class Fronts:
    """For a runtime that nothing else uses meanwhile."""

    def __init__(self, endpoint: Endpoint, folder: Path, model: object) -> None:
        """`model` differs wherever a saved state would not fit."""
        self._endpoint = endpoint
        self._folder = folder
        self._model = model
        self._slots_by_last_use: dict[str, int] = {}
        self._loaded: set[str] = set()

    def load(self, front: Sequence[Message]) -> int:
        """The slot that now begins with `front`."""
        name = hashlib.sha256(repr((self._model, front)).encode()).hexdigest()[:32] + ".front"
        slot = self._slot_for(name)
        if front and name not in self._loaded:
            # A damaged file or a full disk only costs the time that the file would have saved.
            with suppress(ModelError, OSError):
                if not self._restore(name, slot):
                    self.read([*front, Message(role="user", content="")], slot)
                    self._save(name, slot)
            self._loaded.add(name)
        return slot

    def read(self, messages: Sequence[Message], slot: int) -> None:
        """Up to the end of the last message's text, which a later prompt may go on from."""
        *before, last = messages
        unended = Message(role=last["role"], content=last["content"] + _WHERE_IT_GOES_ON)
        prompt = self._endpoint.post("/apply-template", {"messages": [*before, unended]})["prompt"]
        begun = prompt.rpartition(_WHERE_IT_GOES_ON)[0]
        self._endpoint.post("/completion", {"prompt": begun, "n_predict": 1, "id_slot": slot})

    def _slot_for(self, name: str) -> int:
        slots = self._slots_by_last_use
        if name in slots:
            slots[name] = slots.pop(name)
        elif len(slots) < SLOTS:
            slots[name] = len(slots)
        else:
            self._loaded.discard(oldest := next(iter(slots)))
            slots[name] = slots.pop(oldest)
        return slots[name]

    def _restore(self, name: str, slot: int) -> bool:
        with suppress(ModelError):
            if (self._folder / name).is_file():
                self._endpoint.post(f"/slots/{slot}?action=restore", {"filename": name})
                return True
        return False

    def _save(self, name: str, slot: int) -> None:
        partial = f"{secrets.token_hex(8)}.part"
        self._endpoint.post(f"/slots/{slot}?action=save", {"filename": partial})
        (self._folder / partial).replace(self._folder / name)
        newest_first = sorted(self._folder.iterdir(), key=lambda path: -path.stat().st_mtime)
        for path in newest_first[_MOST_FILES:]:
            path.unlink()
