"""The periods that a question keeps to, and those that it compares."""

from dataclasses import replace
from typing import cast

from rosesql.catalog.schema import Column, Holds
from rosesql.linking.links import Links
from rosesql.linking.mentions import Cue, Number, Period
from rosesql.rules.analysis.frame import Dimension, Frame
from rosesql.rules.analysis.phrases import Phrase
from rosesql.rules.evidence.bounds import bounds
from rosesql.rules.evidence.choices import Clause, field
from rosesql.rules.evidence.clocks import clock_for, times_in
from rosesql.rules.evidence.quantities import comparing_cue, operators, with_companions
from rosesql.rules.evidence.reading import Reading
from rosesql.state.periods import MONTHS_IN, Span, as_span, span_of
from rosesql.state.query import AnyOf, Bucket, Comparison, Expression, Field, Grain, Operator
from rosesql.state.tree import find, rewrite

_DAYS_IN = {"day": 1, "week": 7}
_WEEKS_IN = {"year": 52, "quarter": 13}


def compares_periods(reading: Reading) -> bool:
    return bool(reading.links.cues("change", "fall", "versus", "earlier"))


def read_times(reading: Reading, times: list[Number | Period], fact: str) -> list[Expression]:
    """Offers the filters, and returns the periods that are to be compared instead."""
    compared: list[Expression] = []
    is_series = bool(reading.links.cues("series", "earlier")) and not reading.links.cues("versus")
    compares = compares_periods(reading) and not (is_series and len(times) == 2)
    certain = [m for m in times if not (isinstance(m, Period) and m.year_is_guessed)]
    times = certain if len(certain) == 2 and compares else times
    reading.used -= set(times)
    for mention in times:
        if mention in reading.used or not (clock := clock_for(reading, fact, mention)):
            continue
        cue, target = comparing_cue(reading, mention), field(clock)
        if compares and (len({m.text for m in times}) == 2 or _is_a_benchmark(reading, mention)):
            period = bounds(reading, target, "=", [mention])
            compared += [p for o in period for p in o.meant if isinstance(p, Expression)]
            reading.use(mention, cue)
            continue
        values, is_range = with_companions(reading, mention, cue)
        operator: Operator = "between" if is_range else operators(reading, cue, target)[0]
        if reading.offer(Clause.FILTER, mention, bounds(reading, target, operator, values)):
            reading.use(cue, *values)
    return list(dict.fromkeys(compared))


def _is_a_benchmark(reading: Reading, mention: Number | Period) -> bool:
    before = reading.links.question.folded(mention.start - 2, mention.start).split()
    is_after_a_cue = reading.links.cue_before(mention, "versus") is not None
    return (
        is_after_a_cue
        or "than" in before
        or (before[-1:] in (["from"], ["since"], ["on"]) and bool(reading.base))
    )


def with_other_clock(frame: Frame, reading: Reading) -> Frame:
    """ "By due date instead" and "how many ended that year?" go by another date."""
    links = reading.links
    used = [
        f for f in find(Field, (*frame.filters, *frame.keys)) if _is_a_date(reading.column_of(f))
    ]
    if len(set(used)) != 1 or times_in(links) or links.cues("series"):
        return frame
    for name in reading.free_names():
        dates = [c for c in reading.focus.columns(name)[:1] if _is_a_date(c)]
        asks = (
            links.cues("that_period")
            if name.is_verb
            else links.cues("again") or links.question.folded(0) in ("use", "go")
        )
        if dates and asks and dates[0].table == used[0].source:
            reading.use(name, links.cue_before(name, "by"))
            return _moved(frame, used[0], field(dates[0]))
    return frame


def _is_a_date(column: Column | None) -> bool:
    return column is not None and column.holds is Holds.DATE


def _moved(frame: Frame, old: Field, new: Field) -> Frame:
    def move(parts: tuple[Expression, ...]) -> tuple[Expression, ...]:
        return tuple(rewrite(part, lambda node: new if node == old else node) for part in parts)

    dimensions = (replace(d, keys=move(d.keys), shown=move(d.shown)) for d in frame.dimensions)
    return replace(frame, filters=move(frame.filters), dimensions=tuple(dimensions))


def with_series(frame: Frame, reading: Reading, cue: Cue, unit: str = "") -> Frame:
    """An operation over time needs periods, though the question names none."""
    clock = None if frame.series else clock_for(reading, reading.subject, cue)
    if not clock:
        return frame
    span = span_of(frame.filters, field(clock))
    usual = "day" if span and span.unit in ("month", "week") else "month"
    key: Expression = Bucket(field(clock), cast(Grain, unit or usual))
    key = field(clock) if clock.is_numeric else key
    return replace(frame, dimensions=(*frame.dimensions, Dimension((key,), (key,), is_time=True)))


def with_comparison(frame: Frame, reading: Reading, compared: list[Expression]) -> Frame:
    links = reading.links
    cues = links.cues("change", "fall", "versus", "earlier")
    compared, unit = _terms_of_comparison(frame, links, compared)
    own = None if frame.series else _period(frame)
    is_alone = [m for m in links.mentions if m not in links.cues("pointer", "pronoun")] == [cues[0]]
    if own and unit and is_alone and cues[0].text.lower().count(unit) == 1:
        # "And the year before?" asks for that year, and for no comparison.
        others = (c for c in frame.filters if own.time not in find(Field, c))
        frame = replace(frame, filters=(*others, own.shifted(unit, -1).condition))
    elif len(compared) == 2:
        frame = _between(frame, reading, compared)
    elif compared or not (unit or links.cues("change", "fall")):
        return frame
    elif own and (step := unit or own.unit) and step in (own.unit, "year"):
        frame = _between(frame, reading, [own.shifted(step, -1).condition, own.condition])
    elif not unit and (pair := _listed_pair(frame)):
        frame = _between(frame, reading, pair)
    elif unit or not frame.versus:
        frame = _with_lag(frame, reading, cues[0], unit)
        if not frame.lag:
            return frame
    reading.use(*cues, *links.cues("share", "rate"))
    return frame


def _terms_of_comparison(
    frame: Frame, links: Links, compared: list[Expression]
) -> tuple[list[Expression], str]:
    """The two periods, or else the unit of time to look back by."""
    unit = next((cue.unit for cue in links.all(Phrase) if cue.means("earlier")), "")
    relative = [period for period in links.all(Period) if period.text.lower().startswith("last ")]
    own = _period(frame)
    if len(compared) == 1 and relative and (frame.series or own):
        return [], relative[0].noun  # Beside an answer about 2019, "last year" is 2018.
    if len(compared) != 1 or not own:
        return compared, unit
    if frame.series and (other := as_span(compared[0])) and other.shifted("year", 1) == own:
        return [], "year"
    return [*compared, own.condition], unit


def _with_lag(frame: Frame, reading: Reading, cue: Cue, unit: str) -> Frame:
    if unit and (unit != "year" or reading.links.cues("again")):
        frame = _at_grain(frame, unit)
    frame = with_series(frame, reading, cue, unit or "year")
    if not frame.series:
        return frame
    lag = _steps(frame.series.keys[0], unit) if unit else frame.lag or 1
    return replace(frame, lag=lag, versus=None)


def _at_grain(frame: Frame, unit: str) -> Frame:
    """ "Quarter over quarter" is a change between quarters."""
    series = frame.series
    if not series or not isinstance(old := series.keys[0], Bucket):
        return frame
    key = Bucket(old.time, cast(Grain, unit))
    new = Dimension((key,), (key,), is_time=True)
    return replace(frame, dimensions=tuple(new if d is series else d for d in frame.dimensions))


def _period(frame: Frame) -> Span | None:
    spans = (span_of(frame.filters, c.left) for c in find(Comparison, frame.filters))
    return next(filter(None, spans), None)


def _listed_pair(frame: Frame) -> list[Expression]:
    pairs = (c.conditions for c in frame.filters if isinstance(c, AnyOf) and len(c.conditions) == 2)
    grains = {key.grain for key in frame.keys if isinstance(key, Bucket)}
    for pair in pairs:
        if all((span := as_span(period)) and grains <= {span.unit} for period in pair):
            return [*pair]
    return []


def _between(frame: Frame, reading: Reading, periods: list[Expression]) -> Frame:
    earlier, later = sorted(periods, key=lambda period: str(find(Comparison, period)[0].right))
    clock = find(Field, earlier)[:1]
    filters = tuple(c for c in frame.filters if find(Field, c)[:1] != clock)
    frame = replace(frame, filters=filters, lag=0, running=False, share=None)
    span, wants_the_gap = as_span(earlier), reading.links.cues("change", "fall", "earlier")
    dimensions = tuple(each for each in frame.dimensions if not each.is_time)
    if frame.series and span and span.unit and reading.links.cues("series"):
        return replace(frame, filters=(*filters, AnyOf((earlier, later))))
    if span and span.unit and not (wants_the_gap or dimensions or reading.base):
        key = Bucket(span.time, cast(Grain, span.unit))
        series = (Dimension((key,), (key,), is_time=True),)
        return replace(frame, dimensions=series, filters=(*filters, AnyOf((earlier, later))))
    return replace(frame, dimensions=dimensions, versus=(earlier, later))


def _steps(key: Expression, unit: str) -> int:
    """How many periods of the series make one `unit`; 0 if no whole number does."""
    grain = key.grain if isinstance(key, Bucket) else unit
    for lengths in (MONTHS_IN, _DAYS_IN):
        if grain in lengths and unit in lengths:
            return lengths[unit] // lengths[grain]
    return _WEEKS_IN.get(unit, 0) if grain == "week" else 0
