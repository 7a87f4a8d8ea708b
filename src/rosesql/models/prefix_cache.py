"""Keeps the model's state after the front of a prompt on disk, so that it is read only once."""

import hashlib
import secrets
import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from rosesql.errors import ModelError
from rosesql.models.endpoint import Endpoint
from rosesql.turn_control import announce

SLOT = 0
# In each folder, at 100 to 200 MB each.
_MOST_FILES = 3
_IN_TRANSIT = "prefix"


@dataclass(frozen=True)
class Prefix:
    text: str
    folder: Path
    step: str
    """What the user is told while it is read."""
    owner: str = ""
    """Each has one file, as its earlier prefix may hold values that are hidden now."""


class PrefixCache:
    """For a runtime that nothing else uses meanwhile."""

    def __init__(self, endpoint: Endpoint, transit: Path, model: object) -> None:
        """The runtime keeps to `transit`. `model` differs wherever a state would not fit."""
        self._endpoint = endpoint
        self._transit = transit / _IN_TRANSIT
        self._model = model
        self._loaded = ""

    def load(self, *prefixes: Prefix) -> None:
        """Each begins with the one before it."""
        if not prefixes:  # Another prompt is about to take the place of what was loaded.
            self._loaded = ""
        if not prefixes or self._loaded.startswith(prefixes[-1].text):
            return
        *shorter, prefix = prefixes
        owner = _digest(prefix.owner or (self._model, prefix.text))
        path = prefix.folder / f"{owner}-{_digest((self._model, prefix.text))}.prefix"
        # A damaged file or a full disk only costs the time that the file would have saved.
        with suppress(ModelError, OSError):
            if not self._restore(path):
                for stale in prefix.folder.glob(f"{owner}-*"):
                    stale.unlink()
                self.load(*shorter)
                announce(prefix.step)
                self.read(prefix.text)
                self._save(path)
        self._transit.unlink(missing_ok=True)
        self._loaded = prefix.text

    def read(self, text: str) -> None:
        self._endpoint.post("/completion", {"prompt": text, "n_predict": 1, "id_slot": SLOT})

    def _restore(self, path: Path) -> bool:
        with suppress(ModelError, OSError):
            shutil.copyfile(path, self._transit)
            self._endpoint.post(f"/slots/{SLOT}?action=restore", {"filename": _IN_TRANSIT})
            path.touch()
            return True
        return False

    def _save(self, path: Path) -> None:
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        self._endpoint.post(f"/slots/{SLOT}?action=save", {"filename": _IN_TRANSIT})
        partial = path.with_name(f"{secrets.token_hex(8)}.part")
        shutil.move(self._transit, partial)
        partial.replace(path)
        newest_first = sorted(path.parent.iterdir(), key=lambda each: -each.stat().st_mtime_ns)
        for old in newest_first[_MOST_FILES:]:
            old.unlink()


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:24]
