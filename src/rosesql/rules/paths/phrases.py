"""Finds "under Ada", "Ada's followers" and "who does Ada follow" among a question's words."""

from collections.abc import Iterator
from dataclasses import dataclass

from rosesql.catalog.names import singular, words
from rosesql.catalog.schema import Part
from rosesql.linking.lexicon import PATHS
from rosesql.linking.links import Links
from rosesql.linking.mentions import Cue, Mention, Name, Text
from rosesql.rules.dependency import refers_back
from rosesql.rules.paths.ties import Tie

Span = tuple[int, int]
_LONGEST_PHRASE = 5
_ARTICLES = frozenset("the a an all any".split())
_BEFORE_A_NAME = frozenset("in from named called".split())
_AUXILIARIES = frozenset("is are was were been being has have had also not".split())
_POSSESSIVES = frozenset("s their her his its".split())
_HAVING = frozenset("has have had".split())


@dataclass(frozen=True)
class Phrase:
    tie: Tie
    wanted: str
    """The end of the tie whose rows are asked about."""
    word: int
    is_noun: bool
    names: tuple[Mention, ...]
    """What stands for the rows at the other end."""
    span: Span


def spans_of(links: Links, kind: str) -> list[Span]:
    """Where the phrases of this kind stand, unless their words are a stored value."""
    question, found = links.question, list[Span]()
    for start, end in sorted(question.spans(_LONGEST_PHRASE), key=lambda s: s[0] - s[1]):
        if question.folded(start, end) in PATHS[kind] and links.spent.isdisjoint(range(start, end)):
            is_taken = any(start < last and first < end for first, last in found)
            is_value = any(isinstance(m, Text) and m.certain for m in links.within(start, end))
            found += [] if is_taken or is_value else [(start, end)]
    return found


def free_words(links: Links) -> Iterator[tuple[int, str]]:
    for index, word in enumerate(links.question.words):
        is_stored = any(_is_stored(m, word.folded) for m in links.within(index, index + 1))
        if index not in links.spent and not is_stored:
            yield index, word.folded


def _is_stored(mention: Mention, word: str) -> bool:
    """A value, or a column that holds the figure itself, as `followers` may."""
    if isinstance(mention, Name):
        columns = (column for column in mention.columns if column.part is not Part.KEY)
        return any(word in words(column.name) for column in columns)
    return isinstance(mention, Text) and mention.certain


def phrases_at(links: Links, index: int, tie: Tie) -> Iterator[Phrase]:
    """The likeliest first."""
    said = links.question.folded(index)
    at = step(links, index, 1)
    link = links.question.folded(at)

    def phrase(wanted: str, is_noun: bool, names: tuple[Mention, ...]) -> Iterator[Phrase]:
        if names:
            span = min(index, names[0].start), max(index + 1, names[-1].end)
            yield Phrase(tie, wanted, index, is_noun, names, span)

    if upper := tie.upper:
        for kind, wanted in (("upward", upper), ("downward", tie.across(upper))):
            if said in PATHS[kind]:
                yield from phrase(wanted, False, _names_from(links, at, tie))
    before = step(links, index, -1)
    if end := tie.end_called(said):
        owner = _names_until(links, before - (links.question.folded(before) == "s"), tie)
        if links.question.folded(before) in _POSSESSIVES:
            yield from phrase(end, True, owner)
        if link in ("of", "for", "under") or (
            link in ("do", "does", "did") and _ends_in_have(links)
        ):
            yield from phrase(end, True, _names_from(links, at + 1, tie))
    if doer := doer_at(links, index, tie):
        has_preposition = link in ("by", "to", "on", "with")
        wanted = tie.across(doer) if link == "by" else doer
        yield from phrase(wanted, False, _names_from(links, at + has_preposition, tie))
        while links.question.folded(before) in _AUXILIARIES:
            before = step(links, before, -1)
        if links.question.folded(before) != "s":
            yield from phrase(tie.across(wanted), False, _names_until(links, before, tie))


def doer_at(links: Links, index: int, tie: Tie) -> str | None:
    """If the word is a verb here, as "flights" is not in "how many flights to Oslo?"."""
    said, at = links.question.folded(index), step(links, index, -1)
    if not (doer := tie.end_doing(said)):
        return None
    if said.endswith(("ed", "ing")) and links.question.folded(at) in _AUXILIARIES:
        return doer
    before = links.question.folded(at)
    is_bare = singular(said) == said
    has_subject = (
        before in ("who", "that", "not", "t")
        or (before in ("many", "which") and is_bare and links.question.folded(index + 1) != "to")
        or is_anybody(links, at, tie)
        or before in PATHS["earlier_rows"] - _POSSESSIVES
    )
    asks_for_rows = any(
        links.question.folded(i) in ("who", "whom", "do", "does", "did")
        or is_anybody(links, i, tie)
        for i in range(at)
    )
    follows_a_value = any(not isinstance(m, Cue | Name) for m in links.within(at, at + 1))
    return doer if has_subject or (asks_for_rows and follows_a_value) else None


def is_anybody(links: Links, index: int, tie: Tie) -> bool:
    """Whether the word stands for any row of the table."""
    names = (mention for mention in links.within(index, index + 1) if isinstance(mention, Name))
    is_rows = any(
        tie.rows in name.tables and tie.edges not in {*name.tables} - {tie.rows} for name in names
    )
    return is_rows or singular(links.question.folded(index)) in PATHS["anybody"]


def step(links: Links, index: int, direction: int) -> int:
    """The next word that way, passing over those that have done their work."""
    index += direction
    return step(links, index, direction) if index in links.spent else index


def _ends_in_have(links: Links) -> bool:
    return any(word.folded in _HAVING for word in links.question.words)


def _names_from(links: Links, index: int, tie: Tie) -> tuple[Mention, ...]:
    """As in "anyone in Oslo", "Ada Lovelace" and "Ada or Bo"."""
    has_noun = False
    while not (first := _name_at(links, index, tie)):
        said, is_noun = links.question.folded(index), is_anybody(links, index, tie)
        if not (is_noun or said in _ARTICLES or (has_noun and said in _BEFORE_A_NAME)):
            return ()
        index, has_noun = index + 1, has_noun or is_noun
    names = [first]
    while isinstance(names[-1], Text):
        end = names[-1].end
        following = _name_at(links, end + (links.question.folded(end) in ("and", "or")), tie)
        if not _goes_with(first, following):
            break
        assert following
        names.append(following)
    return tuple(names)


def _names_until(links: Links, index: int, tie: Tie) -> tuple[Mention, ...]:
    last = _name_at(links, index, tie)
    names = [last] if last else []
    while names and isinstance(names[0], Text):
        start = names[0].start - 1
        earlier = _name_at(links, start - (links.question.folded(start) in ("and", "or")), tie)
        if not _goes_with(names[0], earlier):
            break
        assert earlier
        names.insert(0, earlier)
    # In "people in Oslo follow Ada", Oslo is not the one who follows.
    is_a_place = names and links.word_before(names[0]) in ("in", "from", "at")
    return () if is_a_place else tuple(names)


def _goes_with(name: Mention, other: Mention | None) -> bool:
    """Another name, another part of the same one, or another value of the same column."""
    if not isinstance(name, Text) or not isinstance(other, Text):
        return False
    return {c.part for c in name.places} == {c.part for c in other.places} or not other.places


def _name_at(links: Links, index: int, tie: Tie) -> Mention | None:
    for mention in links.within(index, index + 1):
        if isinstance(mention, Text) and (
            not mention.places or any(column.table == tie.rows for column in mention.places)
        ):
            return mention
        if isinstance(mention, Cue) and mention.text.lower() in PATHS["earlier_rows"]:
            return mention if refers_back(mention, links) else None
    return None
