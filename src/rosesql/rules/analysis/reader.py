"""Gives each word of a question its place in a frame."""

from dataclasses import replace

from rosesql.linking.mentions import Name
from rosesql.rules.analysis import groups, ranks, revising, shares, times
from rosesql.rules.analysis.amounts import refitted
from rosesql.rules.analysis.conversions import read_conversions
from rosesql.rules.analysis.frame import Frame, block_of
from rosesql.rules.analysis.measures import read_measures
from rosesql.rules.analysis.tallies import read_counted, read_divisor
from rosesql.rules.analysis.thresholds import find_thresholds, with_thresholds
from rosesql.rules.analysis.wishes import Wishes
from rosesql.rules.evidence.choices import Choice, Clause, count_of
from rosesql.rules.evidence.clocks import times_in
from rosesql.rules.evidence.comparisons import read_comparisons
from rosesql.rules.evidence.deadlines import read_deadlines, read_unfinished
from rosesql.rules.evidence.flags import read_flags
from rosesql.rules.evidence.negations import read_negations
from rosesql.rules.evidence.quantities import comparing_cue, read_quantities
from rosesql.rules.evidence.ranking import read_limit
from rosesql.rules.evidence.reading import Reading
from rosesql.rules.evidence.texts import read_texts
from rosesql.state.query import Expression
from rosesql.state.tree import sources_used

_CONDITION_READERS = (
    shares.read_presence,
    read_texts,
    read_quantities,
    read_flags,
    read_deadlines,
    read_unfinished,
    shares.read_rate_names,
    shares.read_done,
)


def read_frame(reading: Reading, wishes: Wishes, earlier: Frame | None) -> Frame | None:
    """None where there is no figure, or a ranking with nothing to rank."""
    links, frame = reading.links, earlier or Frame()
    frame, periods = times.with_other_clock(frame, reading), times_in(links)
    reading.use(*periods, *links.cues("that_period", "plain", "closer"))
    if frame.part:
        # A number in a follow-up may be a new bound for the part.
        reading.base = block_of(Frame(frame.figures, filters=(*frame.filters, *frame.part)))
    read_limit(reading)
    timing = [cue for period in periods if (cue := comparing_cue(reading, period))]
    reading.use(*timing)
    thresholds = find_thresholds(reading, frame)
    wishes.lists_groups = bool(thresholds or links.cues("sort", "descending", "ascending"))
    for read in _CONDITION_READERS:
        read(reading)
    if len(links.all(Name)) > 1 or links.cues("average"):
        read_comparisons(reading)
    reading.used -= set(timing)
    _read_figures(reading, wishes, earlier)
    if not (wishes.figures or frame.figures):
        return None
    fact = reading.subject = sources_used(wishes.figures or frame.figures)[0]
    read_conversions(reading, wishes, frame)
    read_divisor(reading, wishes, earlier, fact)
    compared = times.read_times(reading, periods, fact)
    reading.use(*(c for number, _ in thresholds if (c := links.cue_before(number, "not", reach=4))))
    read_negations(reading)
    groups.read_dimensions(reading, wishes, frame, fact)
    groups.read_leftover_dimensions(reading, wishes, fact, is_new=not frame.figures)
    ranks.read_order(reading, wishes, frame)
    reading.choices = [replace(choice, required=True) for choice in reading.choices]
    frame = with_thresholds(_revised(frame, reading, wishes, compared), thresholds, reading)
    if wishes.ranks and (
        not frame.dimensions or (wishes.dimensions and wishes.limit and not frame.within)
    ):
        return None
    tables = sources_used((*frame.filters, *frame.part, *frame.keys))
    figures = tuple(refitted(figure, tables, reading.knowledge) for figure in frame.figures)
    names_one = not earlier and frame.limit == 1 and not frame.within and not frame.series
    return replace(
        frame,
        figures=figures,
        hides_figure=names_one
        and not links.cues("how_much", "count", "share", "rate", "change", "fall"),
    )


def _read_figures(reading: Reading, wishes: Wishes, earlier: Frame | None) -> None:
    has_figure = bool(earlier and earlier.figures)
    wishes.figures = read_measures(reading, earlier)
    # "Carriers instead of modes" names another group, and no figure.
    if not (earlier and revising.is_among(earlier.keys, wishes.replaced)):
        read_counted(reading, wishes, has_figure)
    ranks.read_degree(reading, wishes, has_figure)
    if not (has_figure or wishes.figures) and (table := _only_table(reading)):
        wishes.figures.append(count_of(table))


def _revised(frame: Frame, reading: Reading, wishes: Wishes, compared: list[Expression]) -> Frame:
    links = reading.links
    new = _conditions([choice for choice in reading.choices if choice.clause is Clause.FILTER])
    is_a_change = times.compares_periods(reading) and not links.cues("rate")
    part = [] if is_a_change else _conditions(shares.numerator(reading, wishes, frame))
    if links.cues("plain"):
        frame = replace(frame, running=False, lag=0, share=None)
    frame = revising.with_figures(frame, wishes, links)
    frame = revising.without_the_rate(frame, wishes, links)
    frame = revising.with_dimensions(frame, wishes, links)
    frame = groups.read_descriptions(reading, frame)
    frame = revising.with_filters(frame, new, part, wishes.replaced, links)
    if times.compares_periods(reading):
        frame = times.with_comparison(frame, reading, compared)
    frame = shares.with_percentage(frame, reading, bool(part), new)
    for cue in links.cues("running", "trend"):
        frame = times.with_series(frame, reading, cue)
        frame = replace(frame, running=frame.running or cue.means("running"))
        reading.use(cue if frame.series else None)
    return revising.with_order(frame, wishes)


def _only_table(reading: Reading) -> str | None:
    """What "the no-show rate" and "how many of them, by month" count."""
    links = reading.links
    if links.cues("rate", "share"):
        conditions = [c.options[0].meant[0] for c in reading.choices if c.clause is Clause.FILTER]
        return next(iter(sources_used(conditions)), None)
    counts = links.cues("count") or (reading.base and links.cues("series"))
    return (reading.base_subject or reading.subject) if counts and reading.is_linked else None


def _conditions(choices: list[Choice]) -> list[Expression]:
    """Values of one column are alternatives, since no row has two."""
    found: tuple[Expression, ...] = ()
    for choice in choices:
        parts = tuple(part for part in choice.options[0].meant if isinstance(part, Expression))
        found = revising.alongside(found, parts)
    return list(found)
