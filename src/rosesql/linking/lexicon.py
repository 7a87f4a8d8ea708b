"""The word table, as the code uses it."""

import tomllib
from collections import defaultdict
from dataclasses import dataclass
from importlib.resources import files

from rosesql.catalog.names import singular
from rosesql.catalog.parts import has_word
from rosesql.catalog.schema import Column, Part, Table


@dataclass(frozen=True)
class Scale:
    """What an adjective measures, and whether it asks for more or for less of it."""

    words: tuple[str, ...]
    """Likeliest first."""
    part: Part | None
    high: bool


def _phrases(text: str) -> list[str]:
    return [" ".join(phrase.split()) for phrase in text.split(",") if phrase.strip()]


def _related(text: str) -> dict[str, frozenset[str]]:
    groups: dict[str, frozenset[str]] = {}
    for line in text.splitlines():
        for phrase in _phrases(line):
            groups[phrase] = groups.get(phrase, frozenset()) | set(_phrases(line))
    return groups


def _cues() -> dict[str, frozenset[str]]:
    meanings: dict[str, set[str]] = defaultdict(set)
    for meaning, text in _TABLE["cues"].items():
        for phrase in _phrases(text):
            meanings[phrase].add(meaning)
    return {phrase: frozenset(found) for phrase, found in meanings.items()}


def _scales() -> dict[str, list[Scale]]:
    scales: dict[str, list[Scale]] = defaultdict(list)
    for entry in _TABLE["scales"]:
        words = tuple(_phrases(entry.get("words", "")))
        part = Part(entry["part"]) if "part" in entry else None
        for end in ("high", "low"):
            for adjective in _phrases(entry[end]):
                scales[adjective].append(Scale(words, part, high=end == "high"))
    return dict(scales)


_TABLE = tomllib.loads(files(__package__).joinpath("lexicon.toml").read_text(encoding="utf-8"))
_NUMBERS = _TABLE["numbers"]

GRAMMAR_WORDS = frozenset(_phrases(_TABLE["grammar"]))
FILLER = GRAMMAR_WORDS | frozenset(_phrases(_TABLE["light"]))
ENDS_A_REQUEST = frozenset(_phrases(_TABLE["ends_a_request"]))
OPENS_A_REQUEST = frozenset(_phrases(_TABLE["opens_a_request"]))
AGREEMENT = frozenset(_phrases(_TABLE["agreement"]))
HEADS = frozenset(_phrases(_TABLE["heads"]))
PLACES = frozenset(_phrases(_TABLE["places"]))
SUMS_OF_MONEY = frozenset(_phrases(_TABLE["sums_of_money"]))
PEOPLE = frozenset(_phrases(_TABLE["people"]))
BEGINNINGS = frozenset(_phrases(_TABLE["beginnings"]))
COMMANDS = {p: name for name, text in _TABLE["commands"].items() for p in _phrases(text)}
OPENINGS = {name: _phrases(text) for name, text in _TABLE["openings"].items()}
COUNTS = frozenset(_phrases(_TABLE["counts"]))
VOID = frozenset(_phrases(_TABLE["void"]))
CUES = _cues()
SCALES = _scales()
CODES = _related(_TABLE["codes"])
SYNONYMS = {
    singular(word): frozenset(map(singular, group))
    for word, group in _related(_TABLE["synonyms"]).items()
}
NUMBER_WORDS = {word: value for value, word in enumerate(_phrases(_NUMBERS["units"]))} | {
    word: 10 * value for value, word in enumerate(_phrases(_NUMBERS["tens"]), 2)
}
TIMES = {word: value for value, word in enumerate(_phrases(_NUMBERS["times"]), 1)}
ORDINALS = {word: value for value, word in enumerate(_phrases(_NUMBERS["ordinals"]), 2)}
MULTIPLIERS: dict[str, int] = _NUMBERS["scales"]
MONTHS = _phrases(_NUMBERS["months"])
UNITS = {
    name: (kind, int(size))
    for kind, sizes in _TABLE["units"].items()
    for size, names in sizes.items()
    for name in _phrases(names)
}


def sums_of_money(table: Table) -> list[Column]:
    """The columns that say what a row of this table is worth."""
    return [c for c in table.columns if c.part is Part.MEASURE and has_word(c, SUMS_OF_MONEY)]
