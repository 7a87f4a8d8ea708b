"""Reads numbers, in digits or in words."""

import re
from collections.abc import Iterator
from decimal import Decimal

from rosesql.linking.lexicon import CUES, FILLER, MULTIPLIERS, NUMBER_WORDS, TIMES
from rosesql.linking.mentions import Number
from rosesql.linking.words import Question

_DIGITS = re.compile(r"([0-9][0-9,]{0,22}(?:\.[0-9]+)?)(k|st|nd|rd|th|kg|km|cm|lbs?|gb|mb|\+)?")
_AROUND_A_COUNTED_ONE = frozenset({"above", "below", "at_least", "at_most", "narrow"})
YEARS = range(1500, 2200)


def find_numbers(question: Question) -> Iterator[Number]:
    start = 0
    while start < len(question.words):
        word = question.folded(start)
        value, end = _read(question, start)
        if word == "single" and question.folded(start - 1) == "a":
            yield Number(start, start + 1, word, 1)
        elif word in TIMES:
            yield Number(start, start + 1, word, TIMES[word], counts_times=True)
        elif value is not None and not (end == start + 1 and _is_pronoun_one(question, start)):
            if re.search(r"(^|[\s(])-\$?$", question.words[start].gap):
                value = -value
            number = int(value) if value == value.to_integral() else float(value)
            times = question.folded(end) in ("time", "times")
            yield Number(start, end, question.written(start, end), number, times)
        start = max(end, start + 1)


def _read(question: Question, start: int) -> tuple[Decimal | None, int]:
    total, group, end = Decimal(0), Decimal(0), start
    if digits := _DIGITS.fullmatch(question.folded(start)):
        group, end = Decimal(digits[1].replace(",", "")) * MULTIPLIERS.get(digits[2], 1), start + 1
    while True:
        word = question.folded(end)
        # "twenty one" is one number, and "two three" is two.
        fits = end == start or (
            not digits and group % (100 if NUMBER_WORDS.get(word, 0) > 9 else 10) == 0
        )
        if word in NUMBER_WORDS and fits:
            group += NUMBER_WORDS[word]
        elif word in MULTIPLIERS and (end > start or question.folded(end - 1) == "a"):
            group = (group or Decimal(1)) * MULTIPLIERS[word]
            if MULTIPLIERS[word] >= 1000:
                total, group = total + group, Decimal(0)
        else:
            return (total + group if end > start else None), end
        end += 1


def _is_pronoun_one(question: Question, index: int) -> bool:
    """ "The one with" and "which one" count nothing."""
    if question.folded(index) != "one":
        return False
    before, after = question.folded(index - 1), question.folded(index + 1)
    nearby = (question.folded(index - 2, index), before, question.folded(index + 1, index + 3))
    if any(CUES.get(phrase, frozenset()) & _AROUND_A_COUNTED_ONE for phrase in nearby):
        return False
    if after in ("with", "that", "in") or (after.endswith("ing") and len(after) > 6):
        return True
    counts_a_noun = bool(after) and after not in FILLER and after not in CUES
    is_object = before in FILLER and before not in ("the", "a")
    return before not in ("than", "exactly", "have", "has") and not (counts_a_noun and is_object)
