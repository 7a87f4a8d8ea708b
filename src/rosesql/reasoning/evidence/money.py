"""What "spent" and "revenue" stand for where no column has that name."""

from rosesql.catalog.schema import Column, Part, Table
from rosesql.reasoning.evidence.choices import field
from rosesql.reasoning.evidence.reading import Reading, has_word
from rosesql.reasoning.lexicon import SUMS_OF_MONEY, SYNONYMS
from rosesql.reasoning.linking.mentions import Cue, Term
from rosesql.state.query import Aggregate, Expression, Formula, Function

_FARTHEST = 3


def totals(reading: Reading, cue: Cue | None, function: Function) -> list[Expression]:
    """A glossary's metric is taken as it stands. A word for money is summed or averaged."""
    if isinstance(cue, Term):
        return [cue.expression]
    return [Aggregate(function, amount) for amount in _sums_of_money(reading)]


def _sums_of_money(reading: Reading) -> list[Expression]:
    """A stored total, or quantity times price: whichever is nearest to all that is named."""
    graph, found = reading.knowledge.graph, dict[Expression, int]()
    for table in (table for table in reading.catalog.tables if not table.is_view):
        paths = [graph.path([table.name], other) for other in reading.tables if reading.is_linked]
        if all(path is not None and len(path) <= _FARTHEST for path in paths):
            # An invoice's total cannot be split by product, so only ways up count.
            steps = [step for path in paths for step in path or ()]
            if not any(map(graph.multiplies, steps)):
                found |= dict.fromkeys(_amounts(table, reading.catalog.dialect), len(steps))
    return [amount for amount, steps in found.items() if steps == min(found.values())]


def amounts_of(reading: Reading, table: str | None) -> list[Column]:
    """The columns that say what a row of this table is worth."""
    columns = reading.catalog[table].columns if table else ()
    return [c for c in columns if c.part is Part.MEASURE and has_word(c, SUMS_OF_MONEY)]


def _amounts(table: Table, dialect: str) -> list[Expression]:
    def named(words: frozenset[str]) -> list[Column]:
        return [c for c in table.columns if c.part is Part.MEASURE and has_word(c, words)]

    if totals := named(SUMS_OF_MONEY):
        return [field(column) for column in totals]
    prices = named(frozenset({"price"})) or named(SYNONYMS["price"])
    quantities = named(frozenset({"quantity", "qty"}))
    return [
        Formula("_1 * _2", (field(quantity), field(price)), dialect)
        for quantity in quantities[:1]
        for price in prices[:1]
    ]
