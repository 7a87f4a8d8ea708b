"""A folder's own account of its data files, in order, and of how each is to be read."""

from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Literal

import msgspec

from rosesql.errors import SourceError
from rosesql.sources.reading_options import ReadingOptions

MANIFEST = ".rosesql-files.json"

ColumnType = Literal["text", "number", "date"]


@dataclass(frozen=True)
class Corrections:
    """To the reading of one sheet. Rows count from 1."""

    header_row: int | None = None
    types: dict[str, ColumnType] = field(default_factory=dict)
    keep_rows: tuple[int, ...] = ()
    drop_rows: tuple[int, ...] = ()

    def __post_init__(self) -> None:
        ReadingOptions(header_row=self.header_row)


@dataclass(frozen=True)
class DataFile:
    name: str
    reading: ReadingOptions = field(default_factory=ReadingOptions)
    sheets: dict[str, Corrections] = field(default_factory=dict)
    """By the sheet's name, which is empty for a file that has just its one table."""
    continues: str | None = None
    """An earlier file, to whose tables this one's rows are added."""
    shared_rows: Literal["once", "twice"] | None = None
    """How to count a row that is in both."""
    modified: datetime | None = None
    added: datetime | None = None


def name_of(files: list[DataFile]) -> str:
    first, *others = (file.name for file in files if not file.continues)
    if others[1:]:
        return f"{first} and {len(others)} more files"
    return " and ".join([first, *others])


def read_manifest(folder: Path) -> list[DataFile]:
    if not (folder / MANIFEST).is_file():
        return []
    try:
        return msgspec.json.decode((folder / MANIFEST).read_bytes(), type=list[DataFile])
    except (OSError, msgspec.MsgspecError) as error:
        raise SourceError(f"{folder / MANIFEST} is damaged. Upload the files again.") from error
