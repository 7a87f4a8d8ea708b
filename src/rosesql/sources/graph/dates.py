"""SQLite's date functions, over the engine's dates and timestamps and over ISO text."""

import re
from collections.abc import Sequence

from rosesql.sources.graph.syntax import inexpressible, string, unless
from rosesql.sources.graph.terms import NULL, TEXTS, Kind, Term, constant, in_sqlite, plain

DATE_FUNCTIONS = ("date", "time", "datetime", "julianday", "unixepoch", "strftime")

_FORMATS = {"date": "%Y-%m-%d", "time": "%H:%M:%S", "datetime": "%Y-%m-%d %H:%M:%S"}
_PLACES = {
    "%Y-%m-%d": (1, 10), "%Y-%m": (1, 7), "%H:%M:%S": (12, 8),
    "%Y": (1, 4), "%m": (6, 2), "%d": (9, 2), "%H": (12, 2), "%M": (15, 2), "%S": (18, 2),
}  # fmt: skip
_WEEK = "['Sunday', 'Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday']"
_ISO = r"\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])([ T]([01]\d|2[0-3]):[0-5]\d:[0-5]\d(\.\d+)?)?"
_READ_BY_SQLITE = r"(?is)-?\d{4}-\d\d-\d\d.+|\d\d:\d\d.*|\s*[-+]?[\d.]+(e[-+]?\d+)?\s*|now"
_MILLISECONDS_TO_1970 = 210_866_760_000_000


def date_function(function: str, arguments: Sequence[Term]) -> Term:
    if any(argument.kind is Kind.NULL for argument in arguments):
        return NULL
    if all(argument.literal is not None for argument in arguments):
        slots = ", ".join("?" * len(arguments))
        return constant(in_sqlite(f"{function}({slots})", *(a.literal for a in arguments)))
    form = _FORMATS.get(function, "")
    if function == "strftime":
        form, arguments = _written_out(arguments[0]), arguments[1:]
    moment = _moment(plain(arguments[0]))
    for modifier in arguments[1:]:
        moment = _modified(moment, _written_out(modifier).lower())
    if function == "julianday":
        since = f"CAST(to_epoch_ms({moment}) + {_MILLISECONDS_TO_1970} AS DOUBLE)"
        return Term(f"({since} / 86400000.0)", Kind.FLOAT)
    if function == "unixepoch":
        return Term(_seconds(moment), Kind.INTEGER)
    pieces = re.findall(f"{'|'.join(_PLACES)}|%.?|[^%]+", form, re.DOTALL) or [""]
    parts = [_part(moment, piece) for piece in pieces]
    if len(parts) == 1 and form.startswith("%"):
        return Term(parts[0], Kind.TEXT)
    return Term(f"CASE WHEN {moment} IS NOT NULL THEN concat({', '.join(parts)}) END", Kind.TEXT)


def _written_out(term: Term) -> str:
    if not isinstance(term.literal, str):
        raise inexpressible("a date whose format or modifier is computed")
    return term.literal


def _moment(term: Term) -> str:
    if term.kind not in TEXTS:
        raise inexpressible(f"a date function of {term.kind}")
    if term.kind is not Kind.TEXT:
        return term.text if term.kind is Kind.TIMESTAMP else f"CAST({term.text} AS TIMESTAMP)"
    is_iso, is_read = (
        f"regexp_full_match({term.text}, {string(form)})" for form in (_ISO, _READ_BY_SQLITE)
    )
    checked = unless(f"{is_read} AND NOT {is_iso}", "a date function of text that is no ISO date")
    return f"CAST(CASE WHEN {checked} AND {is_iso} THEN {term.text} END AS TIMESTAMP)"


def _modified(moment: str, modifier: str) -> str:
    if shift := re.fullmatch(r"([-+]?)(\d{1,6}) (second|minute|hour|day)s?", modifier, re.ASCII):
        return f"({moment} {shift[1] or '+'} to_{shift[3]}s({int(shift[2])}))"
    if start := re.fullmatch(r"start of (day|month|year)", modifier):
        return f"CAST(date_trunc('{start[1]}', CAST({moment} AS DATE)) AS TIMESTAMP)"
    if weekday := re.fullmatch(r"weekday ([0-6])", modifier):
        return f"({moment} + to_days(({int(weekday[1]) + 7} - {_weekday(moment)}) % 7))"
    raise inexpressible(f"the date modifier {modifier!r}")


def _part(moment: str, piece: str) -> str:
    if place := _PLACES.get(piece):
        return f"substring(CAST({moment} AS STRING), {place[0]}, {place[1]})"
    if piece in ("%w", "%s"):
        return f"CAST({_weekday(moment) if piece == '%w' else _seconds(moment)} AS STRING)"
    if piece.startswith("%"):
        raise inexpressible(f"the date format {piece}")
    return string(piece)


def _weekday(moment: str) -> str:
    return f"(list_position({_WEEK}, dayname({moment})) - 1)"


def _seconds(moment: str) -> str:
    """Counted from a day before any date, because division rounds towards zero."""
    start = _MILLISECONDS_TO_1970
    return f"((to_epoch_ms({moment}) + {start}) / 1000 - {start // 1000})"
