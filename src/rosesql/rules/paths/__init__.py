"""Reads words about how rows of one table stand to each other, a step apart or any number."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product

from msgspec.structs import replace as replace_node

from rosesql.catalog.names import singular
from rosesql.catalog.schema import Catalog
from rosesql.linking.lexicon import PATHS
from rosesql.linking.links import Links
from rosesql.linking.mentions import Cue, Loose, Name, Route, Text
from rosesql.rules.dependency import Dependency, Relation, refers_back
from rosesql.rules.paths.counting import counted, with_or_without
from rosesql.rules.paths.origins import origins_of
from rosesql.rules.paths.phrases import (
    Phrase,
    Span,
    doer_at,
    free_words,
    is_anybody,
    phrases_at,
    spans_of,
)
from rosesql.rules.paths.routes import route
from rosesql.rules.paths.ties import Tie, ties_in
from rosesql.state.query import AllOf, AnyOf, Block, Expression, Negation, Reachable
from rosesql.state.tree import find
from rosesql.turns.history import Turn


@dataclass(frozen=True)
class Marked:
    links: Links
    dependency: Dependency | None = None
    """Where these words settle it."""


@dataclass(frozen=True)
class _Earlier:
    """The last answer's condition on a tie."""

    turn: Turn
    condition: Expression
    tie: Tie
    wanted: str
    origins: Block

    def dependency(self, *conditions: Expression) -> Dependency:
        block = self.turn.plan.block
        assert block
        kept = (each for each in block.filters if each != self.condition)
        plan = replace(self.turn.plan, query=replace_node(block, filters=(*kept, *conditions)))
        return Dependency(Relation.VARIES, replace(self.turn, plan=plan), is_edited=True)


def mark_paths(links: Links, catalog: Catalog, history: Sequence[Turn]) -> Marked | None:
    """None if the general readers can do without it."""
    if not (ties := list(ties_in(catalog))):
        return None
    deep = spans_of(links, "any_depth")
    direct = spans_of(links.without(*deep), "one_step")
    rest = links.without(*deep, *direct)
    earlier = next(_earlier(history[-1], ties), None) if history else None
    found = [p for p in _phrases(rest, ties) if origins_of(p, rest, catalog, history)]
    if (found or earlier) and (beyond := spans_of(links, "beyond_one_step")):
        return _unread(links, beyond[0])
    if found and (deep or direct or earlier or any(_is_ours(p, links) for p in found)):
        depth = True if deep else False if direct else None
        marked = _with_route(rest, found, depth, earlier, catalog, history)
        return marked or _unread(links, found[0].span)
    if earlier and (deep or direct) and not rest.all(Loose) and not rest.all(Name):
        changed = earlier.tie.condition(earlier.wanted, earlier.origins, bool(deep))
        return Marked(rest, earlier.dependency(changed))
    if sure := [s for s in deep if not any(isinstance(m, Name) for m in links.within(*s))]:
        return _unread(links, sure[0])
    return _without_a_name(rest, [tie for tie in ties if tie.is_pairs], catalog)


def _phrases(links: Links, ties: list[Tie]) -> list[Phrase]:
    """The readings of the first word that has any, one for each tie that it may mean."""
    for index, _ in free_words(links):
        firsts = (next(phrases_at(links, index, tie), None) for tie in ties)
        if found := [phrase for phrase in firsts if phrase]:
            tables = {table for name in links.all(Name) for table in name.tables}
            found = [p for p in found if p.tie.rows in tables] or found
            named = {c.name for m in links.all(Name) if m.start == index for c in m.columns}
            return [p for p in found if named & {p.tie.doer, p.tie.other}] or found
    return []


def _is_ours(phrase: Phrase, links: Links) -> bool:
    """The general readers know one step through a table's own key, if a word names that key."""
    is_unknown = any(isinstance(m, Loose) for m in links.within(phrase.word, phrase.word + 1))
    return phrase.tie.is_pairs or is_unknown or _is_lineage(phrase, links)


def _is_lineage(phrase: Phrase, links: Links) -> bool:
    return singular(links.question.folded(phrase.word)) in PATHS["lineage"]


def _with_route(
    links: Links,
    found: list[Phrase],
    depth: bool | None,
    earlier: _Earlier | None,
    catalog: Catalog,
    history: Sequence[Turn],
) -> Marked | None:
    first = found[0]
    start, end = first.span
    denials = [c for c in links.cues("not") if start - 2 <= c.end <= first.word]
    rest = links.without(first.span, *((cue.start, cue.end) for cue in denials))
    varies = links.cues("again") or (
        links.question.folded(0) in ("and", "now") and not rest.all(Name)
    )
    earlier = earlier if varies and isinstance(first.names[0], Text) else None
    if earlier:
        found = [phrase for phrase in found if phrase.tie == earlier.tie] or found
    inherits = earlier is not None and isinstance(earlier.condition, Reachable)
    is_deep = depth if depth is not None else inherits or _is_lineage(first, links)
    readings = []
    for phrase in found:
        origins = origins_of(phrase, links, catalog, history)
        if phrase.tie.rows != first.tie.rows:
            return None
        each = [phrase.tie.condition(phrase.wanted, rows, is_deep) for rows in origins]
        condition = AllOf(tuple(each)) if each[1:] else each[0]
        if _takes_in_its_start(phrase, rest):
            condition = AnyOf((*origins[0].filters[:1], condition))
        readings.append((phrase.tie, Negation(condition) if denials else condition))
    start = min([start, *(cue.start for cue in denials)])
    marked = links.with_mentions([route(links, (start, end), readings)])
    if earlier:
        return Marked(marked, earlier.dependency())
    if first.is_noun:
        marked = _with_the_noun(marked, first)
    refers = any(refers_back(cue, marked) for cue in marked.all(Cue) if not cue.means("count"))
    is_whole = first.is_noun or not links.is_fragment or links.cues("all")
    is_new = is_whole and not refers and not marked.cues("narrow")
    if _takes_another_step(rest, first.tie):
        return None
    return Marked(marked, Dependency(Relation.NEW) if is_new else None)


def _takes_another_step(rest: Links, tie: Tie) -> bool:
    """As in "the friends of Ada's friends"."""
    said = (word for _, word in free_words(rest))
    return bool(_phrases(rest, [tie])) or (tie.is_pairs and any(map(tie.end_called, said)))


def _takes_in_its_start(phrase: Phrase, rest: Links) -> bool:
    """The products under Tools include those in Tools itself."""
    first = next((name for name in rest.all(Name) if name.tables), None)
    is_other = (
        first is not None and first.start < phrase.word and phrase.tie.rows not in first.tables
    )
    is_under = rest.question.folded(phrase.word) in PATHS["downward"]
    return is_other and is_under and len(phrase.names) == 1 and isinstance(phrase.names[0], Text)


def _with_the_noun(links: Links, phrase: Phrase) -> Links:
    """Followers are rows of the table, which can be counted and have columns."""
    [whole], at = links.all(Route), phrase.word
    noun = Name(at, at + 1, links.question.written(at, at + 1), {phrase.tie.rows: 1.0}, {})
    rest = replace(whole, start=at + 1) if at < phrase.names[0].start else replace(whole, end=at)
    others = (mention for mention in links.mentions if mention is not whole)
    mentions = tuple(sorted((*others, noun, rest), key=lambda mention: mention.start))
    is_asked = not any(isinstance(m, Name) and m.start < phrase.span[0] for m in mentions)
    return replace(links, mentions=mentions, request=links.request | ({at} if is_asked else set()))


def _without_a_name(links: Links, ties: list[Tie], catalog: Catalog) -> Marked | None:
    for index, _ in free_words(links):
        readings = (
            with_or_without(links, index, tie) or counted(links, index, tie, catalog)
            for tie in ties
        )
        found = [reading for reading in readings if reading]
        if len(found) == 1:
            return Marked(found[0])
        # The general readers would take the verb's object for its subject.
        end = links.clause_end(index)
        verbs = [tie for tie in ties if doer_at(links, index, tie)]
        if found or any(is_anybody(links, at, t) for t in verbs for at in range(index + 1, end)):
            return _unread(links, (index, end))
    return None


def _earlier(turn: Turn, ties: list[Tie]) -> Iterator[_Earlier]:
    ends = [(tie, end) for tie in ties for end in (tie.doer, tie.other)]
    for condition in reversed(turn.plan.block.filters if turn.plan.block else ()):
        for origins, (tie, wanted) in product(find(Block, condition, nested=True), ends):
            if condition in (tie.condition(wanted, origins, deep) for deep in (True, False)):
                yield _Earlier(turn, condition, tie, wanted, origins)


def _unread(links: Links, span: Span) -> Marked:
    cue = Cue(*span, links.question.written(*span), frozenset({"path"}))
    return Marked(links.with_mentions([cue]))
