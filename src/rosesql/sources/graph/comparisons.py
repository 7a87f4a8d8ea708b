"""SQLite's comparisons, with its conversions and its three truth values."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from rosesql.sources.graph.syntax import inexpressible, string
from rosesql.sources.graph.terms import (
    NULL,
    NUMBERS,
    NUMERAL,
    Kind,
    Term,
    as_float,
    as_number,
    as_text,
    choice,
    connected,
    constant,
    negated,
    plain,
    truth,
)

_ABOVE_EVERY_NUMBER = constant(1.7e308)
_TRUTHS = {"t": 1, "true": 1, "f": 0, "false": 0}
_DAY = r"\d{4}-\d\d-\d\d"


def compare(left: Term, operator: str, right: Sequence[Term]) -> Term:
    if operator == "is not" and right[0].kind is Kind.NULL:
        return Term(f"{replace(left, text=left.typed).operand} IS NOT NULL", Kind.BOOLEAN, False)
    if "not" in operator:
        return negated(compare(left, operator.replace("not", "").strip(), right))
    match operator:
        case "between":
            return connected("AND", [_order(left, ">=", right[0]), _order(left, "<=", right[1])])
        case "in":
            return _among(left, [replace(item, is_column=False) for item in right])
        case "like":
            return _like(left, right[0])
        case "is":
            return _same(left, right[0])
    return _order(left, "<>" if operator == "!=" else operator, right[0])


def comparable(left: Term, right: Term, operator: str = "=") -> tuple[Term, Term]:
    left, right = plain(left), plain(right)
    if left.kind == right.kind or Kind.NULL in (left.kind, right.kind):
        return left, right
    if right.kind in (Kind.DATE, Kind.TIMESTAMP) and left.literal is not None:
        return as_text(left), as_text(right)
    if moment := _moment(left.kind, operator, right.literal):
        return left, moment
    if left.kind is Kind.BOOLEAN and right.literal in (0, 1) and operator in ("=", "<>"):
        return left, Term("true" if right.literal else "false", Kind.BOOLEAN, False)
    if left.kind in NUMBERS and right.kind in NUMBERS:
        left, right = as_number(left), as_number(right)
        return (left, right) if left.kind == right.kind else (as_float(left), as_float(right))
    if left.kind in NUMBERS:
        return _number_and_text(left, right)
    if right.kind in NUMBERS:
        return _number_and_text(right, left)[::-1]
    return as_text(left), as_text(right)


def _order(left: Term, operator: str, right: Term) -> Term:
    if Kind.NULL in (left.kind, right.kind):
        return truth(NULL)
    left, right = comparable(left, right, operator)
    text = f"{left.operand} {operator} {right.operand}"
    return Term(text, Kind.BOOLEAN, left.nullable or right.nullable)


def _moment(kind: Kind, operator: str, text: object) -> Term | None:
    """ISO text as a value of the column's type, where that compares as the text would."""
    if kind not in (Kind.DATE, Kind.TIMESTAMP) or not isinstance(text, str):
        return None
    is_day = bool(re.fullmatch(_DAY, text))
    if kind is Kind.DATE:
        fits = is_day
    else:
        is_instant = re.fullmatch(rf"{_DAY}[ T]\d\d:\d\d:\d\d(\.\d{{1,6}})?", text)
        fits = bool(is_instant) or (is_day and operator in (">=", "<"))
    try:
        datetime.fromisoformat(text)
    except ValueError:
        return None
    return Term(f"{kind.name.lower()}({string(text)})", kind, False) if fits else None


def _number_and_text(number: Term, text: Term) -> tuple[Term, Term]:
    if number.kind is Kind.BOOLEAN and str(text.literal).lower() in _TRUTHS:
        return as_number(number), constant(_TRUTHS[str(text.literal).lower()])
    if text.is_column and not number.is_column:
        return as_text(number), as_text(text)
    text = as_text(text)
    if isinstance(text.literal, str):
        converts = number.is_column and re.fullmatch(rf"{NUMERAL}\s*", text.literal, re.ASCII)
        return comparable(number, as_number(text) if converts else _ABOVE_EVERY_NUMBER)
    conditions, values = [f"{text.text} IS NOT NULL"], [_ABOVE_EVERY_NUMBER]
    if number.is_column:
        numeral = string(rf"{NUMERAL}\s*")
        conditions.insert(0, f"regexp_full_match({text.text}, {numeral})")
        values.insert(0, as_float(text))
    return as_float(number), choice(conditions, values)


def _among(left: Term, items: list[Term]) -> Term:
    if not items:
        return Term("false", Kind.BOOLEAN, False)
    if left.kind is not Kind.NULL and all(item.literal is not None for item in items):
        pairs = [comparable(left, item) for item in items]
        if len({side for side, _ in pairs}) == 1:
            listed = ", ".join(item.text for _, item in pairs)
            return Term(f"{pairs[0][0].operand} IN [{listed}]", Kind.BOOLEAN, left.nullable)
    # The engine's IN passes over a NULL in its list.
    return connected("OR", [_order(left, "=", item) for item in items])


def _same(left: Term, right: Term) -> Term:
    missing = [f"{side.operand} IS NULL" for side in (left, right) if side.kind is not Kind.NULL]
    text = " AND ".join(missing) or "true"
    if len(missing) == 2:
        text = f"coalesce({_order(left, '=', right).text}, {text})"
    return Term(text, Kind.BOOLEAN, False)


def _like(left: Term, pattern: Term) -> Term:
    if Kind.NULL in (left.kind, pattern.kind):
        return truth(NULL)
    if pattern.literal is None:
        raise inexpressible("LIKE with a computed pattern")
    expression = "".join(map(_matching, str(as_text(pattern).literal)))
    text = f"{as_text(left).text} =~ {string(f'(?s){expression}')}"
    return Term(text, Kind.BOOLEAN, left.nullable)


def _matching(character: str) -> str:
    if character in "%_":
        return ".*" if character == "%" else "."
    if character.isascii() and character.isalpha():
        return f"[{character.upper()}{character.lower()}]"
    # By code, because the engine halves the backslashes in a pattern.
    is_plain = character.isalnum() or character in " -@,:/" or not character.isascii()
    return character if is_plain else f"\\x{ord(character):02x}"
