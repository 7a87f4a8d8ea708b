"""How a column's values are stored, and what they mean."""

import re
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import product

Plain = bool | int | float | str

TRUE_WORDS = frozenset({"1", "t", "true", "y", "yes"})
FALSE_WORDS = frozenset({"0", "f", "false", "n", "no"})


class Form(StrEnum):
    PLAIN = "plain"
    DATE = "date"
    """A type for dates, or ISO text that sorts as it stands."""
    ISO_TIME = "iso time"
    """ISO text with a T or an offset."""
    UNIX_SECONDS = "unix seconds"
    UNIX_MILLISECONDS = "unix milliseconds"
    UNIX_MICROSECONDS = "unix microseconds"
    SERIAL_DATE = "spreadsheet date"
    DATE_DIGITS = "date digits"
    """20250131 or 202501, as a number or as text."""
    DATE_TEXT = "date text"
    NUMBER_TEXT = "number text"
    FLAG = "flag"
    JSON = "json"
    ANY_CASE = "any case"
    """Text that may be spelled in any case."""


TICKS_A_SECOND = {
    Form.UNIX_SECONDS: 1,
    Form.UNIX_MILLISECONDS: 1000,
    Form.UNIX_MICROSECONDS: 1_000_000,
}
NUMBERED_DATES = frozenset({*TICKS_A_SECOND, Form.SERIAL_DATE})
DATES = NUMBERED_DATES | {Form.DATE, Form.ISO_TIME, Form.DATE_DIGITS, Form.DATE_TEXT}

DIGIT_PATTERNS = ("%Y%m%d", "%Y%m%d%H%M%S", "%Y%m")
_DAY_PATTERNS = [
    *(
        separator.join(parts)
        for separator in "/-."
        for parts in (("%d", "%m", "%Y"), ("%m", "%d", "%Y"), ("%Y", "%m", "%d"))
    ),
    *("%d/%m/%y", "%m/%d/%y", "%d.%m.%y", "%d-%m-%y", "%m-%d-%y", "%d-%b-%Y", "%d-%b-%y"),
    *("%d %b %Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y", "%b %d %Y", "%B %d %Y"),
]
_CLOCKS = ("", " %H:%M:%S", " %H:%M", " %I:%M:%S %p", " %I:%M %p")
_MONTH_PATTERNS = ("%Y-%m", "%Y/%m", "%m/%Y", "%b %Y", "%B %Y", "%b-%Y", "%b-%y")
DATE_PATTERNS = (*map("".join, product(_DAY_PATTERNS, _CLOCKS)), *_MONTH_PATTERNS)
OR = " or "
"""Stands between the patterns of a column that has several. The first that fits a cell holds."""
FAR_YEAR = re.compile(r"2099|2999|3000|4712|9999")
"""Of the dates that stand for "not ended yet"."""


class Clock(StrEnum):
    """Whose time of day a date has."""

    NONE = "none"
    UNSTATED = "unstated"
    """Taken for UTC once a zone is asked for."""
    UTC = "utc"
    LOCAL = "local time"


class Unit(StrEnum):
    CENTS = "cents"
    THOUSANDS = "thousands"
    MILLISECONDS = "milliseconds"
    SECONDS = "seconds"
    MINUTES = "minutes"
    HOURS = "hours"
    DAYS = "days"
    PERCENT = "percent"
    FRACTION = "fraction"
    BASIS_POINTS = "basis points"


@dataclass(frozen=True)
class Profile:
    form: Form = Form.PLAIN
    pattern: str = ""
    """A date's `strptime` format. For a number, its decimal mark and then the signs to drop."""
    unit: Unit | None = None
    codes: dict[str, str] = field(default_factory=dict)
    """What each stored value means, by its text."""
    true: tuple[Plain, ...] = ()
    """Each way in which a flag stores yes."""
    false: tuple[Plain, ...] = ()
    """Empty for a flag that is either set or missing."""
    missing: tuple[Plain, ...] = ()
    """What is stored in place of NULL."""
    clock: Clock = Clock.NONE
    inside: tuple[str, ...] = ()
    """For a field of a JSON column: that column, then the keys that lead to the field."""
    origin: tuple[str, str] | None = None
    """For a view's column: the table and the column that it passes on."""
    reasons: tuple[str, ...] = ()
    undecided: tuple[str, ...] = ()
    """Facts, in a glossary's words, among which the data cannot decide. The first is assumed."""

    @property
    def is_date(self) -> bool:
        return self.form in DATES
