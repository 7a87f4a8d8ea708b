"""Reads dates and periods, absolute and relative."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import date, timedelta
from functools import partial

from rosesql.linking.lexicon import MONTHS, NUMBER_WORDS
from rosesql.linking.mentions import Mention, Period
from rosesql.linking.words import Question
from rosesql.state.periods import shift, start_of

Span = tuple[date, date]

_MONTHS = [name[:3] for name in MONTHS]
_MONTH = (
    r"(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t(?:ember)?)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b\.?"
)
_YEAR = r"(?P<year>[12]\d{3})"
_DAY = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th)?"
_TO_A_DAY = r"(?: to | through | ?[-\u2013] ?)(?P<last>[0-3]?\d)(?:st|nd|rd|th)?"
_UNIT = r"(?P<unit>day|week|month|quarter|year)"
_COUNT = rf"(?P<count>\d{{1,4}}|{'|'.join(NUMBER_WORDS)})"
_WHICH_YEAR = r"(?:of )?(?P<step>last|this) year"
_QUARTERS = ("first", "second", "third", "fourth")
_STEPS = {"last": -1, "previous": -1, "this": 0, "current": 0, "next": 1}
_HALF_A_YEAR = 6
_GIVES_A_YEAR = re.compile(rf"(?i){_YEAR}|\w {_WHICH_YEAR}")
_DAYS = {"yesterday": -1, "today": 0, "tomorrow": 1}
_BEFORE_A_BARE_MONTH = frozenset(
    "in of for during since before after and about from to until between now only just on into "
    "vs than with minus through".split()
)


def find_periods(question: Question, today: date, fiscal_start: int = 0) -> Iterator[Period]:
    fiscal: Callable[[dict[str, str], date], Span] = partial(_fiscal, fiscal_start)
    for pattern, read in (dict.fromkeys(_FISCAL_FORMS, fiscal) | dict(_FORMS)).items():
        for match in re.finditer(rf"\b{pattern}(?![\w/-])", question.text, re.IGNORECASE):
            parts = {name: text.lower() for name, text in match.groupdict().items() if text}
            span = question.covering(*match.span())
            if not span or (set(parts) == {"month"} and not _is_bare_month(question, span[0])):
                continue
            try:
                first, after = read(parts, today)
            except (ValueError, OverflowError):
                continue  # No such day: the words stay in the question as they are.
            guessed = read in (_calendar, _quarter, _half, _days) and "year" not in parts
            yield Period(*span, match[0], first, after, guessed, parts.get("clock", ""))


def with_shared_years(mentions: list[Mention]) -> list[Mention]:
    """In "January to June 2024", the year that is given holds for both."""
    periods = [mention for mention in mentions if isinstance(mention, Period)]
    dated = [period for period in periods if _GIVES_A_YEAR.search(period.text)]

    def shared(period: Period) -> Period:
        given = min(dated, key=lambda other: abs(other.start - period.start))
        years, later = given.first.year - period.first.year, period.first.month - given.first.month
        # "November to February 2025" began the year before.
        way = 1 if period.start > given.start else -1
        years += way * (way * later < -_HALF_A_YEAR)
        first, after = (shift(day, "year", years) for day in (period.first, period.after))
        return replace(period, first=first, after=after, year_is_guessed=False)

    return [
        shared(each) if dated and isinstance(each, Period) and each.year_is_guessed else each
        for each in mentions
    ]


def _is_bare_month(question: Question, index: int) -> bool:
    opens_a_range = (
        question.folded(index + 1) in ("to", "through") and question.folded(index + 2) in MONTHS
    )
    return (
        opens_a_range
        or question.folded(index + 1) in ("onward", "onwards")
        or question.folded(index - 1) in _BEFORE_A_BARE_MONTH
        or len(question.words) <= 2
    )


def _calendar(parts: dict[str, str], today: date) -> Span:
    month = parts["month"]
    number = int(month) if month.isdigit() else _MONTHS.index(month[:3]) + 1
    first = date(int(parts.get("year", today.year)), number, int(parts.get("day", 1)))
    if "year" not in parts and first > today:
        first = shift(first, "year", -1)
    return first, shift(first, "day" if "day" in parts else "month", 1)


def _slashed(parts: dict[str, str], today: date) -> Span:
    """Only where the order is certain: 03/04/2024 is left unread."""
    low, high = sorted((int(parts["one"]), int(parts["other"])))
    if high <= 12 and low != high:
        raise ValueError("day and month could be either way round")
    return _calendar({"year": parts["year"], "month": str(low), "day": str(high)}, today)


def _quarter(parts: dict[str, str], today: date) -> Span:
    number = int(parts["digit"]) if "digit" in parts else _QUARTERS.index(parts["ordinal"]) + 1
    first, _ = _calendar({**parts, "month": str(3 * number - 2)}, today)
    return first, shift(first, "quarter", 1)


def _dated(parts: dict[str, str], today: date) -> dict[str, str]:
    return {**parts, "year": str(today.year + _STEPS[parts["step"]])}


def _half(parts: dict[str, str], today: date) -> Span:
    is_second = parts.get("digit") == "2" or parts.get("ordinal") == "second"
    first, _ = _calendar({**parts, "month": "7" if is_second else "1"}, today)
    return first, shift(first, "month", 6)


def _days(parts: dict[str, str], today: date) -> Span:
    return _calendar(parts, today)[0], _calendar({**parts, "day": parts["last"]}, today)[1]


def _decade(parts: dict[str, str], today: date) -> Span:
    return date(int(parts["year"]), 1, 1), date(int(parts["year"]) + 10, 1, 1)


def _unit_around(today: date, unit: str, steps: int) -> Span:
    start = start_of(today, unit)
    return shift(start, unit, steps), shift(start, unit, steps + 1)


def _fiscal(first_month: int, parts: dict[str, str], today: date) -> Span:
    """A fiscal year is named after the year in which it ends."""
    if "month" in parts:
        first = _calendar(parts, today)[0]
        first = shift(first, "month", -11) if parts["edge"].startswith("end") else first
        return first, shift(first, "year", 1)
    if not first_month:
        raise ValueError("nothing says when the fiscal year starts")
    first, unit = date(today.year - (today.month < first_month), first_month, 1), "year"
    if named := parts.get("named"):
        first = date(int(named) + 2000 * (len(named) == 2) - (first_month > 1), first_month, 1)
    if parts.get("unit") == "quarter":
        first, unit = shift(first, "quarter", (today.month - first_month) % 12 // 3), "quarter"
    first = shift(first, unit, _STEPS[parts.get("step", "this")])
    if "digit" in parts:
        first, unit = shift(first, "quarter", int(parts["digit"]) - 1), "quarter"
    return first, today + timedelta(days=1) if "so_far" in parts else shift(first, unit, 1)


def _count(parts: dict[str, str]) -> int:
    text = parts.get("count", "1")
    return int(text) if text.isdigit() else NUMBER_WORDS[text]


def _rolling(parts: dict[str, str], today: date) -> Span:
    tomorrow = today + timedelta(days=1)
    return shift(tomorrow, parts["unit"], -_count(parts)), tomorrow


FISCAL_WORDS = re.compile(r"(?i)\b(fiscal|financial (year|quarter)|fytd|fy(?![a-z]))")
_FISCAL = "(?:fiscal|financial)"
_NAMED_FISCAL = rf"(?:fy ?'?|{_FISCAL} year |fiscal )(?:(?:20)?\d\d[-/])?(?P<named>(?:20)?\d\d)"
_FISCAL_FORMS = (
    rf"(?:{_FISCAL} year|fy) (?:that |which )?(?P<edge>start|beg|end)\w+ (?:in )?{_MONTH} {_YEAR}",
    rf"(?:q(?P<digit>[1-4]) (?:of )?)?{_NAMED_FISCAL}",
    rf"{_NAMED_FISCAL} q(?P<digit>[1-4])",
    rf"(?P<step>{'|'.join(_STEPS)}) (?:fy|{_FISCAL} (?P<unit>year|quarter))",
    rf"(?P<so_far>fytd|fiscal ytd|{_FISCAL} year to date)",
)
_FORMS: tuple[tuple[str, Callable[[dict[str, str], date], Span]], ...] = (
    (
        rf"{_YEAR}[-/](?P<month>[01]?\d)(?:[-/]{_DAY}(?:[ T](?P<clock>\d\d:\d\d(?::\d\d)?))?)?",
        _calendar,
    ),
    (rf"(?P<one>\d\d?)[/.](?P<other>\d\d?)[/.]{_YEAR}", _slashed),
    (rf"{_DAY}{_TO_A_DAY} (?:of )?{_MONTH}(?:,? {_YEAR})?", _days),
    (rf"{_MONTH} {_DAY}{_TO_A_DAY}(?:,? {_YEAR})?", _days),
    (rf"{_MONTH} {_DAY}(?:,? {_YEAR})?", _calendar),
    (rf"{_DAY} (?:of )?{_MONTH}(?:,? {_YEAR})?", _calendar),
    (rf"{_MONTH}(?:,? (?:of )?{_YEAR})?", _calendar),
    (
        rf"(?:q(?P<digit>[1-4])|(?P<ordinal>{'|'.join(_QUARTERS)}) quarter)(?: (?:of )?{_YEAR})?",
        _quarter,
    ),
    (rf"{_MONTH} {_DAY} {_WHICH_YEAR}", lambda p, t: _calendar(_dated(p, t), t)),
    (rf"(?:{_DAY} )?{_MONTH} {_WHICH_YEAR}", lambda p, t: _calendar(_dated(p, t), t)),
    (rf"q(?P<digit>[1-4]) {_WHICH_YEAR}", lambda p, t: _quarter(_dated(p, t), t)),
    (rf"{_YEAR}[ -]q(?P<digit>[1-4])", _quarter),
    (rf"(?:h(?P<digit>[12])|(?P<ordinal>first|second) half)(?: (?:of )?{_YEAR})?", _half),
    (r"(?P<year>[12]\d\d0)'?s", _decade),
    (
        rf"(?P<step>{'|'.join(_STEPS)}) {_UNIT}",
        lambda p, t: _unit_around(t, p["unit"], _STEPS[p["step"]]),
    ),
    (rf"(?P<name>{'|'.join(_DAYS)})", lambda p, t: _unit_around(t, "day", _DAYS[p["name"]])),
    (rf"{_COUNT} {_UNIT}s? ago", lambda p, t: _unit_around(t, p["unit"], -_count(p))),
    (rf"(?:last|past|previous) {_COUNT} {_UNIT}s", _rolling),
    (rf"past {_UNIT}", _rolling),
    (rf"{_UNIT} to date", lambda p, t: (_unit_around(t, p["unit"], 0)[0], t + timedelta(days=1))),
)
