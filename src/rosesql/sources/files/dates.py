"""The ways that people write dates and times."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from rosesql.sources.files.grid import STORED_DURATION
from rosesql.sources.reading_options import DateOrder

_MONTHS = "january february march april may june july august september october november december"
_MONTH = "|".join(f"{month}|{month[:3]}" for month in _MONTHS.split())
_CLOCK = re.compile(
    r"(?P<lead>^|T|,?\s+)\d\d?:\d\d(?P<seconds>:\d\d(?P<fraction>\.\d{1,9})?)?"
    r"(?P<half>\s*[ap]m)?(?P<zone>Z|\s?[-+]\d\d(?::?\d\d)?| UTC)?$",
    re.IGNORECASE,
)
_YEAR = r"(?P<year>\d{4}|\d\d)"
# Each with its strptime format, in which D and M stand for the two numbers whose order is open.
_DAYS = tuple(
    (re.compile(form, re.IGNORECASE), format_)
    for form, format_ in (
        (r"(?P<year>\d{4})(?P<a>[-/.])\d\d?(?P=a)\d\d?", "{year}{a}%m{a}%d"),
        (r"(?P<year>\d{4})年\d\d?月\d\d?日", "{year}年%m月%d日"),
        (rf"\d\d?(?P<a>[-/])\d\d?(?P=a){_YEAR}", "<D>{a}<M>{a}{year}"),
        (r"\d\d?(?P<a>\. ?)\d\d?(?P=a)(?P<year>\d{4})", "%d{a}%m{a}{year}"),
        (r"\d\d\.\d\d\.(?P<year>\d\d)", "%d.%m.{year}"),
        (
            rf"\d\d?(?P<a>\.? |[-/]?)(?P<month>{_MONTH})(?P<b>[.,]? |[-/]?){_YEAR}",
            "%d{a}{month}{b}{year}",
        ),
        (rf"(?P<month>{_MONTH})(?P<a>\.? |-)\d\d?(?P<b>,? |-){_YEAR}", "{month}{a}%d{b}{year}"),
    )
)
DURATION = re.compile(rf"{STORED_DURATION}?-?(?P<hours>\d+):[0-5]\d(:[0-5]\d(\.\d+)?)?")
_NOISE = r"(\d)(?:st|nd|rd|th)\b|\b(sep)t\b"


@dataclass(frozen=True)
class DateSpelling:
    text: str
    day: str
    clock: str
    has_zone: bool

    @property
    def is_iso(self) -> bool:
        return self.day == "%Y-%m-%d" and "%p" not in self.clock and "," not in self.clock


def date_spelling(text: str) -> DateSpelling | None:
    if len(text) > 60:
        return None
    rest, clock, has_zone = re.sub(_NOISE, r"\1\2", text, flags=re.IGNORECASE), "", False
    if time := _CLOCK.search(rest):
        rest, has_zone = rest[: time.start()], bool(time["zone"])
        clock = time["lead"] + ("%I:%M" if time["half"] else "%H:%M")
        for part, format_ in (("seconds", ":%S"), ("fraction", ".%f")):
            clock += format_ if time[part] else ""
        clock += time["half"][:-2] + "%p" if time["half"] else ""
        if not rest:
            return None if has_zone else DateSpelling(text, "", clock, False)
    for form, format_ in _DAYS:
        if found := form.fullmatch(rest):
            parts = found.groupdict("")
            parts["year"] = "%Y" if len(parts["year"]) == 4 else "%y"
            parts["month"] = "%B" if parts.get("month", "")[3:] else "%b"
            return DateSpelling(text, format_.format(**parts), clock, has_zone)
    return None


def hours_sql(cell: str) -> str:
    """The decimal number for a length of time such as 7:30."""
    clock = f"split(ltrim({cell}, '-{STORED_DURATION}') || ':0', ':')"
    parts = (f"{clock}[{i + 1}]::DOUBLE / {60**i}" for i in range(3))
    return f"(1 - 2 * contains({cell}, '-')::INTEGER) * ({' + '.join(parts)})"


def in_century(cell: str, sql: str, latest_year: int) -> str:
    """Puts each two-digit year in the last century that keeps it from passing `latest_year`."""
    centuries = f"CAST(floor(({latest_year} - year({sql})) / 100) AS INTEGER)"
    is_short = f"NOT regexp_matches({cell}, '[0-9]{{4}}')"
    return f"cast_to_type({sql} + to_centuries(if({is_short}, {centuries}, 0)), {sql})"


def date_sql(cell: str, spellings: Sequence[DateSpelling], order: DateOrder) -> str | None:
    """NULL for a day that the calendar lacks. None if the spellings are of different types."""
    if len({(bool(s.day), s.has_zone) for s in spellings}) > 1:
        return None
    if spellings[0].has_zone:
        return f"TRY_CAST({cell} AS TIMESTAMPTZ)" if all(s.is_iso for s in spellings) else None
    has_clock = any(s.clock for s in spellings)
    type_ = "TIME" if not spellings[0].day else "TIMESTAMP" if has_clock else "DATE"
    if all(s.is_iso for s in spellings):
        return f"TRY_CAST({cell} AS {type_})"
    if any(re.search(_NOISE, s.text, re.IGNORECASE) for s in spellings):
        cell = rf"regexp_replace({cell}, '{_NOISE}', '\1\2', 'gi')"
    first, second = ("%d", "%m") if order == "dmy" else ("%m", "%d")
    formats = {(s.day + s.clock).replace("<D>", first).replace("<M>", second) for s in spellings}
    # %Y also takes two digits, as the first century, so it is tried last.
    tried = sorted(
        formats, key=lambda format_: (format_.startswith("%Y"), "%Y" in format_, format_)
    )
    listed = ", ".join(f"'{format_}'" for format_ in tried)
    return f"CAST(try_strptime({cell}, [{listed}]) AS {type_})"
