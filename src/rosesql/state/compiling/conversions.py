"""Spells out the conversions that SQLite makes unasked."""

from sqlglot import exp

from rosesql.errors import StateError
from rosesql.state.compiling.engines import Engine
from rosesql.state.compiling.kinds import MOMENTS, NUMBERS, Kind, common_kind, kind_of, typed
from rosesql.state.render import enclosed

# Of ten decimals, a float keeps one zero and an exact number none.
_TRAILING_ZEROS = {Kind.FLOAT: "0{1,9}$", Kind.DECIMAL: "[.]?0{1,10}$"}


def as_text(node: exp.Expr, engine: Engine) -> exp.Expr:
    kind = kind_of(node)
    if kind is Kind.TEXT or isinstance(node, exp.Null):
        return node
    if node.is_number:
        return exp.Literal.string(node.sql())
    if kind in (Kind.BOOLEAN, Kind.SINGLE):
        return as_text(as_number(node, engine), engine)
    if kind is Kind.TIMESTAMP:
        return formatted(node, "%Y-%m-%d %H:%M:%S")
    if zeros := _TRAILING_ZEROS.get(kind):
        digits = engine.idiom("text", engine.idiom("decimal", node))
        return engine.idiom("without", digits, exp.Literal.string(zeros))
    return engine.idiom("text", node)


def formatted(moment: exp.Expr, form: str) -> exp.Expr:
    return typed(exp.TimeToStr(this=moment, format=exp.Literal.string(form)), Kind.TEXT)


def as_number(node: exp.Expr, engine: Engine) -> exp.Expr:
    """Text counts as the number that it starts with, and otherwise as 0."""
    kind = kind_of(node)
    if isinstance(node, exp.Boolean):
        return exp.Literal.number(int(node.this))
    if isinstance(node, exp.Null):
        return engine.idiom("integer", node)
    if kind is Kind.BOOLEAN:
        return engine.idiom("one or zero", node)
    if kind is Kind.SINGLE:
        return engine.idiom("widened", node)
    if kind is Kind.TEXT:
        return engine.idiom("leading number", node)
    if kind in (*MOMENTS, Kind.TIME):
        raise StateError("A date or a time is not a number. Use JULIANDAY() or STRFTIME() on it.")
    return node


def as_condition(node: exp.Expr, engine: Engine) -> exp.Expr:
    if kind_of(node) in (Kind.BOOLEAN, Kind.UNKNOWN):
        return node
    return exp.NEQ(this=enclosed(as_number(node, engine)), expression=exp.Literal.number(0))


def as_kind(node: exp.Expr, kind: Kind, engine: Engine) -> exp.Expr:
    """`kind` is one that the node fits into. Engines widen numbers and dates themselves."""
    if kind_of(node) in (kind, Kind.UNKNOWN):
        return node
    if kind is Kind.TEXT:
        return as_text(node, engine)
    return as_number(node, engine) if kind in NUMBERS else node


def as_column_of(node: exp.Expr, kind: Kind, engine: Engine) -> exp.Expr:
    """PostgreSQL takes the union of two bare NULLs for text."""
    if isinstance(node, exp.Null) and kind in (*NUMBERS[1:], *MOMENTS):
        return engine.idiom(kind, node)
    return as_kind(node, kind, engine)


def unified(nodes: list[exp.Expr], engine: Engine) -> tuple[list[exp.Expr], Kind]:
    """Values of which any one may be the result."""
    kind = common_kind([kind_of(node) for node in nodes])
    return [as_kind(node, kind, engine) for node in nodes], kind
