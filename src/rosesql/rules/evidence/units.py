"""Units that a question names, where a column's name gives another: minutes, and milliseconds."""

from fractions import Fraction

from rosesql.catalog.names import singular, words
from rosesql.catalog.schema import Column, Part
from rosesql.linking.lexicon import UNITS
from rosesql.linking.links import Links
from rosesql.linking.mentions import Mention, Name, Number
from rosesql.linking.names import STRONG
from rosesql.rules.evidence.clocks import times_in
from rosesql.state.query import Expression, Formula, Ratio, Value

# At the front of a name these are no units: min_price, second_score.
_ALSO_OTHER_WORDS = ("min", "second")


def stored_units_in(said: str, column: Column | None) -> Fraction | None:
    """How many of the column's units make one of those that were said."""
    parts = [singular(word) for word in words(column.name)] if column else []
    parts = parts[1:] if parts[1:] and parts[0] in _ALSO_OTHER_WORDS else parts
    kind, size = UNITS.get(singular(said.lower()), ("", 0))
    stored = [UNITS[part][1] for part in parts if part in UNITS and UNITS[part][0] == kind]
    return Fraction(size, stored[0]) if stored and "per" not in parts else None


def is_only_a_unit(word: Mention, links: Links) -> bool:
    """The percent of "over 90 percent" and of "the moisture percentage" computes nothing."""
    if word.noun not in ("percent", "percentage"):
        return False
    if links.question.folded(word.end) == "of" and not links.cues("average", "high", "low"):
        return False
    return any(
        links.touch(m, word)
        and (
            (isinstance(m, Number) and m not in times_in(links))
            or (
                isinstance(m, Name)
                and not m.tables
                and m.score >= STRONG
                and all(c.part is Part.MEASURE for c in m.columns)
                and not links.cues("each", "by")
            )
        )
        for m in links.before(word, 1)
    )


def as_number(exact: Fraction) -> int | float:
    return exact.numerator if exact.denominator == 1 else float(exact)


def in_units(figure: Expression, size: Fraction) -> Expression:
    if size < 1:
        return Formula("_1 * _2", (figure, Value(as_number(1 / size))), "sqlite")
    return Ratio(figure, Value(as_number(size))) if size > 1 else figure
