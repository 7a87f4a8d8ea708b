"""An owner's uploaded data sets. Each has a folder, which counts once its record is written.

Conversations, reports and confirmed answers know a data set by its path, so that never changes.
It is one file until files are added, replaced or corrected, and from then on a folder of them.
"""

import hashlib
import os
import re
import secrets
import shutil
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

import msgspec
from msgspec.structs import replace

from rosesql.editing.confirmed.store import ConfirmedAnswers
from rosesql.errors import InputError, SourceError
from rosesql.home import home, unwritable
from rosesql.sources.files.listing import FORMATS, digest
from rosesql.sources.files.manifest import MANIFEST, DataFile, name_of, read_manifest
from rosesql.sources.reading_options import ReadingOptions
from rosesql.web.waiting_files import WaitingFiles

FORMAT_VERSION = 2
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
    changed: datetime | None = None
    deleted_as: str | None = None
    """What it was called, if its data is gone and its conversations were kept."""


class Uploads:
    def __init__(self, owner: str) -> None:
        self._owner = owner
        self._root = home() / "uploads" / (owner or "local")
        # It has no record, so it is removed as abandoned once nothing has come for a day.
        self.waiting = WaitingFiles(self._root / "waiting")

    def kept(self) -> list[Upload]:
        return [upload for upload in self.recorded() if not upload.deleted_as]

    def recorded(self) -> list[Upload]:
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

    def location(self, upload: Upload) -> str:
        return str(self.path(upload).resolve())

    def files(self, upload: Upload) -> list[tuple[DataFile, Path]]:
        path, added = self.path(upload), datetime.fromtimestamp(upload.created, UTC)
        listed = [(file, path / file.name) for file in read_manifest(path)]
        return listed or [(DataFile(upload.name, upload.reading, added=added), path)]

    def name(self, upload: Upload) -> str:
        with suppress(SourceError):
            return upload.deleted_as or name_of([file for file, _ in self.files(upload)])
        return upload.name

    @contextmanager
    def receiving(self, name: str, reading: ReadingOptions) -> Iterator[Upload]:
        """A place for the data, which is removed again unless `keep` is called."""
        upload = Upload(FORMAT_VERSION, secrets.token_hex(8), name, reading, time.time())
        try:
            self.path(upload).parent.mkdir(parents=True)
            yield upload
        except OSError as error:
            raise unwritable(self._root) from error
        finally:
            if not (self._root / upload.id / _RECORD).exists():
                self.remove(upload)

    @contextmanager
    def holding(self, upload: Upload, files: Sequence[tuple[DataFile, Path]]) -> Iterator[Upload]:
        """Makes copies of these files its data. What it held comes back if the block fails."""
        path = self.path(upload)
        fresh, former = (path.parent.with_name(name) for name in ("next", "former"))
        try:
            fresh.mkdir()
            for file, origin in files:
                shutil.copyfile(origin, fresh / file.name)
            (fresh / MANIFEST).write_bytes(msgspec.json.encode([file for file, _ in files]))
            self._remove_copies(upload)
            path.parent.rename(former)
            try:
                path.parent.mkdir()
                fresh.rename(path)
                now = datetime.now(UTC)
                yield replace(upload, version=FORMAT_VERSION, reading=ReadingOptions(), changed=now)
            except BaseException:
                shutil.rmtree(path.parent, ignore_errors=True)
                former.rename(path.parent)
                raise
            shutil.rmtree(former, ignore_errors=True)
        except OSError as error:
            raise unwritable(self._root) from error
        finally:
            shutil.rmtree(fresh, ignore_errors=True)

    def keep(self, upload: Upload) -> None:
        draft = self._root / upload.id / f"{_RECORD}.part"
        draft.write_bytes(msgspec.json.encode(upload))
        draft.replace(draft.with_name(_RECORD))

    def remove(self, upload: Upload, leave_name: bool = False) -> None:
        """With its confirmed answers, which hold its values too."""
        folder, location = self._root / upload.id, self.location(upload)
        if leave_name:
            self.keep(replace(upload, version=FORMAT_VERSION, deleted_as=self.name(upload)))
        else:
            _erase(folder / _RECORD)
        self._remove_copies(upload)
        owned = f"{location}\n{self._owner}" if self._owner else location
        _erase(ConfirmedAnswers(owned).path, *(folder.glob("*/") if leave_name else [folder]))

    def _remove_copies(self, upload: Upload) -> None:
        location = self.location(upload)
        # A report may have had it read with other options. Version 0.1 named its one copy so.
        names = (f"{digest(location)}-*", f"{digest(location, upload.reading)}*")
        index = home() / "index" / f"{hashlib.sha256(os.fsencode(location)).hexdigest()[:32]}.index"
        _erase(index, *(path for name in names for path in (home() / "files").glob(name)))


def _erase(*paths: Path) -> None:
    for path in paths:
        with suppress(OSError):
            path.unlink()
        shutil.rmtree(path, ignore_errors=True)


def checked_name(name: str) -> str:
    if "/" in name or "\\" in name or name.startswith(".") or _DEVICE.match(name):
        raise InputError("Give the file a plain name with no folder, such as sales.csv.")
    name = _UNSAFE_IN_NAME.sub("_", "".join(c if c.isprintable() else " " for c in name)).strip()
    if len(name.encode()) > MAX_NAME_BYTES:
        raise InputError(f"The file's name is over {MAX_NAME_BYTES} bytes. Shorten it.")
    if Path(name).suffix.lower() not in FORMATS:
        raise InputError(f"That is not a data file. Upload one of: {', '.join(FORMATS)}.")
    return name
