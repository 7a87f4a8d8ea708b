"""A state as one Cypher query that gives the rows that SQLite would."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from rosesql.sources.graph.combinations import combine
from rosesql.sources.graph.expressions import term_of
from rosesql.sources.graph.groups import group_rows, is_grouped, late_parts
from rosesql.sources.graph.joins import filter_rows, join_sources
from rosesql.sources.graph.pipeline import With
from rosesql.sources.graph.schema import Graph
from rosesql.sources.graph.scope import Scope, Work, free_fields
from rosesql.sources.graph.syntax import DECLINED, inexpressible
from rosesql.sources.graph.terms import Kind, Term, as_number, plain
from rosesql.sources.graph.windows import without_windows
from rosesql.state.query import (
    Block,
    Combination,
    Field,
    Formula,
    Node,
    Ordering,
    Output,
    Query,
    Source,
)
from rosesql.state.tree import find, rewrite, rewrite_blocks, rewrite_children

Keys = list[tuple[Term, Ordering]]


def to_cypher(query: Query, graph: Graph) -> str:
    for formula in find(Formula, query, nested=True):
        if formula.aggregates:
            written = re.sub(r"\b_\d+\b", "...", formula.template)
            raise inexpressible(f"the aggregate in {written}")
    query = rewrite_blocks(rewrite(_inlined(query, {}), _simplified), without_windows)
    scope = Scope(Work(graph, term_of, _nested_rows))
    columns, keys = _rows(query, scope)
    distinct = isinstance(query, Block) and query.distinct
    if distinct and keys:
        columns, keys = _distinct(columns, keys, scope)
        distinct = False
    elif not distinct and _is_cut(query) and any(DECLINED in column.text for column in columns):
        # A check should see only the rows that are shown.
        scope.pipeline.add(With(tail=_tail(query, keys)))
        query = replace(query, limit=None, offset=None)
    shown = [as_number(c) if c.kind is Kind.BOOLEAN and not c.is_column else c for c in columns]
    return scope.pipeline.text([column.typed for column in shown], distinct, _tail(query, keys))


def _inlined(node: Any, defined: Mapping[str, Query]) -> Any:
    """Named queries take the places where they are used."""
    if isinstance(node, Block | Combination) and node.definitions:
        defined = dict(defined)
        for definition in node.definitions:
            tables = (source.table for source in find(Source, definition.query, nested=True))
            if (definition.recursive and definition.name in tables) or free_fields(definition):
                raise inexpressible("a recursive or correlated WITH, other than a path")
            query = _inlined(definition.query, defined)
            defined[definition.name] = _labelled(query, definition.columns)
        node = replace(node, definitions=())
    if isinstance(node, Source) and node.table in defined:
        on = tuple(_inlined(condition, defined) for condition in node.on)
        return replace(node, table=None, query=defined[node.table or ""], on=on)
    return rewrite_children(node, lambda child: _inlined(child, defined))


def _labelled(query: Query, labels: Sequence[str]) -> Query:
    if isinstance(query, Combination):
        return replace(query, left=_labelled(query.left, labels))
    shown = (replace(item, label=label) for item, label in zip(query.shown, labels, strict=False))
    return replace(query, shown=tuple(shown)) if labels else query


def _simplified(node: Node) -> Node:
    """Columns are in lower case, and a block names no position."""
    if isinstance(node, Field):
        return replace(node, column=node.column.lower())
    if not isinstance(node, Block):
        return node
    shown = node.shown

    def meant(part: Node) -> Node:
        return shown[part.position - 1].expression if isinstance(part, Output) else part

    return rewrite(node, meant, nested=False)


def _rows(query: Query, scope: Scope) -> tuple[list[Term], Keys]:
    """The columns and the sort keys, before DISTINCT and any limit."""
    if isinstance(query, Combination):
        columns = combine(query, scope)
        scope.terms = {Output(at): column for at, column in enumerate(columns, 1)}
    else:
        if not query.groups and is_grouped(query) and find(Block, late_parts(query), nested=True):
            # Earlier stages' variables act as keys, and with keys no rows give no group.
            scope.keeps_row = True
        join_sources(query, scope)
        if is_grouped(query):
            group_rows(query, scope)
        filter_rows(query.group_filters, scope)
        columns = [scope.term(item.expression) for item in query.shown]
        scope.terms |= dict(zip((item.expression for item in query.shown), columns, strict=True))
    keys = [(scope.term(ordering.expression), ordering) for ordering in query.order]
    if isinstance(query, Block) and not query.distinct:
        ties = ((scope.term(ordering.expression), ordering) for ordering in _group_order(query))
        keys += [(term, ordering) for term, ordering in ties if term.kind is not Kind.OTHER]
    return columns, [(t, o) for t, o in keys if t.literal is None and t.kind is not Kind.NULL]


def _group_order(block: Block) -> list[Ordering]:
    """SQLite meets groups in this order, which settles ties. The engine's order may vary."""
    downwards = [ordering.descending for ordering in block.order]
    if len(downwards) != len(block.groups):
        downwards = [False] * len(block.groups)
    used = [ordering.expression for ordering in block.order]
    pairs = zip(block.groups, downwards, strict=True)
    return [Ordering(key, descending) for key, descending in pairs if key not in used]


def _nested_rows(query: Query, scope: Scope) -> list[Term]:
    columns, keys = _rows(query if _is_cut(query) else replace(query, order=()), scope)
    if isinstance(query, Block) and query.distinct:
        columns, keys = _distinct(columns, keys, scope)
    if not _is_cut(query):
        return columns
    if scope.outer:
        raise inexpressible("a limit inside a nested query that reads an outer row")
    if scope.keeps_row and (query.offset or query.limit == 0):
        raise inexpressible("OFFSET or LIMIT 0 in a nested query beside another")
    if scope.live:
        keys.insert(0, (Term(scope.live, Kind.BOOLEAN, False), Ordering(Output(1), True)))
    scope.pipeline.add(With(tail=_tail(query, keys)))
    if keys:
        # Straight before an aggregate, the engine would drop the order and keep the limit.
        scope.pipeline.add(f"UNWIND [1] AS {scope.pipeline.variable('once')}")
    return columns


def _is_cut(query: Query) -> bool:
    return query.limit is not None or bool(query.offset)


def _distinct(columns: list[Term], keys: Keys, scope: Scope) -> tuple[list[Term], Keys]:
    variables = {column.typed: scope.pipeline.variable("value") for column in columns}
    items = {variable: text for text, variable in variables.items()}
    if any(term.text not in variables for term, _ in keys):
        raise inexpressible("distinct rows in the order of something that is not shown")
    scope.pipeline.add(With(items, scope.marks, distinct=True))
    return (
        [column.named(variables[column.typed]) for column in columns],
        [(term.named(variables[term.text]), ordering) for term, ordering in keys],
    )


def _tail(query: Query, keys: Keys) -> str:
    parts = []
    for term, ordering in keys:
        plain(term)
        first = not ordering.descending if ordering.nulls_first is None else ordering.nulls_first
        # To the engine NULL is the largest value.
        if term.nullable and first != ordering.descending:
            parts.append(f"{term.operand} IS NULL{' DESC' * first}")
        parts.append(f"{term.operand}{' DESC' * ordering.descending}")
    clauses = [f"ORDER BY {', '.join(parts)}"] if parts else []
    clauses += [f"SKIP {query.offset}"] if query.offset else []
    clauses += [f"LIMIT {query.limit}"] if query.limit is not None else []
    return " ".join(clauses)
