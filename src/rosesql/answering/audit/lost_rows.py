"""Rows that fall out of an answer because a value or a partner is missing."""

import re
from collections.abc import Iterator

from rosesql.answering.audit.probe import Probe
from rosesql.catalog.names import singular, spoken
from rosesql.catalog.schema import Column, Part
from rosesql.state.query import (
    Active,
    Aggregate,
    Block,
    Bucket,
    Change,
    Comparison,
    Exists,
    Expression,
    Field,
    Formula,
    Negation,
    Node,
    Running,
    Shown,
    Source,
    Value,
)
from rosesql.state.tree import find, joined_fields, sources_used

_CHOICE = re.compile(r"\b(COALESCE|CASE|IIF)\b")


def lost_to_nulls(probe: Probe) -> Iterator[str]:
    block = probe.block
    for key in dict.fromkeys(_fields_that_lose_rows(probe)):
        column = probe.column(key)
        is_optional = any(s.name == key.source and s.join != "inner" for s in block.sources)
        if column and probe.knowledge.values.may_be_null(column) and not is_optional:
            # A test for a missing value says what is to become of such rows.
            tests = (c for c in find(Comparison, block) if Value(None) in c.right)
            if key in find(Field, tests):
                continue
            others = (c for c in block.filters if key not in find(Field, c))
            if lost := probe.count(*others, Comparison(key, "is", (Value(None),))):
                yield _left_out(lost, "", f"no {spoken(column.name)}")


def lost_to_joins(probe: Probe) -> Iterator[str]:
    block, catalog = probe.block, probe.knowledge.catalog
    inner = (c for source in block.sources if source.join == "inner" for c in source.on)
    pairs = [pair for condition in inner if (pair := joined_fields(condition))]
    for own, other in (*pairs, *(pair[::-1] for pair in pairs)) if probe.is_summary else ():
        child, parent = probe.column(own), probe.column(other)
        key = catalog.key_from(child) if child else None
        if not (
            child and parent and key and key.target == parent.table and own.source == child.table
        ):
            continue
        if _is_filtered_beyond(other.source, own.source, block, pairs) or not _may_dangle(
            child, parent, probe
        ):
            continue
        partner = Block(
            (Shown(Value(1)),),
            (Source(other.source, parent.table),),
            (Comparison(other, "=", (own,)),),
        )
        filters = tuple(c for c in block.filters if sources_used(c) == [own.source])
        alone = Block(
            (Shown(Aggregate("count")),),
            (Source(child.table, child.table),),
            (*filters, Negation(Exists(partner))),
        )
        if lost := int(probe.rows(alone)[0][0]):
            yield _left_out(
                lost, f" of {spoken(child.table)}", f"no {singular(spoken(parent.table))}"
            )


def _fields_that_lose_rows(probe: Probe) -> Iterator[Field]:
    block = probe.block
    for condition in (
        c for c in block.filters if isinstance(c, Comparison) and find(Value, c.right)
    ):
        column = probe.column(condition.left)
        is_dated = probe.is_summary and condition.operator == ">=" and _dates_its_row(column, probe)
        if is_dated or condition.operator in ("!=", "not in", "not like"):
            yield from find(Field, condition.left)
    for figure in find(Aggregate, block.shown):
        chooses = any(_CHOICE.search(each.template) for each in find(Formula, figure))
        if figure.function in ("sum", "avg") and not chooses and not find(Comparison, figure):
            yield from find(Field, figure)
    series: list[Expression] = [
        w.over for w in find(Node, block) if isinstance(w, Running | Change)
    ]
    yield from find(Field, [b for b in find(Bucket, series) if not find(Active, b)])


def _dates_its_row(column: Column | None, probe: Probe) -> bool:
    """Any later date is missing until something happens, such as a payment or a deletion."""
    if not column:
        return False
    table = probe.knowledge.catalog[column.table]
    first = next((c for c in table.columns if c.part is Part.TIME), None)
    return column == first and column.name not in (table.deleted_marker, table.current_marker)


def _is_filtered_beyond(
    start: str, behind: str, block: Block, pairs: list[tuple[Field, Field]]
) -> bool:
    """A row with no partner would fail that filter anyway."""
    beyond = {start}
    for _ in pairs:
        links = ({one.source, other.source} for one, other in pairs)
        beyond |= {name for link in links if link & beyond for name in link} - {behind}
    return not beyond.isdisjoint(sources_used(block.filters))


def _may_dangle(child: Column, parent: Column, probe: Probe) -> bool:
    values = probe.knowledge.values
    return values.may_be_null(child) or not set(values.of(parent)).issuperset(values.of(child))


def _left_out(count: int, of: str, lack: str) -> str:
    rows = f"1 row{of} with {lack} is" if count == 1 else f"{count:,} rows{of} with {lack} are"
    return f"{rows} left out."
