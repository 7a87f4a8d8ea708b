"""Calendar periods, and the conditions that hold a date to one."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date, timedelta

from rosesql.state.query import AllOf, Comparison, Expression, Value

MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}
QUIET_SHARE = 0.15
"""Few businesses have a row on every day, so this much of a period may be empty at its edge."""


def shift(day: date, unit: str, steps: int) -> date:
    if unit in ("day", "week"):
        return day + timedelta(days=steps * (7 if unit == "week" else 1))
    year, month = divmod(day.year * 12 + day.month - 1 + steps * MONTHS_IN[unit], 12)
    last_day = (date(year + (month == 11), (month + 1) % 12 + 1, 1) - timedelta(days=1)).day
    return date(year, month + 1, min(day.day, last_day))


def start_of(day: date, unit: str) -> date:
    if unit in MONTHS_IN:
        return date(day.year, day.month - (day.month - 1) % MONTHS_IN[unit], 1)
    return day - timedelta(days=day.weekday() if unit == "week" else 0)


def period_name(day: date, unit: str) -> str:
    """As a `Bucket` gives it."""
    if unit == "quarter":
        return f"{day.year:04}-Q{(day.month + 2) // 3}"
    return start_of(day, unit).isoformat()[: {"year": 4, "month": 7}.get(unit)]


def periods_between(first: date, last: date, unit: str) -> Iterator[str]:
    day = start_of(first, unit)
    while day <= last:
        yield period_name(day, unit)
        day = shift(day, unit, 1)


def as_day(cell: object) -> date | None:
    try:
        return date.fromisoformat(str(cell)[:10]) if str(cell)[4:5] == "-" else None
    except ValueError:
        return None


@dataclass(frozen=True)
class Span:
    time: Expression
    first: date
    after: date

    @property
    def condition(self) -> AllOf:
        first, after = (Value(day.isoformat()) for day in (self.first, self.after))
        return AllOf((Comparison(self.time, ">=", (first,)), Comparison(self.time, "<", (after,))))

    @property
    def unit(self) -> str | None:
        """If it is exactly one calendar period."""
        units = (u for u in (*MONTHS_IN, "week", "day") if start_of(self.first, u) == self.first)
        return next((unit for unit in units if shift(self.first, unit, 1) == self.after), None)

    @property
    def before(self) -> "Span":
        """The period of the same length that ends where this one starts."""
        first, after = self.first, self.after
        months = (after.year - first.year) * 12 + after.month - first.month
        if months and first.day == after.day:
            return self.shifted("month", -months)
        return self.shifted("day", (first - after).days)

    def shifted(self, unit: str, steps: int) -> "Span":
        return Span(self.time, shift(self.first, unit, steps), shift(self.after, unit, steps))


def bound(conditions: Iterable[Expression], time: Expression, operator: str) -> date | None:
    """The day that one of the conditions compares `time` with, by this operator."""
    for condition in conditions:
        match condition:
            case AllOf(parts) if day := bound(parts, time, operator):
                return day
            case Comparison(left, used, (Value(str(text)),)) if (left, used) == (time, operator):
                if (day := as_day(text)) and day.isoformat() == text:
                    return day
    return None


def span_of(conditions: Iterable[Expression], time: Expression) -> Span | None:
    conditions = tuple(conditions)
    first, after = bound(conditions, time, ">="), bound(conditions, time, "<")
    return Span(time, first, after) if first and after else None


def as_span(condition: Expression) -> Span | None:
    """If the condition says nothing else."""
    match condition:
        case AllOf((Comparison(time), Comparison())):
            return span_of([condition], time)
    return None


def with_whole_periods(conditions: Iterable[Expression]) -> tuple[Expression, ...]:
    """A plan holds both bounds of a period as one condition."""
    whole: list[Expression] = []
    for condition in conditions:
        if whole and as_span(both := AllOf((whole[-1], condition))):
            whole[-1] = both
        else:
            whole.append(condition)
    return tuple(whole)
