"""Keeps converted files under the home folder, within a bound, safely between processes."""

import json
import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from rosesql.home import home, unwritable
from rosesql.sources.files.limits import MAX_CACHE_BYTES

_DATA = "files.duckdb"
_NOTES = "notes.json"


def converted(
    place: str, version: str, convert: Callable[[Path], list[str]]
) -> tuple[Path, list[str]]:
    """The DuckDB file for this version of this place, and the notes from making it."""
    root = home() / "files"
    entry = root / place / version
    try:
        root.mkdir(exist_ok=True)
        with _lock(entry.parent):
            if (notes := _read_notes(entry)) is None:
                # Older versions go, and so does whatever a crash left half made.
                shutil.rmtree(entry.parent, ignore_errors=True)
                notes = _make(entry, convert)
                _evict(root, keep=entry.parent)
            os.utime(entry.parent)
    except OSError as error:
        raise unwritable(root) from error
    return entry / _DATA, notes


def _lock(place: Path) -> FileLock:
    return FileLock(place.with_suffix(".lock"))


def _read_notes(entry: Path) -> list[str] | None:
    """None unless the entry is whole."""
    with suppress(OSError, ValueError, KeyError):
        saved = json.loads((entry / _NOTES).read_bytes())
        if (entry / _DATA).stat().st_size == saved["bytes"]:
            return list(saved["notes"])
    return None


def _make(entry: Path, convert: Callable[[Path], list[str]]) -> list[str]:
    work = entry / "work"
    work.mkdir(parents=True, exist_ok=True)
    try:
        notes = convert(work / _DATA)
        (work / _DATA).replace(entry / _DATA)
    finally:
        shutil.rmtree(work, ignore_errors=True)
    size = (entry / _DATA).stat().st_size
    (entry / _NOTES).write_text(json.dumps({"bytes": size, "notes": notes}))
    return notes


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
