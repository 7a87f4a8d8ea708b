"""Reads a question about figures as typed operations on the last answer, or on none."""

from dataclasses import replace

from rosesql.catalog.schema import Part
from rosesql.indexing import Knowledge
from rosesql.linking.links import Links
from rosesql.linking.mentions import Cue, Loose, Mention, Name, Number, Period, Term, Text
from rosesql.linking.names import STRONG
from rosesql.rules.analysis.amounts import with_amounts
from rosesql.rules.analysis.conversions import wanted_unit
from rosesql.rules.analysis.following import continued, without_the_replaced
from rosesql.rules.analysis.frame import Frame, block_of
from rosesql.rules.analysis.measures import WORTH
from rosesql.rules.analysis.phrases import OPERATIONS, mark_phrases
from rosesql.rules.analysis.reader import read_frame
from rosesql.rules.analysis.wishes import Wishes
from rosesql.rules.dependency import Dependency, Relation
from rosesql.rules.evidence import Analysis, Evidence, evidence_of
from rosesql.rules.evidence.choices import Clause, field
from rosesql.rules.evidence.clocks import times_in
from rosesql.rules.evidence.keys import RANKING
from rosesql.rules.evidence.lapses import lapse_in
from rosesql.rules.evidence.reading import Reading
from rosesql.rules.evidence.units import is_only_a_unit
from rosesql.state.operations import has_operations
from rosesql.state.query import Aggregate, Formula
from rosesql.state.tree import aggregates, find, sources_used
from rosesql.turns.history import Plan

_UNITS_OF_TIME = ("second", "minute", "hour", "day")
_SUMMARIES = ("count", "sum", "average", "how_much")
_EDITING = ("each", "by", "again", "narrow", "remove", "sort")
_NEEDED = (
    *OPERATIONS,
    "average",
    "money",
    "units",
    "compute",
    "not",
    "both",
    "everything",
    "when",
    "where",
    "common",
)


def asks_for_an_operation(links: Links) -> bool:
    return bool(mark_phrases(links).cues(*OPERATIONS, "versus", "plain", "net", "gross"))


def goes_on(links: Links, last: Plan) -> bool:
    """Whether a fragment such as "just the best in each" edits an analysis."""
    edits = links.all(Number) or (
        links.cues(*RANKING, "each", "by", "sort", "narrow") and not links.cues("pleasantry")
    )
    return _is_analysis(last) and bool(edits)


def read_analysis(links: Links, knowledge: Knowledge, dependency: Dependency) -> Evidence | None:
    """None where the question is not of this kind, and is left to the general readers."""
    links, wishes = mark_phrases(links), Wishes()
    is_asked_for = _is_asked_for(links)
    if lapse_in(links) or not (is_asked_for or _may_go_on(links, dependency)):
        return None
    links = without_the_replaced(links, wishes)
    dependency, earlier = continued(links, knowledge, dependency)
    links = with_amounts(Reading(links, knowledge, dependency), earlier)
    reading = Reading(links, knowledge, dependency)
    if not (frame := read_frame(reading, wishes, earlier)):
        return None
    block = block_of(frame, dependency.base.plan.must_match if dependency.base else ())
    tables = sources_used(block, nested=True)
    unread = tuple(
        m for m in links.mentions if m not in reading.used and _matters(m, reading, tables)
    )
    operates = any(cue in reading.used for cue in links.cues(*OPERATIONS))
    # The general readers would drop a rate or a share without a word.
    operates = operates or bool(unread and earlier and links.is_fragment and earlier.is_derived)
    if not operates and (unread or _lists_rows(reading) or _is_of_single_rows(frame, reading)):
        return None
    if not (is_asked_for or earlier or times_in(links)):
        return None
    reading.is_linked = True
    analysis = Analysis(block, tuple(reading.choices), unread)
    return replace(evidence_of(reading, dependency, ()), analysis=analysis)


def _is_asked_for(links: Links) -> bool:
    ranks_within = links.cues(*RANKING) and links.cues("each")
    divides = any(cue.noun in ("per", "divided") for cue in links.cues("each", "compute"))
    is_dated = times_in(links) and (links.cues("versus", "sum", "each") or links.cues("by"))
    asks = links.cues(*OPERATIONS, "money", "units", "net", "earning")
    asks = [cue for cue in asks if not is_only_a_unit(cue, links)]
    asks = asks or (links.cues("average", "sum") if wanted_unit(links) else [])
    asks = asks or (links.cues("by") if _takes_the_first_few(links) else [])
    bounds_a_total = links.cues("above", "below", "at_least", "at_most") and (
        links.cues("sum") or "overall" in links.question.text
    )
    asks = asks or [cue for cue in links.cues("average") if _is_of_a_worth(cue, links)]
    return bool(
        asks or (bounds_a_total and links.all(Number)) or ranks_within or divides or is_dated
    )


def _takes_the_first_few(links: Links) -> bool:
    """The "top 3 members by amount" are ranked by their totals, and not by single rows."""
    return any(links.touch(c, n) for c in links.cues("high") for n in links.all(Number))


def _is_of_a_worth(cue: Cue, links: Links) -> bool:
    """As in "average order value"."""
    name = links.next_of(Name, cue)
    return bool(name and name.tables and links.question.folded(name.end).rstrip("s") in WORTH)


def _may_go_on(links: Links, dependency: Dependency) -> bool:
    """Whether the last answer was a figure, and this is no request for something else."""
    plan = dependency.turn.plan if dependency.turn else None
    if (
        not plan
        or not plan.block
        or (dependency.relation is Relation.NEW and _describes_rows(links))
    ):
        return False
    is_a_series = bool(plan.block.groups) and aggregates(plan.block.shown)
    if _asks_for_a_description(links) or (_is_a_plain_grouping(plan) and _asks_for_names(links)):
        return False
    only_names = not aggregates(plan.block.shown) and _is_a_plain_grouping(plan)
    if only_names and not plan.is_analysis and not times_in(links) and not links.cues("each"):
        return False
    if _is_analysis(plan) or (is_a_series and links.all(Number) and not links.all(Name)):
        asks_for_rows = not links.is_fragment and links.all(Name) and not times_in(links)
        return not asks_for_rows or bool(links.cues(*_SUMMARIES, *RANKING, *_EDITING))
    is_an_edit = (links.is_fragment or links.cues("again", "remove", "by")) and not links.cues(
        "also", "pronoun", "possessive", "pointer"
    )
    return bool(
        is_an_edit
        and bool(plan.block.groups)
        and aggregates((*plan.block.shown, *plan.block.order))
    )


def _describes_rows(links: Links) -> bool:
    """ "Agents with a rate over 30" is a question of its own, though it has no verb."""
    head = links.mentions[0] if links.mentions else None
    if not isinstance(head, Name) or head.start or not (head.tables and head.is_plural):
        return False
    edits = links.cues(*_EDITING, *_SUMMARIES, *RANKING, "also", "not")
    return not edits and bool(links.all(Number) or links.all(Period) or links.all(Text))


def _is_a_plain_grouping(plan: Plan) -> bool:
    return not has_operations(plan.query) and not find(Formula, plan.query)


def _asks_for_a_description(links: Links) -> bool:
    """As in "the emails of those", and "the latest invoice date"."""
    return any(
        links.is_requested(name)
        and (
            links.question.folded(name.end) == "of"
            or (name.noun == "date" and links.cue_before(name, "superlative", "adjective"))
        )
        and not (name.tables or any(column.part is Part.MEASURE for column in name.columns))
        for name in links.all(Name)
    )


def _asks_for_names(links: Links) -> bool:
    """ "Which has the most?" does not want the table again."""
    picks = links.cues("which", "who") and not links.cues("each") and not times_in(links)
    return bool(picks and not (bool(links.cues(*RANKING)) and bool(links.all(Number))))


def _is_analysis(plan: Plan) -> bool:
    return plan.is_analysis or has_operations(plan.query)


def _matters(mention: Mention, reading: Reading, tables: list[str]) -> bool:
    if isinstance(mention, Cue):
        is_a_clause = mention.means("when", "where") and bool(reading.links.before(mention))
        return isinstance(mention, Term) or (mention.means(*_NEEDED) and not is_a_clause)
    if isinstance(mention, Loose | Name) and mention.noun in _UNITS_OF_TIME:
        return any(
            isinstance(m, Number) and m.end == mention.start
            for m in reading.links.before(mention, 1)
        )
    if table := reading.focus.table(mention):
        describes = any(
            isinstance(m, Text) and m.end == mention.start for m in reading.links.before(mention, 1)
        )
        is_asked = (
            not describes
            and reading.links.is_requested(mention)
            and mention.is_plural
            and not mention.is_verb
        )
        return is_asked and table not in tables and bool(reading.catalog[table].labels)
    if isinstance(mention, Name):
        columns = reading.focus.columns(mention)
        is_wanted = reading.links.is_requested(mention) and not reading.links.is_fragment
        is_clear = mention.score >= STRONG and any(c.part is not Part.KEY for c in columns)
        return (
            bool(columns)
            and not mention.is_verb
            and (is_clear or (is_wanted and mention.score >= STRONG))
        )
    return isinstance(mention, Number | Period)


def _lists_rows(reading: Reading) -> bool:
    """ "List those customers" asks for rows, and for no figure."""
    asks = reading.links.cues("which", "who") or not reading.links.is_fragment
    named = [
        n for n in reading.free_names() if reading.focus.table(n) and reading.links.is_requested(n)
    ]
    shows = any(choice.clause is Clause.SHOW for choice in reading.choices)
    return bool(asks and named and not shows and not reading.links.cues(*RANKING))


def _is_of_single_rows(frame: Frame, reading: Reading) -> bool:
    """Whether each group is one row of the table that is measured, so that nothing adds up."""
    tables = sources_used(frame.figures)
    identity = reading.catalog[tables[0]].identity
    is_own = len(tables) == 1 and bool(identity) and all(field(c) in frame.keys for c in identity)
    return is_own and not frame.within and all(isinstance(f, Aggregate) for f in frame.figures)
