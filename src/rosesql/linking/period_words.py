"""Periods as a report writes them: "2025", "last month", "2024-01-01..2024-03-31"."""

import re
from collections.abc import Iterable, Iterator
from datetime import date, timedelta
from itertools import permutations

from rosesql.linking.dates import Span, find_periods
from rosesql.linking.words import Question
from rosesql.state.periods import period_name, shift, start_of

_YEAR = re.compile(r"\b[12]\d{3}\b")
_UNITS = ("year", "quarter", "month", "week", "day")
_MOST_STEPS_BACK = 60
_LONGEST = 100
_OTHER_DAY = date(1001, 1, 1)


def read_period(text: str, today: date) -> Span | None:
    """The first day, and the day after the last. None unless every word is understood."""
    ends = [_read_one(" ".join(end.split()), today) for end in text.split("..", 1)]
    start, end = ends[0], ends[-1]
    return (start[0], end[1]) if start and end and start[0] < end[1] else None


def write_period(first: date, after: date) -> str:
    for unit in ("year", "quarter", "month", "day"):
        if start_of(first, unit) == first and shift(first, unit, 1) == after:
            return period_name(first, unit)
    return f"{first}..{after - timedelta(days=1)}"


def relative_words(said: Iterable[str], today: date) -> Iterator[tuple[str, Span]]:
    """What was said that moves with the day, then the periods that may be counted from it."""
    texts = dict.fromkeys(text for words in said for text in _mentions(words, today))
    spans = {text: span for text in texts if (span := read_period(text, today))}
    moving = [text for text in spans if _moves(text, today)]
    fixed = {span[0] for text, span in spans.items() if text not in moving}
    ranges = (f"{a}..{b}" for a, b in permutations(spans, 2) if a in moving or b in moving)
    units = [unit for unit in _UNITS if any(unit in text for text in moving)]
    counted = (
        f"{steps} {unit}s ago" if steps > 1 else f"{('this', 'last')[steps]} {unit}"
        for unit in units
        for steps in range(_MOST_STEPS_BACK)
    )
    for group in (moving, ranges, counted):
        for text in group:
            span = read_period(text, today)
            if span and (group is not counted or span[0] not in fixed):
                yield text, span


def _mentions(words: str, today: date) -> list[str]:
    found = [period.text.lower() for period in find_periods(Question(words), today)]
    return [*found, *_YEAR.findall(words)]


def _moves(text: str, today: date) -> bool:
    """A bare "March" is the March that was meant then."""
    is_guessed = any(period.year_is_guessed for period in find_periods(Question(text), today))
    return not is_guessed and read_period(text, today) != read_period(text, _OTHER_DAY)


def _read_one(text: str, today: date) -> Span | None:
    if _YEAR.fullmatch(text):
        return date(int(text), 1, 1), date(int(text) + 1, 1, 1)
    periods = find_periods(Question(text), today) if len(text) <= _LONGEST else ()
    return next(((p.first, p.after) for p in periods if p.text == text and not p.clock), None)
