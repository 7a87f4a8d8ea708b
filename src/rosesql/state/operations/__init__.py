"""Rewrites the typed operations as plain states, which every dialect can then be given."""

from functools import reduce

from rosesql.state import query as q
from rosesql.state.operations.active import with_calendar
from rosesql.state.operations.cohorts import with_cohorts, with_lost_keys
from rosesql.state.operations.funnels import with_funnel
from rosesql.state.operations.history import with_newness_by_period
from rosesql.state.operations.labels import labelled
from rosesql.state.operations.layers import WINDOWS, in_layers
from rosesql.state.operations.movements import with_movements
from rosesql.state.operations.partial_periods import like_with_like
from rosesql.state.operations.period_ends import at_period_ends
from rosesql.state.operations.scalars import SCALARS, as_formulas, with_pivoted_cells
from rosesql.state.operations.totals import with_total
from rosesql.state.tree import find, rewrite_blocks

_ANALYSES: dict[type, str] = {
    q.Movement: "why a figure moved",
    q.Churn: "churn",
    q.Funnel: "a funnel",
    q.Cohort: "retention by cohort",
    q.Active: "active counts",
    q.History: "new, returning, first or latest events",
    q.Moving: "a moving or rolling figure",
    q.Pivot: "a pivot",
}
_BEFORE_LAYERS = (with_total, with_movements, with_newness_by_period, with_pivoted_cells)
_AFTER_LAYERS = (with_lost_keys, with_calendar, with_cohorts, with_funnel)


def analyses_in(node: q.Node, nested: bool = True) -> list[str]:
    """The names of the operations that only an engine of SQL is given."""
    parts = find(q.Node, node, nested)
    kinds = set(map(type, parts))
    names = [name for kind, name in _ANALYSES.items() if kind in kinds]
    names += ["a percentile" for p in parts if isinstance(p, q.Aggregate) and p.percent is not None]
    return names + ["a total row" for part in parts if isinstance(part, q.Block) and part.total]


def has_operations(node: q.Node, nested: bool = True) -> bool:
    return bool(analyses_in(node, nested)) or any(
        isinstance(part, SCALARS + WINDOWS)
        or (
            isinstance(part, q.Aggregate)
            and (part.function == "median" or part.rows or part.at_last or part.dated_by)
        )
        or (isinstance(part, q.Block) and (part.limit_within or part.empty_periods or part.every))
        for part in find(q.Node, node, nested)
    )


def without_operations(query: q.Query) -> q.Query:
    """A `History` stays until each figure has its own rows, which a joined query would hinder."""

    def named(block: q.Block) -> q.Query:
        return labelled(block) if has_operations(block, nested=False) else block

    def layered(block: q.Block) -> q.Query:
        return in_layers(like_with_like(block))

    if not has_operations(query):
        return query
    before, after = (_BEFORE_LAYERS, _AFTER_LAYERS) if analyses_in(query) else ((), ())
    steps = (named, *before, layered, *after, at_period_ends)
    return as_formulas(reduce(rewrite_blocks, steps, query))
