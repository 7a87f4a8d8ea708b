"""A last row with the figures over all groups, worked out from the rows and not from the groups."""

from msgspec.structs import replace

from rosesql.errors import StateError
from rosesql.state import query as q
from rosesql.state.operations.layers import WINDOWS
from rosesql.state.operations.scalars import formula
from rosesql.state.outputs import output_names
from rosesql.state.tree import aggregates, find

TOTAL = "Total"


def with_total(block: q.Block) -> q.Block:
    plain, cells = replace(block, total=False), [item.expression for item in block.shown]
    if not (block.total and block.groups):
        return plain
    keys = [cell for cell in cells if not aggregates(cell)]
    if not keys or any(isinstance(key, q.Star) for key in keys) or find(q.Output, block):
        raise StateError("A total row needs the groups shown by name. Name them.")
    order = block.order or tuple(map(q.Ordering, keys))
    parts = [*cells, *(ordering.expression for ordering in order)]
    names = [f"column_{at}" for at, _ in enumerate(parts, 1)]
    groups = replace(plain, shown=tuple(map(q.Shown, parts, names)), definitions=())
    seen: list[q.Expression] = [q.Field("each_group", name) for name in names]
    whole = [*map(_overall, cells), *[q.Value(None)] * len(order)]
    at = cells.index(keys[0])
    seen[at], whole[at] = formula("CAST(_1 AS TEXT)", seen[at]), q.Value(TOTAL)
    both = q.Combination(
        "union all",
        q.Block(
            (*map(q.Shown, seen, names), q.Shown(q.Value(0), "is_total")),
            (q.Source("each_group", query=groups),),
        ),
        q.Block(tuple(map(q.Shown, (*whole, q.Value(1)))), block.sources, block.filters),
    )
    last, *fields = (q.Field("with_total", name) for name in ("is_total", *names))
    sorts = (replace(o, expression=f) for o, f in zip(order, fields[len(cells) :], strict=True))
    return q.Block(
        tuple(map(q.Shown, fields, output_names(block, lambda _: []))),
        (q.Source("with_total", query=both),),
        order=(q.Ordering(last), *sorts),
        definitions=block.definitions,
    )


def _overall(cell: q.Expression) -> q.Expression:
    if isinstance(cell, q.Share) and not cell.within:
        return formula(
            "CASE WHEN _1 THEN 100.0 END", q.Comparison(cell.figure, "!=", (q.Value(0),))
        )
    is_of_groups = any(
        isinstance(node, (*WINDOWS, q.Retained, q.Funnel))
        or (isinstance(node, q.Movement) and node.part in ("volume", "rate"))
        for node in find(q.Node, cell)
    )
    return cell if aggregates(cell) and not is_of_groups else q.Value(None)
