"""Links words to tables and columns."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

from rosesql.catalog.names import singular, table_words, words
from rosesql.catalog.parts import own_words
from rosesql.catalog.schema import Catalog, Column, Part, Table
from rosesql.indexing.glossary import Glossary
from rosesql.linking.lexicon import CUES, FILLER, GRAMMAR_WORDS, PEOPLE, SYNONYMS
from rosesql.linking.likeness import Vocabulary, without_vowels
from rosesql.linking.mentions import Name
from rosesql.linking.relevance import WIDE
from rosesql.linking.words import Question

STRONG = 0.9
_WEAKEST = 0.42
_LONGEST_NAME = 6
_IN_A_VIEW = 0.75
_BY_ITS_KEY = 0.95
_WITHIN_A_NAME = frozenset("of for the a an all s in their its".split())
# People leave these out: they say "status" for status_code.
_SUFFIXES = frozenset(
    {"code", "id", "count", "num", "number", "no", "yn", "flag", "is", "ref", "at", "key", "sk"}
)
_CURRENCIES = ("usd", "eur", "gbp", "chf", "cad", "aud", "jpy", "inr")
_LIGHT_WORDS = dict.fromkeys(_SUFFIXES, 0.2) | {"date": 0.4} | dict.fromkeys(_CURRENCIES, 0.1)
# Legacy schemas write them without their vowels: flg, cd, dt.
_LIGHT_WORDS |= {without_vowels(word): weight for word, weight in _LIGHT_WORDS.items() if word[3:]}


@dataclass(frozen=True)
class _Element:
    target: str | Column
    words: tuple[str, ...]
    weights: tuple[float, ...]
    """How much each word matters when the question leaves it out."""
    trust: float
    """Below 1 for a view, and for a table that goes by the name of its key."""


class NameLinker:
    def __init__(self, catalog: Catalog, glossary: Glossary, literal: bool) -> None:
        self._least_likeness = 1.0 if literal else 0.5
        self._by_word: dict[str, dict[str, list[_Element]]] = defaultdict(dict)
        self._by_spelling: dict[str, list[str | Column]] = defaultdict(list)
        self._by_phrase: dict[str, dict[Column, float]] = defaultdict(dict)
        things = Counter(parts[0] for t in catalog.tables if len(parts := _parts(t.name)) == 1)
        for table in catalog.tables:
            for element in (*_elements(table, catalog, things), *_synonyms(table, glossary)):
                for word in dict.fromkeys(element.words):
                    self._by_word[word].setdefault(table.name, []).append(element)
                if len(element.words) > 1 and element.trust == 1:
                    self._by_spelling["".join(element.words)].append(element.target)
            for column in () if table.is_view else table.columns:
                # Only its last word tells "valid from" from "valid to".
                if len(said := words(column.name)) > 1 and said[-1] in GRAMMAR_WORDS:
                    self._by_phrase[" ".join(said)][column] = 1.0
        self._vocabulary = Vocabulary(self._by_word)
        self._match_words = lru_cache(maxsize=4)(self._find_matches)

    def resemblances(self, question: Question) -> list[dict[str, float]]:
        """For each content word, the words of names that it may stand for, and itself."""
        found = {
            singular(word.folded): {other: match.strength for other, match in matches.items()}
            for word, matches in zip(question.words, self._match_words(question), strict=True)
            if word.folded not in GRAMMAR_WORDS
        }
        return [{word: 1.0} | alike for word, alike in found.items()]

    def find(self, question: Question, in_play: Collection[str]) -> Iterator[Name]:
        """A word that very many tables have is only sought in those that are `in_play`."""
        for index, word in enumerate(question.words):
            spelled = dict.fromkeys(self._by_spelling.get(singular(word.folded), ()), 1.0)
            for other in (word.folded, *SYNONYMS.get(word.folded, ())):
                spelled = dict.fromkeys(self._by_spelling.get(other, ()), 0.97) | spelled
            if found := _best(spelled, whole_only=True):
                yield Name(index, index + 1, word.text, *found)
        matches = self._match_words(question)
        for start, end in question.spans(_LONGEST_NAME):
            if spelled_out := self._by_phrase.get(question.folded(start, end)):
                yield Name(start, end, question.written(start, end), {}, spelled_out)
            inner = range(start, end)
            needed = [i for i in inner if i in (start, end - 1) or question.folded(i) not in FILLER]
            broken = any(set(question.words[i].gap) & set(",?|") for i in inner[1:])
            if broken or not all(matches[i] for i in needed):
                continue
            if all(question.folded(i) in GRAMMAR_WORDS for i in inner):
                continue
            skipped = {question.folded(i) for i in inner if i not in needed} - _WITHIN_A_NAME
            elements = {id(e): e for word in matches[start] for e in self._having(word, in_play)}
            scores: dict[str | Column, float] = defaultdict(float)
            for element in elements.values():
                target = element.target
                if skipped <= set(words(target if isinstance(target, str) else target.name)):
                    scores[target] = max(scores[target], _score(element, question, matches, needed))
            if found := _best(scores, whole_only=question.folded(start, end) in FILLER):
                yield Name(start, end, question.written(start, end), *found)

    def _having(self, word: str, in_play: Collection[str]) -> Iterator[_Element]:
        by_table = self._by_word[word]
        tables = by_table if len(by_table) <= WIDE else [t for t in in_play if t in by_table]
        for table in tables or islice(by_table, 1):
            yield from by_table[table]

    def _find_matches(self, question: Question) -> list[dict[str, "_Match"]]:
        matches: list[dict[str, _Match]] = [{} for _ in question.words]
        for start, end in question.spans(3):
            parts = tuple(word.folded for word in question.words[start:end])
            if parts[0] in GRAMMAR_WORDS or parts[-1] in GRAMMAR_WORDS:
                continue
            for word, strength in self._vocabulary.alike(parts).items():
                for index in range(start, end) if strength >= self._least_likeness else ():
                    if strength > matches[index].get(word, _Match(0, 0, 0)).strength:
                        matches[index][word] = _Match(strength, start, end)
        return matches


@dataclass(frozen=True)
class _Match:
    """A word of a name, matched by the question's words from `start` to `end`."""

    strength: float
    start: int
    end: int


def _elements(table: Table, catalog: Catalog, things: Counter[str]) -> Iterator[_Element]:
    """`things` counts the tables that are named by each single word."""
    trust, name = _IN_A_VIEW if table.is_view else 1.0, _parts(table.name)
    parents = {key.target for key in catalog.keys_of(table.name)} - {table.name}
    borrowed = {word for parent in parents for word in _parts(parent)[-1:]}
    own = [word for word in name if word not in borrowed and things[word] <= (len(name) == 1)]
    yield _element(table.name, name, own, trust)
    if (bare := _parts(" ".join(table_words(table.name)))) != name:
        yield _element(table.name, bare, own, trust)
    for column in table.askable:
        yield _element(column, _parts(column.name), own_words(column), trust)
    for column in table.identity if len(table.identity) == 1 else ():
        if "id" not in _parts(column.name):
            yield _element(column, ["id"], ["id"], _BY_ITS_KEY * trust)
        *thing, suffix = _parts(column.name) or [""]
        if thing and suffix in _SUFFIXES and not catalog.key_from(column):
            yield _element(table.name, thing, thing, _BY_ITS_KEY * trust)


def _synonyms(table: Table, glossary: Glossary) -> Iterator[_Element]:
    targets: list[str | Column] = [table.name, *table.columns]
    for target in targets:
        subject = (table.name, target.name if isinstance(target, Column) else None)
        for phrase in glossary.synonyms.get(subject, ()):
            yield _element(target, _parts(phrase), _parts(phrase), 1.0)


def _parts(name: str) -> list[str]:
    parts = [singular(word) for word in words(name)]
    if parts[1:] == ["name"] and len(parts[0]) == 1:
        return ["".join(parts)]  # LName is one word, like lname.
    return [part for part in parts if part not in GRAMMAR_WORDS] or parts


def _element(target: str | Column, parts: list[str], own: list[str], trust: float) -> _Element:
    """Words that are not `own` only repeat a table's name, and may be left out."""
    own = [word for word in own if word in parts] or parts
    # "Billed" is enough for amount_billed.
    is_a_deed = any(word.endswith(("ed", "paid", "spent")) for word in own)
    light = _LIGHT_WORDS | ({"amount": 0.2} if is_a_deed else {})
    # A flat export's clients are in "Client Name".
    light |= {"name": 0.45} if not PEOPLE.isdisjoint(own) else {}
    weights = [
        0.02 if part not in own else light.get(part, 1.0) if len(own) > 1 else 1.0 for part in parts
    ]
    return _Element(target, tuple(parts), tuple(weights), trust)


def _score(
    element: _Element, question: Question, matches: list[dict[str, _Match]], needed: list[int]
) -> float:
    said: dict[str, _Match] = {}
    for index in needed:
        fitting = {
            word: match
            for word, match in matches[index].items()
            if word in element.words
            and said.get(word, match) == match
            and needed[0] <= match.start
            and match.end <= needed[-1] + 1
        }
        if not fitting:
            return 0.0
        best = max(fitting, key=lambda word: fitting[word].strength)
        said[best] = fitting[best]
    covered = 0.0
    for word, weight in zip(element.words, element.weights, strict=True):
        elsewhere = isinstance(element.target, Column) and any(
            word in found and found[word].strength >= 0.75 for found in matches
        )
        covered += weight * (1 if word in said else 0.7 if elsewhere else 0)
    coverage = covered / sum(element.weights)
    strength = sum(match.strength for match in said.values()) / len(said)
    heaviest = max(
        w for word, w in zip(element.words, element.weights, strict=True) if word in said
    )
    if heaviest < 0.1 or (coverage < 0.8 and (strength < 0.75 or _only_cues(question, needed))):
        return 0.0
    # The last word of a name says what the thing is: a unit price is a price, not a unit.
    head = 0.06 if element.words[-1] in said and coverage < 0.8 else 0
    score = strength * (0.4 + 0.6 * coverage) + head
    return score * element.trust * (coverage if element.trust == _IN_A_VIEW else 1)


def _only_cues(question: Question, indexes: list[int]) -> bool:
    return all(question.folded(i) in CUES or question.folded(i) in FILLER for i in indexes)


def _best(
    scores: dict[str | Column, float], whole_only: bool
) -> tuple[dict[str, float], dict[Column, float]] | None:
    floor = 0.97 if whole_only else _WEAKEST
    tables = {t: score for t, score in scores.items() if isinstance(t, str) and score >= floor}
    columns = {c: score for c, score in scores.items() if isinstance(c, Column) and score >= floor}
    best_table = max(tables.values(), default=0)
    # A word that fits a key speaks of the rows behind it, more often than of the key.
    rivals = (score - (0.3 if c.part is Part.KEY else 0.12) for c, score in columns.items())
    least = max([best_table - 0.1, *rivals])
    tables = {table: score for table, score in tables.items() if score >= least}
    if tables:
        partly = 0.35 if best_table < 1 and best_table != _BY_ITS_KEY else 0
        columns = {
            column: score
            for column, score in columns.items()
            if score >= best_table - (partly if column.part is Part.MEASURE else 0)
        }
    return (tables, columns) if tables or columns else None
