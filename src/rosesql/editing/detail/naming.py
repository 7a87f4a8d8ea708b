"""Which figure the words "the rows behind ..." point at."""

import re
from collections.abc import Sequence
from typing import Any

from rosesql.catalog.names import fold, words
from rosesql.errors import InputError
from rosesql.linking.lexicon import FILLER, MONTHS, OPENINGS, ORDINALS
from rosesql.linking.words import Question


def asks_for_detail(question: Question) -> bool:
    said = f" {question.folded(0, len(question.words))} "
    names_a_figure = re.search(r" behind .* (figure|number|total|result)s? $", said)
    return bool(names_a_figure) or any(f" {phrase} " in said for phrase in OPENINGS["detail"])


def column_named(question: Question, headings: Sequence[str]) -> int | None:
    """ "Behind 2023", "behind the running total": the heading that the words fit best."""
    said = {word.folded for word in question.words} - FILLER
    fits = [
        (len(said & own), -len(own - said)) for own in (set(words(h)) - FILLER for h in headings)
    ]
    return fits.index(max(fits)) if fits and max(fits)[0] else None


def row_named(question: Question, rows: Sequence[Sequence[Any]], heading: str) -> int | None:
    """ "Behind row 2", "behind the first", "behind Norway". None where it means them all."""
    said = f" {question.folded(0, len(question.words))} "
    places = {"first": 1, "top": 1, **ORDINALS, "last": len(rows)}
    if found := re.search(
        rf" (?:row|line) (\d{{1,9}}) | the ({'|'.join(places)}) (?:one |row |line |$)", said
    ):
        return (int(found[1]) if found[1] else places[found[2]]) - 1
    names = [[Question(fold(name)) for cell in row for name in _names(cell)] for row in rows]
    fits = [sum(f" {n.folded(0, len(n.words))} " in said for n in row if n.words) for row in names]
    if fits.count(best := max(fits, default=0)) > 1 and best:
        raise InputError("Several rows fit those words. Say which, as in: the rows behind row 2.")
    if not best and any(
        (question.is_marked(at) or word.text.isdigit()) and word.folded not in words(heading)
        for at, word in enumerate(question.words)
    ):
        raise InputError("No row fits those words. Say which, as in: the rows behind row 2.")
    return fits.index(best) if best else None


def _names(cell: object) -> list[str]:
    """What people call a cell: 2024-03 is March, and 2024-Q1 is Q1."""
    if not isinstance(cell, str):
        return []
    if found := re.fullmatch(r"(\d{4})-(Q[1-4]|0[1-9]|1[0-2])", cell):
        year, part = found.groups()
        month = [] if "Q" in part else [MONTHS[int(part) - 1], MONTHS[int(part) - 1][:3]]
        return [cell, year, *dict.fromkeys(month or [part])]
    return [cell]
