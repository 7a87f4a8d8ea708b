"""The English for operators, joins and common formulas."""

import re

from rosesql.catalog.names import singular, spoken
from rosesql.state.operations.scalars import FISCAL, WHOLE_YEARS

OPERATORS = {
    "=": "is",
    "!=": "is not",
    "<": "is below",
    "<=": "is at most",
    ">": "is above",
    ">=": "is at least",
    "like": "matches the pattern",
    "not like": "does not match the pattern",
    "in": "is among",
    "not in": "is not among",
    "between": "is between",
    "not between": "is not between",
    "is": "is",
    "is not": "is not",
}
PATTERNS = {
    (True, True): ("contains", "does not contain"),
    (False, True): ("starts with", "does not start with"),
    (True, False): ("ends with", "does not end with"),
}
COMBINATIONS = {
    "union": "together with",
    "union all": "followed by",
    "intersect": "if also among",
    "except": "leaving out",
}
JOINS = {
    "inner": "",
    "left": " if any",
    "right": " even if unmatched",
    "full": " even if either is unmatched",
}
FORMULAS = {
    "CAST(_1 AS REAL)": "_1 (as a number)",
    "CAST(_1 AS INTEGER)": "_1 (as a whole number)",
    "STRFTIME('%Y', _1)": "year of _1",
    "STRFTIME('%m', _1)": "month of _1",
    "STRFTIME('%Y-%m', _1)": "year and month of _1",
    "_1 * _2": "_1 × _2",
    "_1 * (1 - _2)": "_1 × (1 - _2)",
    "NULLIF(_1, _2)": "_1 (unless _2)",
    "JULIANDAY(_2) - JULIANDAY(_1)": "days from _1 to _2",
    "(JULIANDAY(_2) - JULIANDAY(_1)) * 24": "hours from _1 to _2",
    "(JULIANDAY(_2) - JULIANDAY(_1)) * 1440": "minutes from _1 to _2",
    "CAST(STRFTIME('%H', _1) AS INTEGER)": "hour of _1",
    "CAST(STRFTIME('%m', _1) AS INTEGER)": "month of _1",
    WHOLE_YEARS: "whole years from _1 to _2",
    "_1 COLLATE NOCASE": "_1 (in any case)",
    FISCAL: "_1 (by the fiscal calendar)",
}
SAME_DAYS = " (a partial period against the same days)"


def owner_of(source: str) -> str:
    """One row of a source: `employees_2` gives employee 2."""
    return re.sub(r"[^\W\d]+(?=[ \d]*$)", lambda word: singular(word[0]), spoken(source))


def literal(value: object) -> str:
    if isinstance(value, str):
        return f"'{value}'"
    return "missing" if value is None else str(value).lower()
