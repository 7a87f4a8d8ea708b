"""The rows that add up to a figure."""

import re
from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from rosesql.answering.audit.probe import Probe
from rosesql.catalog.names import fold
from rosesql.catalog.schema import Catalog
from rosesql.cells import as_json
from rosesql.errors import InputError
from rosesql.linking.lexicon import MONTHS, OPENINGS, ORDINALS
from rosesql.linking.words import Question
from rosesql.state.columns import table_of
from rosesql.state.compiling.own_rows import own_rows
from rosesql.state.operations.period_ends import is_last
from rosesql.state.query import (
    Aggregate,
    AllOf,
    AnyOf,
    Block,
    Churn,
    Comparison,
    Expression,
    Field,
    Formula,
    Funnel,
    Query,
    Rate,
    Shown,
    Subtotal,
    Value,
)
from rosesql.state.tree import aggregates, find, sources_used

_MOST_GROUPS = 200
_MOST_SEARCHED = 100_000


def asks_for_detail(question: Question) -> bool:
    said = f" {question.folded(0, len(question.words))} "
    names_a_figure = re.search(r" behind .* (figure|number|total|result)s? $", said)
    return bool(names_a_figure) or any(f" {phrase} " in said for phrase in OPENINGS["detail"])


def row_named(question: Question, rows: Sequence[Sequence[Any]]) -> int | None:
    """ "Behind row 2", "behind the first", "behind Norway". None where it means them all."""
    said = f" {question.folded(0, len(question.words))} "
    places = {"first": 1, "top": 1, **ORDINALS, "last": len(rows)}
    if found := re.search(
        rf" (?:row|line) (\d{{1,9}}) | the ({'|'.join(places)}) (?:one |row |line |$)", said
    ):
        return (int(found[1]) if found[1] else places[found[2]]) - 1
    names = [[Question(fold(name)) for cell in row for name in _names(cell)] for row in rows]
    fits = [sum(f" {n.folded(0, len(n.words))} " in said for n in row if n.words) for row in names]
    if fits.count(best := max(fits, default=0)) > 1 and best:
        raise InputError("Several rows fit those words. Say which, as in: the rows behind row 2.")
    if not best and any(
        question.is_marked(at) or w.text.isdigit() for at, w in enumerate(question.words)
    ):
        raise InputError("No row fits those words. Say which, as in: the rows behind row 2.")
    return fits.index(best) if best else None


def _names(cell: object) -> list[str]:
    """What people call a cell: 2024-03 is March, and 2024-Q1 is Q1."""
    if not isinstance(cell, str):
        return []
    if found := re.fullmatch(r"(\d{4})-(Q[1-4]|0[1-9]|1[0-2])", cell):
        year, part = found.groups()
        month = [] if "Q" in part else [MONTHS[int(part) - 1], MONTHS[int(part) - 1][:3]]
        return [cell, year, *dict.fromkeys(month or [part])]
    return [cell]


def rows_behind(probe: Probe, row: int | None) -> Query:
    block = probe.block
    figures = find(Aggregate, block.shown) or find(Aggregate, (*block.order, *block.group_filters))
    if not figures:
        raise InputError("The last answer lists rows already. Ask for a figure first.")
    if any((find(Churn, block), find(Funnel, block))):
        raise InputError("Churn and funnels compare rows of several times. Ask for a list instead.")
    if (
        len(block.sources) == 1
        and block.sources[0].query
        and not block.groups
        and not block.filters
    ):
        return block.sources[0].query
    is_picked = row is not None or block.limit is not None or block.group_filters
    picked = [groups_of(probe, row)] if block.groups and is_picked else []
    figure, catalog = figures[0], probe.knowledge.catalog
    picked += _picked_for(figure, block)
    block, repeated = own_rows(figure, replace(block, filters=(*block.filters, *picked)), catalog)
    counted = figure.argument if figure.function == "count" else None
    own = (sources_used(figure.rows or figure) or [_finest(probe)])[0]
    is_each_row = not figure.distinct or ((column := probe.column(counted)) and column.unique)
    labels = [item for item in block.shown if not aggregates(item)]
    columns = _columns(own, block, catalog) if is_each_row else [counted]
    values = [
        a.argument
        for a in figures
        if isinstance(a.argument, Formula) and not figure.distinct and a.rows == figure.rows
    ]
    marks = [
        Formula("CASE WHEN _1 THEN 1 ELSE 0 END", (r.condition,), "sqlite")
        for r in find(Rate, block.shown)[:1]
    ]
    known = [Comparison(counted, "is not", (Value(None),))] if counted else []
    shown = (
        *labels,
        *(Shown(column) for column in columns if column),
        *(Shown(value, "value") for value in values[:1]),
        *(Shown(mark, "in_the_part") for mark in marks),
    )
    filters = (*block.filters, *known)
    return Block(
        tuple(dict.fromkeys(shown)),
        block.sources,
        filters,
        distinct=figure.distinct or bool(repeated),
        definitions=block.definitions,
    )


def _picked_for(figure: Aggregate, block: Block) -> list[Expression]:
    """The conditions that hold for this figure's rows and not for the whole block."""
    own = [
        s.condition for s in find(Subtotal, block.shown)[:1] if figure.rows and s.figure == figure
    ]
    last = [is_last(figure.at_last, block, (*block.filters, *own))] if figure.at_last else []
    return [*own, *last]


def groups_of(probe: Probe, row: int | None) -> Expression:
    """The condition for the group of one row of the result, or for those of all its rows."""
    block, rows = probe.block, probe.result.rows
    if not rows or not 0 <= (row or 0) < len(rows):
        raise InputError(f"The last answer has {len(rows):,} rows. Choose one of them.")
    keyed = probe.rows(
        replace(block, shown=(*block.shown, *map(Shown, block.groups))), _MOST_SEARCHED
    )
    if row is not None:
        # With no order, the rows may come back in another one.
        names = [at for at, item in enumerate(block.shown) if not aggregates(item)]
        alike = [k for k in keyed if all(k[at] == rows[row][at] for at in names)]
        keyed = ([k for k in alike if k[: len(rows[row])] == rows[row]] or alike)[:1]
    if not 0 < len(keyed) <= _MOST_GROUPS:
        raise InputError("That is too many groups, or the data has changed. Ask for one row's.")
    each = [all_equal(block.groups, k[-len(block.groups) :]) for k in keyed]
    return each[0] if len(each) == 1 else AnyOf(tuple(each))


def all_equal(keys: Sequence[Expression], cells: Sequence[Any]) -> Expression:
    tests = tuple(
        Comparison(key, "is" if cell is None else "=", (Value(_literal(cell)),))
        for key, cell in zip(keys, cells, strict=True)
    )
    return tests[0] if len(tests) == 1 else AllOf(tests)


def _literal(cell: Any) -> Any:
    return str(cell) if hasattr(cell, "isoformat") else as_json(cell)


def _finest(probe: Probe) -> str:
    graph, sources = probe.knowledge.graph, probe.block.sources
    tables = [source.table for source in sources if source.table]
    return min(
        sources, key=lambda s: sum(graph.reaches_many(s.table or "", t) for t in tables)
    ).name


def _columns(source: str, block: Block, catalog: Catalog) -> list[Expression | None]:
    table = table_of(source, block, catalog)
    if not table:
        raise InputError("This figure is made from another result. Ask for that one's rows.")
    return [Field(source, column.name) for column in table.columns]
