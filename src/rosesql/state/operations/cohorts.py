"""Who comes back: retention by cohort, and churn from one period to the next."""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from rosesql.errors import StateError
from rosesql.state import query as q
from rosesql.state.multiplicity import cut_to, join_pairs, path
from rosesql.state.operations.layers import PLACES, partition, when_empty
from rosesql.state.operations.scalars import (
    formula,
    is_known,
    is_missing,
    percentage,
    whole_numbers,
)
from rosesql.state.operations.splitting import shown_as, split
from rosesql.state.periods import MONTHS_IN, span_of
from rosesql.state.tree import aggregates, find, free_sources, rewrite, sources_used, substituted

Parts = dict[q.Expression, q.Shown]

_FIGURES = (q.Retained, q.Subtotal, q.Rate, q.Aggregate)
_MOST_EMPTY_CELLS = 1000
_NEXT = {"day": "'+1 day'", "week": "'+7 days'"} | {
    unit: f"'start of month', '+{months} months'" for unit, months in MONTHS_IN.items()
}


def with_cohorts(block: q.Block) -> q.Block:
    if not (cohorts := find(q.Cohort, block)):
        return block
    cohort, retained = cohorts[0], find(q.Retained, block)
    tenure = [*find(q.Tenure, block), q.Tenure(cohort, "day")][0]
    if retained and not {tenure, q.Bucket(cohort, tenure.grain)} <= set(block.groups):
        raise StateError("Retention is for each cohort and each period since. Group by both.")
    # One who signed up is in the cohort even with no event, so their own table's key is used.
    own = free_sources(cohort.since) if cohort.since else set()
    key = next((b for a, b in join_pairs(block) if a == cohort.key and b.source in own), cohort.key)
    side = _side_of(replace(cohort, key=key), block)
    if tenure.grain not in PLACES:
        raise StateError("A cohort is of a day, week, month, quarter or year. Pick one.")
    named = [item.expression for item in block.shown if retained and not aggregates(item)]
    others = [*dict.fromkeys((*block.groups, *named))]
    others = [g for g in others if not find(q.Cohort, g) and free_sources(g) <= side]
    joined = q.Aggregate("min", cohort.since or cohort.time)
    apart = (q.Bucket(joined, tenure.grain), *others)
    size = formula(f"COUNT(_1) OVER ({partition(apart, 2)})", joined, *apart)
    on_cohort = [c for c in block.filters if find(q.Cohort, c) and not find(q.Tenure, c)]
    keys, on = _matched("members", key, others)
    members = q.Block(
        (*keys, q.Shown(joined, "joined"), q.Shown(size, "size")),
        block.sources,
        (*_undated(block, cohort.time), is_known(key)),
        (key, *others),
        tuple(substituted(condition, {cohort: joined}) for condition in on_cohort),
    )
    start, source = q.Field("members", "joined"), q.Source("members", query=cut_to(side, members))
    began = q.Bucket(start, tenure.grain)
    since = _periods(began, q.Bucket(cohort.time, tenure.grain), tenure.grain)
    whole = q.Aggregate("max", q.Field("members", "size"))
    at = next((q.Value(each.at) for each in retained if each.at is not None), None)
    kept = q.Comparison(tenure, "=", (at,)) if at else q.Comparison(tenure, ">=", (q.Value(0),))
    block = replace(block, filters=(*block.filters, kept), every=None)
    changes: dict[q.Node, q.Node] = {tenure: since, cohort: start}
    changes |= {each: percentage(each.figure, whole) for each in retained}

    def counted(own: q.Block) -> q.Block:
        return replace(substituted(own, changes), sources=(*own.sources, replace(source, on=on)))

    known: Parts = {q.Bucket(cohort, tenure.grain): q.Shown(began, "began")}
    known |= {k.expression: q.Shown(q.Field("members", k.label or ""), k.label) for k in keys[1:]}
    if not retained or not {*block.groups, *named} <= {tenure, *known}:
        return counted(block)
    cohorts_only = q.Block(tuple(known.values()), (source,), distinct=True)
    return _with_empty_cells(block, counted, tenure, cohorts_only, known)


def _with_empty_cells(
    block: q.Block,
    counted: Callable[[q.Block], q.Block],
    tenure: q.Tenure,
    cohorts: q.Block,
    known: Parts,
) -> q.Block:
    """A row for each period in which nobody came back, as far as the data goes."""
    time, grain = tenure.cohort.time, tenure.grain
    number, digits = whole_numbers(_MOST_EMPTY_CELLS)
    keys: dict[q.Expression, q.Expression] = {tenure: number}
    keys |= {part: q.Field("cohorts", item.label or "") for part, item in known.items()}

    def merged(part: q.Expression, column: q.Field) -> q.Expression:
        figure, none = q.Aggregate("max", column), when_empty(part)
        return column if part in keys else formula("COALESCE(_1, _2)", figure, none)

    figures = [n for n in find(q.Node, block) if isinstance(n, _FIGURES)]
    above, columns = split(block, "cells", [*keys, *figures], merged)
    dated = (c for c in block.filters if time in find(q.Node, c) and not find(q.Cohort, c))
    ends = (q.Shown(q.Bucket(q.Aggregate(f, time), grain), f"{f}_period") for f in ("min", "max"))
    extent = cut_to(sources_used(time), q.Block(tuple(ends), block.sources, tuple(dated)))
    began = q.Field("cohorts", "began")
    bounds = (_periods(began, q.Field("extent", item.label or ""), grain) for item in extent.shown)
    asked = (substituted(c, {tenure: number}) for c in block.filters if find(q.Tenure, c))
    empty = q.Block(
        tuple(q.Shown(keys.get(part, q.Value(None))) for part in columns),
        (q.Source("cohorts", query=cohorts), q.Source("extent", query=extent), *digits),
        (q.Comparison(number, "between", tuple(bounds)), *asked),
    )
    cells = counted(q.Block(shown_as(columns), block.sources, block.filters, block.groups))
    source = q.Source("cells", query=q.Combination("union all", cells, empty))
    groups = tuple(q.Field("cells", name) for part, name in columns.items() if part in keys)
    return replace(above, sources=(source,), groups=groups)


def _periods(first: q.Expression, last: q.Expression, grain: str) -> q.Formula:
    place, step = PLACES[grain]
    places = (formula(place.replace("_2", "_1"), period) for period in (last, first))
    return formula("(_1 - _2)" + f" / {step}" * (step > 1), *places)


def with_lost_keys(block: q.Block) -> q.Block:
    """Each row is moved into the next period, and counts as lost if its key has no row there."""
    churns = [each for each in find(q.Churn, block) if not isinstance(each.time, q.Active)]
    if not churns:
        return block
    figure, time = churns[0].figure, churns[0].time
    if not figure.argument or len(find(q.Aggregate, block)) > len(churns):
        raise StateError("Churn is of those who came in the period before. Ask for it alone.")
    grains = [b.grain for b in find(q.Bucket, block) if b.time == time and b.grain in _NEXT]
    others = [group for group in block.groups if time not in find(q.Node, group)]
    keys, on = _matched("stayed", figure.argument, others)
    filters, last = _undated(block, time), q.Aggregate("max", time)
    ended: tuple[q.Expression, ...] = ()
    if grains:
        moved = formula(f"DATE(_1, {_NEXT[grains[0]]})", time)
        period = q.Bucket(moved, grains[0])
        keys = (*keys, q.Shown(q.Bucket(time, grains[0]), "period"))
        on = (*on, q.Comparison(q.Field("stayed", "period"), "=", (period,)))
        ends = q.Block((q.Shown(q.Bucket(last, grains[0])),), block.sources)
        ended = (q.Comparison(period, "<=", (q.Nested(cut_to(sources_used(time), ends)),)),)
        block = substituted(block, {time: moved, **{each: each for each in churns}})
    elif span := span_of(block.filters, time):
        block = replace(block, filters=(*filters, span.before.condition))
        filters = (*filters, span.condition)
    else:
        raise StateError("Churn needs a period. Name one, or ask for it by month.")
    stayed = q.Block(keys, block.sources, filters, distinct=True)
    lost = q.Rate(figure, is_missing(q.Field("stayed", "member")))
    plain = rewrite(block, lambda node: lost if node in churns else node, nested=False)
    sources = (*plain.sources, q.Source("stayed", query=stayed, join="left", on=on))
    return replace(plain, sources=sources, filters=(*plain.filters, *ended), every=None)


def _side_of(cohort: q.Cohort, block: q.Block) -> set[str]:
    """The sources that say who is in a cohort."""
    names, events = {source.name for source in block.sources}, free_sources(cohort.time)
    if not cohort.since or free_sources(cohort.since, cohort.key) & events:
        return names
    own = sources_used(cohort.since)[0]
    return {name for name in names if events.isdisjoint(path(block, own, name))}


def _undated(block: q.Block, time: q.Expression) -> tuple[q.Expression, ...]:
    return tuple(condition for condition in block.filters if time not in find(q.Node, condition))


def _matched(
    name: str, key: q.Expression, others: Sequence[q.Expression]
) -> tuple[tuple[q.Shown, ...], tuple[q.Expression, ...]]:
    """The columns of a source that has a row for each key in each group, and how it is joined."""
    named = {"member": key} | {f"group_{at}": other for at, other in enumerate(others, 1)}
    on = (
        q.Comparison(q.Field(name, column), "=" if column == "member" else "is", (part,))
        for column, part in named.items()
    )
    return tuple(map(q.Shown, named.values(), named)), tuple(on)
