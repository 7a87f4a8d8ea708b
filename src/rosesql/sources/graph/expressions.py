"""A state's expressions as terms."""

from rosesql.sources.graph.comparisons import compare
from rosesql.sources.graph.formulas import formula_term
from rosesql.sources.graph.nested import among, exists, one_value
from rosesql.sources.graph.paths import reachable
from rosesql.sources.graph.scope import Scope
from rosesql.sources.graph.syntax import inexpressible
from rosesql.sources.graph.terms import Kind, Term, connected, constant, negated, truth
from rosesql.state.query import (
    AllOf,
    AnyOf,
    Comparison,
    Exists,
    Expression,
    Field,
    Formula,
    Negation,
    Nested,
    Reachable,
    Value,
)


def term_of(node: Expression, scope: Scope, needs_null: bool) -> Term:
    match node:
        case Field():
            return scope.column(node)
        case Value(value):
            return constant(value)
        case Formula(arguments=arguments):
            return formula_term(node, [scope.term(argument) for argument in arguments])
        case Nested(query):
            return one_value(query, scope)
        case Exists(query):
            return exists(query, scope)
        case Reachable():
            return reachable(node, scope, needs_null)
        case Comparison(left, "in", (Nested(query),)):
            return among(scope.term(left), query, scope, needs_null)
        case Comparison(left, "not in", (Nested(query),)):
            return negated(among(scope.term(left), query, scope, needs_null=True))
        case Comparison(left, "is" | "is not" as operator, (Value(bool(value)),)):
            holds = truth(scope.term(left)) if value else negated(scope.term(left))
            is_so = Term(f"coalesce({holds.text}, false)", Kind.BOOLEAN, False)
            return is_so if operator == "is" else negated(is_so)
        case Comparison(left, operator, right):
            return compare(scope.term(left), operator, [scope.term(side) for side in right])
        case Negation(condition):
            return negated(scope.term(condition))
        case AllOf(conditions) | AnyOf(conditions):
            parts = [scope.term(condition, needs_null) for condition in conditions]
            return connected("AND" if isinstance(node, AllOf) else "OR", parts)
    raise inexpressible(f"this use of {type(node).__name__.lower()}")
