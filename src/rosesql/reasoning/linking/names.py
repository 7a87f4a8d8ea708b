"""Links words to tables and columns."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from rapidfuzz.distance import OSA, Prefix

from rosesql.catalog.names import singular, words
from rosesql.catalog.parts import own_words
from rosesql.catalog.schema import Catalog, Column, Part, Table
from rosesql.indexing.glossary import Glossary
from rosesql.reasoning.lexicon import CUES, FILLER, GRAMMAR_WORDS, SYNONYMS
from rosesql.reasoning.linking.mentions import Name
from rosesql.reasoning.linking.words import Question, stem

STRONG = 0.9
_WEAKEST = 0.42
_LONGEST_NAME = 6
_IN_A_VIEW = 0.75
_BY_ITS_KEY = 0.95
_WITHIN_A_NAME = frozenset("of for the a an all s in their its".split())
# People leave these out: they say "status" for status_code.
_SUFFIXES = frozenset(
    {"code", "id", "count", "num", "number", "no", "yn", "flag", "is", "ref", "at"}
)
_LIGHT_WORDS = dict.fromkeys(_SUFFIXES, 0.2) | {"date": 0.4}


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
        self._by_word: dict[str, list[_Element]] = defaultdict(list)
        self._by_spelling: dict[str, list[str | Column]] = defaultdict(list)
        self._by_phrase: dict[str, dict[Column, float]] = defaultdict(dict)
        for table in catalog.tables:
            for element in (*_elements(table, catalog), *_synonyms(table, glossary)):
                for word in set(element.words):
                    self._by_word[word].append(element)
                if len(element.words) > 1 and element.trust == 1:
                    self._by_spelling["".join(element.words)].append(element.target)
            for column in () if table.is_view else table.columns:
                # Only its last word tells "valid from" from "valid to".
                if len(said := words(column.name)) > 1 and said[-1] in GRAMMAR_WORDS:
                    self._by_phrase[" ".join(said)][column] = 1.0

    def find(self, question: Question) -> Iterator[Name]:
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
            elements = {id(e): e for word in matches[start] for e in self._by_word[word]}
            scores: dict[str | Column, float] = defaultdict(float)
            for element in elements.values():
                target = element.target
                if skipped <= set(words(target if isinstance(target, str) else target.name)):
                    scores[target] = max(scores[target], _score(element, question, matches, needed))
            if found := _best(scores, whole_only=question.folded(start, end) in FILLER):
                yield Name(start, end, question.written(start, end), *found)

    def _match_words(self, question: Question) -> list[dict[str, "_Match"]]:
        matches: list[dict[str, _Match]] = [{} for _ in question.words]
        for start, end in question.spans(3):
            parts = tuple(word.folded for word in question.words[start:end])
            if parts[0] in GRAMMAR_WORDS or parts[-1] in GRAMMAR_WORDS:
                continue
            for word in self._by_word:
                strength = _likeness(parts[0], word) if len(parts) == 1 else _joined(parts, word)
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


def _elements(table: Table, catalog: Catalog) -> Iterator[_Element]:
    trust = _IN_A_VIEW if table.is_view else 1.0
    parents = {key.target for key in catalog.foreign_keys if key.table == table.name} - {table.name}
    parents |= {t.name for t in catalog.tables if len(_parts(t.name)) == 1} - {table.name}
    borrowed = {word for parent in parents for word in _parts(parent)[-1:]}
    own = [word for word in _parts(table.name) if word not in borrowed]
    yield _element(table.name, _parts(table.name), own, trust)
    for column in table.columns:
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
    return [part for part in parts if part not in GRAMMAR_WORDS] or parts


def _element(target: str | Column, parts: list[str], own: list[str], trust: float) -> _Element:
    """Words that are not `own` only repeat a table's name, and may be left out."""
    own = [word for word in own if word in parts] or parts
    weights = [
        0.02 if part not in own else _LIGHT_WORDS.get(part, 1.0) if len(own) > 1 else 1.0
        for part in parts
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


@lru_cache(maxsize=200_000)
def _likeness(asked: str, stored: str) -> float:
    root = singular(asked)
    if stored in (asked, root):
        return 1.0
    if asked.isdigit() or asked in FILLER or asked in CUES:
        return 0.0
    if asked.endswith("ed") and stored.endswith("er") and asked[:-2] == stored[:-2]:
        return 0.7
    if stem(stored) in (stem(asked), singular(stem(asked))):
        return 0.85
    if len(stem(asked)) > 3 and stored.removeprefix(stem(asked)) in ("al", "ment"):
        return 0.8
    forms = (root, stem(asked), asked.removesuffix("d"))
    if any(
        not SYNONYMS.get(form, frozenset()).isdisjoint((stored, stem(stored))) for form in forms
    ):
        return 0.78
    shared = Prefix.similarity(root, stored)
    if min(len(root), len(stored)) >= 5 and shared and OSA.distance(root, stored) == 1:
        return 0.8
    if len(asked) > 6 and any(_is_a_slip_for(asked, other) for other in SYNONYMS.get(stored, ())):
        return 0.72
    if shared >= 5 and shared >= max(len(stem(asked)), len(stem(stored))) - 2:
        return 0.76
    if _abbreviates(stored, root):
        return 0.76
    # A name written as one word: fname, birthdate.
    if len(root) >= 4 and (stored.endswith(root) or (stored.startswith(root) and len(root) > 4)):
        return 0.75 if len(stored) - len(root) <= 2 else 0.6
    return 0.6 if root == "id" and stored.endswith("id") else 0.0


def _is_a_slip_for(asked: str, word: str) -> bool:
    plural = f"{word[:-1]}ies" if word.endswith("y") else f"{word}s"
    return asked[0] == word[0] and 1 in (OSA.distance(asked, word), OSA.distance(asked, plural))


@lru_cache(maxsize=200_000)
def _joined(parts: tuple[str, ...], stored: str) -> float:
    """Several words of the question against one of a name."""
    if parts[0][0] != stored[0] and singular("".join(parts)) not in SYNONYMS:
        return 0.0
    *leading, last = parts
    if stored in ("".join(parts), singular("".join(parts))):
        return 1.0
    if stored in SYNONYMS.get(singular("".join(parts)), ()):
        return 0.95
    if parts[0] in FILLER:
        return 0.0
    if len(parts) == 3 and stored == "".join(part[0] for part in parts):
        return 0.76
    front = stored.removesuffix(singular(last))
    shortened = len(parts) == 2 and front not in ("", stored)
    return (
        0.95
        if shortened
        and (
            leading[0].startswith(front.removesuffix("e") or front)
            or _abbreviates(front, leading[0])
        )
        else 0.0
    )


def _abbreviates(short: str, word: str) -> bool:
    """dept for department and amt for amount, but not age for agency."""
    if not 3 <= len(short) <= 5 or len(word) < len(short) + 3 or short[0] != word[0]:
        return False
    if word.startswith(short):
        return short not in SYNONYMS and short not in FILLER and not short.endswith("e")
    letters = iter(word)
    clipped = word.startswith(short[:-1]) or not set(short[1:]) & set("aeiou")
    skeleton = re.sub(r"(?<=.)[aeiou]", "", word).startswith(short)
    return skeleton or (clipped and short[-1] == word[-1] and all(c in letters for c in short))
