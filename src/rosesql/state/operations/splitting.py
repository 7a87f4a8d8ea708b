"""Splits a block in two, so that some of its parts are computed by a nested query."""

from collections.abc import Callable, Collection, Mapping, Set

from msgspec.structs import replace
from sqlglot import exp

from rosesql.errors import StateError
from rosesql.state.operations.labels import free_name
from rosesql.state.query import (
    Aggregate,
    Block,
    Combination,
    Expression,
    Field,
    Formula,
    Node,
    Shown,
    Source,
    Star,
)
from rosesql.state.templates import parse_template
from rosesql.state.tree import find, rewrite_children

Columns = dict[Expression, str]


def split(
    block: Block,
    name: str,
    moved: Collection[Expression],
    wrap: Callable[[Expression, Field], Expression] = lambda part, column: column,
) -> tuple[Block, Columns]:
    """The block over a source `name` that it has yet to be given, and that source's columns."""
    if any(isinstance(item.expression, Star) for item in block.shown):
        raise StateError("This figure needs the columns beside it named. Leave out *.")
    columns: Columns = {}

    def seen(node: Node, own: Set[str], is_nested: bool = False) -> Node:
        is_own = isinstance(node, Field) and node.source in own
        if isinstance(node, Expression) and (is_own or (node in moved and not is_nested)):
            column = columns.setdefault(node, free_name(node, columns.values()))
            return wrap(node, Field(name, column))
        if isinstance(node, Block):
            own = own - {source.name for source in node.sources}
        is_nested = is_nested or isinstance(node, Block | Combination)
        return rewrite_children(node, lambda child: seen(child, own, is_nested))

    own = {source.name for source in block.sources}
    above = rewrite_children(replace(block, sources=(), filters=()), lambda n: seen(n, own))
    shown = tuple(
        replace(new, label=old.label or old.expression.column)
        if isinstance(old.expression, Field)
        and columns.get(old.expression) != old.expression.column
        else new
        for old, new in zip(block.shown, above.shown, strict=True)
    )
    return replace(above, shown=shown, definitions=block.definitions), columns


def shown_as(columns: Mapping[Expression, str]) -> tuple[Shown, ...]:
    return tuple(
        Shown(part, None if isinstance(part, Field) and part.column == name else name)
        for part, name in columns.items()
    )


def with_windows_below(block: Block) -> Block:
    """SQL allows no window inside an aggregate."""
    inside = find(Formula, find(Aggregate, block))
    if not (windows := [each for each in inside if parse_template(each).find(exp.Window)]):
        return block
    above, columns = split(block, "ranked", windows)
    rows = Block(shown_as(columns), block.sources, block.filters)
    return replace(above, sources=(Source("ranked", query=rows),))
