"""What shows only once a query has run: needed words that it does not use, and unknown values."""

import re

from rosesql.deciding.solver import Candidate
from rosesql.linking.lexicon import UNITS
from rosesql.linking.links import Links
from rosesql.linking.mentions import Cue, Loose, Mention, Name, Number, Period, Text
from rosesql.linking.names import STRONG
from rosesql.rules.evidence.choices import Clause
from rosesql.rules.gaps.gap import Gap, spanning
from rosesql.state.query import Field
from rosesql.state.tree import find

_FAR = 10
_SUMMING = re.compile(r"\b(totals?|sum|average|count|number of|how many|how much)\b", re.I)
_IS = re.compile(r"\b(is|are|was|were)( still| currently| now)?$")


def left_out(candidate: Candidate) -> list[Gap]:
    """The answer would be to another question, so a note that says so is not enough."""
    links = candidate.evidence.links
    gaps = [spanning(links, t, t) for t in links.all(Text) if _is_stored_nowhere(t, candidate)]
    for mention in candidate.unplaced:
        if head := _modified_by(mention, links):
            gaps.append(spanning(links, mention, head))
        elif _is_the_predicate(mention, links):
            gaps.append(spanning(links, mention, mention))
        elif isinstance(mention, Period) or (
            isinstance(mention, Cue) and mention.means("superlative", "comparative", "compute")
        ):
            computes = isinstance(mention, Cue) and mention.means("compute")
            gaps.append(spanning(links, mention, mention, is_unread=computes))
        elif _is_an_unconverted_unit(mention, candidate) or _is_a_lost_group(mention, links):
            gaps.append(spanning(links, mention, mention, is_unread=True))
    if not gaps and _changes_nothing(candidate):
        gaps.append(Gap(0, len(links.question.words), links.question.text, is_unread=True))
    return gaps


def _changes_nothing(candidate: Candidate) -> bool:
    """The last answer again, to words that ask for something else, would pass for a new one."""
    links, base = candidate.evidence.links, candidate.evidence.dependency.base
    if not base or base.state.query != candidate.turn.state.query or not links.is_fragment:
        return False
    stated = any(isinstance(m, Text | Period | Number) for m in links.mentions)
    unplaced = [m for m in candidate.unplaced if not isinstance(m, Name)]
    return bool(unplaced or (not stated and links.cues("by", "also", "descending")))


def _is_the_predicate(mention: Mention, links: Links) -> bool:
    """Without "open", "how many are still open?" counts them all. "Are listed" says nothing."""
    if not isinstance(mention, Loose | Name) or links.after(mention) or not links.before(mention):
        return False
    before = links.question.folded(max(mention.start - 2, 0), mention.start)
    is_vacuous = mention.is_verb and not mention.noun.startswith("un")
    is_a_thing = isinstance(mention, Name) and mention.score >= STRONG
    return bool(_IS.search(before)) and not (is_vacuous or is_a_thing or mention.is_plural)


def _is_a_lost_group(mention: Mention, links: Links) -> bool:
    if not isinstance(mention, Name) or mention.score < STRONG or mention.is_verb:
        return False
    if not _SUMMING.search(links.question.text):
        return False
    cue = links.cue_before(mention, "by", "each")
    is_passive = cue is not None and links.word_before(cue).endswith(("ed", "en"))
    return (
        cue is not None
        and cue.noun in ("by", "per")
        and cue.end == mention.start
        and not is_passive
    )


def _is_an_unconverted_unit(mention: Mention, candidate: Candidate) -> bool:
    """ "Over two hours", where every row holds more than 2 of whatever is stored."""
    evidence = candidate.evidence
    for choice in evidence.of(Clause.FILTER) if mention.noun in UNITS else ():
        number, fields = choice.mention, find(Field, choice.options[0].meant)
        if isinstance(number, Number) and number.end == mention.start and fields:
            column = evidence.knowledge.catalog[fields[0].source].column(fields[0].column)
            stored = evidence.knowledge.values.of(column) if column else ()
            sizes = [value for value in stored if isinstance(value, int | float) and value]
            return bool(sizes) and not min(sizes) / _FAR <= number.value <= max(sizes) * _FAR
    return False


def _modified_by(mention: Mention, links: Links) -> Name | None:
    """The "code" of "status code", where the only code is of something else."""
    head = links.next_of(Name, mention)
    if not head or head.start != mention.end or head.tables or head.is_verb:
        return None
    is_a_noun = not mention.is_verb and not mention.is_plural
    is_a_word = isinstance(mention, Loose) or (isinstance(mention, Name) and not mention.tables)
    return head if is_a_noun and is_a_word and mention.start else None


def _is_stored_nowhere(text: Text, candidate: Candidate) -> bool:
    """A name that is not stored, and for which the question gives no column either."""
    evidence, links = candidate.evidence, candidate.evidence.links
    if text.places or text in candidate.unplaced:
        return not text.places
    guessed = any(c.mention is text and c.assumed for c in evidence.of(Clause.FILTER))
    result = candidate.result
    finds_nothing = not result or not any(cell for row in result.rows for cell in row)
    is_excluded = links.cue_before(text, "not", reach=4) is not None
    base = evidence.dependency.base
    tested = [
        f for c in evidence.choices if c.mention is text for f in find(Field, c.options[0].meant)
    ]
    is_carried = base and links.is_fragment and not base.filtered.isdisjoint(tested)
    is_unplaced = guessed or _follows_what_is_wanted(text, links)
    return is_unplaced and (finds_nothing or is_excluded) and not is_carried


def _follows_what_is_wanted(text: Text, links: Links) -> bool:
    """ "The founder of Acme" does not say that Acme is a founder."""
    names = [mention for mention in links.before(text) if isinstance(mention, Name)]
    if not names or any(name.tables for name in names):
        return False
    leads_to = not {"of", "for", "to"}.isdisjoint(links.words_between(names[0], text)[-2:])
    return leads_to and links.is_requested(names[0]) and not links.cues("count")
