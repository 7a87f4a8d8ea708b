"""Finds what a column stores in place of NULL."""

import re

from rosesql.catalog.profile import FAR_YEAR, Form, Plain, Profile
from rosesql.catalog.schema import Column, Holds, Part
from rosesql.indexing.cells import stands_for_missing
from rosesql.indexing.samples import Sample

# Among words, NA is North America and "none" is an answer.
_BLANKS = frozenset({"", "null", "n/a", "#n/a", "\\n", "-", "--"})
_NO_DATES = ("0000-00-00", "0001-01-01", "1753-01-01", "1899-12-30", "1900-01-01")
_NO_NUMBERS = frozenset({-999, -9999, -99999})
_SAID_MISSING = re.compile(r"(?i)(?<![\w.])(-1|-?9{2,})\W+(?:\w+ )?(?:unknown|missing|not |n/a)")


def is_blank(value: Plain) -> bool:
    return isinstance(value, str) and (
        stands_for_missing(value) or value.strip().lower() in _BLANKS
    )


def missing_marks(column: Column, profile: Profile, sample: Sample) -> tuple[Plain, ...]:
    if column.holds is Holds.NUMBER:
        blanks = [v for v in sample.values if isinstance(v, str)]
        marks = _NO_NUMBERS.intersection(sample.values) if column.part is Part.MEASURE else ()
        is_alone = marks and sum(not isinstance(v, str) and v < 0 for v in sample.values) == 1
        said = map(int, _SAID_MISSING.findall(column.comment))
        return tuple(dict.fromkeys((*blanks, *(marks if is_alone else ()), *said)))
    texts = [value for value in sample.values if isinstance(value, str)]
    if profile.is_date:
        days = sorted(
            text for text in texts if text[:1].isdigit() and not text.startswith(_NO_DATES)
        )
        # In a column that reaches back so far, 1900-01-01 is a date like any other.
        is_old = bool(days) and days[0] < "1910"
        early = () if is_old else _NO_DATES
        return tuple(t for t in texts if is_blank(t) or t.startswith(early) or FAR_YEAR.match(t))
    if profile.form is not Form.PLAIN:
        return tuple(filter(is_blank, texts))
    found = [text for text in texts if text.strip().lower() in _BLANKS]
    is_part_seen = column.holds is Holds.TEXT and sample.rows and not sample.complete
    return tuple(dict.fromkeys([*found, *([""] if is_part_seen else [])]))
