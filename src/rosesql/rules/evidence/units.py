"""Units that a question names, where a column's name gives another: minutes, and milliseconds."""

from fractions import Fraction

from rosesql.catalog.names import singular, words
from rosesql.catalog.schema import Column
from rosesql.linking.lexicon import UNITS

# At the front of a name these are no units: min_price, second_score.
_ALSO_OTHER_WORDS = ("min", "second")


def stored_units_in(said: str, column: Column | None) -> Fraction | None:
    """How many of the column's units make one of those that were said."""
    parts = [singular(word) for word in words(column.name)] if column else []
    parts = parts[1:] if parts[1:] and parts[0] in _ALSO_OTHER_WORDS else parts
    kind, size = UNITS.get(singular(said.lower()), ("", 0))
    stored = [UNITS[part][1] for part in parts if part in UNITS and UNITS[part][0] == kind]
    return Fraction(size, stored[0]) if stored and "per" not in parts else None


def as_number(exact: Fraction) -> int | float:
    return exact.numerator if exact.denominator == 1 else float(exact)
