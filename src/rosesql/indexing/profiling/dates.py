"""Recognises dates, however they are stored."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from rosesql.catalog.names import words
from rosesql.catalog.profile import (
    DATE_PATTERNS,
    FAR_YEAR,
    OR,
    TICKS_A_SECOND,
    Clock,
    Form,
    Plain,
    Profile,
)
from rosesql.catalog.schema import Column, Holds, Part
from rosesql.indexing.profiling.missing import is_blank
from rosesql.indexing.samples import Sample

_DAY_WORDS = frozenset("date dt dte dat day dob on datum fecha ymd yyyymmdd".split())
_TIME_WORDS = _DAY_WORDS | set(
    "at ts time timestamp datetime epoch unix utc when since until created updated modified "
    "deleted expires expiry login seen start end started ended".split()
)
_MONTH_WORDS = frozenset("month mth period prd ym yyyymm yearmonth yrmo".split())
_NOT_TIMES = frozenset("id by count cnt amount amt cents total bytes size duration no".split())
# From 1990 to 2100. A smaller number is more likely a length of time.
_UNIX_SECONDS = (631_152_000, 4_102_444_800)
# From 2010 to 2033. No amount or serial number keeps to so narrow a band, and varies within it.
_RECENT_SECONDS = (1_262_304_000, 2_000_000_000)
_SERIAL_DAYS = (10_000, 73_051)
_DIGITS = {
    "%Y%m%d": re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])"),
    "%Y%m%d%H%M%S": re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])[0-3]\d[0-2]\d[0-5]\d[0-5]\d"),
    "%Y%m": re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])"),
}
_NO_NUMBER = re.compile(
    rf"0+|-1|({FAR_YEAR.pattern})(1231|0101|9999|12|99)|19000101|2958465|253402300799(000)?"
)
_NO_TEXT = re.compile(rf".*\b({FAR_YEAR.pattern})\b.*|00\W00\W0000|0?1\W0?1\W1900")
_SAID_DATE = re.compile(r"\b(excel|serial|unix|epoch|yyyymm)", re.IGNORECASE)
_SAID_ORDER = re.compile(r"([dm])\1\W?(?:mm|dd)\W?yy", re.IGNORECASE)
_DAY_AND_MONTH = re.compile(rf"(^|{OR})(%[dm])(\W)(%[dm])")
_ORDERS = {"%d": "day first", "%m": "month first"}
_OFFSET = re.compile(r":\d\d(?:\.\d+)? ?(Z|[-+]\d\d(?::?\d\d)?)$")
_SHAPE = re.compile(r"\d{1,4}[-/. ]\w{1,9}([-/., ]|$)|[A-Za-z]{3,9}[- ]\d")
_UNMISTAKABLE = [p for p in DATE_PATTERNS if "%d" in p and re.search("%Y|/|%b", p)]
_SHARE_THAT_MUST_FIT = 0.9
_TRIED = 200
_ENOUGH_WITHOUT_A_NAME = 20
_MOST_PATTERNS = 4


def date_profile(column: Column, sample: Sample) -> Profile | None:
    name = set(words(column.name))
    if column.holds is Holds.DATE:
        return _iso(column, sample, name)
    if column.is_numeric:
        is_said = re.search("(?i)date|time", column.type) or _SAID_DATE.search(column.comment)
        return _numbered(column, sample, name | {"date"} if is_said else name)
    return _written(column, sample, name) if column.holds is Holds.TEXT else None


def in_order(pattern: str, order: str) -> str:
    """`order` is "day first" or "month first"."""
    return pattern if _order(pattern) == order else _swapped(pattern)


def with_shared_order(profiles: dict[Column, Profile]) -> dict[Column, Profile]:
    """Where no day is past the 12th, the database's other dates say which comes first."""
    settled = {_order(p.pattern) for p in profiles.values() if not p.undecided} - {""}
    if len(settled) != 1:
        return profiles
    reasons = ("other columns show whether the day comes first",)
    return profiles | {
        column: replace(p, pattern=in_order(p.pattern, *settled), undecided=(), reasons=reasons)
        for column, p in profiles.items()
        if p.is_date and p.undecided and {*p.pattern.split(OR)} != {*_swapped(p.pattern).split(OR)}
    }


def _iso(column: Column, sample: Sample, name: set[str]) -> Profile | None:
    declared = column.type.lower()
    if re.match(r"time(?!stamp)", declared) and not any("-" in str(v) for v in sample.values[:1]):
        return None
    if re.search("tz|with time zone", declared):
        return Profile(Form.DATE, "%z", clock=Clock.UTC)
    texts = [str(value) for value in sample.values[:: len(sample.values) // _TRIED + 1]]
    texts = [text for text in texts if not is_blank(text)]
    offsets = {found[1] for text in texts if (found := _OFFSET.search(text))}
    clock = _clock(name) if any(text[11:19].strip("0:") for text in texts) else Clock.NONE
    if not offsets and not any("T" in text for text in texts):
        return Profile(Form.DATE, clock=clock)
    # One offset throughout is the team's own clock, and is read as written.
    clock = Clock.UTC if len(offsets) > 1 else clock
    reason = f"its values are like {texts[0]!r}"
    return Profile(Form.ISO_TIME, "%z" if offsets else "", clock=clock, reasons=(reason,))


def _clock(name: set[str]) -> Clock:
    return Clock.LOCAL if "local" in name else Clock.UTC if "utc" in name else Clock.UNSTATED


def _numbered(column: Column, sample: Sample, name: set[str]) -> Profile | None:
    is_named = not name.isdisjoint(_TIME_WORDS | _MONTH_WORDS)
    if name & _NOT_TIMES and "date" not in name:
        return None
    if not is_named and (column.part is Part.KEY or not _may_be_a_time(sample.values)):
        return None
    missing = tuple(v for v in sample.values if is_blank(v) or _NO_NUMBER.fullmatch(_digits(v)))
    values = [value for value in sample.values if value not in missing]
    if not values:
        return None
    reasons = ("its name suggests a date, and " * is_named + f"its values are like {values[0]!r}",)
    tried = values[:: len(values) // _TRIED + 1]
    for pattern, shape in _DIGITS.items():
        if _most([bool(shape.fullmatch(_digits(value))) for value in tried]):
            is_sure = pattern != "%Y%m" or name & (_MONTH_WORDS | _DAY_WORDS)
            found = Profile(Form.DATE_DIGITS, pattern, missing=missing, reasons=reasons)
            return found if is_sure else None
    first, last = _UNIX_SECONDS if is_named else _RECENT_SECONDS
    for form, ticks in TICKS_A_SECOND.items():
        seconds = [float(value) / ticks for value in tried]
        fits = [first <= second < last for second in seconds]
        if _most(fits) if is_named else all(fits) and max(seconds) - min(seconds) > 7 * 86400:
            return Profile(form, missing=missing, clock=Clock.UTC, reasons=reasons)
    is_serial = all(_SERIAL_DAYS[0] <= float(value) < _SERIAL_DAYS[1] for value in tried)
    is_day = name & _DAY_WORDS - {"on", "day"} or words(column.name)[1:][-1:] in [("on",), ("at",)]
    if is_serial and is_day and "to" not in name:
        pattern = "%H" if any(float(value) % 1 for value in tried) else ""
        return Profile(Form.SERIAL_DATE, pattern, missing=missing, reasons=reasons)
    return None


def _may_be_a_time(values: Sequence[Plain]) -> bool:
    """With no name to go by, it takes many values, each with the digits of a whole date."""
    return len(values) >= _ENOUGH_WITHOUT_A_NAME and len(_digits(values[-1])) >= len("yyyymmdd")


def _written(column: Column, sample: Sample, name: set[str]) -> Profile | None:
    # 1.2.10 is a version and 2019-05 may be a part's number, unless the name says otherwise.
    is_named = not name.isdisjoint(_TIME_WORDS | _MONTH_WORDS)
    known = DATE_PATTERNS if is_named else _UNMISTAKABLE
    if not _fitting([str(value).strip() for value in sample.values[:8]], known):
        return None
    missing = tuple(v for v in sample.values if is_blank(v) or _NO_TEXT.fullmatch(str(v)))
    unread = sorted(str(value).strip() for value in sample.values if value not in missing)
    unread = texts = unread[:: len(unread) // _TRIED + 1]
    patterns, is_open = list[str](), False
    while (fitting := _fitting(unread, known)) and len(patterns) < _MOST_PATTERNS:
        read = {p: [day for text in unread if (day := _parse(text, p))] for p in fitting}
        # A month that is always January is more likely the first day of each month.
        rank = {p: (len(days), all(day.day == 1 for day in days)) for p, days in read.items()}
        best = max(fitting, key=rank.__getitem__)
        if rival := _order(best) and _swapped(best):
            is_tied = rank.get(rival) == rank[best] and "." not in best
            if earlier := _order(OR.join(patterns)):
                best = in_order(best, earlier) if is_tied else best
            is_open = is_open or rival in patterns or (is_tied and not earlier)
        patterns.append(best)
        unread = [text for text in unread if not _parse(text, best)]
    if not patterns or len(unread) > len(texts) / 2:
        return None
    pattern = OR.join(sorted(patterns, key=lambda each: "%S" not in each))
    orders: tuple[str, ...] = (_order(pattern), _order(_swapped(pattern))) if is_open else ()
    if is_open and (said := _SAID_ORDER.search(f"{column.name} {column.comment}")):
        pattern, orders = in_order(pattern, _ORDERS[f"%{said[1].lower()}"]), ()
    reasons = (f"its values are like {next(t for t in texts if t not in unread)!r}",)
    clock = _clock(name) if "%M" in pattern else Clock.NONE
    return Profile(
        Form.DATE_TEXT, pattern, missing=missing, clock=clock, reasons=reasons, undecided=orders
    )


def _fitting(texts: Sequence[str], patterns: Sequence[str]) -> list[str]:
    first = list(filter(_SHAPE.match, texts))[:3]
    return [pattern for pattern in patterns if any(_parse(text, pattern) for text in first)]


def _order(pattern: str) -> str:
    return _ORDERS[found[2]] if (found := _DAY_AND_MONTH.search(pattern)) else ""


def _swapped(pattern: str) -> str:
    swapped = (_DAY_AND_MONTH.sub(r"\4\3\2", each) for each in pattern.split(OR))
    pairs = zip(swapped, pattern.split(OR), strict=True)
    return OR.join(new if new in DATE_PATTERNS else old for new, old in pairs)


def _parse(text: str, pattern: str) -> datetime | None:
    # Comparing the separators first spares most calls of `strptime`, which is slow.
    if any(text.count(sign) != pattern.count(sign) for sign in "/:-"):
        return None
    try:
        return datetime.strptime(text, pattern)
    except ValueError:
        return None


def _digits(value: Plain) -> str:
    return str(value).strip().removesuffix(".0")


def _most(fits: Sequence[bool]) -> bool:
    return sum(fits) >= _SHARE_THAT_MUST_FIT * len(fits)
