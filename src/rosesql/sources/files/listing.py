"""Which files hold data, and whether they have changed."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

from rosesql.errors import SourceError
from rosesql.sources.files.limits import MAX_FILE_BYTES, MAX_FILES
from rosesql.sources.files.manifest import DataFile, read_manifest

FORMATS = {
    **dict.fromkeys((".csv", ".tsv", ".tab"), "delimited"),
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), "workbook"),
    **dict.fromkeys((".parquet", ".pq"), "parquet"),
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), "json"),
    ".txt": "delimited",
}
# Hidden files, and the lock files of Excel and LibreOffice.
_UNSEEN_PREFIXES = (".", "~$")


@dataclass(frozen=True)
class Listing:
    files: tuple[Path, ...]
    others: tuple[str, ...]
    """The names of what else is in the folder."""
    stamp: str
    manifest: list[DataFile]


def is_data_file(path: Path) -> bool:
    """Whether it is a folder, or is named like a data file."""
    return path.suffix.lower() in FORMATS or os.path.isdir(path)


def list_files(path: Path) -> Listing:
    try:
        if manifest := read_manifest(path):
            seen = files = [path / Path(file.name).name for file in manifest]
        elif path.is_dir():
            seen = sorted(p for p in path.iterdir() if not p.name.startswith(_UNSEEN_PREFIXES))
            # Among other files, a .txt is more often a read-me than a table.
            files = [p for p in seen if is_data_file(p) and p.suffix.lower() != ".txt"]
            files = [p for p in files if p.is_file()]
        else:
            seen = files = [path]
        stats = [file.stat() for file in files]
    except OSError as error:
        raise SourceError(f"{path} cannot be read ({error.strerror}). Check the path.") from error
    if not (files and all(is_data_file(file) and file.is_file() for file in files)):
        raise SourceError(f"Found no CSV, Excel, Parquet or JSON file at {path}. Check the path.")
    if len(files) > MAX_FILES:
        raise SourceError(f"{path} has more than {MAX_FILES:,} data files. Pass a smaller folder.")
    if sum(stat.st_size for stat in stats) > MAX_FILE_BYTES:
        raise SourceError(f"{path} is over {MAX_FILE_BYTES >> 30} GiB. Load it into a database.")
    others = tuple(sorted({p.name for p in seen} - {p.name for p in files}))
    marks = [(s.st_ino, s.st_size, s.st_mtime_ns, s.st_ctime_ns) for s in stats]
    stamp = digest([file.name for file in files], marks, manifest)
    return Listing(tuple(files), others, stamp, manifest)


def digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:20]
