"""Edits of the last plan: "drop the region filter", "put Peru back in", "over all years"."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from msgspec.structs import replace as replace_node

from rosesql.catalog.schema import Catalog, Part
from rosesql.linking.lexicon import ANALYSIS, EDITS, PLACES
from rosesql.linking.links import Links
from rosesql.linking.mentions import Mention, Name, Text
from rosesql.rules.evidence.clocks import times_in
from rosesql.rules.evidence.reading import has_word
from rosesql.state.query import (
    AnyOf,
    Block,
    Change,
    Comparison,
    Expression,
    Field,
    Node,
    Running,
    Share,
    Value,
)
from rosesql.state.tree import find
from rosesql.turns.history import Turn
from rosesql.verifying.joins import with_sources

_LONGEST_PHRASE = 4
_OPERATIONS: dict[str, tuple[type[Node], ...]] = {
    "running": (Running,),
    "share": (Share,),
    "change": (Change,),
}
_PASSED_OVER = frozenset(
    "the that this those any all my our on for by and about of it them ones".split()
)


@dataclass(frozen=True)
class Edited:
    links: Links
    """Without the words of the edits."""
    turn: Turn


def edit_filters(links: Links, history: Sequence[Turn], catalog: Catalog) -> Edited | None:
    last = history[-1].plan.block if history else None
    if not last:
        return None
    editor = _Editor(links, last, history, catalog)
    spans = [*editor.restore(), *editor.drop(), *editor.widen()]
    if not spans:
        return None
    plan = history[-1].plan
    edited = replace(plan, query=with_sources(editor.block, plan.must_match))
    return Edited(links.without(*spans), replace(history[-1], plan=edited))


class _Editor:
    """Each of its methods edits `block`, and gives the stretches of words that it has obeyed."""

    def __init__(
        self, links: Links, block: Block, history: Sequence[Turn], catalog: Catalog
    ) -> None:
        self.block = block
        self._links, self._said = links, links.question.folded
        self._history, self._catalog = history, catalog

    def drop(self) -> Iterator[tuple[int, int]]:
        for start, opening in self._places("drop"):
            index, end, done = opening, self._links.clause_end(opening - 1), opening
            needs_the_word = self._said(start, opening) in ("without", "take")
            if needs_the_word and EDITS["filter"].isdisjoint(self._said(opening, end).split()):
                continue
            while index < end:
                if self._said(index) in _PASSED_OVER:
                    index += 1
                elif length := self._drop_at(index, is_first=done == opening):
                    done = index = index + length
                else:
                    break
            if done > opening:
                yield start, done + (self._said(done) in EDITS["off"])

    def restore(self) -> Iterator[tuple[int, int]]:
        for text in self._links.all(Text):
            is_bare = not text.start and self._said(text.end, text.end + 2) == "back in"
            if is_bare and self._put_back([text], False):
                yield text.start, text.end + 2
        for start, opening in self._places("restore"):
            end = self._links.clause_end(start)
            said = self._said(start, end).split()
            marks = [start + at + 1 for at, word in enumerate(said) if word in ("back", "again")]
            if not marks and said[0] not in ("restore", "reinstate"):
                continue
            end = marks[0] if marks and marks[0] > opening + 1 else end
            named = [m for m in self._links.within(opening, end) if isinstance(m, Name | Text)]
            is_time = not EDITS["time"].isdisjoint(said) or any(
                opening <= t.start < end for t in times_in(self._links)
            )
            if self._put_back(named, is_time) or self._put_back([], is_time):
                yield start, end

    def widen(self) -> Iterator[tuple[int, int]]:
        for span in self._places("all_time"):
            self._remove(self._dated(self.block.filters))
            yield span
        for span in (s for s in self._places("everywhere") if self._said(s[0] - 1) != "of"):
            self._remove([c for c in self.block.filters if self._has(c, None, PLACES)])
            yield span
        for name in self._links.all(Name):
            before = self._said(name.start - 1 - (self._said(name.start - 1) == "the"))
            is_whole = self._said(name.start - 2) == "of" or self._said(name.end) in (
                "in",
                "with",
                "that",
                "who",
                "from",
            )
            if (
                before in ("all", "any")
                and not is_whole
                and self._remove(
                    self._about(name, self.block.filters, self._said(name.end) != "again")
                )
            ):
                yield name.start - 1, name.end

    def _places(self, kind: str) -> Iterator[tuple[int, int]]:
        for start in range(len(self._links.question.words)):
            ends = range(min(start + _LONGEST_PHRASE, len(self._links.question.words)), start, -1)
            if end := next((e for e in ends if self._said(start, e) in EDITS[kind]), 0):
                yield start, end

    def _drop_at(self, index: int, is_first: bool) -> int:
        """The number of words, from this one, that name something which is now dropped."""
        filters, word = self.block.filters, self._said(index)
        for length in (2, 1):
            meaning, _ = ANALYSIS.get(self._said(index, index + length), ("", ""))
            shown = tuple(
                s
                for s in self.block.shown
                if not isinstance(s.expression, _OPERATIONS.get(meaning, ()))
            )
            if shown != self.block.shown:
                self.block = replace_node(self.block, shown=shown)
                return length
            if self._said(index, index + length) in EDITS["time"] and self._remove(
                self._dated(filters)
            ):
                return length
        if word in EDITS["filter"]:
            if is_first:
                self._remove(list(filters if word.endswith("s") else filters[-1:]))
            return 1
        if word in EDITS["threshold"] and self.block.group_filters:
            self.block = replace_node(self.block, group_filters=())
            return 1
        if word == "limit" and self.block.limit is not None:
            self.block = replace_node(self.block, limit=None, offset=None, limit_within=())
            return 1
        for mention in self._links.within(index, index + 1):
            if mention in times_in(self._links):
                is_alone = [c for c in self._dated(filters) if not isinstance(c, AnyOf)]
                says_it = any(mention.text[-4:] in str(v.value) for v in find(Value, is_alone)[:1])
                return mention.length * (says_it and self._remove(is_alone))
            if isinstance(mention, Text) and self._drop_value(mention):
                return mention.length
            if isinstance(mention, Name) and not self._links.next_of(Text, mention):
                return mention.length * (
                    self._remove(self._about(mention, filters)) or not is_first
                )
        return 0

    def _drop_value(self, text: Text) -> bool:
        """From a list of values it takes one. With the last, the filter goes."""
        values = {Value(value) for spellings in text.places.values() for value in spellings}
        for condition in self.block.filters:
            parts = condition.conditions if isinstance(condition, AnyOf) else (condition,)
            tests = [p for p in parts if isinstance(p, Comparison) and p.operator in ("=", "in")]
            listed = [value for test in tests for value in test.right]
            if len(tests) == len(parts) and not values.isdisjoint(listed):
                rest = tuple(value for value in listed if value not in values)
                kept = (Comparison(tests[0].left, "in" if rest[1:] else "=", rest),) if rest else ()
                self._remove([condition])
                self.block = replace_node(self.block, filters=(*self.block.filters, *kept))
                return True
        return False

    def _put_back(self, named: Sequence[Mention], is_time: bool) -> bool:
        """Either an exclusion goes, or a filter of an earlier answer returns."""

        def meant(conditions: Sequence[Expression]) -> list[Expression]:
            if is_time and not named:
                return self._dated(conditions)
            return [c for c in conditions if not named or any(self._about(m, [c]) for m in named)]

        negative = [
            c
            for c in self.block.filters
            if isinstance(c, Comparison) and c.operator in ("!=", "not in") and find(Value, c)
        ]
        if self._remove(meant(negative)[-1:]):
            return True
        for turn in reversed(self._history[:-1]):
            earlier = turn.plan.block.filters if turn.plan.block else ()
            if lost := meant([c for c in earlier if c not in self.block.filters]):
                columns = set(find(Field, lost))
                self._remove([c for c in self.block.filters if set(find(Field, c)) <= columns])
                self.block = replace_node(self.block, filters=(*self.block.filters, *lost))
                return True
        return False

    def _about(
        self, mention: Mention, conditions: Sequence[Expression], by_label: bool = False
    ) -> list[Expression]:
        columns = (
            mention.columns
            if isinstance(mention, Name)
            else mention.places
            if isinstance(mention, Text)
            else {}
        )
        fields = {Field(column.table, column.name) for column in columns}
        for table in mention.tables if isinstance(mention, Name) else ():
            rows = self._catalog[table]
            fields |= {
                Field(table, c.name)
                for c in (rows.labels if by_label else rows.columns)
                if c.part is not Part.TIME
            }
        return [c for c in conditions if find(Value, c) and not fields.isdisjoint(find(Field, c))]

    def _dated(self, conditions: Sequence[Expression]) -> list[Expression]:
        return [c for c in conditions if find(Value, c) and self._has(c, Part.TIME, None)]

    def _has(self, condition: Expression, part: Part | None, words: frozenset[str] | None) -> bool:
        columns = (self._catalog[f.source].column(f.column) for f in find(Field, condition))
        return any(c and (c.part is part or has_word(c, words or ())) for c in columns)

    def _remove(self, conditions: Sequence[Expression]) -> bool:
        kept = tuple(c for c in self.block.filters if c not in conditions)
        self.block = replace_node(self.block, filters=kept)
        return bool(conditions)
