"""How alike a question's words and the words of names are."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

from rapidfuzz import process
from rapidfuzz.distance import OSA, Prefix

from rosesql.catalog.names import singular
from rosesql.linking.lexicon import CUES, FILLER, SYNONYMS
from rosesql.linking.words import stem

_LONGEST_ABBREVIATION = 5


class Vocabulary:
    """The words of all names. Only those that could be alike are compared."""

    def __init__(self, words: Iterable[str]) -> None:
        self._positions = {word: position for position, word in enumerate(words)}
        self._by_initial: dict[str, list[str]] = defaultdict(list)
        self._by_ending: dict[str, list[str]] = defaultdict(list)
        for word in self._positions:
            self._by_initial[word[0]].append(word)
            self._by_ending[word[-1]].append(word)
        self.alike = lru_cache(maxsize=10_000)(self._find_alike)

    def _find_alike(self, parts: tuple[str, ...]) -> dict[str, float]:
        """Each word that one or several words of a question resemble, and how strongly."""
        possible = self._like_one(parts[0]) if len(parts) == 1 else self._like_several(parts)
        known = sorted(
            filter(self._positions.__contains__, possible), key=self._positions.__getitem__
        )
        return {word: score for word in known if (score := likeness(parts, word))}

    def _like_one(self, asked: str) -> set[str]:
        root = singular(asked)
        if asked in FILLER or asked in CUES:
            return {asked, root}
        fronts = (asked[:3], root[:3], singular(stem(asked))[:2] if len(root) < 6 else root[:3])
        letters = root + "y"  # The stem of "dying" is "die".
        found = {
            word
            for word in self._by_initial.get(asked[0], ())
            if word.startswith(fronts)
            or (len(word) <= _LONGEST_ABBREVIATION + 2 and word[1:2] in letters)
        }
        slips = process.extract(
            root,
            self._by_initial.get(asked[0], ()),
            scorer=OSA.distance,
            score_cutoff=1,
            limit=None,
        )
        found.update(word for word, _, _ in slips)
        for form in (root, stem(asked), asked.removesuffix("d")):
            for synonym in SYNONYMS.get(form, ()):
                front = synonym[:-1]
                found.update(w for w in self._by_initial.get(synonym[0], ()) if w.startswith(front))
        for other, group in SYNONYMS.items() if len(asked) > 6 else ():
            found.update(group if _is_a_slip_for(asked, other) else ())
        return found | self._ending_in(root)

    def _like_several(self, parts: tuple[str, ...]) -> set[str]:
        joined, initials = "".join(parts), "".join(part[0] for part in parts)
        synonyms = SYNONYMS.get(singular(joined), ())
        return {
            joined,
            singular(joined),
            initials,
            *synonyms,
            *self._ending_in(singular(parts[-1])),
        }

    def _ending_in(self, end: str) -> set[str]:
        return {word for word in self._by_ending.get(end[-1], ()) if word.endswith(end)}


def likeness(parts: tuple[str, ...], stored: str) -> float:
    return _likeness(parts[0], stored) if len(parts) == 1 else _joined(parts, stored)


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
    if len(asked) > 7 and any(_is_a_slip_for(asked, other) for other in SYNONYMS.get(stored, ())):
        return 0.72
    if shared >= 5 and shared >= max(len(stem(asked)), len(stem(stored))) - 2:
        return 0.76
    if _abbreviates(stored, root) or _is_without_vowels(stored, root):
        return 0.76
    # A name written as one word: fname, birthdate.
    if len(root) >= 4 and (stored.endswith(root) or (stored.startswith(root) and len(root) > 4)):
        return 0.75 if len(stored) - len(root) <= 2 else 0.6
    return 0.6 if root == "id" and stored.endswith("id") else 0.0


def _is_a_slip_for(asked: str, word: str) -> bool:
    plural = f"{word[:-1]}ies" if word.endswith("y") else f"{word}s"
    return asked[0] == word[0] and 1 in (OSA.distance(asked, word), OSA.distance(asked, plural))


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


def without_vowels(word: str) -> str:
    return re.sub(r"(?<=.)[aeiou]", "", word)


def _is_without_vowels(short: str, word: str) -> bool:
    """clm for claim, chg for charge and smkr for smoke: one consonant more or less at most."""
    skeleton = without_vowels(word)
    if len(short) < 3 or short != without_vowels(short) or skeleton == word:
        return False
    letters = iter(skeleton)
    lacks_one = len(short) == len(skeleton) - 1 and all(letter in letters for letter in short)
    return short in (skeleton, f"{skeleton}r") or (lacks_one and short[-1] == skeleton[-1])


def _abbreviates(short: str, word: str) -> bool:
    """dept for department and amt for amount, but not age for agency."""
    if (
        not 3 <= len(short) <= _LONGEST_ABBREVIATION
        or len(word) < len(short) + 3
        or short[0] != word[0]
    ):
        return False
    if word.startswith(short):
        return short not in SYNONYMS and short not in FILLER and not short.endswith("e")
    letters = iter(word)
    clipped = word.startswith(short[:-1]) or not set(short[1:]) & set("aeiou")
    skeleton = without_vowels(word).startswith(short)
    return skeleton or (clipped and short[-1] == word[-1] and all(c in letters for c in short))
