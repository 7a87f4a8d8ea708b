"""Sums, quotients and casts that come out as they do in SQLite."""

from sqlglot import exp

from rosesql.state.compiling.conversions import as_number, as_text
from rosesql.state.compiling.engines import Engine
from rosesql.state.compiling.kinds import Kind, common_kind, kind_of, typed
from rosesql.state.lift_expressions import FUNCTIONS
from rosesql.state.query import Function
from rosesql.state.render import enclosed

_CALLS = {function: call for call, function in FUNCTIONS.items()}


def aggregate(function: Function, value: exp.Expr, distinct: bool, engine: Engine) -> exp.Expr:
    if function == "median":
        return engine.idiom("median", _as_float(as_number(value, engine), engine))
    if function in ("sum", "avg") or (function != "count" and kind_of(value) is Kind.BOOLEAN):
        value = as_number(value, engine)
    if function == "avg" and not engine.averages_exactly:
        value = _as_float(value, engine)
    kind = {"count": Kind.INTEGER, "avg": Kind.FLOAT}.get(function, kind_of(value))
    if function == "avg" and kind_of(value) is Kind.OTHER:
        kind = Kind.OTHER
    inner = exp.Distinct(expressions=[value]) if distinct else value
    return typed(_CALLS[function](this=inner), kind)


def operation(sign: type[exp.Binary], left: exp.Expr, right: exp.Expr, engine: Engine) -> exp.Expr:
    """Integers divide to an integer, and dividing by zero gives NULL."""
    left, right = as_number(left, engine), as_number(right, engine)
    kinds = [kind_of(left), kind_of(right)]
    kind = Kind.UNKNOWN if Kind.UNKNOWN in kinds else common_kind(kinds)
    if sign is exp.Div and kind is Kind.INTEGER:
        return engine.idiom("quotient", left, right)
    if sign is exp.Div:
        left, kind = _as_float(left, engine), Kind.FLOAT
    elif sign is exp.Mod:
        left, right, kind = _as_integer(left, engine), _as_integer(right, engine), Kind.INTEGER
    elif sign is not exp.Add and kind is Kind.INTEGER and isinstance(left, exp.Column):
        # A column may be narrower than the product, or have no sign for the difference.
        left = engine.idiom("integer", left)
    if sign in (exp.Div, exp.Mod) and not (right.is_number and right.to_py()):
        right = exp.Nullif(this=right, expression=exp.Literal.number(0))
    node = sign(this=enclosed(left), expression=enclosed(right))
    if sign is exp.Div:
        node.set("typed", True)  # Or sqlglot casts it again.
    return typed(node, kind)


def rounded(value: exp.Expr, places: int, engine: Engine) -> exp.Expr:
    """As a decimal, since some engines round a float's halves to even, and some not at all."""
    exact = engine.idiom("decimal", as_number(value, engine))
    return engine.idiom("float", exp.Round(this=exact, decimals=exp.Literal.number(places)))


def cast(value: exp.Expr, type_name: str, engine: Engine) -> exp.Expr | None:
    """SQLite goes by fragments of the type's name, in this order."""
    if "INT" in type_name:
        return _as_integer(as_number(value, engine), engine)
    if any(fragment in type_name for fragment in ("CHAR", "CLOB", "TEXT")):
        return as_text(value, engine)
    if "BLOB" in type_name:
        return None
    number = as_number(value, engine)
    is_float = any(fragment in type_name for fragment in ("REAL", "FLOA", "DOUB"))
    return _as_float(number, engine) if is_float else number


def _as_float(number: exp.Expr, engine: Engine) -> exp.Expr:
    # Even `1.0 * x` needs the cast, because 1.0 is a decimal to most engines.
    is_cast = isinstance(number, exp.Cast) and kind_of(number) is Kind.FLOAT
    return number if is_cast else engine.idiom("float", number)


def _as_integer(number: exp.Expr, engine: Engine) -> exp.Expr:
    return number if kind_of(number) is Kind.INTEGER else engine.idiom("truncated", number)
