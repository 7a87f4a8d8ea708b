"""What "spent" and "revenue" stand for where no column has that name."""

from collections.abc import Collection

from rosesql.catalog.parts import has_word
from rosesql.catalog.schema import Column, Part, Table
from rosesql.indexing import Knowledge
from rosesql.linking.lexicon import SYNONYMS, sums_of_money
from rosesql.linking.mentions import Cue, Term
from rosesql.rules.evidence.reading import Reading
from rosesql.state.columns import field
from rosesql.state.query import Aggregate, Expression, Formula, Function

_FARTHEST = 4
_NOT_EARNED = ("tax", "discount", "refund")


def totals(reading: Reading, cue: Cue | None, function: Function) -> list[Expression]:
    """A glossary's metric is taken as it stands. A word for money is summed or averaged."""
    if isinstance(cue, Term):
        return [cue.expression]
    return [Aggregate(function, amount) for amount in _sums_of_money(reading)]


def amounts_for(tables: Collection[str], knowledge: Knowledge) -> list[Expression]:
    """A stored total, or quantity times price: whichever is nearest to all these tables."""
    graph, found = knowledge.graph, dict[Expression, float]()
    for table in _around(tables, knowledge):
        amounts = _amounts(table, knowledge)
        paths = [graph.path([table.name], other) for other in tables] if amounts else [None]
        if all(path is not None and len(path) <= _FARTHEST for path in paths):
            # An invoice's total cannot be split by product, so only ways up count.
            steps = [step for path in paths for step in path or ()]
            if not any(map(graph.multiplies, steps)):
                found |= dict.fromkeys(amounts, len(steps))
    return [amount for amount, steps in found.items() if steps == min(found.values())]


def _sums_of_money(reading: Reading) -> list[Expression]:
    return amounts_for(reading.tables if reading.is_linked else (), reading.knowledge)


def _around(tables: Collection[str], knowledge: Knowledge) -> list[Table]:
    names = dict.fromkeys(list(tables)[:1])
    for _ in range(_FARTHEST):
        names |= {step.end: None for name in names for step in knowledge.graph.steps_from(name)}
    return [t for t in knowledge.catalog.tables if not t.is_view and (t.name in names or not names)]


def amounts_of(reading: Reading, table: str | None) -> list[Column]:
    return sums_of_money(reading.catalog[table]) if table else []


def _amounts(table: Table, knowledge: Knowledge) -> list[Expression]:
    def named(words: Collection[str], owner: Table = table) -> list[Column]:
        return [c for c in owner.columns if c.part is Part.MEASURE and has_word(c, words)]

    totals = [c for c in sums_of_money(table) if not has_word(c, _NOT_EARNED)]
    if totals:
        earned = [column for column in totals if has_word(column, SYNONYMS["revenue"])]
        return [field(column) for column in earned or totals]
    quantities = named(("quantity", "qty"))[:1] or [
        c for c in named(["unit"]) if c.name.lower() == "units"
    ]
    parents = [knowledge.catalog[s.end] for s in knowledge.graph.steps_from(table.name) if s.upward]
    listed = [price for parent in parents if quantities for price in named(["price"], parent)]
    prices = named(["price"]) or named(SYNONYMS["price"]) or listed
    return [
        Formula("_1 * _2", (field(quantity), field(price)), "sqlite")
        for quantity in quantities
        for price in prices[:1]
    ]
