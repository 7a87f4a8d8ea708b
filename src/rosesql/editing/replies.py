"""Reads the user's reply to a question that was asked back."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from rosesql.catalog.names import singular
from rosesql.deciding.memory import Memory
from rosesql.errors import InputError
from rosesql.linking.lexicon import (
    AGREEMENT,
    CUES,
    FILLER,
    MONTHS,
    NUMBER_WORDS,
    ORDINALS,
    SYNONYMS,
)
from rosesql.linking.links import Links
from rosesql.linking.words import Question, stem

_AROUND_A_NUMBER = frozenset("option number choice no by first last".split())
_IDLE = frozenset({"pleasantry", "pointer", "pronoun", "possessive", "again", "by"})
_POSITIONS = NUMBER_WORDS | ORDINALS | {"first": 1, "former": 1, "latter": 2}
_MONTH_NUMBERS = {name[:length]: at for at, name in enumerate(MONTHS, 1) for length in (3, 4, 9)}
_AROUND_A_MONTH = (
    "it our fiscal financial fy year start starts starting begins ends runs from to through first"
).split()
_BETWEEN_OPTION_WORDS = frozenset({"by", "of", "their", "the"})


@dataclass(frozen=True)
class Pick:
    index: int
    """From 0."""
    rest: str = ""
    """What the user added, such as a further condition."""

    @property
    def adds_something(self) -> bool:
        said = (word.folded for word in Question(self.rest).words)
        return any(w not in FILLER and not _IDLE & CUES.get(w, frozenset()) for w in said)


def read_pick(links: Links, memory: Memory) -> Pick | None:
    """An offer that was only made in passing is taken by its number alone."""
    if not (labels := [option.label for option in memory.options]):
        return None
    pick = _by_position(links.question, len(labels))
    if pick and not 0 <= pick.index < len(labels):
        raise InputError(f"Choose a number from 1 to {len(labels)}, or ask something else.")
    return pick or (_by_words(links, labels) if memory.asked_back else None)


def read_month(reply: Question) -> int:
    """With which a year starts, by "April", "1 April to 31 March" or "it ends in March"."""
    said = [word.folded for word in reply.words if not re.fullmatch(r"\d\d?(st|th)?", word.folded)]
    months = [_MONTH_NUMBERS[word] for word in said if word in _MONTH_NUMBERS]
    if not months or set(said).difference(_MONTH_NUMBERS, FILLER, _AROUND_A_MONTH):
        return 0
    return months[0] % 12 + 1 if "ends" in said and not months[1:] else months[0]


def _by_position(question: Question, count: int) -> Pick | None:
    said = [word.folded for word in question.words]
    if count == 1 and " ".join(said).removesuffix(" please") in AGREEMENT:
        return Pick(0)
    for index, word in enumerate(said[:4]):
        position = count if word == "last" else _POSITIONS.get(word)
        position = int(word) if word.isascii() and word.isdigit() and len(word) < 3 else position
        end = index + 1 + (said[index + 1 : index + 2] in (["one"], ["option"], ["please"]))
        stands_apart = (
            end == len(said)
            or question.words[end].gap.strip()
            or said[end] in ("but", "and", "in", "for", "only")
        )
        if position is not None and stands_apart:
            return Pick(position - 1, question.written(end, len(said)) if end < len(said) else "")
        if word not in FILLER and word not in _AROUND_A_NUMBER:
            break
    return None


def _by_words(links: Links, labels: Sequence[str]) -> Pick | None:
    if not links.is_fragment and not links.cues("pronoun", "again"):
        return None
    question = links.question
    meanings = [
        {root for w in Question(label).words for root in _roots(w.folded)} for label in labels
    ]
    common = set.intersection(*meanings) if len(meanings) > 1 else set()
    hits = [
        {i for i, word in enumerate(question.words) if (meaning - common) & _roots(word.folded)}
        for meaning in meanings
    ]
    sizes = [len(found) for found in hits]
    if not max(sizes) or sizes.count(max(sizes)) > 1:
        return None
    index = sizes.index(max(sizes))
    used = {i for i, word in enumerate(question.words) if meanings[index] & _roots(word.folded)}
    for i in range(max(used), -1, -1):
        if i + 1 in used and question.folded(i) in _BETWEEN_OPTION_WORDS:
            used.add(i)
    rest = "".join(w.gap + w.text for i, w in enumerate(question.words) if i not in used)
    return Pick(index, rest.strip(" ,"))


def _roots(word: str) -> set[str]:
    if word in FILLER or word in _BETWEEN_OPTION_WORDS:
        return set()
    return {stem(form) for form in (singular(word), *SYNONYMS.get(singular(word), ()))}
