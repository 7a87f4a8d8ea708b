"""What the user may say about data files, where their contents leave it open."""

from dataclasses import dataclass
from typing import Literal

DateOrder = Literal["dmy", "mdy"]
DecimalMark = Literal["point", "comma"]


@dataclass(frozen=True)
class ReadingOptions:
    """Each is worked out from the file, if left out."""

    date_order: DateOrder | None = None
    decimal: DecimalMark | None = None
    encoding: str | None = None
    separator: str | None = None
    header_row: int | None = None
    """From 1. 0 means that the file has no header."""
