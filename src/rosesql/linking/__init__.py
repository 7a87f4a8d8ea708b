"""Links a question's words to the tables, columns and values that they may mean."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date
from functools import lru_cache

from rapidfuzz.distance import OSA

from rosesql.catalog.schema import Catalog
from rosesql.indexing import Knowledge
from rosesql.indexing.glossary import Glossary, Subject
from rosesql.linking.comments import CommentLinker
from rosesql.linking.compounds import join_compounds
from rosesql.linking.cues import find_cues
from rosesql.linking.dates import find_periods, with_shared_years
from rosesql.linking.lexicon import CUES, FILLER
from rosesql.linking.links import Links
from rosesql.linking.mentions import Loose, Mention, Name, Text
from rosesql.linking.names import STRONG, NameLinker
from rosesql.linking.numbers import find_numbers
from rosesql.linking.relevance import WIDE, Relevance
from rosesql.linking.request import find_request
from rosesql.linking.segments import segment
from rosesql.linking.terms import find_terms
from rosesql.linking.unindexed import unindexed_texts
from rosesql.linking.values import find_inexact, find_quoted, find_stored, is_a_full_name
from rosesql.linking.words import Question
from rosesql.state.query import Expression

_CLEAR_NAME = 0.75
_NEAR_NAME = 0.6
_MOST_IN_PLAY = 6
_MOST_NEIGHBOURS = 8


class Linker:
    def __init__(self, knowledge: Knowledge, literal: bool = False) -> None:
        """A `literal` linker takes names and values only as they are stored, and reads no dates."""
        self._values = knowledge.values
        self._names = NameLinker(knowledge.catalog, knowledge.glossary, literal)
        self._glossary = knowledge.glossary
        self._literal = literal
        self._catalog = knowledge.catalog
        self._graph = knowledge.graph
        self._lookup = knowledge.lookup
        self._comments = CommentLinker(knowledge.catalog)
        is_wide = len(knowledge.catalog.tables) > WIDE
        self._relevance = Relevance(knowledge.catalog) if is_wide else None
        self._surveyed = lru_cache(maxsize=2)(self._survey)

    def link(
        self,
        text: str,
        today: date,
        earlier: Sequence[str] = (),
        metrics: dict[str, Expression] | None = None,
        fiscal_start: int = 0,
        looks_up: bool = True,
    ) -> Links:
        """`earlier` are the tables last spoken of, and `metrics` those defined along the way.
        With `looks_up`, the source may be asked for values that the index lacks."""
        glossary = replace(self._glossary, metrics=self._glossary.metrics | (metrics or {}))
        glossary = replace(glossary, fiscal_start=glossary.fiscal_start or fiscal_start)
        links = self._read(text, today, earlier, glossary)
        may_look_up = looks_up and self._lookup.is_needed
        if may_look_up and (texts := list(unindexed_texts(links, self._values))):
            names = links.all(Name)
            named = [table for name in names for table in name.tables]
            named += [column.table for name in names for column in name.columns]
            if self._lookup.find(texts, self._with_neighbours([*named, *earlier])):
                self._surveyed.cache_clear()
                return self._read(text, today, earlier, glossary)
        return links

    def with_plain_names(self, links: Links, readings: dict[Subject, str]) -> Links:
        """Loose words may spell out a cryptic name. What is linked surely stays as it is."""
        tables = tuple(self._catalog[name] for name in dict.fromkeys(t for t, _ in readings))
        spelled_out = Glossary(synonyms={subject: (text,) for subject, text in readings.items()})
        found = NameLinker(Catalog(tables), spelled_out, False).find(links.question, ())
        names = [
            name
            for name in found
            if name.score >= _NEAR_NAME
            and any(isinstance(m, Loose) for m in links.within(name.start, name.end))
            and all(isinstance(m, Loose | Name) for m in links.within(name.start, name.end))
        ]
        new = segment(links.question, names)
        return replace(links, mentions=tuple(_in_order([*new, *_apart_from(new, links.mentions)])))

    def _read(self, text: str, today: date, earlier: Sequence[str], glossary: Glossary) -> Links:
        question, stored, relevant = self._surveyed(text)
        in_play = self._with_neighbours([*earlier, *relevant[:_MOST_IN_PLAY]]) if relevant else []
        stored = [_narrowed(text, in_play) for text in stored]
        names = [
            name
            for name in self._names.find(question, in_play)
            if not (self._is_a_value(name, question) or self._is_a_report(name, question))
        ]
        names = [name for name in names if not _hides_a_table(name, names)]
        readings: list[Mention] = [*names, *find_numbers(question)]
        readings += () if self._literal else find_periods(question, today, glossary.fiscal_start)
        quoted = [
            text
            for text in find_quoted(question, self._values)
            if (text.exact and text.places)
            or question.folded(text.end) == "in"
            or not _is_read_otherwise(text, readings, stored)
        ]
        settled: list[Mention] = []
        for group in (find_terms(question, glossary, readings), quoted):
            settled += _apart_from(settled, group)
        candidates = _apart_from(settled, (*readings, *find_cues(question), *stored))
        mentions = _in_order([*settled, *segment(question, candidates)])
        mentions = with_shared_years(join_compounds(question, mentions))
        if not self._literal:
            mentions += find_inexact(question, self._values, _left_over(question, mentions))
        loose = [Loose(i, i + 1, question.words[i].text) for i in _left_over(question, mentions)]
        explained = loose if self._literal else map(self._comments.explain, loose)
        mentions = _in_order([*mentions, *explained])
        request = find_request(question, mentions)
        return Links(question, tuple(mentions), request, relevant)

    def _survey(self, text: str) -> tuple[Question, list[Text], tuple[str, ...]]:
        """The stored values and the relevant tables, which no earlier turn changes."""
        question = Question(text)
        stored = list(find_stored(question, self._values, self._literal))
        if not self._relevance:
            return question, stored, ()
        homes = [{column.table for column in value.places} for value in stored if value.certain]
        return question, stored, self._relevance.rank(self._names.resemblances(question), homes)

    def _with_neighbours(self, tables: list[str]) -> list[str]:
        """Those that they point at come first, since a table has few of these."""
        steps = [step for table in dict.fromkeys(tables) for step in self._graph.steps_from(table)]
        beside = [step.end for step in sorted(steps, key=lambda step: not step.upward)]
        return list(dict.fromkeys([*tables, *beside[:_MOST_NEIGHBOURS]]))

    def _is_a_report(self, name: Name, question: Question) -> bool:
        """A view called "sales by region" is someone's answer, and not the question's subject."""
        tables = [*name.tables, *(column.table for column in name.columns)]
        said = question.folded(name.start, name.end + 1).split()
        is_a_phrase = name.length > 1 and any(
            word in CUES or word.isdigit() for word in said[: name.length]
        )
        return is_a_phrase and "view" not in said and all(self._catalog[t].is_view for t in tables)

    def _is_a_value(self, name: Name, question: Question) -> bool:
        """A capitalised word that only loosely fits a name, and is part of a stored value."""
        is_loose = name.score < _CLEAR_NAME and question.is_capitalised(name.start)
        return is_loose and bool(self._values.containing(name.text))


def _hides_a_table(name: Name, names: list[Name]) -> bool:
    """ "Shipper name" is the name of a shipper, however much it looks like ship_name."""
    if name.length != 2 or name.noun != "name" or name.score >= STRONG:
        return False
    exact = {
        t
        for n in names
        if (n.start, n.length) == (name.start, 1)
        for t, s in n.tables.items()
        if s == 1
    }
    return bool(exact) and exact.isdisjoint(column.table for column in name.columns)


def _narrowed(text: Text, in_play: list[str]) -> Text:
    """A value that very many columns hold is meant in a table that is in play."""
    if not in_play or len(text.places) <= WIDE:
        return text
    places = {column: values for column, values in text.places.items() if column.table in in_play}
    return replace(text, places=places or text.places)


def _is_read_otherwise(quoted: Text, readings: list[Mention], stored: list[Text]) -> bool:
    """People also quote names, dates and numbers."""
    return is_a_full_name(quoted, stored) or any(
        (mention.start, mention.end) == (quoted.start, quoted.end)
        and not (
            isinstance(mention, Name) and mention.score < (_CLEAR_NAME if mention.length > 1 else 1)
        )
        for mention in readings
    )


def _apart_from(settled: list[Mention], mentions: Iterable[Mention]) -> list[Mention]:
    return [m for m in mentions if all(m.end <= s.start or s.end <= m.start for s in settled)]


def _in_order(mentions: list[Mention]) -> list[Mention]:
    return sorted(mentions, key=lambda mention: mention.start)


def _left_over(question: Question, mentions: list[Mention]) -> list[int]:
    taken = {index for mention in mentions for index in range(mention.start, mention.end)}
    for start, end in question.spans(2):
        is_letter = question.is_capitalised(start) and len(question.folded(start, end)) == 1
        said = question.folded(start, end)
        is_a_slip = len(said) == 3 and OSA.distance(said, "the") == 1 and said[0] == "t"
        is_a_reply = question.words[start].opens_sentence and "reject" in CUES.get(said, ())
        is_a_slip = is_a_slip and not question.is_capitalised(start)
        if (said in FILLER or is_a_slip or is_a_reply) and not is_letter:
            taken.update(range(start, end))
    return [index for index in range(len(question.words)) if index not in taken]
