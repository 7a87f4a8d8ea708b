"""SQLite's arithmetic, casts and scalar functions, each over terms."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce

from rosesql.sources.graph.comparisons import compare
from rosesql.sources.graph.syntax import inexpressible, string
from rosesql.sources.graph.terms import (
    NULL,
    TEXTS,
    Kind,
    Term,
    alike,
    as_float,
    as_number,
    as_text,
    choice,
    constant,
    leading_number,
)

_MOST_REPEATS = 1000


def arithmetic(operator: str, left: Term, right: Term) -> Term:
    left, right = as_number(left), as_number(right)
    if operator == "%":
        left, right = _whole(left, "the remainder"), _whole(right, "the remainder")
    kinds = {left.kind, right.kind}
    kind = next(k for k in (Kind.FLOAT, Kind.NUMBER, Kind.INTEGER) if k in kinds)
    if kind is not Kind.INTEGER:
        left, right = as_float(left), as_float(right)
    if operator in "/%":
        if kind is Kind.NUMBER:
            raise inexpressible(f"the division of {kind}")
        if not right.literal:
            # The divisor becomes NULL, because the engine runs every branch of a CASE.
            right = choice([f"{right.text} <> 0"], [right])
    return Term(f"({left.text} {operator} {right.text})", kind, left.nullable or right.nullable)


def cast(term: Term, type_name: str) -> Term:
    if "INT" in type_name:
        term = _integer(term)
    elif any(word in type_name for word in ("CHAR", "CLOB", "TEXT")):
        term = as_text(term)
    elif any(word in type_name for word in ("REAL", "FLOA", "DOUB")):
        term = as_float(term)
    else:
        raise inexpressible(f"a CAST to {type_name}")
    return replace(term, is_column=True)


def _whole(term: Term, use: str) -> Term:
    if term.kind is not Kind.INTEGER:
        raise inexpressible(f"{use} of {term.kind}")
    return term


def _integer(term: Term) -> Term:
    if term.kind in TEXTS:
        text = leading_number(as_text(term), r"\s*[-+]?\d+", "INT64")
        return Term(text, Kind.INTEGER, term.nullable)
    if (term := as_number(term)).kind is Kind.INTEGER:
        return term
    # The engine's cast rounds, and SQLite's cuts.
    cut = f"CASE WHEN {term.text} < 0 THEN ceil({term.text}) ELSE floor({term.text}) END"
    return Term(f"CAST({cut} AS INT64)", Kind.INTEGER, term.nullable)


def _concatenation(*terms: Term) -> Term:
    """The engine's `concat` passes over NULL."""
    texts = [as_text(term) for term in terms]
    joined = Term(f"concat({', '.join(text.text for text in texts)})", Kind.TEXT, False)
    given = " AND ".join(f"{text.text} IS NOT NULL" for text in texts if text.nullable)
    return choice([given], [joined]) if given else joined


def _coalesce(*terms: Term) -> Term:
    values, kind = alike([term for term in terms if term.kind is not Kind.NULL])
    if len(values) < 2:
        return Term(values[0].text, kind) if values else NULL
    text = f"coalesce({', '.join(value.text for value in values)})"
    return Term(text, kind, all(value.nullable for value in values))


def _nullif(value: Term, other: Term) -> Term:
    value, other = replace(value, is_column=False), replace(other, is_column=False)
    return choice([compare(value, "=", [other]).text], [NULL, value])


def _extreme(operator: str, *terms: Term) -> Term:
    def better(a: Term, b: Term) -> Term:
        test = compare(a, operator, [b])
        return choice([test.text, f"NOT {test.operand}"], [a, b])

    return reduce(better, alike(terms)[0])


def _abs(term: Term) -> Term:
    term = as_float(term) if term.kind in TEXTS else as_number(term)
    return Term(f"abs({term.text})", term.kind, term.nullable)


def _round(term: Term, *digits: Term) -> Term:
    places = _written_integer(digits[0], "ROUND") if digits else 0
    return Term(f"round({as_float(term).text}, {max(places, 0)})", Kind.FLOAT, term.nullable)


def _written_integer(term: Term, function: str) -> int:
    if not isinstance(term.literal, int):
        raise inexpressible(f"{function} with a computed position or length")
    return term.literal


def _substring(term: Term, *bounds: Term) -> Term:
    """The engine's own counts a letter with its accents, or CR LF, as one character."""
    start, *length = (_written_integer(bound, "SUBSTRING") for bound in bounds)
    if not all(0 <= count <= _MOST_REPEATS for count in (start - 1, *length)):
        raise inexpressible(f"SUBSTRING counted from the end, or beyond {_MOST_REPEATS}")
    taken = f"{{0,{length[0]}}}" if length else "*"
    pattern = f"(?s)^.{{0,{start - 1}}}(.{taken})"
    return Term(f"regexp_extract({as_text(term).text}, '{pattern}', 1)", Kind.TEXT, term.nullable)


def _case(function: str, term: Term) -> Term:
    """SQLite changes only the letters of ASCII, and the engine all of them."""
    text = as_text(term).text
    first, last = ("A", "Z") if function == "lower" else ("a", "z")
    runs = f"regexp_extract_all({text}, '[{first}-{last}]+|[^{first}-{last}]+')"
    each = f"_s -> CASE WHEN _s =~ '[{first}-{last}]+' THEN {function}(_s) ELSE _s END"
    return Term(f"list_to_string('', list_transform({runs}, {each}))", Kind.TEXT, term.nullable)


def _length(term: Term) -> Term:
    text = f"size(regexp_replace({as_text(term).text}, '(?s).', '.', 'g'))"
    return Term(text, Kind.INTEGER, term.nullable)


def _trim(pattern: str, term: Term, *characters: Term) -> Term:
    if characters:
        raise inexpressible("TRIM of chosen characters")
    text = f"regexp_replace({as_text(term).text}, {string(pattern)}, '', 'g')"
    return Term(text, Kind.TEXT, term.nullable)


def _replace(term: Term, old: Term, new: Term) -> Term:
    if not as_text(old).literal:
        raise inexpressible("REPLACE of computed or empty text")
    return Term(f"replace({', '.join(as_text(t).text for t in (term, old, new))})", Kind.TEXT)


TAKE_NULL: dict[str, Callable[..., Term]] = {"coalesce": _coalesce, "nullif": _nullif}
GIVE_NULL: dict[str, Callable[..., Term]] = {
    "add": partial(arithmetic, "+"),
    "sub": partial(arithmetic, "-"),
    "mul": partial(arithmetic, "*"),
    "div": partial(arithmetic, "/"),
    "mod": partial(arithmetic, "%"),
    "neg": partial(arithmetic, "-", constant(0)),
    "dpipe": _concatenation,
    "least": partial(_extreme, "<"),
    "greatest": partial(_extreme, ">"),
    "abs": _abs,
    "round": _round,
    "substring": _substring,
    "lower": partial(_case, "lower"),
    "upper": partial(_case, "upper"),
    "length": _length,
    "trim": partial(_trim, "^ +| +$"),
    "ltrim": partial(_trim, "^ +"),
    "rtrim": partial(_trim, " +$"),
    "replace": _replace,
}
"""By sqlglot's names. These are NULL if an argument is."""
