"""Turns one kind of value into another, as SQLite does. No expression here fails on a null."""

import re
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from typing import Any

from rosesql.sources.mongodb.kinds import DATES, NUMBERS, PLAIN, Kind
from rosesql.sources.mongodb.pipeline.terms import (
    Expr,
    Term,
    computed,
    constant,
    declining,
    inexpressible,
    let,
    when,
)

_NUMBER = r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
_WHOLE = r"[-+]?[0-9]+"
_LONGEST_CONSTANT = 100_000


def evaluated(sql: str, *parameters: Any) -> Term:
    """An expression with no column, worked out once so that an index can be searched for it."""
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _LONGEST_CONSTANT)
        try:
            value = connection.execute(f"SELECT {sql}", parameters).fetchone()[0]
        except sqlite3.Error as error:
            raise inexpressible(f"{sql} ({error})") from error
    if isinstance(value, bytes) or value in (float("inf"), float("-inf")):
        raise inexpressible(f"the value {sql}")
    return constant(value)


def as_plain(term: Term) -> Term:
    """A number or text: a boolean is 1 or 0, a date is ISO text and an ObjectId its digits."""
    if term.kinds <= PLAIN:
        return term
    if Kind.BOOLEAN in term.kinds:
        plain = term.giving({"$toInt": term.expr}, Kind.INTEGER)
    elif term.kinds <= DATES:
        plain = term.giving(date_text(term.expr, Kind.DAY in term.kinds), Kind.TEXT)
    elif Kind.ID in term.kinds:
        plain = term.giving({"$toString": term.expr}, Kind.TEXT)
    else:
        raise inexpressible("a UUID or binary data that is used as text or as a number")
    return replace(plain, affinity=term.affinity)


def date_text(date: Expr, is_day: bool) -> Expr:
    form = "%Y-%m-%d" if is_day else "%Y-%m-%d %H:%M:%S"
    return {"$dateToString": {"date": date, "format": form}}


def as_text(term: Term) -> Term:
    term = as_plain(term)
    if term.kinds == {Kind.TEXT}:
        return term
    if term.is_constant:
        return evaluated("CAST(? AS TEXT)", term.literal)
    if Kind.REAL not in term.kinds:
        return term.giving({"$toString": term.expr}, Kind.TEXT)
    text = let(lambda v: when(is_type(v, "double"), _real_text(v), {"$toString": v}), term.expr)
    return term.giving(text, Kind.TEXT)


def _real_text(real: Expr) -> Expr:
    """Fifteen digits, as a decimal keeps, and at least one after the point."""
    digits = {"$toString": {"$convert": {"input": real, "to": "decimal", "onError": None}}}
    size = {"$abs": _converted(real, "double")}
    has_no_exponent = {"$and": [{"$gte": [size, 1e-4]}, {"$lt": [size, 1e14]}]}
    text = when(
        has_no_exponent,
        _found(digits, r"^-?[0-9]+\.[0-9](?:[0-9]*[1-9])?"),
        declining("a very large or very small number that is used as text"),
    )
    return when({"$eq": [real, 0]}, "0.0", text)


def as_number(term: Term) -> Term:
    """Text counts as the number that it starts with, or 0."""
    term = as_plain(term)
    if Kind.TEXT not in term.kinds:
        return term
    if term.is_constant:
        return evaluated("? + 0", term.literal)

    def leading(value: Expr) -> Expr:
        return {"$ifNull": [_parsed(_found(_trimmed(value), f"^{_NUMBER}")), 0]}

    number = let(lambda v: when(is_type(v, "string"), leading(v), v), term.value)
    return term.giving(number, Kind.INTEGER, Kind.REAL)


def as_real(term: Term) -> Term:
    number = as_number(term)
    if number.kinds == {Kind.REAL} or number.is_null:
        return number
    if number.is_constant:
        return constant(float(number.literal))
    return number.giving({"$toDouble": number.expr}, Kind.REAL)


def as_integer(term: Term) -> Term:
    term = as_plain(term)
    if term.kinds == {Kind.INTEGER}:
        return term

    def whole(value: Expr) -> Expr:
        leading = _converted(_found(_trimmed(value), f"^{_WHOLE}"), "long")
        return when(is_type(value, "string"), {"$ifNull": [leading, 0]}, _converted(value, "long"))

    number = let(whole, term.expr) if Kind.TEXT in term.kinds else {"$toLong": term.expr}
    return term.giving(number, Kind.INTEGER)


def numbers_in(term: Term) -> Term:
    """Text that is a number and nothing else becomes that number."""
    if Kind.TEXT not in term.kinds:
        return term
    if term.is_constant:
        return as_number(term) if re.fullmatch(rf"\s*{_NUMBER}\s*", term.literal, re.A) else term

    def converted(value: Expr) -> Expr:
        number = _parsed(_found(_trimmed(value), rf"^{_NUMBER}\z"))
        return when(is_type(value, "string"), {"$ifNull": [number, value]}, value)

    return term.giving(let(converted, term.value), Kind.INTEGER, Kind.REAL, Kind.TEXT)


def without_decimals(term: Term) -> Term:
    """The decimal 0.1 differs from the double 0.1, so the two are never mixed."""
    if Kind.DECIMAL not in term.kinds:
        return term
    real = let(lambda v: when(is_type(v, "decimal"), _converted(v, "double"), v), term.value)
    kinds = term.kinds - {Kind.DECIMAL} | {Kind.REAL}
    return replace(term.giving(real, *kinds), affinity=term.affinity)


def unified(terms: Sequence[Term]) -> tuple[list[Term], Term]:
    """Terms that can stand in for each other, and a model of what any of them gives."""
    kinds = frozenset().union(*(term.kinds for term in terms))
    if len(kinds) > 1 and not kinds <= PLAIN:
        return unified([as_plain(term) for term in terms])
    if kinds >= {Kind.DECIMAL, Kind.REAL}:
        return unified([without_decimals(term) for term in terms])
    return list(terms), computed(None, *kinds)


def is_number(term: Term) -> bool:
    return term.kinds <= NUMBERS


def is_type(value: Expr, *names: str) -> Expr:
    kind = {"$type": value}
    return {"$in": [kind, list(names)]} if names[1:] else {"$eq": [kind, names[0]]}


def _trimmed(value: Expr) -> Expr:
    return {"$trim": {"input": {"$toString": value}, "chars": " \t\n\r\f\v"}}


def _found(text: Expr, pattern: str) -> Expr:
    found = {"$regexFind": {"input": text, "regex": pattern}}
    return {"$getField": {"field": "match", "input": found}}


def _parsed(text: Expr) -> Expr:
    return let(lambda t: {"$ifNull": [_converted(t, "long"), _converted(t, "double")]}, text)


def _converted(value: Expr, to: str) -> Expr:
    return {"$convert": {"input": value, "to": to, "onError": None}}
