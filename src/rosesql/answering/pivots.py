"""Gives a pivot a column for each value that the data has today."""

from msgspec.structs import replace

from rosesql.answering.audit.probe import Probe
from rosesql.cells import as_json, as_text
from rosesql.state import query as q
from rosesql.state.operations.labels import free_name
from rosesql.state.operations.layers import WINDOWS
from rosesql.state.operations.unresolved import unresolved
from rosesql.state.tree import aggregates, find

_MOST_COLUMNS = 60
_LONGEST_HEADING = 40


def spread_out(probe: Probe) -> tuple[q.Block, list[str]]:
    """The block, and a note if it has to be a list after all."""
    block = unresolved(probe.block)
    pivots = [item.expression for item in block.shown if isinstance(item.expression, q.Pivot)]
    key, most = pivots[0].key, _MOST_COLUMNS // len(pivots)
    counted = (q.Shown(key), q.Shown(pivots[0].figure))
    each = q.Block(
        counted, block.sources, block.filters, (key,), order=(q.Ordering(key, nulls_first=False),)
    )
    if any(isinstance(node, WINDOWS) for node in find(q.Node, block)):
        return as_list(block), ["A share or a change has a row for each value, and no column."]
    cells = [row[0] for row in probe.rows(replace(each, definitions=block.definitions), most + 1)]
    if not 0 < len(cells) <= most:
        return as_list(block), [f"There are more than {most} values, so they are rows."] * bool(
            cells
        )
    shown = [item for item in block.shown if item.expression not in pivots]
    # Those active in several periods, or new in none, do not add up across them.
    adds_up = block.total and not any(
        isinstance(n, q.Active | q.History | q.Churn) for n in find(q.Node, block)
    )
    for pivot in pivots:
        named = [
            (
                "missing" if cell is None else as_text(cell).strip() or "blank",
                q.Value(as_json(cell)),
            )
            for cell in cells
        ]
        for name, value in [*named, *[("Total", None)] * adds_up]:
            name = " ".join(
                [name[:_LONGEST_HEADING], *[free_name(pivot.figure, ())] * bool(pivots[1:])]
            )
            taken = [item.label or free_name(item.expression, ()) for item in shown]
            shown.append(q.Shown(replace(pivot, value=value), free_name(q.Field("", name), taken)))
    return replace(block, shown=tuple(shown)), []


def as_list(block: q.Block) -> q.Block:
    block = unresolved(block)
    pivots = find(q.Pivot, block.shown)
    plain = [item for item in block.shown if not aggregates(item)]
    shown = (*plain, q.Shown(pivots[0].key), *(q.Shown(pivot.figure) for pivot in pivots))
    groups = (*block.groups, pivots[0].key)
    return replace(
        block, shown=shown, groups=groups, order=tuple(map(q.Ordering, groups)), limit=None
    )
