"""Items of ORDER BY and GROUP BY, which may name a shown column by label or position."""

from collections.abc import Callable

from sqlglot import exp

from rosesql.errors import StateError
from rosesql.state.lift_expressions import ExpressionLifter
from rosesql.state.query import Expression, Formula, Output, Shown, Star, Value
from rosesql.state.tree import find


def sort_key(
    node: exp.Expr,
    shown: tuple[Shown, ...],
    lifter: ExpressionLifter,
    means_label: Callable[[str], bool],
) -> Expression:
    """`means_label` says whether a name that is a label is read as one."""
    if isinstance(node, exp.Paren) or (isinstance(node, exp.Pos) and node.this.is_int):
        return sort_key(node.this, shown, lifter, means_label)
    if isinstance(node, exp.Collate):
        key = sort_key(node.this, shown, lifter, means_label)
        return _collated(key, node, lifter.dialect)
    labels = [(item.label or "").lower() for item in shown]
    name = node.name.lower() if isinstance(node, exp.Column) and not node.table else None
    if node.is_int:
        position = int(node.to_py())
        if position > 0 and find(Star, shown[:position]):
            return Output(position)
        if not 0 < position <= len(shown):
            raise StateError(f"The result has no column {position}. Check the query.")
    elif name and name in labels and means_label(name):
        position = labels.index(name) + 1
    else:
        return lifter.lift(node)
    expression = shown[position - 1].expression
    # Written out again, a constant would read as a position, and random() would be drawn twice.
    if not isinstance(expression, Value) and getattr(expression, "arguments", None) != ():
        return expression
    if find(Star, shown[:position]):
        raise StateError(f"A role state cannot sort or group by {name} after *. Show it first.")
    return Output(position)


def combined_sort_key(
    node: exp.Expr, combined: exp.SetOperation, names: list[str], dialect: str
) -> Expression:
    """After a set operation, an item can only mean a column of the result."""
    node = node.unnest()
    if isinstance(node, exp.Collate):
        return _collated(combined_sort_key(node.this, combined, names, dialect), node, dialect)
    if node.is_int and 0 < int(node.to_py()) <= len(names):
        return Output(int(node.to_py()))
    name = node.name.lower() if isinstance(node, exp.Column) and not node.table else None
    # As SQLite does: one side at a time from the left, and within it labels first.
    for index, side in enumerate(_sides(combined)):
        shown = side.selects
        if any(item.is_star for item in shown):
            if index == 0 and name in (lowered := [n.lower() for n in names]):
                return Output(lowered.index(name) + 1)
            break
        matches = [at for at, item in enumerate(shown, 1) if item.alias.lower() == name]
        matches += [at for at, item in enumerate(shown, 1) if _same(node, item.unalias())]
        if matches:
            return Output(matches[0])
    raise StateError(f"ORDER BY {node.sql()} names no column of the result. Give its position.")


def _collated(key: Expression, node: exp.Collate, dialect: str) -> Formula:
    collation = node.expression.sql(dialect, comments=False)
    return Formula(f"_1 COLLATE {collation}", (key,), dialect)


def _sides(node: exp.Query) -> list[exp.Query]:
    if isinstance(node, exp.SetOperation):
        return _sides(node.this) + _sides(node.expression)
    return [node]


def _same(one: exp.Expr, other: exp.Expr) -> bool:
    if isinstance(one, exp.Column) and isinstance(other, exp.Column):
        tables = {one.table.lower(), other.table.lower()} - {""}
        return one.name.lower() == other.name.lower() and len(tables) < 2
    return one == other
