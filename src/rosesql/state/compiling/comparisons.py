"""Compares values of different kinds as SQLite does, where a strict engine would refuse."""

import re
from datetime import datetime, time

from sqlglot import exp

from rosesql.state.compiling.conversions import as_condition, as_number, as_text
from rosesql.state.compiling.engines import Engine
from rosesql.state.compiling.kinds import MOMENTS, NUMBERS, Kind, common_kind, kind_of
from rosesql.state.render import enclosed

_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]{1,2})?")
_MOMENT = re.compile(r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d(:\d\d(\.\d+)?)?)?")
_TIME = re.compile(r"\d\d:\d\d(:\d\d(\.\d+)?)?")
_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_TRUTHS = dict.fromkeys(("1", "t", "true", "y", "yes"), True) | dict.fromkeys(
    ("0", "f", "false", "n", "no"), False
)


def comparable(sides: list[exp.Expr], engine: Engine) -> list[exp.Expr]:
    """A literal gives way to a column, so that the column's index still serves."""
    stored = [kind_of(side) for side in sides if not _is_literal(side)]
    if Kind.UNKNOWN in stored or (Kind.OTHER in stored and Kind.TEXT not in stored):
        return sides
    if Kind.TEXT in stored and any(kind in NUMBERS for kind in stored):
        return [_as_comparable_number(side, engine) for side in sides]
    wanted = common_kind(stored or [kind_of(side) for side in sides])
    sides = [_read_as(wanted, side, engine) if _is_literal(side) else side for side in sides]
    kinds = [kind_of(side) for side in sides]
    if len(set(kinds) - {Kind.UNKNOWN}) < 2 or (kind := common_kind(kinds)) in MOMENTS:
        return sides
    convert = as_text if kind is Kind.TEXT else as_number
    return [convert(side, engine) for side in sides]


def like(text: exp.Expr, pattern: exp.Expr, engine: Engine) -> exp.Expr:
    """Case is ignored, and a backslash is a character like any other."""
    pattern = as_text(pattern, engine)
    if engine.backslash_escapes_like and pattern.is_string:
        pattern = exp.Literal.string(pattern.name.replace("\\", "\\\\"))
    elif engine.backslash_escapes_like:
        single, double = exp.Literal.string("\\"), exp.Literal.string("\\\\")
        pattern = exp.Replace(this=pattern, expression=single, replacement=double)
    return engine.idiom("like", as_text(text, engine), pattern)


def same(left: exp.Expr, right: exp.Expr, engine: Engine) -> exp.Expr:
    """SQLite's IS, which other engines allow only before NULL."""
    if isinstance(right, exp.Null):
        return exp.Is(this=enclosed(left), expression=right)
    is_truth = isinstance(right, exp.Boolean)
    sides = [as_condition(left, engine), right] if is_truth else comparable([left, right], engine)
    return exp.NullSafeEQ(this=enclosed(sides[0]), expression=enclosed(sides[1]))


def moment_literal(text: str, engine: Engine) -> exp.Expr | None:
    try:
        moment = datetime.fromisoformat(text) if _MOMENT.fullmatch(text) else None
    except ValueError:
        return None
    if moment and len(text) > len("YYYY-MM-DD"):
        return engine.idiom("timestamp", exp.Literal.string(moment.isoformat(" ")))
    return engine.idiom("date", exp.Literal.string(text)) if moment else None


def _is_literal(node: exp.Expr) -> bool:
    return node.is_string or node.is_number or isinstance(node, exp.Boolean | exp.Null)


def _as_comparable_number(node: exp.Expr, engine: Engine) -> exp.Expr:
    if kind_of(node) is Kind.TEXT:
        return engine.idiom("comparable number", node)
    return as_number(node, engine)


def _read_as(kind: Kind, literal: exp.Expr, engine: Engine) -> exp.Expr:
    """The literal is left as it is where it spells no value of that kind."""
    text = literal.name if literal.is_string else literal.sql()
    if kind is Kind.BOOLEAN and text.lower() in _TRUTHS:
        return exp.Boolean(this=_TRUTHS[text.lower()])
    if kind is Kind.SINGLE and _NUMBER.fullmatch(text.strip()):
        return engine.idiom("single", exp.Literal.number(text.strip()))
    if kind is Kind.UUID and _UUID.fullmatch(text):
        return engine.idiom("uuid", literal)
    if kind is Kind.IP_ADDRESS:
        return engine.idiom("IP address", literal)
    if kind in NUMBERS and literal.is_string and _NUMBER.fullmatch(text.strip()):
        return exp.Literal.number(text.strip())
    if kind in MOMENTS:
        return moment_literal(text, engine) or literal
    if kind is Kind.TIME and _TIME.fullmatch(text):
        try:
            return engine.idiom("time", exp.Literal.string(time.fromisoformat(text).isoformat()))
        except ValueError:
            return literal
    return literal
