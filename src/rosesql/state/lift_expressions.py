"""Lifts sqlglot expressions into the state's own."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal

from sqlglot import exp

from rosesql.errors import StateError
from rosesql.state.query import (
    Aggregate,
    AllOf,
    AnyOf,
    Comparison,
    Exists,
    Expression,
    Formula,
    Function,
    Negation,
    Nested,
    Operator,
    Query,
    Value,
)

OPERATORS: dict[type[exp.Expr], Operator] = {
    exp.EQ: "=",
    exp.NEQ: "!=",
    exp.LT: "<",
    exp.LTE: "<=",
    exp.GT: ">",
    exp.GTE: ">=",
    exp.Like: "like",
    exp.Is: "is",
}
FUNCTIONS: dict[type[exp.Expr], Function] = {
    exp.Count: "count",
    exp.Sum: "sum",
    exp.Avg: "avg",
    exp.Min: "min",
    exp.Max: "max",
}
NEGATED: dict[Operator, Operator] = {
    "like": "not like",
    "in": "not in",
    "between": "not between",
    "is": "is not",
}
NO_VALUES = "A role state cannot hold VALUES. Write SELECT ... UNION ALL SELECT ..."
_LARGEST_INTEGER = 2**63 - 1
_TIME_TYPE = re.compile("DATE|TIME")
_RANGES = (exp.In, exp.Between, exp.Like, exp.Glob, exp.Escape, exp.RegexpLike, exp.Match)


@dataclass(frozen=True)
class ExpressionLifter:
    dialect: str
    bind: Callable[[exp.Column], Expression]
    lift_query: Callable[[exp.Expr], Query]

    def lift(self, node: exp.Expr) -> Expression:
        while isinstance(node, exp.Paren):
            node = node.this
        if (value := _value(node)) is not None:
            return value
        return self._structure(node) or self._formula(node)

    def conditions(self, node: exp.Expr | None) -> tuple[Expression, ...]:
        """The parts of a conjunction, each a condition of its own."""
        if node is None:
            return ()
        lifted = self.lift(node)
        return lifted.conditions if isinstance(lifted, AllOf) else (lifted,)

    def _structure(self, node: exp.Expr) -> Expression | None:
        """Whatever has a type of its own in the state; nothing for what belongs in a formula."""
        _check_grouping(node)
        match node:
            case exp.Column(this=exp.Star()):
                raise StateError(f"{node.sql()} is not one value. Name a column, or use COUNT(*).")
            case exp.Column():
                return self.bind(node)
            case exp.Query():
                return Nested(self.lift_query(node))
            case exp.Exists():
                return Exists(self.lift_query(node.this))
            case exp.And():
                return AllOf(tuple(c for side in node.flatten() for c in self.conditions(side)))
            case exp.Or():
                parts = [self.lift(side) for side in node.flatten()]
                flat = (p.conditions if isinstance(p, AnyOf) else (p,) for p in parts)
                return AnyOf(tuple(condition for group in flat for condition in group))
            case exp.Not():
                return negate(self.lift(node.this))
            case exp.Values():
                raise StateError(NO_VALUES)
            case exp.Cast() if self.dialect == "sqlite" and _TIME_TYPE.match(node.to.sql()):
                raise StateError("In SQLite, a CAST to a date keeps only the year. Use DATE().")
            case exp.Placeholder() | exp.Parameter():
                raise StateError("The query has a parameter. Write its value in its place.")
        if isinstance(node.parent, exp.Window | exp.Filter | exp.Escape) and node.arg_key == "this":
            return None
        if comparison := self._comparison(node):
            return negate(comparison) if node.args.get("negate") else comparison
        return self._aggregate(node)

    def _comparison(self, node: exp.Expr) -> Comparison | None:
        if isinstance(node, exp.In):
            if node.args.get("field") or node.args.get("unnest"):
                raise StateError("A role state cannot hold IN over a table. Use IN (SELECT ...).")
            right = [node.args["query"]] if node.args.get("query") else node.expressions
            if len(right) == 1 and isinstance(right[0].this, exp.Subquery):
                # The first row to some releases of SQLite, and every row to others.
                raise StateError("IN ((SELECT ...)) has two meanings. Remove one pair of brackets.")
            return Comparison(self.lift(node.this), "in", tuple(map(self.lift, right)))
        if isinstance(node, exp.Between) and not node.args.get("symmetric"):
            bounds = (self.lift(node.args["low"]), self.lift(node.args["high"]))
            return Comparison(self.lift(node.this), "between", bounds)
        if isinstance(node, exp.Like | exp.ILike) and self.dialect != "sqlite":
            # The state's `like` ignores case and has no escape. Any other stays a formula.
            plain = node.expression.is_string and "\\" not in node.expression.name
            if not (plain and isinstance(node, exp.ILike)):
                return None
            return Comparison(self.lift(node.this), "like", (self.lift(node.expression),))
        if operator := OPERATORS.get(type(node)):
            return Comparison(self.lift(node.this), operator, (self.lift(node.expression),))
        return None

    def _aggregate(self, node: exp.Expr) -> Aggregate | None:
        function = FUNCTIONS.get(type(node))
        if function is None or node.expressions:
            return None
        argument, distinct = node.this, isinstance(node.this, exp.Distinct)
        if distinct:
            if len(argument.expressions) != 1:
                return None
            argument = argument.expressions[0]
        if argument is None or isinstance(argument, exp.Star):
            return Aggregate(function)
        return Aggregate(function, self.lift(argument), distinct)

    def _formula(self, node: exp.Expr) -> Formula:
        arguments: list[Expression] = []

        def bind_argument(part: exp.Expr) -> exp.Expr:
            if part.parent is None or (argument := self._structure(part)) is None:
                return part
            arguments.append(argument)
            return exp.column(f"_{len(arguments)}")

        template = node.transform(bind_argument)
        text = template.sql(self.dialect, comments=False)
        return Formula(text, tuple(arguments), self.dialect, _aggregates(template))


def negate(condition: Expression) -> Expression:
    if isinstance(condition, Comparison) and condition.operator in NEGATED:
        return Comparison(condition.left, NEGATED[condition.operator], condition.right)
    return Negation(condition)


def _check_grouping(node: exp.Expr) -> None:
    """In `a = b IN (...)` and `a LIKE b < c`, sqlglot and SQLite group the operands differently."""
    if isinstance(node, exp.EQ | exp.NEQ):
        sides = [node.expression]
    elif isinstance(node, exp.LT | exp.LTE | exp.GT | exp.GTE):
        sides = [node.this, node.expression]
    else:
        return
    if any(isinstance(side.this if isinstance(side, exp.Not) else side, _RANGES) for side in sides):
        raise StateError("Two comparisons follow each other. Put one of them in parentheses.")


def _aggregates(template: exp.Expr) -> bool:
    for call in template.find_all(exp.AggFunc, exp.Anonymous):
        scalar = isinstance(call, exp.Min | exp.Max) and call.expressions
        unknown = isinstance(call, exp.Anonymous) and call.name.lower() != "total"
        if not (scalar or unknown or call.find_ancestor(exp.Window)):
            return True
    return False


def _value(node: exp.Expr) -> Value | None:
    """A literal, unless JSON could not carry it exactly; then it stays text, in a formula."""
    if isinstance(node, exp.Null):
        return Value(None)
    if isinstance(node, exp.Boolean):
        return Value(bool(node.this))
    if isinstance(node, exp.Literal) and node.is_string:
        return Value(node.name)
    sign, literal = (-1, node.this) if isinstance(node, exp.Neg) else (1, node)
    if not isinstance(literal, exp.Literal) or literal.is_string:
        return None
    try:
        number = float(literal.name)
    except ValueError as error:
        raise StateError(f"{literal.name} is not a number. Check the SQL.") from error
    if literal.name.isdigit():
        return Value(sign * int(literal.name)) if number < _LARGEST_INTEGER else None
    exact = math.isfinite(number) and Decimal(repr(number)) == Decimal(literal.name)
    return Value(sign * number) if exact else None
