"""Writes a conversion out for one engine. A cell that does not convert gives NULL."""

import re

from msgspec.structs import replace

from rosesql.catalog.profile import DATES, FAR_YEAR, Form
from rosesql.errors import StateError
from rosesql.state.converting.dates import as_date, as_stored_bound
from rosesql.state.converting.shapes import IS_JSON
from rosesql.state.operations.scalars import formula
from rosesql.state.query import Comparison, Converted, Expression, Formula, Value

JSON_KEY = re.compile(r"\w[\w -]*")

_NUMBER = "'^ *[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+) *$'"
_NUMBER_OR_NULL = {
    # Beside a cast, SQLite reads text as a number only if all of it is one.
    "sqlite": "CASE WHEN CAST(_1 AS REAL) = _1 THEN CAST(_1 AS REAL) END",
    "postgres": f"CASE WHEN _1 ~ {_NUMBER} THEN CAST(_1 AS DOUBLE PRECISION) END",
    "mysql": f"CASE WHEN REGEXP_INSTR(_1, {_NUMBER}) > 0 THEN CAST(_1 AS DOUBLE) END",
}
_JSON_OR_NULL = {
    "duckdb": "TRY_CAST(_1 AS JSON)",
    "postgres": f"CASE WHEN {IS_JSON} THEN _1 END",
    "trino": "TRY(JSON_PARSE(_1))",
}
_JSON_TEXT = {
    "sqlite": "JSON_EXTRACT(_1, '{path}')",
    "duckdb": "JSON_EXTRACT_STRING(_1, '{path}')",
    "postgres": "JSON_EXTRACT_PATH_TEXT(CAST(_1 AS JSON), {keys})",
    "mysql": "NULLIF(JSON_UNQUOTE(JSON_EXTRACT(_1, '{path}')), 'null')",
}
_ORDERS = ("<", "<=", ">", ">=", "between", "not between")


def written_out(node: Converted, dialect: str) -> Expression:
    value = node.value
    for mark in node.missing:
        value = formula("NULLIF(_1, _2)", value, Value(mark))
    if node.form in DATES:
        return as_date(value, node, dialect)
    if node.form is Form.NUMBER_TEXT:
        return formula("CAST(_1 AS REAL)", _digits(value, node.pattern, dialect))
    if node.form is not Form.JSON:
        return value
    valid = _JSON_OR_NULL.get(dialect, "CASE WHEN JSON_VALID(_1) THEN _1 END")
    return json_field(Formula(valid, (value,), dialect), node.pattern, dialect)


def on_stored_values(comparison: Comparison) -> Comparison:
    """Converts the literal in place of the column where it can, so that an index still serves."""
    left, operator = comparison.left, comparison.operator
    if not isinstance(left, Converted):
        return comparison
    if left.form is Form.ANY_CASE:
        return _in_any_case(left.value, comparison)
    if left.form not in DATES or operator not in _ORDERS:
        return comparison
    # An end in the year 9999 is no date to show, but it does come after every other.
    left = replace(left, missing=tuple(mark for mark in left.missing if not _is_far_off(mark)))
    match comparison:
        case Comparison(_, ">=" | "<", (Value(str(text)),)):
            if (bound := as_stored_bound(text, left)) is not None:
                return Comparison(Converted(left.value, missing=left.missing), operator, (bound,))
    return replace(comparison, left=left)


def _is_far_off(mark: str | int | float) -> bool:
    return mark in (2958465, 253402300799, 253402300799000) or bool(FAR_YEAR.search(str(mark)))


def _digits(text: Expression, pattern: str, dialect: str) -> Expression:
    if not pattern:
        return text
    mark, signs = pattern[0], pattern[1:]
    changes = dict.fromkeys(signs + ("," if mark == "." else "."), "")
    changes |= {",": "."} if mark == "," else {}
    changes |= {"(": "-"} if "(" in signs else {}
    for old, new in changes.items():
        text = formula("REPLACE(_1, _2, _3)", text, Value(old), Value(new))
    return Formula(_NUMBER_OR_NULL.get(dialect, "TRY_CAST(_1 AS DOUBLE)"), (text,), dialect)


def json_field(document: Expression, path: str, dialect: str) -> Expression:
    if not path:
        return document
    keys = path.split(".")
    if not all(map(JSON_KEY.fullmatch, keys)):
        raise StateError(f"{path!r} is no path to a JSON field. Write its keys with dots between.")
    template = _JSON_TEXT.get(dialect, "JSON_EXTRACT_SCALAR(_1, '{path}')").format(
        path="$" + "".join(f'."{key}"' for key in keys), keys=", ".join(map(repr, keys))
    )
    field = Formula(template, (document,), dialect)
    return field if dialect == "sqlite" else formula("CAST(_1 AS TEXT)", field)


def _in_any_case(text: Expression, comparison: Comparison) -> Comparison:
    """SQLite lowers only ASCII, so each other letter of the literals is lowered by name."""
    wanted = [str(side.value).lower() for side in comparison.right if isinstance(side, Value)]
    if len(wanted) < len(comparison.right):
        return replace(comparison, left=text)
    if "like" not in comparison.operator:
        text, wanted = formula("TRIM(_1)", text), [each.strip(" ") for each in wanted]
    text = formula("LOWER(_1)", text)
    for letter in sorted(set("".join(wanted))):
        if not letter.isascii() and letter != letter.upper() and len(letter.upper()) == 1:
            text = formula("REPLACE(_1, _2, _3)", text, Value(letter.upper()), Value(letter))
    return Comparison(text, comparison.operator, tuple(map(Value, dict.fromkeys(wanted))))
