"""From each stored form of a date to ISO, and back."""

import re
from datetime import UTC, datetime, timedelta
from functools import partial, reduce

from sqlglot import exp

from rosesql.catalog.profile import DATE_PATTERNS, OR, TICKS_A_SECOND, Form
from rosesql.errors import StateError
from rosesql.state.converting.shapes import date_shape
from rosesql.state.converting.zones import in_zone, zone_named
from rosesql.state.operations.scalars import formula, is_known
from rosesql.state.query import Converted, Expression, Formula, Value

_SERIAL_ZERO = datetime(1899, 12, 30)
_DAY_OF_DIGITS = "SUBSTR(_1, 1, 4) || '-' || SUBSTR(_1, 5, 2) || '-' || SUBSTR(_1, 7, 2)"
_DIGITS = {
    "%Y%m": "DATE(SUBSTR(_1, 1, 4) || '-' || SUBSTR(_1, 5, 2) || '-01')",
    "%Y%m%d": f"DATE({_DAY_OF_DIGITS})",
    "%Y%m%d%H%M%S": f"DATETIME({_DAY_OF_DIGITS} || ' ' || SUBSTR(_1, 9, 2) || ':' || "
    "SUBSTR(_1, 11, 2) || ':' || SUBSTR(_1, 13, 2))",
}
_AS_UTC = {
    "duckdb": "TRY_CAST(_1 AS TIMESTAMPTZ) AT TIME ZONE 'UTC'",
    "postgres": "CAST(_1 AS TIMESTAMPTZ) AT TIME ZONE 'UTC'",
    "mysql": "CONVERT_TZ(LEFT(_1, 19), IF(_1 LIKE '%Z', '+00:00', RIGHT(_1, 6)), '+00:00')",
    "trino": "AT_TIMEZONE(FROM_ISO8601_TIMESTAMP(REPLACE(CAST(_1 AS VARCHAR), ' ', 'T')), 'UTC')",
}
_MONTH_NAMED = "(INSTR('janfebmaraprmayjunjulaugsepoctnovdec', LOWER(SUBSTR({0}, 1, 3))) + 2) / 3"
_SQLITE_PARTS = {
    **dict.fromkeys("dmY", "CAST({0} AS INTEGER)"),
    **dict.fromkeys("bB", _MONTH_NAMED),
    "y": "(CAST({0} AS INTEGER) + 31) % 100 + 1969",
}
_HOUR = "CAST(SUBSTR(_1, INSTR(_1, ':') - 2) AS INTEGER)"
_MINUTE = "CAST(SUBSTR(_1, INSTR(_1, ':') + 1) AS INTEGER)"
_SECOND = "CAST(SUBSTR(_1, INSTR(_1, ':') + 4) AS INTEGER)"
_GLOBS = {"%Y": "[0-9]" * 4, "%y": "[0-9]" * 2, "%b": "???", "%B": "[A-z]*", "%p": "?[Mm]"}
_POSTGRES_PARTS = dict(
    zip("dmYybBHIMSp", "DD MM YYYY YY Mon Month HH24 HH12 MI SS AM".split(), strict=True)
)


def as_date(value: Expression, node: Converted, dialect: str) -> Expression:
    form, pattern = node.form, node.pattern
    known = _DIGITS if form is Form.DATE_DIGITS else DATE_PATTERNS
    if form in (Form.DATE_DIGITS, Form.DATE_TEXT) and not set(pattern.split(OR)) <= set(known):
        raise StateError(f"Dates like {pattern!r} cannot be read. Use the `state` of a reply.")
    if ticks := TICKS_A_SECOND.get(form):
        value = formula(f"DATETIME(_1{f' / {ticks}' * (ticks > 1)}, 'unixepoch')", value)
    elif form is Form.SERIAL_DATE:
        function = "DATETIME" if pattern else "DATE"
        value = formula(f"{function}(ROUND((_1 - 25569.0) * 86400), 'unixepoch')", value)
    elif form is Form.DATE_DIGITS:
        value = formula(_DIGITS[pattern], value)
    elif form is Form.DATE_TEXT:
        typed = "DATETIME(_1)" if "%M" in pattern else "DATE(_1)"
        parsed = (Formula(_parsing(each, dialect), (value,), dialect) for each in pattern.split(OR))
        value = reduce(partial(formula, "COALESCE(_1, _2)"), (formula(typed, p) for p in parsed))
    elif pattern == "%z" and node.zone:
        if form is Form.ISO_TIME and dialect != "sqlite":
            value = formula(
                "CASE WHEN _2 THEN _1 END",
                value,
                is_known(formula("DATE(SUBSTR(_1, 1, 10))", value)),
            )
        value = formula("DATETIME(_1)", Formula(_AS_UTC.get(dialect, "_1"), (value,), dialect))
    elif form is Form.ISO_TIME:
        value = formula("DATETIME(SUBSTR(_1, 1, 19))" if pattern else "DATETIME(_1)", value)
    return value if node.zone in ("", "UTC") else in_zone(value, node.zone, dialect)


def as_stored_bound(text: str, node: Converted) -> Value | None:
    """The least stored value that is not before this moment, if the form sorts as time does."""
    try:
        moment = datetime.fromisoformat(text).replace(tzinfo=zone_named(node.zone or "UTC"))
        moment = moment.astimezone(UTC)
    except (ValueError, OverflowError):
        return None
    clock = moment.replace(tzinfo=None)
    if ticks := TICKS_A_SECOND.get(node.form):
        return Value(round(moment.timestamp() * ticks))
    if node.form is Form.SERIAL_DATE and not (clock - _SERIAL_ZERO) % timedelta(days=1):
        return Value((clock - _SERIAL_ZERO).days)
    if node.form is Form.DATE_DIGITS and node.pattern in _DIGITS and clock.year > 999:
        digits = clock.strftime(node.pattern)
        return Value(int(digits)) if datetime.strptime(digits, node.pattern) == clock else None
    if node.form is Form.DATE and not node.pattern:
        return Value(clock.isoformat(" ") if node.zone else text)
    return None


def _parsing(pattern: str, dialect: str) -> str:
    if dialect == "sqlite":
        shape = re.sub("%.", lambda part: _GLOBS.get(part[0], "[0-9]*"), pattern)
        return f"CASE WHEN TRIM(_1) GLOB '{shape}' THEN {_parsing_by_hand(pattern)} END"
    shape = date_shape(pattern)
    if dialect == "postgres":
        own = re.sub("%(.)", lambda part: _POSTGRES_PARTS[part[1]], pattern)
        return f"CASE WHEN TRIM(_1) ~ '{shape}' THEN TO_TIMESTAMP(_1, '{own}') END"
    if dialect == "mysql" and "%d" not in pattern:  # It would give the day 0.
        return _parsing(f"%d {pattern}", dialect).replace("_1", "CONCAT('1 ', _1)")
    call = exp.StrToTime(this=exp.column("_1"), format=exp.Literal.string(pattern), safe=True)
    if dialect == "mysql":  # It would read a part of a date, and fill the rest with zeros.
        return f"CASE WHEN REGEXP_INSTR(TRIM(_1), '{shape}') > 0 THEN {call.sql(dialect)} END"
    return f"TRY({call.sql(dialect)})" if dialect == "trino" else call.sql(dialect)


def _parsing_by_hand(pattern: str) -> str:
    """SQLite has no `strptime`, but its casts read the number that a text starts with."""
    parts, rest = {"d": "1"}, "TRIM(_1)"
    for letter, separator in re.findall("%([dmYybB])([^%]*)", pattern):
        key = "m" if letter in "bB" else letter.lower()
        parts[key] = _SQLITE_PARTS[letter].format(rest)
        rest = f"SUBSTR({rest}, INSTR({rest}, '{separator}') + {len(separator)})"
    day = f"{parts['y']}, {parts['m']}, {parts['d']}"
    # It takes 31 February for a date, until it has to count with it.
    counted = f"STRFTIME('%d', PRINTF('%04d-%02d-%02d', {day}), '+0 days') + 0"
    day += f" * ({parts['d']} < 29 OR {counted} > 28)"
    if "%M" not in pattern:
        return f"PRINTF('%04d-%02d-%02d', {day})"
    hour = f"{_HOUR} % 12 + 12 * (INSTR(UPPER(_1), 'PM') > 0)" if "%p" in pattern else _HOUR
    second = _SECOND if "%S" in pattern else "0"
    return f"PRINTF('%04d-%02d-%02d %02d:%02d:%02d', {day}, {hour}, {_MINUTE}, {second})"
