"""SQLite's date functions, on engines that have types for dates."""

import re
from functools import reduce

from sqlglot import exp

from rosesql.errors import StateError
from rosesql.state.compiling.comparisons import moment_literal
from rosesql.state.compiling.conversions import as_number, as_text, formatted
from rosesql.state.compiling.engines import Engine
from rosesql.state.compiling.kinds import NUMBERS, Kind, kind_of, typed
from rosesql.state.render import enclosed

DATE_FUNCTIONS = ("date", "time", "datetime", "julianday", "unixepoch", "strftime")

_STARTS = ("start of day", "start of month", "start of year")
_SHIFT = re.compile(r"([-+]?[0-9]{1,9}) (second|minute|hour|day|month|year)s?")
_SECONDS = {"second": 1, "minute": 60, "hour": 3600, "day": 86400}
_MONTHS = {"month": 1, "year": 12}
_JULIAN_DAY_OF_1970 = "2440587.5"
_SHARED_FORMAT = r"%[YmdHMSj](?:[-:/ ]%[YmdHMSj])*"


def date_function(name: str, arguments: list[exp.Expr], engine: Engine) -> exp.Expr:
    form = arguments.pop(0) if name == "strftime" and arguments else exp.null()
    start, *modifiers = arguments or [exp.Literal.string("now")]
    if modifiers and modifiers[0].name == "unixepoch":
        zero = engine.idiom("timestamp", exp.Literal.string("1970-01-01"))
        seconds = engine.idiom("truncated", as_number(start, engine))
        start, modifiers = engine.idiom("plus seconds", zero, seconds), modifiers[1:]
    moment = _moment(start, engine)
    for modifier in modifiers:
        moment = _modified(moment, _written_out(modifier).strip().lower(), engine)
    match name:
        case "date":
            return start if _is_date(start, modifiers) else engine.idiom("date", moment)
        case "time":
            return formatted(moment, "%H:%M:%S")
        case "datetime":
            return moment
        case "unixepoch":
            return engine.idiom("seconds", moment)
        case "julianday":
            seconds = engine.idiom("float", engine.idiom("seconds", moment))
            return typed(seconds / 86400 + exp.Literal.number(_JULIAN_DAY_OF_1970), Kind.FLOAT)
    parts = re.findall(f"{_SHARED_FORMAT}|%.?|[^%]+", _written_out(form), re.DOTALL) or [""]
    texts = [_format(moment, part, engine) for part in parts]
    return typed(reduce(lambda a, b: exp.DPipe(this=a, expression=b), texts), Kind.TEXT)


def _is_date(start: exp.Expr, modifiers: list[exp.Expr]) -> bool:
    return kind_of(start) is Kind.DATE and not modifiers


def _written_out(node: exp.Expr) -> str:
    if not node.is_string:
        raise StateError("A date's format or modifier is computed here. Write it out, in quotes.")
    return node.name


def _moment(node: exp.Expr, engine: Engine) -> exp.Expr:
    kind = kind_of(node)
    if node.is_string and node.name.lower() == "now":
        return engine.idiom("now")
    if node.is_string:
        return engine.idiom("timestamp", moment_literal(node.name, engine) or exp.null())
    if kind is Kind.TEXT:
        return engine.idiom("timestamp or null", node)
    if kind in NUMBERS or kind is Kind.TIME:
        raise StateError("A date function was given a number or a time of day. Give it a date.")
    return node if kind is Kind.TIMESTAMP else engine.idiom("timestamp", node)


def _modified(moment: exp.Expr, modifier: str, engine: Engine) -> exp.Expr:
    if modifier in _STARTS:
        return engine.idiom(modifier, moment)
    if weekday := re.fullmatch("weekday ([0-6])", modifier):
        today = enclosed(engine.idiom("days since monday", moment))
        ahead = enclosed(exp.Literal.number(int(weekday[1]) + 6) - today) % 7
        return engine.idiom("plus seconds", moment, enclosed(ahead) * 86400)
    if not (shift := _SHIFT.fullmatch(modifier)):
        raise StateError(
            f"The date modifier {modifier!r} has no exact form in {engine.dialect}. "
            "Use 'start of month', '-7 days' or the like."
        )
    count, unit = int(shift[1]), shift[2]
    if unit in _SECONDS:
        return engine.idiom("plus seconds", moment, exp.Literal.number(count * _SECONDS[unit]))
    # SQLite lets 31 January plus a month run over into March, where others stop at February's end.
    first = engine.idiom("start of month", moment)
    shifted = engine.idiom("plus months", first, exp.Literal.number(count * _MONTHS[unit]))
    into_month = engine.idiom("seconds", moment) - engine.idiom("seconds", first)
    return engine.idiom("plus seconds", shifted, into_month)


def _format(moment: exp.Expr, part: str, engine: Engine) -> exp.Expr:
    if re.fullmatch(_SHARED_FORMAT, part):
        return formatted(moment.copy(), part)
    if not part.startswith("%") or part == "%%":
        return exp.Literal.string(part.removeprefix("%"))
    weekday = enclosed(engine.idiom("days since monday", moment))
    if part == "%w":
        return engine.idiom("text", (weekday + 1) % 7)
    if part == "%W":
        day = engine.idiom("integer", formatted(moment.copy(), "%j"))
        week = engine.idiom("quotient", day + 6 - weekday, exp.Literal.number(7))
        return engine.idiom("two digits", as_text(week, engine))
    if part == "%s":
        return as_text(engine.idiom("seconds", moment), engine)
    raise StateError(
        f"The date format {part!r} has no exact form in {engine.dialect}. "
        "Use %Y, %m, %d, %H, %M, %S, %j, %w, %W or %s."
    )
