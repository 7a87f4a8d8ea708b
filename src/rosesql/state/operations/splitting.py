"""Splits a block in two, so that some of its parts are computed by a nested query."""

from collections.abc import Callable, Collection, Mapping, Set

from msgspec.structs import replace
from sqlglot import exp

from rosesql.errors import StateError
from rosesql.state import query as q
from rosesql.state.operations.labels import free_name
from rosesql.state.templates import parse_template
from rosesql.state.tree import find, rewrite_children

Columns = dict[q.Expression, str]


def split(
    block: q.Block,
    name: str,
    moved: Collection[q.Expression],
    wrap: Callable[[q.Expression, q.Field], q.Expression] = lambda part, column: column,
) -> tuple[q.Block, Columns]:
    """The block over a source `name` that it has yet to be given, and that source's columns."""
    if any(isinstance(item.expression, q.Star) for item in block.shown):
        raise StateError("This figure needs the columns beside it named. Leave out *.")
    columns: Columns = {}

    def seen(node: q.Node, own: Set[str], is_nested: bool = False) -> q.Node:
        is_own = isinstance(node, q.Field) and node.source in own
        if isinstance(node, q.Expression) and (is_own or (node in moved and not is_nested)):
            column = columns.setdefault(node, free_name(node, columns.values()))
            return wrap(node, q.Field(name, column))
        if isinstance(node, q.Block):
            own = own - {source.name for source in node.sources}
        is_nested = is_nested or isinstance(node, q.Block | q.Combination)
        return rewrite_children(node, lambda child: seen(child, own, is_nested))

    own = {source.name for source in block.sources}
    above = rewrite_children(replace(block, sources=(), filters=()), lambda n: seen(n, own))
    shown = tuple(
        replace(new, label=old.label or old.expression.column)
        if isinstance(old.expression, q.Field)
        and columns.get(old.expression) != old.expression.column
        else new
        for old, new in zip(block.shown, above.shown, strict=True)
    )
    return replace(above, shown=shown, definitions=block.definitions), columns


def shown_as(columns: Mapping[q.Expression, str]) -> tuple[q.Shown, ...]:
    return tuple(
        q.Shown(part, None if isinstance(part, q.Field) and part.column == name else name)
        for part, name in columns.items()
    )


def with_windows_below(block: q.Block) -> q.Block:
    """SQL allows no window inside an aggregate."""
    inside = find(q.Formula, find(q.Aggregate, block))
    if not (windows := [each for each in inside if parse_template(each).find(exp.Window)]):
        return block
    above, columns = split(block, "ranked", windows)
    rows = q.Block(shown_as(columns), block.sources, block.filters)
    return replace(above, sources=(q.Source("ranked", query=rows),))
