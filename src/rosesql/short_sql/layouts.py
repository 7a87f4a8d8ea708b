"""One call may stand for several columns and groups. This writes them out, and folds them up."""

from collections.abc import Sequence

from msgspec.structs import replace

from rosesql.errors import StateError
from rosesql.linking.period_words import read_period
from rosesql.short_sql.analyses import UNSAID
from rosesql.short_sql.periods import is_date
from rosesql.short_sql.vocabulary import Vocabulary
from rosesql.state import query as q
from rosesql.state.columns import column_of, table_of
from rosesql.state.operations.movements import parts_of
from rosesql.state.periods import Span, as_span, bound, shift
from rosesql.state.tree import aggregates, find, free_sources, sources_used, substituted

_DATES = {"first": "is_first", "latest": "is_latest"}


def laid_out(block: q.Block, vocabulary: Vocabulary) -> q.Block:
    for retained in find(q.Retained, block.shown)[:1]:
        over = retained.over
        block = (
            _cohorts(block, retained, over)
            if isinstance(over, q.Tenure)
            else _funnel(block, retained, over)
        )
    for movement in find(q.Movement, block.shown)[:1]:
        block = _movement(block, movement, vocabulary)
    for pivot in find(q.Pivot, block.shown)[:1]:
        figures = [s.expression for s in block.shown if aggregates(s) and pivot.figure == UNSAID]
        across = [q.Pivot(each, pivot.key) for each in figures] or find(q.Pivot, block.shown)
        across = [
            each if aggregates(each) else replace(each, figure=q.Aggregate("count"))
            for each in across
        ]
        block = _with_columns(block, [], across, [pivot.key, pivot])
    for active in find(q.Active, block)[:1]:
        block = _by_calendar(block, active)
    for churn in find(q.Churn, block.shown)[:1]:
        is_dated = any(
            churn.time in find(q.Node, part) for part in (*block.filters, *find(q.Bucket, block))
        )
        months = [] if is_dated else [q.Bucket(churn.time, "month")]
        block = _with_columns(block, months, [s.expression for s in block.shown if aggregates(s)])
    return _with_histories(block) if find(q.History, block) else block


def folded(block: q.Block) -> q.Block:
    implied: list[q.Expression] = []
    for retained in find(q.Retained, block.shown)[:1]:
        implied = [retained.figure, *_keys_of(retained.over)]
        for cohort in find(q.Cohort, retained)[:1]:
            filters = tuple(substituted(c, {cohort: cohort.time}) for c in block.filters)
            block = replace(block, filters=filters)
    for movement in find(q.Movement, block.shown)[:1]:
        implied = [part for part in parts_of(movement) if part.part != "change"]
    is_in_order = implied and block.order == tuple(map(q.Ordering, block.groups))
    return replace(
        block,
        shown=tuple(item for item in block.shown if item.expression not in implied),
        groups=tuple(group for group in block.groups if group not in implied),
        order=() if is_in_order else block.order,
    )


def _keys_of(over: q.Tenure | q.Funnel) -> list[q.Expression]:
    return [q.Bucket(over.cohort, over.grain), over] if isinstance(over, q.Tenure) else [over]


def _with_columns(
    block: q.Block,
    keys: Sequence[q.Expression],
    figures: Sequence[q.Expression],
    replaced: Sequence[q.Expression] = (),
) -> q.Block:
    """The block's other groups come first."""
    plain = [s.expression for s in block.shown if not aggregates(s) and find(q.Field, s)]
    groups = [each for each in (*block.groups, *plain) if each not in (*replaced, *keys)]
    named = [each for each in plain if each in groups] or groups
    return replace(
        block,
        shown=tuple(map(q.Shown, dict.fromkeys((*named, *keys, *figures)))),
        groups=tuple(dict.fromkeys((*groups, *keys))),
        order=tuple(each for each in block.order if each.expression not in replaced),
    )


def _cohorts(block: q.Block, retained: q.Retained, tenure: q.Tenure) -> q.Block:
    """A period picks the cohorts, and not the months in which they came back."""
    cohort = tenure.cohort
    firsts = [history for history in find(q.History, block) if history.fact == "first"]
    joined = dict.fromkeys([cohort.time, *firsts, *filter(None, [cohort.since])], cohort)
    periods = [bucket for bucket in find(q.Bucket, block) if bucket.time in joined]
    block = _with_columns(
        block, _keys_of(tenure), [retained.figure, retained], [*periods, cohort.key]
    )
    filters = tuple(substituted(condition, joined) for condition in block.filters)
    return replace(
        block, filters=filters, order=block.order or tuple(map(q.Ordering, block.groups))
    )


def _funnel(block: q.Block, retained: q.Retained, funnel: q.Funnel) -> q.Block:
    """A step in another table is one that many have not taken."""
    tested = [test.left for test in find(q.Comparison, funnel.steps)]
    block = _with_columns(block, [funnel], [retained.figure, retained], [*tested, funnel.key])
    first, *later = sources_used(funnel.steps)
    if later and not funnel.time and not any(source.on for source in block.sources):
        ordered = sorted(block.sources, key=lambda source: source.name != first)
        joined = (replace(s, join="left") if s.name in later else s for s in ordered)
        block = replace(block, sources=tuple(joined))
    return replace(block, order=block.order or tuple(map(q.Ordering, block.groups)))


def _movement(block: q.Block, written: q.Movement, vocabulary: Vocabulary) -> q.Block:
    """Of the periods in the call and in the filters, the latest is the one that it moved in."""
    today, catalog = vocabulary.today, vocabulary.catalog
    tables = [
        table_of(name, block, catalog)
        for name in (*sources_used(written.figure), *(s.name for s in block.sources))
    ]
    dated = [
        test.left for test in find(q.Comparison, block.filters) if bound([test], test.left, ">=")
    ]
    own = [q.Field(t.name, c.name) for t in tables if t for c in t.columns if is_date(c)]
    column = column_of(written.time, block, catalog)
    is_a_segment = written.time != UNSAID and not (column and is_date(column))
    periods = find(q.Bucket, (*block.shown, *block.groups))
    given = [] if is_a_segment or written.time == UNSAID else [written.time]
    if not (times := [*dated, *given, *(period.time for period in periods), *own]):
        raise StateError("These rows have no date, so there is no period to compare with.")
    time = times[0]
    on_time = [
        c
        for c in block.filters
        if time in [t.left for t in find(q.Comparison, c)]
        and (as_span(c) or isinstance(c, q.Comparison | q.AnyOf))
    ]
    said = find(q.AllOf, [*on_time, written.against or UNSAID])
    spans = [Span(time, span.first, span.after) for span in map(as_span, said) if span]
    spans += [
        Span(time, first, shift(today, "day", 1))
        for c in on_time
        if not as_span(c) and (first := bound([c], time, ">="))
    ]
    if not spans and (last_month := read_period("last month", today)):
        spans = [Span(time, *last_month)]
    earlier, later = (
        min(spans, key=lambda s: (s.after, s.first)),
        max(spans, key=lambda s: (s.after, s.first)),
    )
    if earlier.first == later.first and earlier != later:
        later = Span(time, earlier.after, later.after)
    against = None if earlier.after > later.first or earlier == later.before else earlier.condition
    movement = q.Movement(written.figure, time, against=against)
    block = substituted(block, {written: movement})
    block = _with_columns(
        block,
        [written.time] * is_a_segment,
        parts_of(movement),
        [p for p in periods if p.time == time],
    )
    others = (condition for condition in block.filters if condition not in on_time)
    return replace(block, filters=(*others, later.condition), order=(), limit=None)


def _by_calendar(block: q.Block, active: q.Active) -> q.Block:
    """Where active rows are counted over time, a period of either date is the calendar's."""
    if q.Shown(active) in [q.Shown(item.expression) for item in block.shown]:
        is_the_figure = not aggregates(block.shown)
        meant = q.Aggregate("count") if is_the_figure else q.Bucket(active, "month")
        block = substituted(
            block,
            {b: b for b in find(q.Bucket, block)} | {c: c for c in block.filters} | {active: meant},
        )
    elif not find(q.Churn, block) and not find(q.Active, find(q.Bucket, block)):
        spans = filter(None, map(as_span, block.filters))
        if not any(span.time == active and span.unit != "day" for span in spans):
            return block
    ends = dict.fromkeys((active.start, active.end), active)
    if not find(q.Active, periods := find(q.Bucket, block)):
        block = substituted(block, {period: substituted(period, ends) for period in periods})
    if not find(q.Active, filters := [c for c in block.filters if c != active]):
        dated = [c for c in filters if any(bound([c], end, s) for end in ends for s in (">=", "<"))]
        filters = [substituted(c, ends) if c in dated else c for c in filters]
    block = replace(block, filters=tuple(filters))
    return block if find(q.Active, block) else replace(block, filters=(*filters, active))


def _with_histories(block: q.Block) -> q.Block:
    """A date is no condition, and a list of keys with their first dates has each once."""
    filters = (
        replace(c, fact=_DATES[c.fact]) if isinstance(c, q.History) and c.fact in _DATES else c
        for c in block.filters
    )
    block = replace(block, filters=tuple(filters))
    dates = [history for history in find(q.History, block) if history.fact in _DATES]
    is_of_keys = dates and all(
        cell in (*dates, dates[0].key) or not free_sources(cell) & free_sources(dates[0].time)
        for cell in (item.expression for item in block.shown)
    )
    is_a_list = not aggregates((*block.shown, *block.order)) and not find(q.Star, block.shown)
    return replace(block, distinct=True) if is_of_keys and is_a_list else block
