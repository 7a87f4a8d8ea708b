"""Keeps what was learnt about each source in a file, until the source changes."""

import hashlib
import os
import tempfile
from collections.abc import Callable
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import TypeVar

import msgspec

from rosesql.errors import InputError
from rosesql.home import home

FORMAT = 5
"""Raise it when what is stored changes in shape or in meaning."""
MAX_BYTES = 256 * 2**20

T = TypeVar("T")


def remembered(
    location: str,
    version_of: object,
    kind: type[T],
    build: Callable[[], T],
    folder: Path | None = None,
) -> T:
    """What `build` gave last time, if `version_of` is as it was then. None is never kept.

    A cache that cannot be read or written only costs time.
    """
    try:
        name = hashlib.sha256(os.fsencode(location)).hexdigest()[:32]
        path = (folder or home() / "index") / f"{name}.index"
    except InputError:
        return build()
    stamp = ascii((FORMAT, version("rosesql"), location, version_of)).encode()
    with suppress(OSError, msgspec.DecodeError):
        seal, _, body = path.read_bytes().partition(b"\n")
        if seal == _seal(stamp, body):
            with suppress(OSError):
                os.utime(path)
            return msgspec.json.decode(body, type=kind)
    # At once, because it may hold the values of a column that is hidden now.
    with suppress(OSError):
        path.unlink()
    built = build()
    if version_of is not None:
        with suppress(OSError, UnicodeEncodeError):
            body = msgspec.json.encode(built)
            _write(path, _seal(stamp, body) + b"\n" + body)
            _evict(path.parent)
    return built


def _seal(stamp: bytes, body: bytes) -> bytes:
    """One test for a file that is stale, damaged, or of another source or format."""
    return hashlib.sha256(stamp + body).hexdigest().encode()


def _write(path: Path, data: bytes) -> None:
    """Another process sees the old file or the new one, and never half of one."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    descriptor, draft = tempfile.mkstemp(dir=path.parent, suffix=".draft")
    try:
        with open(descriptor, "wb") as file:
            file.write(data)
        os.replace(draft, path)
    finally:
        Path(draft).unlink(missing_ok=True)


def _evict(folder: Path) -> None:
    files = [(path.stat(), path) for path in folder.iterdir()]
    size = 0
    for status, path in sorted(files, key=lambda file: -file[0].st_mtime_ns):
        size += status.st_size
        if size > MAX_BYTES:
            path.unlink(missing_ok=True)
