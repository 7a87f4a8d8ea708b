"""A median as the average of the middle rows, for engines that have no exact median."""

from collections.abc import Set

from msgspec.structs import replace

from rosesql.errors import StateError
from rosesql.state.operations.labels import free_name
from rosesql.state.operations.layers import partition
from rosesql.state.operations.scalars import formula
from rosesql.state.query import (
    Aggregate,
    Block,
    Combination,
    Comparison,
    Expression,
    Field,
    Node,
    Shown,
    Source,
    Star,
)
from rosesql.state.tree import find, rewrite_children

_BELOW = "ranked"


def medians(node: Node, nested: bool = False) -> list[Aggregate]:
    return [figure for figure in find(Aggregate, node, nested) if figure.function == "median"]


def without_medians(block: Block) -> Block:
    if not medians(block):
        return block
    if any(isinstance(item.expression, Star) for item in block.shown):
        raise StateError("A median needs the columns beside it named. Leave out *.")
    names: dict[Expression, str] = {}

    def below(part: Expression, name: str = "") -> Field:
        if part not in names:
            names[part] = free_name(Field("", name) if name else part, names.values())
        return Field(_BELOW, names[part])

    def middle(argument: Expression) -> Aggregate:
        number, apart = formula("CAST(_1 AS REAL)", argument), partition(block.groups, 2)
        place = f"ROW_NUMBER() OVER ({apart} ORDER BY _1 DESC)"
        twice = formula("2 * _1", below(formula(place, number, *block.groups), "place"))
        size = below(formula(f"COUNT(_1) OVER ({apart})", number, *block.groups), "size")
        is_middle = Comparison(twice, "between", (size, formula("_1 + 2", size)))
        return Aggregate("avg", formula("CASE WHEN _1 THEN _2 END", is_middle, below(number)))

    def seen(node: Node, own: Set[str], is_nested: bool = False) -> Node:
        match node:
            case Field(source) if source in own:
                return below(node)
            case Aggregate("median", argument) if argument and not is_nested:
                return middle(argument)
            case Aggregate("count", Star()):
                return Aggregate("count")
            case Block(sources=sources):
                own = own - {source.name for source in sources}
        is_nested = is_nested or isinstance(node, Block | Combination)
        return rewrite_children(node, lambda child: seen(child, own, is_nested))

    own = {source.name for source in block.sources}
    above = rewrite_children(replace(block, sources=(), filters=()), lambda n: seen(n, own))
    shown = tuple(
        replace(new, label=old.label or old.expression.column)
        if isinstance(old.expression, Field) and names.get(old.expression) != old.expression.column
        else new
        for old, new in zip(block.shown, above.shown, strict=True)
    )
    columns = tuple(
        Shown(part, None if isinstance(part, Field) and part.column == name else name)
        for part, name in names.items()
    )
    rows = Source(_BELOW, query=Block(columns, block.sources, block.filters))
    return replace(above, shown=shown, sources=(rows,), definitions=block.definitions)
