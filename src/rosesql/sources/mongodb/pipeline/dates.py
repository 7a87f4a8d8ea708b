"""SQLite's date functions, over dates and over ISO text. Everything is in UTC."""

import re

from rosesql.sources.mongodb.kinds import DATES, Kind
from rosesql.sources.mongodb.pipeline.conversions import as_text
from rosesql.sources.mongodb.pipeline.terms import (
    Expr,
    Term,
    computed,
    declining,
    inexpressible,
    let,
    when,
)

_FORMATS = {"date": "%Y-%m-%d", "time": "%H:%M:%S", "datetime": "%Y-%m-%d %H:%M:%S"}
_ISO = (
    r"^[0-9]{4}-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01])"
    r"([ T]([01][0-9]|2[0-4]):[0-5][0-9](:[0-5][0-9](\.[0-9]+)?)? *(Z|[-+][0-9]{2}:[0-9]{2})?)? *\z"
)
# SQLite reads a number as a Julian day, and a time of day as one of 1 January 2000.
_OTHER_MOMENTS = r"(?i)^(\s*[-+]?[0-9.]+(e[-+]?[0-9]+)?\s*\z|[0-9]{2}:[0-9]{2}|now\z)"
_SHIFT = re.compile(r"([-+]?[0-9]{1,6}) (second|minute|hour|day|month|year)s?")
_SHARED_FORMAT = r"(?:%[YmdHMSj%]|[^%$])+"
_MILLISECONDS_A_DAY = 86_400_000
_JULIAN_DAY_OF_1970 = 2440587.5


def date_function(name: str, arguments: list[Term]) -> Term:
    form = _written_out(arguments.pop(0)) if name == "strftime" else _FORMATS.get(name, "")
    moment = _moment(arguments[0])
    for modifier in arguments[1:]:
        moment = _modified(moment, _written_out(modifier).strip().lower())
    if name == "julianday":
        days = {"$divide": [{"$toLong": moment}, _MILLISECONDS_A_DAY]}
        return computed({"$add": [days, _JULIAN_DAY_OF_1970]}, Kind.REAL)
    if name == "unixepoch":
        return computed(_seconds(moment), Kind.INTEGER)
    parts = re.findall(f"{_SHARED_FORMAT}|%.?|.", form, re.DOTALL)
    if len(parts) == 1 and parts != ["$"]:
        return computed(_formatted(moment, parts[0]), Kind.TEXT)
    text = let(lambda m: {"$concat": [_formatted(m, part) for part in ("", *parts)]}, moment)
    return computed(text, Kind.TEXT)


def _written_out(term: Term) -> str:
    if not (term.is_constant and isinstance(term.literal, str)):
        raise inexpressible("a date's format or modifier that is computed", "Write it out.")
    return term.literal


def _moment(term: Term) -> Expr:
    if term.kinds and term.kinds <= DATES:
        return term.expr

    def parsed(text: Expr) -> Expr:
        unread = declining("a number, a time of day or an impossible date that is used as a date")
        date = {"$dateFromString": {"dateString": text, "onError": unread}}
        other = when({"$regexMatch": {"input": text, "regex": _OTHER_MOMENTS}}, unread)
        return when({"$regexMatch": {"input": text, "regex": _ISO}}, date, other)

    return let(parsed, as_text(term).expr)


def _modified(moment: Expr, modifier: str) -> Expr:
    if start := re.fullmatch("start of (day|month|year)", modifier):
        return _start_of(moment, start[1])
    if weekday := re.fullmatch("weekday ([0-6])", modifier):
        return let(lambda date: _next_weekday(date, int(weekday[1])), moment)
    if not (shift := _SHIFT.fullmatch(modifier)):
        advice = "Use 'start of month', '-7 days' or the like."
        raise inexpressible(f"the date modifier {modifier!r}", advice)
    count, unit = int(shift[1]), shift[2]
    if unit not in ("month", "year"):
        return _plus(moment, count, unit)

    def overflowing(date: Expr) -> Expr:
        """SQLite lets 31 January plus a month run over into March."""
        first = _start_of(date, "month")
        return {"$add": [_plus(first, count, unit), {"$subtract": [date, first]}]}

    return let(overflowing, moment)


def _next_weekday(moment: Expr, weekday: int) -> Expr:
    return _plus(moment, {"$mod": [{"$subtract": [weekday + 8, {"$dayOfWeek": moment}]}, 7]}, "day")


def _start_of(moment: Expr, unit: str) -> Expr:
    return {"$dateTrunc": {"date": moment, "unit": unit}}


def _plus(moment: Expr, amount: Expr, unit: str) -> Expr:
    return {"$dateAdd": {"startDate": moment, "unit": unit, "amount": amount}}


def _seconds(moment: Expr) -> Expr:
    return {"$toLong": {"$floor": {"$divide": [{"$toLong": moment}, 1000]}}}


def _formatted(moment: Expr, part: str) -> Expr:
    if not part or re.fullmatch(_SHARED_FORMAT, part):
        return {"$dateToString": {"date": moment, "format": part}}
    if part == "$":
        return {"$literal": part}
    if part == "%w":
        return {"$toString": {"$subtract": [{"$dayOfWeek": moment}, 1]}}
    if part == "%s":
        return {"$toString": _seconds(moment)}
    if part == "%W":
        return let(_week, moment)
    raise inexpressible(f"the date format {part!r}", "Use %Y, %m, %d, %H, %M, %S, %j, %w or %W.")


def _week(moment: Expr) -> Expr:
    days = {"$subtract": [{"$add": [{"$dayOfYear": moment}, 7]}, {"$isoDayOfWeek": moment}]}
    week = {"$toInt": {"$floor": {"$divide": [days, 7]}}}
    return let(lambda w: {"$concat": [when({"$lt": [w, 10]}, "0", ""), {"$toString": w}]}, week)
