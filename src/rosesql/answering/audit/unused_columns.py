"""A discount or a status that a sum of money takes no notice of."""

from collections.abc import Iterator

from msgspec.structs import replace

from rosesql.answering.audit.probe import Probe
from rosesql.catalog.names import spoken, words
from rosesql.catalog.parts import has_word
from rosesql.catalog.schema import Column, Holds, Part
from rosesql.linking.lexicon import SUMS_OF_MONEY, VOID
from rosesql.state.columns import field
from rosesql.state.describe import listing
from rosesql.state.query import Aggregate, Block, Comparison, Field, Shown, Source, Value
from rosesql.state.tree import find
from rosesql.verifying.joins import connect

_MOST_STATUSES = 20


def unused_discounts(probe: Probe) -> Iterator[str]:
    for column in _unused(probe, _tables_of_money(probe, {"price"})):
        is_a_discount = column.holds is Holds.NUMBER and has_word(column, ("discount", "rebate"))
        if is_a_discount and probe.count(
            *probe.block.filters, Comparison(field(column), "!=", (Value(0),))
        ):
            yield f"It does not take off the {spoken(column.name)}: ask for it after discounts."


def unused_statuses(probe: Probe) -> Iterator[str]:
    values, graph = probe.knowledge.values, probe.knowledge.graph
    own = _tables_of_money(probe, {"price", "quantity", "qty", *SUMS_OF_MONEY})
    headers = [
        s.end
        for t in own
        for s in graph.steps_from(t)
        if s.upward and not probe.knowledge.catalog[s.end].labels
    ]
    for column in _unused(probe, [*own, *headers]):
        stored = (
            values.of(column)
            if column.part is Part.CATEGORY or has_word(column, ["status"])
            else []
        )
        void = [
            v for v in stored[:_MOST_STATUSES] if isinstance(v, str) and VOID.intersection(words(v))
        ]
        if VOID.intersection(words(column.name)) and (flag := values.flag(column)):
            if _present(probe, column, [Value(flag[True])]):
                yield f"It includes rows that are marked {spoken(column.name)}."
        elif void and (found := _present(probe, column, [Value(v) for v in void])):
            values_found = listing(map(repr, found), "or")
            yield f"It includes rows whose {spoken(column.name)} is {values_found}."


def _tables_of_money(probe: Probe, money: set[str]) -> list[str]:
    sums = [
        a for a in find(Aggregate, (*probe.block.shown, *probe.block.order)) if a.function == "sum"
    ]
    tables = []
    for figure in sums:
        columns = [c for f in find(Field, figure) if (c := probe.column(f)) and f.source == c.table]
        tables += [c.table for c in columns] * any(has_word(c, money) for c in columns)
    return list(dict.fromkeys(tables))


def _unused(probe: Probe, tables: list[str]) -> list[Column]:
    used = find(Field, probe.block, nested=True)
    columns = (column for table in tables for column in probe.knowledge.catalog[table].columns)
    return [column for column in columns if field(column) not in used]


def _present(probe: Probe, column: Column, wanted: list[Value]) -> list[object]:
    block, key = probe.block, field(column)
    is_joined = any(source.name == column.table for source in block.sources)
    sources = block.sources if is_joined else (*block.sources, Source(column.table, column.table))
    rows = Block((Shown(key),), sources, (*block.filters, Comparison(key, "in", tuple(wanted))))
    joined = connect(replace(rows, distinct=True), probe.knowledge.graph, lambda step: 0)
    return sorted(row[0] for row in probe.rows(joined, len(wanted)))
