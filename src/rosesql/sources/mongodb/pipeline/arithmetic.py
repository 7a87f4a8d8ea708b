"""Numbers: whole ones divide to a whole one, and a division by zero is NULL."""

from dataclasses import replace

from sqlglot import exp

from rosesql.sources.mongodb.kinds import Kind
from rosesql.sources.mongodb.pipeline.conversions import (
    as_integer,
    as_number,
    as_real,
    as_text,
    is_type,
    unified,
)
from rosesql.sources.mongodb.pipeline.terms import (
    Expr,
    Term,
    computed,
    constant,
    inexpressible,
    let,
    when,
)

OPERATIONS: dict[type[exp.Expr], str] = {
    exp.Add: "$add",
    exp.Sub: "$subtract",
    exp.Mul: "$multiply",
}
OF_ONE: dict[type[exp.Expr], str] = {exp.Abs: "$abs", exp.Floor: "$floor", exp.Ceil: "$ceil"}

_MOST_PLACES = 15


def operation(name: str, left: Term, right: Term) -> Term:
    (left, right), model = unified([as_number(left), as_number(right)])
    is_whole = Kind.INTEGER in left.kinds and Kind.INTEGER in right.kinds
    kinds = model.kinds if is_whole else model.kinds - {Kind.INTEGER}
    return computed({name: [left.expr, right.expr]}, *kinds)


def quotient(left: Term, right: Term) -> Term:
    left, right = as_number(left), as_number(right)

    def real(a: Expr, b: Expr) -> Expr:
        return {"$divide": [a, b]}

    def whole(a: Expr, b: Expr) -> Expr:
        # Decimals hold every 64-bit integer exactly.
        return {"$toLong": {"$trunc": real({"$toDecimal": a}, b)}}

    def either(a: Expr, b: Expr) -> Expr:
        are_whole = {"$and": [is_type(side, "int", "long") for side in (a, b)]}
        return when(are_whole, whole(a, b), {"$toDouble": real(a, b)})

    if left.kinds == right.kinds == {Kind.INTEGER}:
        return computed(whole(left.expr, _divisor(right)), Kind.INTEGER)
    if Kind.INTEGER in left.kinds & right.kinds:
        return computed(let(either, left.expr, _divisor(right)), Kind.INTEGER, Kind.REAL)
    divided = real(left.expr, _divisor(right))
    has_decimals = Kind.DECIMAL in left.kinds | right.kinds
    return computed({"$toDouble": divided} if has_decimals else divided, Kind.REAL)


def remainder(left: Term, right: Term) -> Term:
    left, right = as_number(left), as_number(right)
    rest = computed({"$mod": [as_integer(left).expr, _divisor(as_integer(right))]}, Kind.INTEGER)
    if left.kinds | right.kinds <= {Kind.INTEGER}:
        return rest
    # The sum has the type that SQLite gives the remainder.
    zero = operation("$multiply", operation("$add", left, right), constant(0))
    return operation("$add", rest, zero)


def _divisor(term: Term) -> Expr:
    if term.is_constant:
        return term.literal or None
    return let(lambda value: when({"$eq": [value, 0]}, None, value), term.expr)


def rounded(term: Term, places: Term | None) -> Term:
    """$round takes a half to the even side, and SQLite away from zero."""
    if places and not (places.is_constant and isinstance(places.literal, int)):
        raise inexpressible("ROUND to a computed number of places")
    digits = max(places.literal, 0) if places else 0
    if digits > _MOST_PLACES:
        return as_real(term)

    def away(value: Expr) -> Expr:
        half = {"$toDecimal": when({"$lt": [value, 0]}, f"-5e-{digits + 1}", f"5e-{digits + 1}")}
        return {"$toDouble": {"$trunc": [{"$add": [{"$toDecimal": value}, half]}, digits]}}

    return term.giving(let(away, as_number(term).expr), Kind.REAL)


def cast(term: Term, declared: str) -> Term:
    if "INT" in declared:
        return replace(as_integer(term), affinity="numeric")
    if any(word in declared for word in ("CHAR", "CLOB", "TEXT")):
        return replace(as_text(term), affinity="text")
    if any(word in declared for word in ("REAL", "FLOA", "DOUB")):
        return replace(as_real(term), affinity="numeric")
    raise inexpressible(f"CAST to {declared}", "Cast to INTEGER, REAL or TEXT.")
