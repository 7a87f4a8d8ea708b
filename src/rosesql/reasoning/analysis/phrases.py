"""Marks the phrases that ask for an operation, where they name nothing in the database."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from rosesql.catalog.schema import Holds, Part
from rosesql.reasoning.lexicon import ANALYSIS
from rosesql.reasoning.linking.links import Links
from rosesql.reasoning.linking.mentions import Cue, Loose, Mention, Name, Number, Period, Term, Text
from rosesql.reasoning.linking.names import STRONG

OPERATIONS = ("share", "change", "fall", "running", "earlier", "series", "trend", "rate", "ratio")

_LONGEST = 7
_EXACT = 0.97
_FAINT = 0.7
_SELLING = ("sell", "sold", "selling")
_BEFORE_A_GRAIN = frozenset("by per each every which what to and into a".split())
_TAKING_OUT = frozenset("take leave strip filter keep".split())
_WEAK = ("idle", "closer", "plain")


@dataclass(frozen=True, eq=False)
class Phrase(Cue):
    unit: str = field(default="", kw_only=True)


def mark_phrases(links: Links) -> Links:
    question, start = links.question, 0
    found: list[Mention] = list(_taken_out(links))
    while start < len(question.words):
        ends = range(min(start + _LONGEST, links.clause_end(start)), start, -1)
        phrase = next(filter(None, (_phrase(links, start, end) for end in ends)), None)
        found += [phrase] if phrase else []
        start = phrase.end if phrase else start + 1
    idle = ((m.start, m.end) for m in found if isinstance(m, Phrase) and m.means("idle"))
    return links.with_mentions(found).without(*idle)


def _phrase(links: Links, start: int, end: int) -> Phrase | None:
    question = links.question
    meaning, unit = ANALYSIS.get(question.folded(start, end), ("", ""))
    if not meaning or not links.spent.isdisjoint(range(start, end)):
        return None
    others, before = links.within(start, end), question.folded(start - 1)
    if meaning == "earlier" and before == "same":
        return None
    if meaning == "series" and question.folded(start, end).split()[-1] in (unit, f"{unit}s"):
        is_ranked = any(isinstance(m, Cue | Number) for m in links.within(start - 1, start))
        is_of_a_date = any(isinstance(m, Name) for m in links.within(start - 1, start))
        is_of_a_date = is_of_a_date and question.folded(start - 2) in _BEFORE_A_GRAIN
        if not (end - start > 2 or before in _BEFORE_A_GRAIN or is_ranked or is_of_a_date):
            return None
    if any(_outranks(other, meaning, start, end) for other in others):
        return None
    return Phrase(start, end, question.written(start, end), frozenset({meaning}), unit=unit)


def _outranks(other: Mention, meaning: str, start: int, end: int) -> bool:
    reaches_out = other.start < start or other.end > end
    if meaning in _WEAK:
        is_faint = isinstance(other, Name) and other.score < STRONG and not reaches_out
        is_faint = is_faint and (
            meaning == "closer" or other.score < _FAINT or other.noun in _SELLING
        )
        return not (isinstance(other, Loose) or is_faint or (end - start > 1 and not reaches_out))
    if isinstance(other, Name):
        best = [column for column, score in other.columns.items() if score == other.score]
        if meaning in ("series", "earlier") and all(c.holds is Holds.DATE for c in best) and best:
            return False
        if meaning == "units" and not any(column.part is Part.MEASURE for column in best):
            return bool(other.tables)
        is_whole = other.length == end - start and other.score >= _EXACT
        return is_whole or (reaches_out and other.score >= STRONG)
    if isinstance(other, Text):
        return bool(other.places) and other.exact and other.length >= end - start
    return isinstance(other, Term) or (isinstance(other, Period) and meaning != "earlier")


def _taken_out(links: Links) -> Iterator[Cue]:
    """ "Take Norway out"."""
    said = [word.folded for word in links.question.words]
    for start, word in enumerate(said):
        if (
            word in _TAKING_OUT
            and "out" in said[start + 1 : min(start + 6, links.clause_end(start))]
        ):
            yield Cue(start, start + 1, word, frozenset({"not"}))
