"""A Cypher expression with what is known of its value, and SQLite's conversions between kinds."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

from rosesql.sources.graph.syntax import inexpressible, number, string


class Kind(StrEnum):
    NULL = "nothing"
    BOOLEAN = "a boolean"
    INTEGER = "an integer"
    FLOAT = "a fraction"
    NUMBER = "a number that may be whole or not"
    TEXT = "text"
    DATE = "a date"
    TIMESTAMP = "a timestamp"
    OTHER = "a list, a struct or another value with no SQL type"


NUMBERS = (Kind.BOOLEAN, Kind.INTEGER, Kind.FLOAT, Kind.NUMBER)
TEXTS = (Kind.TEXT, Kind.DATE, Kind.TIMESTAMP)
TYPES = {
    Kind.BOOLEAN: "BOOL",
    Kind.INTEGER: "INT64",
    Kind.FLOAT: "DOUBLE",
    Kind.NUMBER: "DOUBLE",
    Kind.TEXT: "STRING",
    Kind.DATE: "DATE",
    Kind.TIMESTAMP: "TIMESTAMP",
}
NUMERAL = r"\s*[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"


@dataclass(frozen=True)
class Term:
    text: str
    """Binds at least as tightly as a function call, unless it is a boolean."""
    kind: Kind
    nullable: bool = True
    is_column: bool = False
    """SQLite converts what is compared with a column to the column's kind."""
    needs_cast: bool = False
    """Stored in another type than its kind's, such as INT8 or DECIMAL."""
    literal: str | float | None = None

    def named(self, text: str) -> "Term":
        """The same value, read from a variable."""
        return self if self.kind is Kind.NULL else replace(self, text=text, literal=None)

    @property
    def typed(self) -> str:
        """For a projection, where the engine fails on a NULL that has no type."""
        return "CAST(NULL AS INT64)" if self.kind is Kind.NULL else self.text

    @property
    def operand(self) -> str:
        is_loose = self.kind is Kind.BOOLEAN and " " in self.text
        return f"({self.text})" if is_loose else self.text


NULL = Term("NULL", Kind.NULL)


def constant(value: str | float | None) -> Term:
    if value is None:
        return NULL
    if isinstance(value, str):
        return Term(string(value), Kind.TEXT, False, literal=value)
    kind = Kind.FLOAT if isinstance(value, float) else Kind.INTEGER
    return Term(number(value + 0), kind, False, literal=value + 0)


def in_sqlite(expression: str, *values: object) -> Any:
    """SQLite works out what holds no column, since its answer is the one to match."""
    with closing(sqlite3.connect(":memory:")) as connection:
        return connection.execute(f"SELECT {expression}", values).fetchone()[0]


def plain(term: Term) -> Term:
    """In its kind's own type, ready to be computed with."""
    if term.kind is Kind.OTHER:
        raise inexpressible(f"a calculation, a comparison or an order on {term.kind}")
    if term.needs_cast:
        return replace(term, text=f"CAST({term.text} AS {TYPES[term.kind]})", needs_cast=False)
    return term


def as_number(term: Term) -> Term:
    """Text counts as the number that it starts with, or 0."""
    term = plain(term)
    if term.kind is Kind.BOOLEAN:
        text = f"CASE WHEN {truth(term).text} THEN 1 WHEN {negated(term).text} THEN 0 END"
        return replace(term, text=text, kind=Kind.INTEGER)
    if term.kind not in TEXTS:
        return term
    if term.literal is not None:
        return constant(in_sqlite("? + 0", term.literal))
    return Term(leading_number(as_text(term), NUMERAL, "DOUBLE"), Kind.NUMBER, term.nullable)


def leading_number(text: Term, numeral: str, target: str) -> str:
    # The pattern always matches, or the engine would give an earlier row's match.
    digits = f"regexp_extract({text.text}, {string(f'^(?:{numeral})?')})"
    # Its cast takes no plus sign, no leading zero and no empty text.
    for pattern, replacement in ((r"^\s*\+?(-?)", r"\10"), (r"^(-?)0*(\d)", r"\1\2")):
        digits = f"regexp_replace({digits}, {string(pattern)}, {string(replacement)})"
    return f"CAST({digits} AS {target})"


def as_float(term: Term) -> Term:
    term = as_number(term)
    if term.kind is not Kind.INTEGER:
        return term if term.kind is Kind.NULL else replace(term, kind=Kind.FLOAT)
    if term.literal is not None:
        return constant(float(term.literal))
    return Term(f"CAST({term.text} AS DOUBLE)", Kind.FLOAT, term.nullable)


def as_text(term: Term) -> Term:
    term = as_number(term) if term.kind is Kind.BOOLEAN else plain(term)
    if term.kind in (Kind.TEXT, Kind.NULL):
        return term
    if term.literal is not None:
        return constant(in_sqlite("CAST(? AS TEXT)", term.literal))
    if term.kind in (Kind.FLOAT, Kind.NUMBER):
        raise inexpressible("a fraction written as text")
    return replace(term, text=f"CAST({term.text} AS STRING)", kind=Kind.TEXT)


def truth(term: Term) -> Term:
    if term.kind is Kind.NULL:
        return Term("CAST(NULL AS BOOL)", Kind.BOOLEAN)
    if term.kind is Kind.BOOLEAN:
        # The engine never takes a branch whose whole condition is another CASE.
        return replace(term, text=f"{term.operand} = true") if term.text[:5] == "CASE " else term
    return Term(f"{as_number(term).text} <> 0", Kind.BOOLEAN, term.nullable)


def alike(terms: Sequence[Term]) -> tuple[list[Term], Kind]:
    """In one type, as the branches of a CASE and the sides of a set operation must be."""
    terms = [term if term.kind is Kind.NULL else plain(term) for term in terms]
    kinds = {term.kind for term in terms} - {Kind.NULL}
    if len(kinds) < 2:
        return terms, next(iter(kinds), Kind.NULL)
    if kinds.issubset(TEXTS):
        return [as_text(term) for term in terms], Kind.TEXT
    if not kinds.issubset(NUMBERS):
        raise inexpressible("a column that mixes text and numbers")
    if kinds == {Kind.BOOLEAN, Kind.INTEGER}:
        return [as_number(term) for term in terms], Kind.INTEGER
    # A whole 0 divides as 0.0 does, so COALESCE(price, 0) is still a fraction.
    fractions = all(term.kind in (Kind.FLOAT, Kind.NULL) or term.literal == 0 for term in terms)
    return [as_float(term) for term in terms], Kind.FLOAT if fractions else Kind.NUMBER


def choice(conditions: Sequence[str], values: Sequence[Term]) -> Term:
    """The value of the first condition that holds. One more value is for when none does."""
    values, kind = alike(values)
    if kind is Kind.NULL:
        return NULL
    texts = [f"CAST(NULL AS {TYPES[kind]})" if v.kind is Kind.NULL else v.text for v in values]
    branches = [f"WHEN {c} THEN {text}" for c, text in zip(conditions, texts, strict=False)]
    has_rest = len(values) > len(conditions) and values[-1].kind is not Kind.NULL
    rest = f" ELSE {texts[-1]}" if has_rest else ""
    nullable = not has_rest or any(value.nullable for value in values)
    return Term(f"CASE {' '.join(branches)}{rest} END", kind, nullable)


def connected(word: str, terms: Sequence[Term]) -> Term:
    parts = [truth(term) for term in terms]
    if len(parts) == 1:
        return parts[0]
    text = f" {word} ".join(part.text for part in parts)
    return Term(f"({text})", Kind.BOOLEAN, any(part.nullable for part in parts))


def negated(term: Term) -> Term:
    return Term(f"NOT {truth(term).operand}", Kind.BOOLEAN, term.nullable)
