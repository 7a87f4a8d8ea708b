"""First questions, drawn from the schema."""

from collections.abc import Iterator
from itertools import islice

from rosesql.catalog.names import singular, spoken
from rosesql.catalog.schema import Column, Holds, Part, Table
from rosesql.database import Database, pipeline_of
from rosesql.indexing import Knowledge

_MOST_KINDS = 30
_MONEY = ("price", "amount", "total", "salary", "cost", "revenue", "budget")
_CODES = ("code", "zip", "year", "number", "active")
_SUMMED = ("amount", "total", "revenue", "sales", "quantity")


def starters(database: Database) -> list[str]:
    """One of each kind, from the busiest tables."""
    knowledge = pipeline_of(database).knowledge
    tables = [t for t in knowledge.catalog.stored if any(map(knowledge.values.of, t.columns))]
    tables.sort(key=lambda table: -len(knowledge.graph.steps_from(table.name)))
    found: list[tuple[Table, str]] = []
    for kind in (_by_kind, _over_time, _highest, _average, _count, _rows):
        least_used = sorted(tables, key=[table for table, _ in found].count)
        found += islice(((t, text) for t in least_used for text in kind(t, knowledge)), 1)
    return [text for _, text in found]


def _by_kind(table: Table, knowledge: Knowledge) -> Iterator[str]:
    for kind in _kinds(table, knowledge)[:1]:
        yield f"How many {_many(table)} are there for each {spoken(kind.name)}?"


def _over_time(table: Table, knowledge: Knowledge) -> Iterator[str]:
    days = [c for c in _of(table, Part.TIME, knowledge) if c.holds is Holds.DATE]
    for day in days[:1]:
        years = {str(value)[:4] for value in knowledge.values.of(day)}
        grain = "year" if len(years) > 3 else "month"
        for measure in [c for c in _measures(table, knowledge) if _noun(c) in _SUMMED][:1]:
            name = spoken(measure.name)
            total = name if name.startswith("total") else f"total {name}"
            yield f"Show the {total} of {_many(table)} by {grain}"
        yield f"How many {_many(table)} are there per {grain}?"


def _highest(table: Table, knowledge: Knowledge) -> Iterator[str]:
    for measure in _measures(table, knowledge)[:1] if table.labels else ():
        yield f"Which 5 {_many(table)} have the highest {spoken(measure.name)}?"


def _average(table: Table, knowledge: Knowledge) -> Iterator[str]:
    for measure in _measures(table, knowledge)[:1]:
        text = f"What is the average {spoken(measure.name)} of {_many(table)}"
        for kind in _kinds(table, knowledge)[:1]:
            yield f"{text} for each {spoken(kind.name)}?"
        yield f"{text}?"


def _count(table: Table, knowledge: Knowledge) -> Iterator[str]:
    yield f"How many {_many(table)} are there?"


def _rows(table: Table, knowledge: Knowledge) -> Iterator[str]:
    yield f"List the {_many(table)}"


def _of(table: Table, part: Part, knowledge: Knowledge) -> list[Column]:
    return [c for c in table.columns if c.part is part and len(knowledge.values.of(c)) > 1]


def _measures(table: Table, knowledge: Knowledge) -> list[Column]:
    """Neither a postcode, a year nor a flag. Money first."""
    numbers = [c for c in _of(table, Part.MEASURE, knowledge) if c.holds is Holds.NUMBER]
    numbers = [c for c in numbers if not knowledge.values.flag(c) and _noun(c) not in _CODES]
    return sorted(numbers, key=lambda column: _noun(column) not in _MONEY)


def _noun(column: Column) -> str:
    return spoken(column.name).rpartition(" ")[2]


def _kinds(table: Table, knowledge: Knowledge) -> list[Column]:
    """The columns that would make the best bars: a few values, each of them a word."""
    kinds = [c for c in _of(table, Part.CATEGORY, knowledge) if c.holds is Holds.TEXT]
    kinds = [c for c in kinds if len(knowledge.values.of(c)) <= _MOST_KINDS]
    return sorted(kinds, key=knowledge.values.may_be_null)


def _many(table: Table) -> str:
    name = spoken(table.name)
    if singular(name) != name or name.endswith(("staff", "people", "data")):
        return name
    if name.endswith("y") and name[-2:-1] not in "aeiou":
        return f"{name[:-1]}ies"
    return f"{name}es" if name.endswith(("s", "x", "ch", "sh")) else f"{name}s"
