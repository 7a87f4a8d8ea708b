"""Regular expressions for engines that fail a whole query on one cell that they cannot cast."""

import re

_NAMES = "january february march april may june july august september october november december"
_PARTS = {
    "d": "(0?[1-9]|[12][0-9]|3[01])",
    "m": "(0?[1-9]|1[0-2])",
    "Y": "(?!0000)[0-9]{4}",
    "y": "[0-9]{1,2}",
    "b": f"({'|'.join(name[:3] for name in _NAMES.split())})",
    "B": f"({'|'.join(_NAMES.split())})",
    "H": "([01]?[0-9]|2[0-3])",
    "I": "(0?[1-9]|1[0-2])",
    **dict.fromkeys("MS", "[0-5]?[0-9]"),
    "p": "[ap]m",
}
_NOT_IN_FOURS = "([02468][1235679]|[13579][01345789])"
_FEBRUARY = {"m": "0?2", "b": "feb", "B": "february"}
_NO_SUCH_DAYS = (
    {"d": "3[01]", **_FEBRUARY},
    {"d": "31", "m": "(0?[469]|11)", **dict.fromkeys("bB", "(apr|jun|sep|nov)[a-z]*")},
    {"d": "29", "y": _NOT_IN_FOURS, "Y": f"(..{_NOT_IN_FOURS}|{_NOT_IN_FOURS}00)", **_FEBRUARY},
)

_TEXT = r'"([^"\\\x01-\x1f]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*"'
_SCALAR = rf"({_TEXT}|-?(0|[1-9]\d*)([.]\d+)?([eE][-+]?\d+)?|true|false|null|\[\s*]|[{{]\s*}})"
_TOKENS = rf"^((^|,(\s*{_TEXT}\s*:)?)(\s*\[|\s*[{{]\s*{_TEXT}\s*:)*\s*{_SCALAR}[]}}\s]*)+$"
_BRACKETS = r"""LENGTH(REGEXP_REPLACE(_1, '("([^"\\]|\\.)*"|[^{}"])+', '', 'g'))"""
IS_JSON = f"_1 ~ '{_TOKENS}' AND {_BRACKETS.format('[{')} = {_BRACKETS.format(']}')}"
"""Before version 16, PostgreSQL has no such test. The tokens are in order, and brackets pair up."""


def date_shape(pattern: str) -> str:
    return f"(?i)^{no_such_day(pattern)}{_written(pattern, _PARTS)}$"


def no_such_day(pattern: str) -> str:
    """A look ahead that refuses 31 April, and 29 February outside leap years."""
    days = "|".join(_written(pattern, parts) for parts in _NO_SUCH_DAYS)
    return f"(?!{days})" if "%d" in pattern else ""


def _written(pattern: str, parts: dict[str, str]) -> str:
    return re.sub("%(.)", lambda part: parts.get(part[1], ".+"), pattern.replace(".", "[.]"))
