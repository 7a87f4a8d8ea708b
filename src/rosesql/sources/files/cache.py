"""Keeps converted files under the home folder, within a bound, safely between processes."""

import errno
import os
import shutil
import zlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout

from rosesql.errors import SourceError
from rosesql.home import home, unwritable
from rosesql.sources.files.grid import Place
from rosesql.sources.files.limits import MAX_CACHE_BYTES

_DATA = "files.duckdb"
_NOTES = "notes.json"
# A checksum of all of a large copy would be slower than the first answer.
_CHECKED_BYTES = 256 << 20
DISK_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@dataclass(frozen=True)
class Conversion:
    notes: list[str]
    copies: list[tuple[Place, Place]]
    spills: list[tuple[Place, Place]]
    rows: dict[str, int]
    """How many records each file gave."""


def no_room() -> SourceError:
    return SourceError(
        f"The disk that holds {home()} has no room for a converted copy of the data. "
        "Free some space, or set ROSESQL_HOME to a folder on another disk."
    )


def converted(
    place: str, version: str, convert: Callable[[Path], Conversion]
) -> tuple[Path, Conversion]:
    """The DuckDB file for this version of this place, and what was learnt in making it."""
    root = home() / "files"
    entry = root / place / version
    try:
        root.mkdir(exist_ok=True)
        with _lock(entry.parent):
            if (conversion := _read(entry)) is None:
                # Older versions go, and so does whatever a crash left half made.
                shutil.rmtree(entry.parent, ignore_errors=True)
                conversion = _make(entry, convert)
                _evict(root, keep=entry.parent)
            os.utime(entry.parent)
    except OSError as error:
        raise no_room() if error.errno in DISK_FULL else unwritable(root) from error
    return entry / _DATA, conversion


def _lock(place: Path) -> FileLock:
    return FileLock(place.with_suffix(".lock"))


def _read(entry: Path) -> Conversion | None:
    """None unless the entry is whole, and as it was made."""
    with suppress(OSError, msgspec.MsgspecError):
        saved = (entry / _NOTES).read_bytes()
        seal, conversion = msgspec.json.decode(saved, type=tuple[str, Conversion])
        if seal == _seal(entry / _DATA):
            return conversion
    return None


def _seal(file: Path) -> str:
    checksum, stat = 0, file.stat()
    with file.open("rb") as data:
        while data.tell() < _CHECKED_BYTES and (chunk := data.read(1 << 20)):
            checksum = zlib.crc32(chunk, checksum)
    return f"{stat.st_size} {stat.st_mtime_ns} {checksum}"


def _make(entry: Path, convert: Callable[[Path], Conversion]) -> Conversion:
    work = entry / "work"
    work.mkdir(parents=True, exist_ok=True)
    try:
        conversion = convert(work / _DATA)
        (work / _DATA).replace(entry / _DATA)
    finally:
        shutil.rmtree(work, ignore_errors=True)
    (entry / _NOTES).write_bytes(msgspec.json.encode((_seal(entry / _DATA), conversion)))
    return conversion


def _evict(root: Path, keep: Path) -> None:
    """Removes the places that were used longest ago, unless another process is at work there."""
    places = []
    for file in root.glob(f"*/*/{_DATA}"):
        with suppress(FileNotFoundError):
            places.append((file.parents[1].stat().st_mtime, file.stat().st_size, file.parents[1]))
    total = sum(size for _, size, _ in places)
    for _, size, place in sorted(places):
        if total > MAX_CACHE_BYTES and place != keep:
            with suppress(Timeout), _lock(place).acquire(blocking=False):
                shutil.rmtree(place, ignore_errors=True)
                total -= size
