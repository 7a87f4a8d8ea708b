"""A period that the question names is worked out by code, whatever dates the reader wrote."""

from datetime import date
from typing import get_args

from msgspec.structs import replace

from rosesql.catalog.names import singular
from rosesql.linking.mentions import Cue, Number, Period
from rosesql.state.periods import Span, as_day, as_span
from rosesql.state.query import Block, Comparison, Expression, Grain, Operator, Query, Value
from rosesql.turns.context import Context
from rosesql.verifying.mentions import states

_BOUNDING = ("above", "below", "at_least", "at_most", "between", "not")


def with_named_period(plan: Query, context: Context) -> Query:
    """Only where the words name one period, and the plan has one new condition on a date."""
    links, earlier = context.links, context.dependency.turn
    periods = links.all(Period)
    if len(periods) != 1 or links.all(Number) or not isinstance(plan, Block):
        return plan
    [period] = periods
    beside = (*links.before(period, 2), *links.after(period, 1))
    bounds = [cue for cue in links.cues(*_BOUNDING) if cue in beside]
    if period.clock or period.year_is_guessed or period.first == context.today:
        return plan
    # "The week of 3 March" is not 3 March. In "per week in March", the weeks are only groups.
    groups = {word.start for cue in links.cues("each", "by") for word in links.after(cue, 1)}
    others = set(range(len(links.question.words))) - groups - {*range(period.start, period.end)}
    if any(singular(links.question.folded(at)) in get_args(Grain) for at in others):
        return plan
    kept = earlier.plan.block.filters if earlier and earlier.plan.block else ()
    new = [(c, time) for c in plan.filters if c not in kept and (time := _time_of(c))]
    if len(new) != 1:
        return plan
    [(written, time)] = new
    # "Active on 30 June" holds two dates against that day, and neither falls on it.
    if any(states(period, c) for c in plan.filters if c != written and c not in kept):
        return plan
    # "From last month" may have no end, so a bound that is the period's own stays.
    if not as_span(written) and states(period, written) and links.word_before(period) == "from":
        return plan
    meant = (
        _bound(written, period, bounds)
        if bounds
        else Span(time, period.first, period.after).condition
    )
    return replace(plan, filters=tuple(meant if c == written else c for c in plan.filters))


def _bound(written: Expression, period: Period, cues: list[Cue]) -> Expression:
    """Its day is set where that is no edge of the period, and "since May" is not only May."""
    edges: dict[tuple[Operator, str], date] = {
        ("<", "below"): period.first,
        ("<", "at_most"): period.after,
        (">=", "at_least"): period.first,
        (">=", "above"): period.after,
    }
    meant = {sign: day.isoformat() for (sign, way), day in edges.items() if cues[0].means(way)}
    span = as_span(written)
    if cues[1:] or not meant:
        return written
    [(sign, day), *_] = meant.items()
    is_closed = span and (span.first, span.after) == (period.first, period.after)
    # "Over March" may be the month itself.
    if span and is_closed and cues[0].end == period.start and not cues[0].means("above"):
        return Comparison(span.time, sign, (Value(day),))
    if isinstance(written, Comparison) and written.operator == sign and not states(period, written):
        return replace(written, right=(Value(day),))
    return written


def without_an_unasked_today(plan: Query, context: Context) -> Query:
    """What we have "now" is not what was dated today, though the prompt gives that day."""
    links, earlier = context.links, context.dependency.turn
    is_said = any(isinstance(mention, Period | Number) for mention in links.mentions)
    if is_said or not isinstance(plan, Block) or (earlier and str(context.today) in earlier.values):
        return plan
    spans = {c: span for c in plan.filters if (span := as_span(c))}
    today = [c for c, span in spans.items() if (span.first, span.unit) == (context.today, "day")]
    return replace(plan, filters=tuple(c for c in plan.filters if c not in today))


def _time_of(condition: Expression) -> Expression | None:
    match condition:
        case Comparison(time, ">=" | "<", (Value(str(text)),)) if as_day(text):
            return time
    return span.time if (span := as_span(condition)) else None
