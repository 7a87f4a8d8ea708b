"""Windows, which Cypher lacks, as nested queries over the same rows."""

from collections.abc import Sequence

from msgspec.structs import replace
from sqlglot import exp

from rosesql.sources.graph.groups import is_grouped
from rosesql.sources.graph.syntax import inexpressible
from rosesql.state.lift_expressions import FUNCTIONS, ExpressionLifter
from rosesql.state.operations.scalars import formula
from rosesql.state.query import (
    Aggregate,
    AllOf,
    AnyOf,
    Block,
    Comparison,
    Expression,
    Field,
    Formula,
    Negation,
    Nested,
    Node,
    Query,
    Shown,
    Source,
    Value,
)
from rosesql.state.templates import parse_template
from rosesql.state.tree import N, rewrite


def without_windows(block: Block) -> Block:
    def rewritten(node: Node) -> Node:
        if not isinstance(node, Formula) or not parse_template(node).find(exp.Window):
            return node
        if is_grouped(block):
            raise inexpressible("a window over groups, unless they are in a nested query")
        arguments = list(node.arguments)

        def slot(part: exp.Expr) -> exp.Expr:
            if not isinstance(part, exp.Window):
                return part
            arguments.append(_as_query(part, node.arguments, block))
            return exp.column(f"_{len(arguments)}")

        return formula(parse_template(node).transform(slot).sql("sqlite"), *arguments)

    return rewrite(block, rewritten, nested=False)


def _as_query(window: exp.Window, arguments: Sequence[Expression], block: Block) -> Expression:
    lifter = ExpressionLifter("sqlite", lambda slot: arguments[int(slot.name[1:]) - 1], _no_query)
    lift, names = lifter.lift, {source.name for source in block.sources}

    def other(part: N) -> N:
        """The same part, about another row."""
        return rewrite(part, lambda node: _renamed(node, names))

    call, frame, order = window.this, window.args.get("spec"), window.args.get("order")
    if window.args.get("alias"):
        raise inexpressible("a named window")
    keys = [(lift(key.this), key) for key in order.expressions] if order else []
    apart = map(lift, window.args.get("partition_by") or ())
    conditions: list[Expression] = [Comparison(other(key), "is", (key,)) for key in apart]
    if isinstance(call, exp.Rank):
        conditions.append(_before([(other(key), key, how) for key, how in keys]))
        figure: Expression = formula("_1 + 1", Aggregate("count"))
    elif type(call) in FUNCTIONS:
        argument = None if isinstance(call.this, exp.Star | None) else other(lift(call.this))
        figure = Aggregate(FUNCTIONS[type(call)], argument)
        if frame:
            conditions.append(_steps_back(frame, [(other(key), key, how) for key, how in keys]))
        elif keys:
            conditions.append(Negation(_before([(key, other(key), how) for key, how in keys])))
    else:
        raise inexpressible(f"the window function {call.sql('sqlite').partition('(')[0]}")
    # A nested source is left as it is, so that both sides read one list of its rows.
    sources = tuple(replace(other(source), query=source.query) for source in block.sources)
    return Nested(Block((Shown(figure),), sources, (*map(other, block.filters), *conditions)))


def _no_query(_: exp.Expr) -> Query:
    raise inexpressible("a nested query inside a window")


def _renamed(node: Node, names: set[str]) -> Node:
    if isinstance(node, Field) and node.source in names:
        return replace(node, source=f"{node.source}'")
    if isinstance(node, Source) and node.name in names:
        return replace(node, name=f"{node.name}'")
    return node


def _before(keys: Sequence[tuple[Expression, Expression, exp.Expr]]) -> Expression:
    """Whether the first values sort before the second. It is never NULL."""
    if not keys:
        return Value(False)
    (a, b, how), *rest = keys
    missing, given = (a, b) if how.args.get("nulls_first") else (b, a)
    by_null = AllOf(
        (Comparison(missing, "is", (Value(None),)), Comparison(given, "is not", (Value(None),)))
    )
    by_value = Comparison(a, ">" if how.args.get("desc") else "<", (b,))
    first = formula("COALESCE(_1, _2)", by_value, by_null)
    return AnyOf((first, AllOf((Comparison(a, "is", (b,)), _before(rest))))) if rest else first


def _steps_back(
    frame: exp.Expr, keys: Sequence[tuple[Expression, Expression, exp.Expr]]
) -> Expression:
    """Only the frame of a change: the rows whose key is less by a fixed amount."""
    steps = frame.args.get("start")
    if not isinstance(steps, exp.Literal) or len(keys) != 1 or keys[0][2].args.get("desc"):
        raise inexpressible("this window frame")
    if frame.sql("sqlite").upper() != f"RANGE BETWEEN {steps} PRECEDING AND {steps} PRECEDING":
        raise inexpressible("this window frame")
    return Comparison(keys[0][0], "is", (formula(f"_1 - {steps}", keys[0][1]),))
