"""Reads a question about figures as typed operations on the last answer, or on none."""

from dataclasses import replace

from rosesql.catalog.schema import Part
from rosesql.indexing import Knowledge
from rosesql.reasoning.analysis import groups, revising, shares, times
from rosesql.reasoning.analysis.following import continued, without_the_replaced
from rosesql.reasoning.analysis.frame import Frame, block_of, frame_of
from rosesql.reasoning.analysis.measures import read_measures, refitted, with_amounts
from rosesql.reasoning.analysis.phrases import OPERATIONS, mark_phrases
from rosesql.reasoning.analysis.wishes import Wishes
from rosesql.reasoning.dependency import Dependency, Relation
from rosesql.reasoning.evidence import Analysis, Evidence, evidence_of
from rosesql.reasoning.evidence.choices import Choice, Clause, count_of
from rosesql.reasoning.evidence.clocks import times_in
from rosesql.reasoning.evidence.comparisons import read_comparisons
from rosesql.reasoning.evidence.flags import read_flags
from rosesql.reasoning.evidence.keys import RANKING
from rosesql.reasoning.evidence.lapses import lapse_in
from rosesql.reasoning.evidence.negations import read_negations
from rosesql.reasoning.evidence.quantities import read_quantities
from rosesql.reasoning.evidence.ranking import read_limit
from rosesql.reasoning.evidence.reading import Reading
from rosesql.reasoning.evidence.texts import read_texts
from rosesql.reasoning.linking.links import Links
from rosesql.reasoning.linking.mentions import Cue, Mention, Name, Number, Period, Term
from rosesql.reasoning.linking.names import STRONG
from rosesql.state.operations import has_operations
from rosesql.state.query import Block, Expression, Formula
from rosesql.state.tree import aggregates, find, sources_used

_CONDITION_READERS = (
    read_limit,
    read_texts,
    read_quantities,
    read_flags,
    shares.read_rate_names,
    read_comparisons,
)


def asks_for_an_operation(links: Links) -> bool:
    return bool(mark_phrases(links).cues(*OPERATIONS, "versus", "plain"))


def read_analysis(links: Links, knowledge: Knowledge, dependency: Dependency) -> Evidence | None:
    """None where the question is not of this kind, and is left to the general readers."""
    links, last = mark_phrases(links), dependency.turn.plan.block if dependency.turn else None
    is_asked_for = _is_asked_for(links)
    if lapse_in(links) or not (is_asked_for or (last and aggregates((*last.shown, *last.order)))):
        return None
    wishes = Wishes()
    links = without_the_replaced(links, wishes)
    dependency, earlier = continued(links, knowledge, dependency)
    if not (
        is_asked_for or (earlier and earlier.figures and last and _is_analysis(last, dependency))
    ):
        return None
    reading = Reading(
        with_amounts(Reading(links, knowledge, dependency), earlier), knowledge, dependency
    )
    frame = _read(reading, wishes, earlier)
    if not frame:
        return None
    unread = _unread(reading)
    block = block_of(frame, dependency.base.plan.must_match if dependency.base else ())
    if (unread or _lists_rows(reading)) and not (
        has_operations(block) and reading.links.cues(*OPERATIONS)
    ):
        return None
    if unread and not any(cue in reading.used for cue in reading.links.cues(*OPERATIONS)):
        return None
    reading.is_linked = True
    analysis = Analysis(block, tuple(reading.choices), tuple(unread))
    return replace(evidence_of(reading, dependency, ()), analysis=analysis)


def _is_asked_for(links: Links) -> bool:
    ranks_within = links.cues(*RANKING) and links.cues("each")
    divides = any(cue.text.lower() == "per" for cue in links.cues("each"))
    compares = links.cues("versus") and times_in(links)
    return bool(
        links.cues(*OPERATIONS, "money", "units", "net") or ranks_within or divides or compares
    )


def _is_analysis(block: Block, dependency: Dependency) -> bool:
    was_one = dependency.turn is not None and dependency.turn.plan.is_analysis
    return was_one or has_operations(block) or bool(block.groups and aggregates(block.shown))


def _read(reading: Reading, wishes: Wishes, earlier: Frame | None) -> Frame | None:
    links, frame = reading.links, earlier or Frame()
    periods = times_in(links)
    if frame.part:
        # A number in a follow-up may be a new bound for the part.
        reading.base = block_of(Frame(frame.figures, filters=(*frame.filters, *frame.part)))
    shares.read_presence(reading)
    reading.use(*periods, *links.cues("that_period", "plain", "closer"))
    for read in _CONDITION_READERS:
        read(reading)
    wishes.figures = read_measures(reading, earlier)
    groups.read_counted(reading, wishes, has_figure=bool(frame.figures))
    if not frame.figures:
        groups.read_degree(reading, wishes)
    if not (wishes.figures or frame.figures) and (table := _only_table(reading)):
        wishes.figures.append(count_of(table))
    if not (wishes.figures or frame.figures):
        return None
    fact = reading.subject = sources_used(wishes.figures or frame.figures)[0]
    groups.read_divisor(reading, wishes, earlier, fact)
    compared = times.read_times(reading, periods, fact)
    read_negations(reading)
    groups.read_dimensions(reading, wishes, fact)
    groups.read_leftover_dimensions(reading, wishes, fact, is_new=not frame.figures)
    groups.read_order(reading, wishes)
    reading.choices = [replace(choice, required=True) for choice in reading.choices]
    new = _conditions(
        [choice for choice in reading.choices if choice.clause is Clause.FILTER], links
    )
    part = (
        []
        if times.compares_periods(reading) and not links.cues("rate")
        else _conditions(shares.numerator(reading, wishes, earlier), links)
    )
    if links.cues("plain"):
        frame = replace(frame, running=False, lag=0, share=None)
    frame = revising.with_figures(frame, wishes, links)
    frame = revising.with_dimensions(frame, wishes, links)
    frame = groups.read_descriptions(reading, frame)
    frame = revising.with_filters(frame, new, part, links)
    if times.compares_periods(reading):
        frame = times.with_comparison(frame, reading, compared, fact)
    frame = shares.with_percentage(frame, reading, bool(part), new)
    for cue in links.cues("running", "trend"):
        frame = times.with_series(frame, reading, cue, fact)
        frame = replace(frame, running=frame.running or cue.means("running"))
        reading.use(cue if frame.series else None)
    frame = revising.with_order(frame, wishes)
    if (wishes.ranks and not frame.dimensions) or (
        wishes.ranks and wishes.dimensions and not frame.within and wishes.limit
    ):
        return None
    tables = sources_used((*frame.filters, *frame.part, *frame.keys))
    return replace(
        frame, figures=tuple(refitted(f, tables, reading.knowledge) for f in frame.figures)
    )


def _only_table(reading: Reading) -> str | None:
    """What "the no-show rate" and "how many of them, by month" count."""
    links = reading.links
    if links.cues("rate", "share"):
        conditions = [c.options[0].meant[0] for c in reading.choices if c.clause is Clause.FILTER]
        return next(iter(sources_used(conditions)), None)
    counts = links.cues("count") or (reading.base and links.cues("series"))
    return (reading.base_subject or reading.subject) if counts and reading.is_linked else None


def _conditions(choices: list[Choice], links: Links) -> list[Expression]:
    """Values of one column are alternatives, since no row has two."""
    found: tuple[Expression, ...] = ()
    for choice in choices:
        parts = tuple(part for part in choice.options[0].meant if isinstance(part, Expression))
        found = revising.alongside(found, parts)
    return list(found)


def _unread(reading: Reading) -> list[Mention]:
    return [m for m in reading.links.mentions if m not in reading.used and _matters(m, reading)]


def _matters(mention: Mention, reading: Reading) -> bool:
    if isinstance(mention, Cue):
        return isinstance(mention, Term) or mention.means(
            *OPERATIONS,
            "average",
            "money",
            "units",
            "compute",
            "not",
            "both",
            "everything",
            "when",
            "common",
        )
    if isinstance(mention, Name):
        columns = [c for c in reading.focus.columns(mention) if c.part is not Part.KEY]
        return bool(columns) and mention.score >= STRONG and not mention.is_verb
    return isinstance(mention, Number | Period)


def _lists_rows(reading: Reading) -> bool:
    """ "List those customers" asks for rows, and for no figure."""
    asks = reading.links.cues("which", "who") or not reading.links.is_fragment
    named = [
        n for n in reading.free_names() if reading.focus.table(n) and reading.links.is_requested(n)
    ]
    shows = any(choice.clause is Clause.SHOW for choice in reading.choices)
    return bool(asks and named and not shows)
