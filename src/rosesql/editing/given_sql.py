"""Takes a query or a state that someone wrote as a turn, from which later questions go on."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from msgspec.structs import replace

from rosesql.errors import QueryError, StateError, UnknownNameError
from rosesql.indexing import Knowledge
from rosesql.state.compiling import compile_query
from rosesql.state.describe import describe
from rosesql.state.lift import lift
from rosesql.state.operations.unresolved import unfilled, unresolved
from rosesql.state.paths import without_paths
from rosesql.state.query import (
    Aggregate,
    Block,
    Change,
    Difference,
    Field,
    Node,
    Query,
    Running,
    Share,
    Star,
    Verbatim,
)
from rosesql.state.roles import from_json, state_of_sql
from rosesql.state.tree import joined_fields, rewrite, sources_used
from rosesql.state.verbatim import showing, verbatim_of, without_verbatim
from rosesql.turns.history import Plan, Turn
from rosesql.verifying.own_blocks import rewrite_own_blocks


def turn_of_sql(sql: str, question: str, number: int, knowledge: Knowledge) -> Turn:
    try:
        query = lift(sql, knowledge.catalog)
        compile_query(query, knowledge.catalog)
    except StateError:
        query = showing(verbatim_of(sql, knowledge.catalog))
    return turn_of_query(query, question or sql, number, knowledge)


@contextmanager
def suggesting_names(sql: str, knowledge: Knowledge) -> Iterator[None]:
    """Where the engine rejects SQL that has an unknown name, say which name may be meant."""
    try:
        yield
    except QueryError:
        try:
            lift(sql, knowledge.catalog)
        except StateError as error:
            if isinstance(error, UnknownNameError):
                raise
        raise


def turn_of_state(data: Any, number: int, knowledge: Knowledge) -> Turn:
    catalog = knowledge.catalog

    def with_true_uses(node: Node) -> Node:
        if isinstance(node, Verbatim) and node.dialect == catalog.dialect:
            return verbatim_of(node.sql, catalog, node.columns)
        return node

    query = rewrite(from_json(data).query, with_true_uses)
    # JSON can name anything. Lifting binds every name to this database, or says which is unknown.
    lift(compile_query(without_paths(without_verbatim(query)), catalog), catalog)
    query = unfilled(query)
    return turn_of_query(query, describe(query), number, knowledge)


def turn_of_query(query: Query, question: str, number: int, knowledge: Knowledge) -> Turn:
    return Turn(number, question, _plan_of(query, knowledge), state_of_sql(query, number))


def _plan_of(query: Query, knowledge: Knowledge) -> Plan:
    """A follow-up joins its tables afresh, so it may only edit a query that joins on keys."""
    query = rewrite_own_blocks(query, lambda own: rewrite(own, _unmarked, nested=False))
    block = Plan(query).block
    if not block:
        return Plan(query)
    if not _joins_on_keys(block, knowledge):
        return Plan(query, is_editable=False)
    tables = [source.name for source in block.sources]
    finest = min(tables, key=lambda t: sum(knowledge.graph.reaches_many(t, o) for o in tables))

    def name_rows(node: Node) -> Node:
        if node == Aggregate("count"):
            return Aggregate("count", Star(finest))
        return Star(finest) if node == Star() and len(tables) == 1 else node

    block = rewrite(block, name_rows, nested=False)
    used = sources_used((*block.shown, *block.filters, *block.groups, *block.order))
    return Plan(block, tuple(table for table in tables if table not in used))


def _unmarked(node: Node) -> Node:
    """A follow-up works out its figures' marks afresh."""
    match node:
        case Aggregate(function, argument, distinct, rows):
            return Aggregate(function, argument or rows, distinct, percent=node.percent)
        case Block():
            return replace(unresolved(node), every=None, terms=None)
        case Share() | Running():
            return replace(node, distinct=False)
        case Change() | Difference():
            return replace(node, like_with_like=False)
    return node


def _joins_on_keys(block: Block, knowledge: Knowledge) -> bool:
    keys = {
        frozenset((Field(key.table, own), Field(key.target, other)))
        for key in knowledge.catalog.foreign_keys
        for own, other in zip(key.columns, key.target_columns, strict=True)
    }
    return all(
        source.on and all(frozenset(joined_fields(c) or ()) in keys for c in source.on)
        for source in block.sources[1:]
    )
