"""What one cell looks like, before its column has a type."""

import re
from enum import Enum
from functools import lru_cache

from rosesql.sources.files.dates import DURATION, date_spelling
from rosesql.sources.files.grid import STORED_NUMBER, Row
from rosesql.sources.files.numbers import number_spelling

MISSING = frozenset(
    "n/a na n.a. #n/a null (null) none nil nan <na> nat \\n #div/0! #value! #ref! #name? #num! "
    "#null! tbd tba tbc unknown missing pending (x) (na) (d) (s) [x] [c] [z] n.d.".split()
)
YEAR = re.compile(rf"{STORED_NUMBER}?(1[89]|20)\d\d")
_MARKS_ALONE = re.compile(r"[-–—.…:*?#_/\s]+")
_MONTH = re.compile(r"\d{4}[-/M]\d\d|\d{4}[- ]?Q[1-4]")


class Kind(Enum):
    EMPTY = "empty"
    """Or a sign that the value is missing."""
    TEXT = "text"
    NUMBER = "number"
    DATE = "date"


VALUES = (Kind.NUMBER, Kind.DATE)


def is_missing(cell: str) -> bool:
    return cell.lower() in MISSING or bool(_MARKS_ALONE.fullmatch(cell))


@lru_cache(maxsize=4096)
def kind_of(cell: str | None) -> Kind:
    if not cell or is_missing(cell):
        return Kind.EMPTY
    if number := number_spelling(cell):
        # As a name, "2024 (est.)" is commoner than as a figure.
        return Kind.TEXT if number.is_annotated and YEAR.match(cell) else Kind.NUMBER
    if date_spelling(cell) or DURATION.fullmatch(cell) or _MONTH.fullmatch(cell):
        return Kind.DATE
    return Kind.TEXT


def filled(row: Row) -> list[int]:
    return [at for at, cell in enumerate(row) if cell]


def has_values(row: Row) -> bool:
    return any(kind_of(cell) in VALUES for cell in row)


def is_series(row: Row) -> bool:
    """Whether its values are years, dates or 1, 2, 3, which head columns as names do."""
    values = [cell.lstrip(STORED_NUMBER) for cell in row if cell and kind_of(cell) in VALUES]
    if len(values) > 1 and all(map(YEAR.fullmatch, values)):
        years = sorted(set(map(int, values)))
        return 0 < years[-1] - years[0] <= 10 * (len(years) - 1)
    if [kind_of(cell) for cell in row if cell] == [Kind.TEXT, Kind.DATE] * 2:
        return False  # From one day, to another.
    is_count = len(values) > 2 and values == [str(n + 1) for n in range(len(values))]
    return is_count or (len(set(values)) > 1 and all(kind_of(v) is Kind.DATE for v in values))
