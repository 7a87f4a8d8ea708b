"""Names and values as Cypher writes them, so that they stay data."""

import math
import re

from rosesql.errors import InexpressibleError

DECLINED = "rosesql declines: "
"""Starts the error that a query raises when its data leaves the answer open."""
QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|`[^`]*`"""

_PLAIN = re.compile(r"[A-Za-z][A-Za-z0-9_]*")
_ESCAPES = str.maketrans({"\\": "\\\\", "'": "\\'", "\n": "\\n", "\r": "\\r"})
KEYWORDS = frozenset(
    """acyclic add all alter analyze and any as asc ascending attach begin by call case cast
    checkpoint column comment commit commit_skip_checkpoint contains copy count create csr cycle
    database dbtype decimal default delete desc descending detach distinct drop else end ends exists
    explain export extension false for force foreach from glob graph group headers hint if import in
    increment index install is join key limit load logical macro map match maxvalue merge minvalue
    multi_join nextval no node none not null on only optional options or order partition primary
    profile project range read rel remove rename return rollback rollback_skip_checkpoint sequence
    set shortest single skip sorted start starts struct table then to trail transaction true type
    union uninstall unwind update use when where with write wshortest xor yield""".split()
)


def inexpressible(construct: str) -> InexpressibleError:
    return InexpressibleError(f"A graph query cannot give {construct}. Ask it another way.")


def name(text: str) -> str:
    if _PLAIN.fullmatch(text) and text.lower() not in KEYWORDS:
        return text
    return f"`{text.replace('`', '``')}`"


def string(text: str) -> str:
    if "\0" in text:
        raise inexpressible("text with a NUL character")
    return f"'{text.translate(_ESCAPES)}'"


def number(value: float) -> str:
    if not math.isfinite(value) or (isinstance(value, int) and abs(value) >= 2**63):
        raise inexpressible("a number beyond 64 bits")
    text = repr(value).replace("e+", "e")
    return f"({text})" if text.startswith("-") else text


def unless(fault: str, construct: str) -> str:
    """True, or the query ends. A CASE around `error` would not do: the engine runs every branch."""
    return f"error(CASE WHEN {fault} THEN {string(DECLINED + construct)} END) IS NULL"
