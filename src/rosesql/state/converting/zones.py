"""From UTC to the clock of a named time zone."""

from bisect import bisect_left
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from zoneinfo import ZoneInfo

from rosesql.errors import StateError
from rosesql.state.operations.scalars import formula
from rosesql.state.query import AllOf, AnyOf, Comparison, Expression, Formula, Value

_KNOW_ZONES = ("duckdb", "postgres")
_FIRST, _LAST = datetime(2000, 1, 1), datetime(2038, 1, 1)
_WEEK, _MINUTE = timedelta(weeks=1), timedelta(minutes=1)


def zone_named(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError) as error:
        raise StateError(f"There is no time zone {name!r}. Write one like Asia/Tokyo.") from error


def in_zone(moment: Expression, zone: str, dialect: str) -> Expression:
    """An engine that knows no zones is given each change of the clocks from 2000 to 2037."""
    stretches = _stretches(zone)
    if dialect in _KNOW_ZONES:
        template = "CAST(_1 AS TIMESTAMP) AT TIME ZONE 'UTC' AT TIME ZONE _2"
        return formula("DATETIME(_1)", Formula(template, (moment, Value(zone)), dialect))
    during: dict[int, list[Expression]] = defaultdict(list)
    for start, end, minutes in stretches:
        ends = (Comparison(moment, ">=", (Value(start),)), Comparison(moment, "<", (Value(end),)))
        during[minutes].append(AllOf(ends))
    usual, *others = during
    shifted = formula(f"DATETIME(_1, '{usual:+} minutes')", moment)
    for minutes in others:
        template = f"CASE WHEN _2 THEN DATETIME(_1, '{minutes:+} minutes') ELSE _3 END"
        shifted = formula(template, moment, AnyOf(tuple(during[minutes])), shifted)
    return shifted


@lru_cache(maxsize=16)
def _stretches(name: str) -> list[tuple[str, str, int]]:
    """The start and end in UTC of each stretch with one offset, and that offset in minutes."""
    zone = zone_named(name)

    def offset(moment: datetime) -> int:
        return (moment.replace(tzinfo=UTC).astimezone(zone).utcoffset() or timedelta()) // _MINUTE

    def change_within(week: datetime) -> datetime:
        minutes = range(_WEEK // _MINUTE + 1)
        at = bisect_left(minutes, True, key=lambda n: offset(week + n * _MINUTE) != offset(week))
        return week + at * _MINUTE

    weeks = (_FIRST + count * _WEEK for count in range((_LAST - _FIRST) // _WEEK))
    starts = [_FIRST, *(change_within(w) for w in weeks if offset(w) != offset(w + _WEEK))]
    ends = [*starts[1:], datetime(9999, 1, 1)]
    return [(str(start), str(end), offset(start)) for start, end in zip(starts, ends, strict=True)]
