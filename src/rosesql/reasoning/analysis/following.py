"""How much of the last answer a question about figures keeps."""

from dataclasses import replace

from rosesql.catalog.schema import Part
from rosesql.indexing import Knowledge
from rosesql.reasoning.analysis.frame import Frame, frame_of
from rosesql.reasoning.analysis.wishes import Wishes
from rosesql.reasoning.composing.pinning import picked_rows
from rosesql.reasoning.dependency import Dependency, Relation, lacks_an_object, refers_back
from rosesql.reasoning.evidence.choices import field
from rosesql.reasoning.evidence.keys import RANKING
from rosesql.reasoning.linking.links import Links
from rosesql.reasoning.linking.mentions import Cue, Name, Text
from rosesql.state.query import Field

_IN_PLACE_OF = ("instead of", "rather than", "in place of")
_GOING_ON = frozenset("and now but same also then plus".split())


def without_the_replaced(links: Links, wishes: Wishes) -> Links:
    """Of "by year instead of region", only the year is asked for."""
    for cue in (cue for cue in links.cues("remove") if cue.text.lower() in _IN_PLACE_OF):
        end = links.clause_end(cue.end - 1)
        for mention in links.within(cue.end, end):
            if isinstance(mention, Name):
                wishes.replaced += map(field, mention.columns)
                wishes.replaced += (Field(table, "") for table in mention.tables)
            elif isinstance(mention, Text):
                wishes.replaced += map(field, mention.places)
        again = Cue(cue.start, cue.end, cue.text, frozenset({"again"}))
        links = links.without((cue.start, end)).with_mentions([again])
    return links


def continued(
    links: Links, knowledge: Knowledge, given: Dependency
) -> tuple[Dependency, Frame | None]:
    """A fragment edits the whole frame. A whole question that points back keeps only its rows."""
    block = given.turn.plan.block if given.turn else None
    if not given.turn or not block:
        return replace(given, relation=Relation.NEW), None
    frame = frame_of(block, knowledge.catalog)
    names_a_figure, groups = (
        _names_a_figure(links),
        [
            cue
            for cue in links.cues("each", "by", "series", *RANKING)
            if not lacks_an_object(cue, links)
        ],
    )
    points_back = any(refers_back(cue, links) for cue in links.all(Cue))
    points_back = points_back or (bool(links.cues("that_period", "closer")) and links.is_fragment)
    points_back = points_back or bool(links.cues("that_period")) or given.is_edited
    goes_on = links.question.folded(0) in _GOING_ON or links.cues(
        "again", "also", "narrow", "plain"
    )
    is_operation = links.cues("share", "change", "fall", "earlier", "running", "versus")
    if not frame.figures:
        if not points_back and (given.relation is Relation.NEW or (names_a_figure and not goes_on)):
            return replace(given, relation=Relation.NEW), None
        picked = picked_rows(block, given.turn.plan, knowledge) if block.limit else None
        return replace(given, relation=Relation.FOLLOWS), Frame(
            filters=(picked,) if picked else frame.filters
        )
    if not names_a_figure or (goes_on and (links.is_fragment or links.cues("again", "also"))):
        return replace(given, relation=Relation.VARIES), frame
    if points_back and (
        (is_operation and not groups)
        or frame.limit is not None
        or (links.cues("possessive") and frame.dimensions)
    ):
        return replace(given, relation=Relation.VARIES), frame
    if (
        points_back
        or goes_on
        or (links.is_fragment and not groups and given.relation is not Relation.NEW)
    ):
        kept = Frame(frame.figures, filters=frame.filters, part=frame.part if is_operation else ())
        return replace(given, relation=Relation.VARIES), kept
    return replace(given, relation=Relation.NEW), None


def _names_a_figure(links: Links) -> bool:
    def is_measure(name: Name) -> bool:
        best = (c for c, score in name.columns.items() if score == name.score)
        return not name.is_verb and any(column.part is Part.MEASURE for column in best)

    names = links.all(Name)
    counted = (
        name
        for name in names
        if name.tables
        and name.is_plural
        and (
            links.cue_before(
                name, "count", "sum", "share", "series", "high", "low", "change", reach=2
            )
            or (links.word_before(name) == "by")
            or (name is links.mentions[0] and links.next_of(Cue, name) in links.cues("each", "by"))
        )
    )
    is_bound = any(c.means("above", "below", "at_least", "at_most") for c in links.all(Cue))
    is_a_degree = (
        any(not scale.part for cue in links.cues("superlative") for scale in cue.scales[:1])
        and not links.is_fragment
    )
    is_a_degree = is_a_degree and bool(links.cues("each")) and any(name.tables for name in names)
    is_measured = is_a_degree or (
        any(map(is_measure, names)) and not (is_bound and links.is_fragment)
    )
    rates = [
        c
        for c in links.cues("rate")
        if any(not isinstance(m, Cue) for m in links.within(c.start - 1, c.start))
    ]
    per = [cue for cue in links.cues("each") if cue is links.mentions[0]]
    return bool(
        links.cues("money", "units", "earning")
        or rates
        or any(counted)
        or (is_measured and not per)
    )
