"""How much of the last answer a question about figures keeps."""

import re
from collections.abc import Iterator
from dataclasses import replace

from rosesql.catalog.schema import Part
from rosesql.indexing import Knowledge
from rosesql.linking.lexicon import ANALYSIS
from rosesql.linking.links import Links
from rosesql.linking.mentions import Cue, Name, Text
from rosesql.rules.analysis.frame import Frame, frame_of
from rosesql.rules.analysis.phrases import OPERATIONS
from rosesql.rules.analysis.wishes import Wishes
from rosesql.rules.composing.pinning import picked_rows
from rosesql.rules.dependency import Dependency, Relation, lacks_an_object, refers_back
from rosesql.rules.evidence.choices import field
from rosesql.rules.evidence.clocks import times_in
from rosesql.rules.evidence.keys import RANKING
from rosesql.state.query import Field
from rosesql.state.tree import sources_used

_IN_PLACE_OF = ("instead of", "rather than", "in place of")
_EDITING = ("again", "also", "narrow", "plain", "back")
_BEFORE_A_COUNT = ("count", "sum", "share", "series", "high", "low", "change")
_RECASTING = frozenset("as express base use".split())
_RECASTS = re.compile(r"^count only\b|\b(it|that|this|them|each) as an? |^divide\b", re.I)
_SPLITS = ("breakdown", "split", "grouping")
_UNDOING = frozenset("remove drop no without lose".split())
_GOING_ON = frozenset("and now but same also then plus".split())


def without_the_replaced(links: Links, wishes: Wishes) -> Links:
    """Of "by year instead of region", only the year is asked for."""
    for cue, end in _replacements(links):
        for mention in links.within(cue.end, end):
            if isinstance(mention, Name):
                wishes.replaced += map(field, mention.columns)
                wishes.replaced += (Field(table, "") for table in mention.tables)
            elif isinstance(mention, Text):
                wishes.replaced += map(field, mention.places)
        again = Cue(cue.start, cue.end, cue.text, frozenset({"again"}))
        links = links.without((cue.end, end)).with_mentions([again])
    return links


def _replacements(links: Links) -> Iterator[tuple[Cue, int]]:
    """The words that introduce what is to go, and where that ends."""
    for cue in links.cues("remove"):
        if cue.text.lower() in _IN_PLACE_OF:
            yield cue, links.clause_end(cue.end - 1)
    for cue in links.cues("not"):
        rest = links.within(cue.end, links.clause_end(cue.start))
        is_a_group = links.cue_before(cue, "by", "each", reach=2) and cue.text.lower() == "not"
        if (
            is_a_group
            and all(isinstance(m, Name | Cue) or m.noun in ANALYSIS for m in rest)
            and links.is_fragment
        ):
            yield cue, links.clause_end(cue.start)
    words = [word.folded for word in links.question.words]
    for name in links.all(Name):
        opening, closing = (
            links.question.folded(max(name.start - 2, 0), name.start).split(),
            links.question.folded(name.end),
        )
        is_undone = closing in _SPLITS and not _UNDOING.isdisjoint(opening)
        if is_undone or (closing in ("together", "combined") and opening[-1:] == ["all"]):
            start = name.start - len(opening)
            yield Cue(start, name.start, " ".join(opening), frozenset({"remove"})), name.end + 1
    for at in (at for at, word in enumerate(words) if word in ("swap", "replace", "switch")):
        ends = [i for i in range(at + 2, len(words)) if words[i] in ("for", "with", "to")]
        if ends and links.within(at + 1, ends[0]) and links.within(ends[0] + 1, len(words)):
            yield Cue(at, at + 1, words[at], frozenset({"remove"})), ends[0]


def continued(
    links: Links, knowledge: Knowledge, given: Dependency
) -> tuple[Dependency, Frame | None]:
    """A fragment edits the whole frame. A whole question that points back keeps only its rows."""
    afresh = replace(given, relation=Relation.NEW), None
    if not given.turn or not (block := given.turn.plan.block):
        return afresh
    frame, varied = frame_of(block, knowledge.catalog), replace(given, relation=Relation.VARIES)
    names_a_figure, points_back = _names_a_figure(links), given.is_edited or _points_back(links)
    goes_on = links.question.folded(0) in _GOING_ON or bool(links.cues(*_EDITING))
    if not frame.figures:
        if not points_back and (given.relation is Relation.NEW or (names_a_figure and not goes_on)):
            return afresh
        picked = picked_rows(block, given.turn.plan, knowledge) if block.limit else None
        rows = Frame(filters=(picked,) if picked else frame.filters)
        return replace(given, relation=Relation.FOLLOWS), rows
    groups = [
        c for c in links.cues("each", "by", "series", *RANKING) if not lacks_an_object(c, links)
    ]
    if links.question.folded(0) in _RECASTING or _RECASTS.search(links.question.text):
        return varied, frame
    is_terse = links.is_fragment and (
        goes_on or not (groups or links.cues("sum", "average", "share"))
    )
    is_of_the_series = _only_operates_on(frame, links)
    if not names_a_figure or is_terse or is_of_the_series or links.cues("again", "also"):
        return varied, frame
    is_operation = links.cues(*OPERATIONS, "versus") and not links.cues("series")
    is_of_the_groups = frame.limit is not None or links.cues("possessive", "each")
    if points_back and (
        (is_operation and not groups)
        or (is_of_the_groups and not given.is_edited and (frame.limit or not groups))
    ):
        return varied, frame
    if points_back or goes_on:
        return varied, Frame(
            frame.figures, filters=frame.filters, part=frame.part if is_operation else ()
        )
    return afresh


def _only_operates_on(frame: Frame, links: Links) -> bool:
    """ "Show the change in visits", where visits over time are in view."""
    if not frame.series or times_in(links) or links.cues("money", "series"):
        return False
    counted = set(sources_used(frame.figures))
    are_in_view = all(name.tables and set(name.tables) <= counted for name in links.all(Name))
    return are_in_view and bool(links.cues("change", "running"))


def _points_back(links: Links) -> bool:
    zooms = links.cues("closer") and links.is_fragment
    return bool(zooms or links.cues("that_period")) or any(
        refers_back(c, links) for c in links.all(Cue)
    )


def _names_a_figure(links: Links) -> bool:
    money = [
        cue
        for cue in links.cues("money", "units", "earning")
        if not (cue.is_verb and links.is_fragment)
    ]
    rates = [
        c
        for c in links.cues("rate")
        if any(not isinstance(m, Cue) for m in links.within(c.start - 1, c.start))
    ]
    names = links.all(Name)
    return (
        bool(money or rates)
        or _names_a_measure(links)
        or any(_is_counted(name, links) for name in names)
    )


def _names_a_measure(links: Links) -> bool:
    names = links.all(Name)
    degrees = (scale for cue in links.cues("superlative") for scale in cue.scales[:1])
    if any(not scale.part for scale in degrees) and links.cues("each") and not links.is_fragment:
        return any(name.tables for name in names)
    is_a_bound = links.is_fragment and links.cues("above", "below", "at_least", "at_most")
    is_a_divisor = links.mentions and links.mentions[0] in links.cues("each")
    best = (c for n in names if not n.is_verb for c, score in n.columns.items() if score == n.score)
    return not (is_a_bound or is_a_divisor) and any(c.part is Part.MEASURE for c in best)


def _is_counted(name: Name, links: Links) -> bool:
    leads = name is links.mentions[0] and links.next_of(Cue, name) in links.cues("each", "by")
    is_summed = links.cue_before(name, *_BEFORE_A_COUNT, reach=2) or links.word_before(name) == "by"
    return bool(name.tables) and name.is_plural and bool(leads or is_summed)
