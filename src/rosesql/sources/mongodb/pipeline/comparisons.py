"""Compares terms by SQLite's rules."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from uuid import UUID

from bson import Decimal128, ObjectId

from rosesql.sources.mongodb.kinds import DATES, NUMBERS, PLAIN, Kind
from rosesql.sources.mongodb.pipeline.conversions import (
    as_plain,
    as_text,
    numbers_in,
    without_decimals,
)
from rosesql.sources.mongodb.pipeline.predicates import (
    ALWAYS,
    NEVER,
    Predicate,
    all_of,
    any_of,
    is_known,
    on_field,
)
from rosesql.sources.mongodb.pipeline.terms import Term, constant, inexpressible

OPPOSITE = {"=": "!=", "!=": "=", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}

_MIRRORED = {"<": ">", ">": "<", "<=": ">=", ">=": "<="}
_NAMES = {"=": "eq", "!=": "ne", "<": "lt", "<=": "lte", ">": "gt", ">=": "gte"}
_ISO = re.compile(r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d(:\d\d(\.\d{1,3}0*)?)?(Z|[-+]\d\d:\d\d)?)?", re.A)
_TRUTHS = {1: True, 0: False, "1": True, "0": False}
_TRUTHS |= {"t": True, "f": False, "true": True, "false": False}


def comparable(left: Term, right: Term) -> tuple[Term, Term]:
    if left.is_constant and not right.is_constant:
        right, left = comparable(right, left)
        return left, right
    if right.is_constant and (native := _in_kind_of(left, right.literal)) is not None:
        return left, constant(native)
    kinds = left.kinds | right.kinds
    if not kinds <= PLAIN and (len(kinds) == 1 or kinds <= DATES):
        return left, right
    left, right = as_plain(left), as_plain(right)
    left, right = _with_affinity(left, right), _with_affinity(right, left)
    if left.kinds | right.kinds >= {Kind.DECIMAL, Kind.REAL}:
        if right.is_constant:
            return left, constant(Decimal128(repr(right.literal)))
        return without_decimals(left), without_decimals(right)
    return left, right


def _with_affinity(term: Term, other: Term) -> Term:
    if other.affinity == "numeric" and term.affinity != "numeric":
        return numbers_in(term)
    return as_text(term) if other.affinity == "text" and term.affinity is None else term


def _in_kind_of(term: Term, literal: object) -> object:
    """The stored value that a number or text stands for, if there is one."""
    if Kind.BOOLEAN in term.kinds:
        return _TRUTHS.get(literal.lower() if isinstance(literal, str) else literal)
    if not isinstance(literal, str):
        return None
    if Kind.ID in term.kinds and re.fullmatch("[0-9a-f]{24}", literal):
        return ObjectId(literal)
    with suppress(ValueError):
        if term.kinds & DATES and _ISO.fullmatch(literal):
            return datetime.fromisoformat(literal)
        if Kind.UUID in term.kinds:
            return UUID(literal)
    return None


def compare(left: Term, operator: str, right: Term) -> Predicate:
    if left.is_null or right.is_null:
        return NEVER
    if left.is_constant and not right.is_constant:
        return compare(right, _MIRRORED.get(operator, operator), left)
    left, right = comparable(left, right)
    test = {f"${_NAMES[operator]}": [left.expr, right.expr]}
    # Null is the smallest value, so it fails some of the tests without being asked about.
    unsure = {"=": [right] if left.nullable else [], ">": [right], ">=": [right]}
    unsure |= {"<": [left], "<=": [left], "!=": [left, right]}
    whole = all_of([Predicate(test), *map(is_known, unsure[operator])])
    if not right.is_constant:
        return whole
    if operator == "=":
        return on_field(left, whole.expr, right.literal)
    if operator == "!=":
        return on_field(left, whole.expr, {"$nin": [right.literal, None]})
    # In query form, a range holds only values of its bound's own type.
    kinds = left.kinds | right.kinds
    if len(kinds) == 1 or kinds <= NUMBERS or kinds <= DATES:
        return on_field(left, whole.expr, {f"${_NAMES[operator]}": right.literal})
    return Predicate(whole.expr)


def same(left: Term, right: Term, truth: bool) -> Predicate:
    """IS, to which NULL is a value like any other."""
    if left.is_null or right.is_null:
        return is_known(right if left.is_null else left, not truth)
    left, right = comparable(left, right)
    return Predicate({"$eq" if truth else "$ne": [left.value, right.value]})


def among(left: Term, values: Sequence[Term], truth: bool) -> Predicate:
    values = [replace(value, affinity=None) for value in values]
    if not values:
        return NEVER if truth else ALWAYS
    pairs = [comparable(left, value) for value in values]
    if any(own != pairs[0][0] or not value.is_constant or value.is_null for own, value in pairs):
        if truth:
            return any_of(compare(left, "=", value) for value in values)
        return all_of(compare(left, "!=", value) for value in values)
    left, literals = pairs[0][0], [value.literal for _, value in pairs]
    listed = [value.expr for _, value in pairs]
    if truth:
        return on_field(left, {"$in": [left.expr, listed]}, {"$in": literals})
    test = {"$not": {"$in": [left.value, [*listed, None]]}}
    return on_field(left, test, {"$nin": [*literals, None]})


def like(left: Term, pattern: Term, truth: bool, escape: str = "") -> Predicate:
    if not pattern.is_constant:
        raise inexpressible(
            "LIKE with a pattern that comes from the rows", "Write the pattern out."
        )
    if pattern.is_null or left.is_null:
        return NEVER
    text, regex = as_text(left), _regex(as_text(pattern).literal, escape)
    test = {"$regexMatch": {"input": text.expr, "regex": regex}}
    if truth:
        return on_field(text, test, {"$regex": regex})
    expr = all_of([is_known(text), Predicate({"$not": test})]).expr
    return on_field(text, expr, {"$not": {"$regex": regex}, "$ne": None})


def _regex(pattern: str, escape: str) -> str:
    """The option `i` would also fold letters beyond ASCII, which LIKE does not."""
    runs = [""]
    for token in re.findall(f"{re.escape(escape)}.?|." if escape else ".", pattern, re.DOTALL):
        letter = token[-1]
        if token == escape:
            return "(?!)"
        if token == "%":
            runs.append("")
        elif token == "_":
            runs[-1] += "(?s:.)"
        elif letter.isascii() and letter.isalpha():
            runs[-1] += f"[{letter.upper()}{letter.lower()}]"
        else:
            runs[-1] += re.escape(letter).replace("\0", r"\x00")
    if len(runs) == 1:
        return rf"^{runs[0]}\z"
    first, *middle, last = runs
    if not first and not last and len(middle) == 1:
        return middle[0]
    # Taking the earliest match of each run, for good, leaves nothing to backtrack over.
    between = "".join(f"(?>(?s:.*?){run})" for run in middle if run)
    return f"^{first}{between}" + (rf"(?s:.*){last}\z" if last else "")
