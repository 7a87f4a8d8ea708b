"""Reads what the user typed into a chip as a value of the kind that it is compared with."""

import math
import re
from datetime import date, datetime
from textwrap import shorten

from rosesql.errors import InputError

_NUMBER = re.compile(r"[-+]?(?:\d{1,3}(?:,\d{3})+|\d{0,18})(?:\.\d{0,18})?(?:[eE][-+]?\d{1,3})?")
_LARGEST_INTEGER = 2**63 - 1
_LONGEST_QUOTE = 60


def as_number(text: str) -> int | float:
    digits = text.strip().replace(",", "")
    try:
        if _NUMBER.fullmatch(text.strip()) and math.isfinite(number := float(digits)):
            is_whole = digits.lstrip("+-").isdigit() and abs(int(digits)) <= _LARGEST_INTEGER
            return int(digits) if is_whole else number
    except ValueError:
        pass
    raise InputError(f"{_quoted(text)} is not a number. Type one such as 400 or 12.5.")


def as_count(text: str) -> int:
    if not re.fullmatch(r"0*[1-9]\d{0,8}", text.strip()):
        raise InputError(f"{_quoted(text)} is not a number of rows. Type a whole one from 1.")
    return int(text)


def as_time(text: str) -> date:
    """A `datetime` only if a time of day is given."""
    written = text.strip()
    try:
        if re.match(r"(?!0000|9999)\d{4}-\d\d-\d\d", written):
            return datetime.fromisoformat(written) if written[10:] else date.fromisoformat(written)
    except ValueError:
        pass
    raise InputError(f"{_quoted(text)} is not a date. Type one such as 2024-03-31.")


def as_truth(text: str) -> bool:
    if (word := text.strip().lower()) not in ("true", "false", "yes", "no", "1", "0"):
        raise InputError(f"{_quoted(text)} is neither true nor false. Type one of those.")
    return word in ("true", "yes", "1")


def _quoted(text: str) -> str:
    return f'"{shorten(text, _LONGEST_QUOTE, placeholder="…")}"'
