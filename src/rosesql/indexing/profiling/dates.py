"""Recognises dates, however they are stored."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from rosesql.catalog.names import words
from rosesql.catalog.profile import DATE_PATTERNS, TICKS_A_SECOND, Clock, Form, Plain, Profile
from rosesql.catalog.schema import Column, Holds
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
_SERIAL_DAYS = (10_000, 73_051)
_DIGITS = {
    "%Y%m%d": re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])"),
    "%Y%m%d%H%M%S": re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])[0-3]\d[0-2]\d[0-5]\d[0-5]\d"),
    "%Y%m": re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])"),
}
_NO_NUMBER = re.compile(r"0+|-1|9999(1231|9999|12|99)|19000101|2958465|253402300799(000)?")
_NO_TEXT = re.compile(r".*\b9999\b.*|00\W00\W0000|0?1\W0?1\W1900")
_OFFSET = re.compile(r":\d\d(?:\.\d+)? ?(Z|[-+]\d\d(?::?\d\d)?)$")
_SHAPE = re.compile(r"\d{1,4}[-/. ]\w{1,9}([-/., ]|$)|[A-Za-z]{3,9}[- ]\d")
_SHARE_THAT_MUST_FIT = 0.9
_TRIED = 200


def date_profile(column: Column, sample: Sample) -> Profile | None:
    name = set(words(column.name))
    if column.holds is Holds.DATE:
        return _iso(column, sample, name)
    if column.is_numeric:
        is_typed = bool(re.search("date|time", column.type, re.IGNORECASE))
        return _numbered(sample, name | {"date"} if is_typed else name)
    return _written(column, sample, name) if column.holds is Holds.TEXT else None


def with_shared_order(profiles: dict[Column, Profile]) -> dict[Column, Profile]:
    """Where no day is past the 12th, the database's other dates say which comes first."""
    settled = {p.pattern[:2] for p in profiles.values() if not p.doubt and _swapped(p.pattern)}
    if len(settled) != 1:
        return profiles
    return profiles | {
        column: replace(
            profile,
            pattern=profile.pattern
            if profile.pattern[:2] in settled
            else _swapped(profile.pattern),
            doubt="",
            reasons=("other columns show whether the day comes first",),
        )
        for column, profile in profiles.items()
        if profile.doubt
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


def _numbered(sample: Sample, name: set[str]) -> Profile | None:
    if name.isdisjoint(_TIME_WORDS | _MONTH_WORDS) or (name & _NOT_TIMES and "date" not in name):
        return None
    missing = tuple(v for v in sample.values if is_blank(v) or _NO_NUMBER.fullmatch(_digits(v)))
    values = [value for value in sample.values if value not in missing]
    if not values:
        return None
    reasons = (f"its name suggests a date, and its values are like {values[0]!r}",)
    for pattern, shape in _DIGITS.items():
        if _most([bool(shape.fullmatch(_digits(value))) for value in values[:_TRIED]]):
            is_named = pattern != "%Y%m" or name & (_MONTH_WORDS | _DAY_WORDS)
            return (
                Profile(Form.DATE_DIGITS, pattern, missing=missing, reasons=reasons)
                if is_named
                else None
            )
    numbers = [float(value) for value in values[:: len(values) // _TRIED + 1]]
    for form, ticks in TICKS_A_SECOND.items():
        if _most([_UNIX_SECONDS[0] <= number / ticks < _UNIX_SECONDS[1] for number in numbers]):
            return Profile(form, missing=missing, clock=Clock.UTC, reasons=reasons)
    is_serial = all(_SERIAL_DAYS[0] <= number < _SERIAL_DAYS[1] for number in numbers)
    if is_serial and name & _DAY_WORDS - {"on", "day"} and "to" not in name:
        pattern = "%H" if any(number % 1 for number in numbers) else ""
        return Profile(Form.SERIAL_DATE, pattern, missing=missing, reasons=reasons)
    return None


def _written(column: Column, sample: Sample, name: set[str]) -> Profile | None:
    first = [str(v).strip() for v in sample.values[:8] if _SHAPE.match(str(v).strip())][:3]
    fitting = [pattern for pattern in DATE_PATTERNS if any(_parse(text, pattern) for text in first)]
    # 1.2.10 is a version and 2019-05 may be a part's number, unless the name says otherwise.
    if name.isdisjoint(_TIME_WORDS | _MONTH_WORDS):
        fitting = [p for p in fitting if "%d" in p and ("%Y" in p or "/" in p or "%b" in p)]
    if not fitting:
        return None
    missing = tuple(v for v in sample.values if is_blank(v) or _NO_TEXT.fullmatch(str(v)))
    texts = sorted(str(value).strip() for value in sample.values if value not in missing)
    texts = texts[:: len(texts) // _TRIED + 1]
    read = {p: [day for text in texts if (day := _parse(text, p))] for p in fitting}
    # A month that is always January is more likely the first day of each month.
    rank = {p: (len(days), all(day.day == 1 for day in days)) for p, days in read.items()}
    pattern = max(fitting, key=lambda p: rank[p])
    if not texts or len(read[pattern]) < _SHARE_THAT_MUST_FIT * len(texts):
        return None
    doubt = ""
    if rank.get(_swapped(pattern)) == rank[pattern] and "." not in pattern:
        doubt = (
            f"No day in {column.name} is past the 12th, so I guessed that the day comes first. If "
            f"not, add to the glossary: stored {column.table}.{column.name}: month first"
        )
    reasons = (f"its values are like {first[0]!r}",)
    clock = _clock(name) if "%M" in pattern else Clock.NONE
    return Profile(
        Form.DATE_TEXT, pattern, missing=missing, clock=clock, reasons=reasons, doubt=doubt
    )


def _swapped(pattern: str) -> str:
    found = re.fullmatch(r"(%[dm])(\W)(%[dm])(.*)", pattern)
    return found.expand(r"\3\2\1\4") if found else ""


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
