"""Conditions, which SQL lets be true, false or NULL."""

from rosesql.sources.mongodb.kinds import Kind
from rosesql.sources.mongodb.pipeline.comparisons import OPPOSITE, among, compare, like, same
from rosesql.sources.mongodb.pipeline.conversions import as_number
from rosesql.sources.mongodb.pipeline.nested import exists, in_rows, reachable
from rosesql.sources.mongodb.pipeline.predicates import Predicate, all_of, any_of
from rosesql.sources.mongodb.pipeline.scope import Scope
from rosesql.sources.mongodb.pipeline.terms import Term, computed, constant, when
from rosesql.state.query import (
    AllOf,
    AnyOf,
    Comparison,
    Exists,
    Expression,
    Negation,
    Nested,
    Reachable,
    Value,
)

CONDITIONS = (Comparison, Exists, Reachable, Negation, AllOf, AnyOf)

Outcomes = tuple[Predicate, Predicate]
"""Where a condition is true, and where it is false."""


def outcomes(condition: Expression, scope: Scope) -> Outcomes:
    match condition:
        case Negation(inner):
            return scope.holds(inner, False), scope.holds(inner)
        case AllOf(parts):
            return all_of(map(scope.holds, parts)), any_of(scope.holds(p, False) for p in parts)
        case AnyOf(parts):
            return any_of(map(scope.holds, parts)), all_of(scope.holds(p, False) for p in parts)
        case Exists(query):
            return exists(query, scope)
        case Reachable():
            return reachable(condition, scope)
        case Comparison(_, operator):
            true, false = _comparison(condition, scope)
            return (false, true) if "not" in operator else (true, false)
    term = scope.term(condition)
    return truth_of(term, True), truth_of(term, False)


def truth_of(term: Term, truth: bool) -> Predicate:
    if Kind.BOOLEAN in term.kinds:
        return compare(term, "=", constant(int(truth)))
    return compare(as_number(term), "!=" if truth else "=", constant(0))


def as_value(true: Predicate, false: Predicate) -> Term:
    return computed(when(true.expr, 1, when(false.expr, 0)), Kind.INTEGER)


def _comparison(comparison: Comparison, scope: Scope) -> Outcomes:
    operator = comparison.operator.removeprefix("not ").removesuffix(" not")
    match operator, comparison.right:
        case "in", (Nested(query),):
            return in_rows(scope.term(comparison.left), query, scope)
        case "is", (Value(bool(truth)),):
            test = scope.holds(comparison.left, truth)
            return test, Predicate({"$not": [test.expr]})
    left, right = scope.term(comparison.left), [scope.term(side) for side in comparison.right]
    match operator:
        case "in":
            return among(left, right, True), among(left, right, False)
        case "between":
            low, high = right
            inside = all_of([compare(left, ">=", low), compare(left, "<=", high)])
            return inside, any_of([compare(left, "<", low), compare(left, ">", high)])
        case "like":
            return like(left, right[0], True), like(left, right[0], False)
        case "is":
            return same(left, right[0], True), same(left, right[0], False)
    return compare(left, operator, right[0]), compare(left, OPPOSITE[operator], right[0])
