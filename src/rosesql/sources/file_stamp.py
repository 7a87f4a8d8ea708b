"""Tells when a database file, or its write-ahead log, has changed."""

from pathlib import Path

from rosesql.errors import SourceError


def file_stamp(file: Path) -> str:
    log = Path(f"{file}.wal")
    try:
        stats = [file.stat(), *([log.stat()] if log.exists() else [])]
    except OSError as error:
        raise SourceError(f"{file} cannot be read ({error.strerror}). Check the path.") from error
    return " ".join(f"{s.st_ino}:{s.st_size}:{s.st_mtime_ns}" for s in stats)
