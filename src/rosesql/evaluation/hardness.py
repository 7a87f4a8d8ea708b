"""Spider's four levels of hardness, from three counts over a query's outermost SELECT."""

from collections.abc import Iterator
from typing import Literal

from sqlglot import exp

from rosesql.errors import StateError
from rosesql.state.parsing import close_operator_gaps, parse_statements

Hardness = Literal["easy", "medium", "hard", "extra"]


def hardness(sql: str) -> Hardness | None:
    """None for what is not a query."""
    try:
        tree = parse_statements(close_operator_gaps(sql, "sqlite"), "sqlite")[0]
    except StateError:
        return None
    # Spider reads a chain of set operations as its first SELECT, with the rest nested in it.
    select, combined = tree.unnest(), isinstance(tree.unnest(), exp.SetOperation)
    while isinstance(select, exp.SetOperation):
        select = select.this.unnest()
    if not isinstance(select, exp.Select):
        return None
    clauses, extras = _clauses(select), _extras(select)
    nested = combined + sum(isinstance(node, exp.Select) for node in _in_conditions(select))
    if nested:
        return "hard" if nested == 1 and clauses <= 1 and not extras else "extra"
    if clauses <= 1 and not extras:
        return "easy"
    if (clauses <= 1 and extras <= 2) or (clauses == 2 and extras <= 1):
        return "medium"
    if (clauses <= 2 and extras > 2) or (clauses == 3 and extras <= 2):
        return "hard"
    return "extra"


def _clauses(select: exp.Select) -> int:
    present = sum(bool(select.args.get(name)) for name in ("where", "group", "order", "limit"))
    operators = sum(isinstance(node, exp.Or | exp.Like) for node in _in_conditions(select))
    return present + len(select.args.get("joins") or []) + operators


def _extras(select: exp.Select) -> int:
    where, group, having, order = map(select.args.get, ("where", "group", "having", "order"))
    aggregates = sum(isinstance(n, exp.AggFunc) for n in _nodes(*select.expressions, group, order))
    # Spider's script counts these as aggregates too, and every published split rests on that.
    aggregates += sum(map(_is_negation, _nodes(where, having)))
    aggregates += sum(isinstance(node, exp.Connector) for node in _nodes(having))
    return sum(
        [
            aggregates > 1,
            len(select.expressions) > 1,
            any(isinstance(node, exp.Connector) for node in _nodes(where)),
            group is not None and len(group.expressions) > 1,
        ]
    )


def _is_negation(node: exp.Expr) -> bool:
    return isinstance(node, exp.Not) or bool(node.args.get("negate"))


def _in_conditions(select: exp.Select) -> Iterator[exp.Expr]:
    joins = [join.args.get("on") for join in select.args.get("joins") or []]
    return _nodes(*joins, select.args.get("where"), select.args.get("having"))


def _nodes(*clauses: exp.Expr | None) -> Iterator[exp.Expr]:
    """Every node down to the nested SELECTs, and none inside them."""
    for clause in filter(None, clauses):
        yield from clause.walk(prune=lambda node: isinstance(node, exp.Select))
