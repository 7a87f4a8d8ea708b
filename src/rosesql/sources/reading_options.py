"""What the user may say about data files, where their contents leave it open."""

from dataclasses import dataclass, field
from typing import Literal, get_args

from rosesql.errors import InputError

DateOrder = Literal["dmy", "mdy"]
DecimalMark = Literal["point", "comma"]
TotalRows = Literal["drop", "keep"]
BlankLabels = Literal["fill", "keep"]

MAX_HEADER_ROW = 500
_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "space": " "}


@dataclass(frozen=True)
class ReadingOptions:
    """Each is worked out from the file, if left out."""

    date_order: DateOrder | None = None
    decimal: DecimalMark | None = None
    encoding: str | None = None
    separator: str | None = None
    header_row: int | None = None
    """From 1. 0 means that the file has no header."""
    # 0.1 named its converted copies by the repr, and they must still be found to be deleted.
    total_rows: TotalRows | None = field(default=None, repr=False)
    blank_labels: BlankLabels | None = field(default=None, repr=False)
    include_hidden: bool = field(default=False, repr=False)

    def __post_init__(self) -> None:
        if self.date_order not in (None, *get_args(DateOrder)):
            raise InputError(f"--date-order is dmy or mdy, not {self.date_order!r}.")
        if self.decimal not in (None, *get_args(DecimalMark)):
            raise InputError(f"--decimal is point or comma, not {self.decimal!r}.")
        if self.total_rows not in (None, *get_args(TotalRows)):
            raise InputError(f"--total-rows is drop or keep, not {self.total_rows!r}.")
        if self.blank_labels not in (None, *get_args(BlankLabels)):
            raise InputError(f"--blank-labels is fill or keep, not {self.blank_labels!r}.")
        if self.header_row not in (None, *range(MAX_HEADER_ROW + 1)):
            raise InputError(f"--header-row is from 1 to {MAX_HEADER_ROW}, or 0 for no header.")
        if self.separator is not None:
            mark = _SEPARATOR_NAMES.get(self.separator, self.separator)
            if not isinstance(mark, str) or len(mark) != 1 or mark in '"\r\n\0':
                raise InputError(f"--separator is one character, or tab, not {self.separator!r}.")
            object.__setattr__(self, "separator", mark)
        if self.encoding is not None:
            try:
                "a".encode(self.encoding)
            except (LookupError, TypeError, ValueError) as error:
                advice = "Use a name such as utf-8, cp1252 or shift_jis"
                raise InputError(f"--encoding {self.encoding!r} is unknown. {advice}.") from error
