"""An owner's uploaded files. Each has a folder, which counts once its record is written."""

import hashlib
import os
import re
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec

from rosesql.editing.confirmed.store import ConfirmedAnswers
from rosesql.errors import InputError
from rosesql.home import home, unwritable
from rosesql.sources.files.listing import FORMATS, digest
from rosesql.sources.reading_options import ReadingOptions

FORMAT_VERSION = 1
MAX_NAME_BYTES = 200

_RECORD = "upload.json"
_ABANDONED_AFTER_SECONDS = 24 * 3600
_UNSAFE_IN_NAME = re.compile(r'[<>:"|?*]')
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *\.", re.I)


class Upload(msgspec.Struct, frozen=True):
    version: int
    id: str
    name: str
    reading: ReadingOptions
    created: float


class Uploads:
    def __init__(self, owner: str) -> None:
        self._owner = owner
        self._root = home() / "uploads" / (owner or "local")

    def kept(self) -> list[Upload]:
        """Oldest first. What is damaged or from a newer release is left where it is."""
        found = []
        for folder in self._root.glob("*/"):
            with suppress(OSError, msgspec.MsgspecError):
                if (record := folder / _RECORD).exists():
                    found.append(msgspec.json.decode(record.read_bytes(), type=Upload))
                # Not at once, because another server may be receiving it.
                elif time.time() - folder.stat().st_mtime > _ABANDONED_AFTER_SECONDS:
                    shutil.rmtree(folder)
        readable = (upload for upload in found if upload.version <= FORMAT_VERSION)
        return sorted(readable, key=lambda upload: upload.created)

    def path(self, upload: Upload) -> Path:
        return self._root / upload.id / "data" / upload.name

    @contextmanager
    def receiving(self, name: str, reading: ReadingOptions) -> Iterator[Upload]:
        """A place for the file, which is removed again unless `keep` is called."""
        upload = Upload(FORMAT_VERSION, secrets.token_hex(8), _checked(name), reading, time.time())
        try:
            self.path(upload).parent.mkdir(parents=True)
            yield upload
        except OSError as error:
            raise unwritable(self._root) from error
        finally:
            if not (self._root / upload.id / _RECORD).exists():
                self.remove(upload)

    def keep(self, upload: Upload) -> None:
        draft = self._root / upload.id / f"{_RECORD}.part"
        draft.write_bytes(msgspec.json.encode(upload))
        draft.replace(draft.with_name(_RECORD))

    def remove(self, upload: Upload) -> None:
        """With its converted copies, index and confirmed answers, which hold its values too."""
        location = str(self.path(upload).resolve())
        # A report may have had it read with other options. Version 0.1 named its one copy so.
        names = (f"{digest(location)}-*", f"{digest(location, upload.reading)}*")
        copies = [path for name in names for path in (home() / "files").glob(name)]
        index = home() / "index" / f"{hashlib.sha256(os.fsencode(location)).hexdigest()[:32]}.index"
        owned = f"{location}\n{self._owner}" if self._owner else location
        examples = ConfirmedAnswers(owned).path
        for file in (self._root / upload.id / _RECORD, index, examples, *copies):
            with suppress(OSError):
                file.unlink()
        for folder in (self._root / upload.id, *copies):
            shutil.rmtree(folder, ignore_errors=True)


def _checked(name: str) -> str:
    if "/" in name or "\\" in name or name.startswith(".") or _DEVICE.match(name):
        raise InputError("Give the file a plain name with no folder, such as sales.csv.")
    name = _UNSAFE_IN_NAME.sub("_", "".join(c if c.isprintable() else " " for c in name)).strip()
    if len(name.encode()) > MAX_NAME_BYTES:
        raise InputError(f"The file's name is over {MAX_NAME_BYTES} bytes. Shorten it.")
    if Path(name).suffix.lower() not in FORMATS:
        raise InputError(f"That is not a data file. Upload one of: {', '.join(FORMATS)}.")
    return name
