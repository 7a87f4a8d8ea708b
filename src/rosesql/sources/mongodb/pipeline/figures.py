"""COUNT, SUM, AVG, MIN and MAX, for $group and for $setWindowFields alike."""

from collections.abc import Callable

from rosesql.sources.mongodb.kinds import Kind
from rosesql.sources.mongodb.pipeline.conversions import (
    as_number,
    as_plain,
    as_real,
    is_type,
    numbers_in,
)
from rosesql.sources.mongodb.pipeline.terms import Expr, Term, computed, known, let, when
from rosesql.state.query import Function

Gather = Callable[[str, str, Expr], Expr]
"""Adds an accumulator, given a word for it, its operator and its input. Gives its field."""


def figure(function: Function, term: Term | None, distinct: bool, gather: Gather) -> Term:
    if term is None:
        return Term(gather("count", "$sum", 1), frozenset({Kind.INTEGER}), nullable=False)
    if function in ("min", "max"):
        return Term(gather(function, f"${function}", term.expr), term.kinds, may_be_missing=True)
    if distinct:
        return _of_distinct(function, term, gather)
    is_counted = when(known(term.expr), 1, 0) if term.nullable else 1
    if function == "count":
        return Term(gather("count", "$sum", is_counted), frozenset({Kind.INTEGER}), nullable=False)
    number = _addend(term)
    if function == "avg":
        return _average(gather("avg", "$avg", number.expr), number)
    # $sum gives 0 where there is nothing to add.
    total = gather("sum", "$sum", number.expr)
    return computed(when(gather("count", "$sum", is_counted), total), *number.kinds)


def _of_distinct(function: Function, term: Term, gather: Gather) -> Term:
    gathered = gather("distinct", "$addToSet", term.value)
    values = {"$setDifference": [{"$ifNull": [gathered, []]}, [None]]}
    if function == "count":
        return Term({"$size": values}, frozenset({Kind.INTEGER}), nullable=False)
    number = _addend(computed("$$this", *term.kinds))
    numbers = {"$map": {"input": values, "in": number.expr}}
    if function == "avg":
        return _average({"$avg": numbers}, number)
    return computed(let(lambda all_: when({"$size": all_}, {"$sum": all_}), numbers), *number.kinds)


def _average(mean: Expr, number: Term) -> Term:
    real = {"$toDouble": mean} if Kind.DECIMAL in number.kinds else mean
    return Term(real, frozenset({Kind.REAL}), may_be_missing=real is mean)


def _addend(term: Term) -> Term:
    """Any text that is not a whole number makes the sum a fraction."""
    term = numbers_in(as_plain(term))
    if Kind.TEXT not in term.kinds or term.is_constant:
        return as_real(term) if Kind.TEXT in term.kinds else as_number(term)

    def number(value: Expr) -> Expr:
        return when(is_type(value, "string"), as_real(computed(value, Kind.TEXT)).expr, value)

    return term.giving(let(number, term.expr), Kind.INTEGER, Kind.REAL)
