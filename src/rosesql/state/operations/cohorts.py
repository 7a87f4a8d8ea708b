"""Who comes back: retention by cohort, and churn from one period to the next."""

from collections.abc import Sequence

from msgspec.structs import replace

from rosesql.errors import StateError
from rosesql.state import query as q
from rosesql.state.multiplicity import cut_to, join_pairs, path
from rosesql.state.operations.layers import PLACES, partition
from rosesql.state.operations.scalars import formula, is_known, percentage
from rosesql.state.periods import MONTHS_IN, span_of
from rosesql.state.tree import find, free_sources, rewrite, sources_used, substituted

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
    others = [g for g in block.groups if not find(q.Cohort, g) and free_sources(g) <= side]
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
    (place, step), start = PLACES[tenure.grain], q.Field("members", "joined")
    places = (
        formula(place.replace("_2", "_1"), q.Bucket(t, tenure.grain)) for t in (cohort.time, start)
    )
    since = formula("(_1 - _2)" + f" / {step}" * (step > 1), *places)
    whole = q.Aggregate("max", q.Field("members", "size"))
    at = next((q.Value(each.at) for each in retained if each.at is not None), None)
    kept = q.Comparison(tenure, "=", (at,)) if at else q.Comparison(tenure, ">=", (q.Value(0),))
    plain = substituted(
        replace(block, filters=(*block.filters, kept), every=None),
        {tenure: since, cohort: start, **{r: percentage(r.figure, whole) for r in retained}},
    )
    source = q.Source("members", query=cut_to(side, members), on=on)
    return replace(plain, sources=(*plain.sources, source))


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
    lost = q.Rate(figure, q.Comparison(q.Field("stayed", "member"), "is", (q.Value(None),)))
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
