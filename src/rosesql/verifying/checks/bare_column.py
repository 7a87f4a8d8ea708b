"""A plain column beside an aggregate with no groups, for which SQLite picks any row."""

from msgspec.structs import replace

from rosesql.state.query import Aggregate, Block, Field, Ordering, Shown
from rosesql.state.tree import aggregates, find
from rosesql.turns.context import Context
from rosesql.verifying.checks.problem import Problem


def bare_column(block: Block, context: Context) -> Problem | None:
    bare = tuple(
        item.expression for item in block.shown if not aggregates(item) and find(Field, item)
    )
    figures = find(Aggregate, (*block.shown, *block.group_filters, *block.order))
    if block.groups or not bare or not figures:
        return None
    message = f"{find(Field, bare)[0].column} stands beside an aggregate without GROUP BY."
    extreme = figures[0]
    is_one_extreme = (
        len(figures) == 1
        and extreme.function in ("min", "max")
        and Shown(extreme) in [Shown(s.expression) for s in block.shown]
    )
    if not is_one_extreme or not extreme.argument or context.links.cues("each"):
        return Problem(message, replace(block, groups=bare))
    shown = tuple(
        replace(s, expression=extreme.argument) if s.expression == extreme else s
        for s in block.shown
    )
    order = Ordering(
        extreme.argument, extreme.function == "max", None if extreme.function == "max" else False
    )
    return Problem(message, replace(block, shown=shown, order=(order,), limit=1))
