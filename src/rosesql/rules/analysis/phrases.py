"""Marks the phrases that ask for an operation, where they name nothing in the database."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from rosesql.catalog.names import singular, words
from rosesql.catalog.schema import Holds, Part
from rosesql.linking.lexicon import ANALYSIS, CURRENCIES
from rosesql.linking.links import Links
from rosesql.linking.mentions import Cue, Mention, Name, Number, Period, Term, Text
from rosesql.linking.names import STRONG
from rosesql.rules.evidence.clocks import times_in

OPERATIONS = ("share", "change", "fall", "running", "earlier", "series", "trend", "rate", "ratio")

_LONGEST = 7
_EXACT = 0.97
_FAINT = 0.7
_SELLING = ("sell", "sold", "selling")
_BEFORE_A_GRAIN = frozenset("by per each every which what to and into a".split())
_BEST = ("best", "top", "worst", "biggest")
_TAKING_OUT = frozenset("take leave strip filter keep".split())
_WEAK = ("idle", "closer", "plain")


@dataclass(frozen=True, eq=False)
class Phrase(Cue):
    unit: str = field(default="", kw_only=True)


def mark_phrases(links: Links) -> Links:
    links, start = links.with_mentions(list(_idioms(links))), 0
    while start < len(links.question.words):
        ends = range(min(start + _LONGEST, links.clause_end(start)), start, -1)
        phrase = next(filter(None, (_phrase(links, start, end) for end in ends)), None)
        links = links.with_mentions([phrase]) if phrase else links
        start = phrase.end if phrase else start + 1
    links = links.without(*((cue.start, cue.end) for cue in links.cues("idle")))
    return links.without(*_without_effect(links))


def _without_effect(links: Links) -> Iterator[tuple[int, int]]:
    """ "Of the total", "don't count" and "whatever the status" name no figure and no group."""
    for mention in links.mentions:
        before = links.word_before(mention)
        is_whole = mention.noun == "total" and bool(
            links.cue_before(mention, "share", "that_period", reach=3)
        )
        is_whole = is_whole and not any(m.start == mention.end for m in links.after(mention, 1))
        is_any = (
            isinstance(mention, Name)
            and not mention.tables
            and (
                before == "any"
                or links.question.folded(mention.start - 2, mention.start).split()[:1]
                in (["whatever"], ["regardless"])
            )
        )
        if (
            is_whole
            or (mention.noun == "count" and before in ("t", "not", "only", "just"))
            or (is_any and not links.cues("share"))
            or mention.noun == "whatever"
        ):
            yield mention.start, mention.end


def _phrase(links: Links, start: int, end: int) -> Phrase | None:
    question = links.question
    meaning, unit = ANALYSIS.get(question.folded(start, end), ("", ""))
    if not meaning or not links.spent.isdisjoint(range(start, end)):
        return None
    others, before = links.within(start, end), question.folded(start - 1)
    if meaning == "units" and question.folded(start).startswith("sell") and before not in _BEST:
        meaning = "idle"
    if meaning == "rate" and not {"do", "does", "did"}.isdisjoint(
        question.folded(0, start).split()
    ):
        return None  # "Which films did she rate?"
    if end == start + 1 and meaning in ("share", "ratio") and _is_stored(links, start):
        return None
    if meaning == "share" and question.folded(end - 1, end + 1) in ("for each", "for every"):
        return None  # "Accounts for each owner".
    if meaning == "series" and _names_one_period(links, start, end):
        return None
    if meaning == "running" and before in ("still", "currently", "are", "is", "were"):
        return None
    if meaning == "earlier" and before == "same":
        return None
    if meaning == "series" and question.folded(start, end).split()[-1] in (unit, f"{unit}s"):
        is_ranked = any(isinstance(m, Cue | Number) for m in links.within(start - 1, start))
        is_of_a_date = any(isinstance(m, Name) for m in links.within(start - 1, start))
        is_of_a_date = is_of_a_date and question.folded(start - 2) in _BEFORE_A_GRAIN
        if not (end - start > 2 or before in _BEFORE_A_GRAIN or is_ranked or is_of_a_date):
            return None
    if any(_outranks(other, meaning, range(start, end), links) for other in others):
        return None
    return Phrase(start, end, question.written(start, end), frozenset({meaning}), unit=unit)


def _names_one_period(links: Links, start: int, end: int) -> bool:
    """ "After year 2005" and "in what year did it open?" ask for no series."""
    said = links.question.folded
    is_numbered = (
        said(start, end) == "year"
        and said(end).isdigit()
        and said(start - 1) not in _BEFORE_A_GRAIN
    )
    return is_numbered or (
        said(start - 1) in ("what", "which") and said(end, end + 2) in ("did it", "was it")
    )


def _is_stored(links: Links, at: int) -> bool:
    """ "The smallest share", where a column is called market_share."""
    said = links.question.folded
    if said(at + 1) == "of" or said(at - 1) in ("a", "as", "in", "what"):
        return False
    columns = (c for m in links.within(at, at + 1) if isinstance(m, Name) for c in m.columns)
    return any(c.part is Part.MEASURE and singular(said(at)) in words(c.name) for c in columns)


def _outranks(other: Mention, meaning: str, span: range, links: Links) -> bool:
    reaches_out = other.start < span.start or other.end > span.stop
    if isinstance(other, Text):
        is_named = links.question.is_marked(other.start) or (other.certain and other.length > 1)
        return bool(other.places) and is_named and other.length >= len(span)
    if isinstance(other, Name):
        spelled = {w[:3] for c in other.columns for w in words(c.name)} | {
            w[:3] for t in other.tables for w in words(t)
        }
        is_part_of_it = links.question.folded(span.start)[:3] in spelled
        return (is_part_of_it or not reaches_out) and _name_outranks(
            other, meaning, len(span), reaches_out
        )
    if isinstance(other, Cue) and meaning in _WEAK:
        return len(span) == 1 or reaches_out
    is_a_value = isinstance(other, Period) or (isinstance(other, Number) and meaning in _WEAK)
    return isinstance(other, Term) or (is_a_value and meaning != "earlier")


def _name_outranks(name: Name, meaning: str, length: int, reaches_out: bool) -> bool:
    best = [column for column, score in name.columns.items() if score == name.score]
    if meaning in ("series", "earlier") and best and all(c.holds is Holds.DATE for c in best):
        return False
    if (
        meaning == "series"
        and best
        and all(c.part is Part.TIME for c in best)
        and name.noun != "year"
    ):
        return False
    if meaning == "units" and name.score < STRONG and not name.tables:
        return False
    if meaning == "units" and not any(column.part is Part.MEASURE for column in best):
        return bool(name.tables) and name.score >= STRONG
    if meaning in ("idle", "earning") and length == 1:
        if name.noun in CURRENCIES:
            return any(name.noun in map(singular, words(c.name)) for c in best)
        is_measure = any(column.part is Part.MEASURE for column in best) and name.score > _FAINT
        return name.score >= STRONG or (is_measure and name.noun not in _SELLING)
    return (name.length == length and name.score >= _EXACT) or (
        reaches_out and name.score >= STRONG
    )


def _idioms(links: Links) -> Iterator[Cue]:
    """ "Take Norway out", and "who is number one?"."""
    said = [word.folded for word in links.question.words]
    for start, word in enumerate(said):
        if word == "minus" and _stands_between_periods(start, links):
            yield Phrase(start, start + 1, word, frozenset({"change"}))
        if (
            word == "value"
            and said[start - 1 : start] == ["by"]
            and not links.within(start, start + 1)
        ):
            yield Cue(start - 1, start + 1, "by value", frozenset({"money"}))
        if word == "number" and said[start + 1 : start + 2] in (["one"], ["1"]):
            yield Cue(start, start + 2, "number one", frozenset({"high"}))
        if (
            word in _TAKING_OUT
            and "out" in said[start + 1 : min(start + 6, links.clause_end(start))]
        ):
            yield Cue(start, start + 1, word, frozenset({"not"}))


def _stands_between_periods(at: int, links: Links) -> bool:
    """A change is the later less the earlier, so the other way round is not one."""
    times = times_in(links)
    sides = [m for m in times if m.end == at] + [m for m in times if at < m.start <= at + 4]
    starts = [str(m.first if isinstance(m, Period) else m.value) for m in sides]
    return len(starts) == 2 and starts[0] > starts[1]
