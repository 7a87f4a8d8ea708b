"""Compiles a state for the engine that a catalog describes, to give the rows that SQLite would."""

from msgspec.structs import replace

from rosesql.catalog.schema import Catalog
from rosesql.errors import StateError
from rosesql.state.compiling.clauses import (
    complete_tail,
    enclose_limited_lists,
    keep_inner_order,
    label_results,
    rank_rows_first,
    refuse_missing_joins,
    resolve_positions,
    take_first_rows,
)
from rosesql.state.compiling.compiler import Compiler
from rosesql.state.compiling.engines import engine_of
from rosesql.state.compiling.grouping import group_by_dependants, sort_distinct_rows
from rosesql.state.compiling.own_rows import over_own_rows, with_none_last
from rosesql.state.headings import headed
from rosesql.state.operations import without_operations
from rosesql.state.operations.history import with_histories
from rosesql.state.paths import without_paths
from rosesql.state.query import Block, Combination, Formula, Node, Query, Verbatim
from rosesql.state.render import render
from rosesql.state.tree import find, first_block, rewrite, rewrite_blocks
from rosesql.state.verbatim import as_verbatim

_BLOCK_PASSES = (
    refuse_missing_joins,
    resolve_positions,
    keep_inner_order,
    take_first_rows,
    enclose_limited_lists,
    group_by_dependants,
    rank_rows_first,
    sort_distinct_rows,
)


def compile_query(query: Query, catalog: Catalog) -> str:
    dialect, terms = catalog.dialect, first_block(query).terms
    query = with_none_last(query) if isinstance(query, Block) else query
    query = without_operations(headed(query, catalog))
    query = replace(query, terms=terms) if isinstance(query, Block) else query
    query = rewrite_blocks(query, lambda block: over_own_rows(block, catalog))
    query = rewrite_blocks(query, with_histories)
    for formula in find(Formula, query, nested=True):
        if formula.dialect not in ("sqlite", dialect):
            raise StateError(
                f"The formula {formula.template!r} is in the dialect of {formula.dialect}. "
                f"Write it in that of {' or '.join(dict.fromkeys([dialect, 'sqlite']))}."
            )
    for verbatim in find(Verbatim, query, nested=True):
        if verbatim.dialect != dialect:
            raise StateError(
                f"The SQL is in the dialect of {verbatim.dialect}. Write it for {dialect}."
            )
    if whole := as_verbatim(query):
        return whole.sql
    if dialect == "sqlite":
        return render(query, dialect)

    def standardise(node: Node) -> Node:
        if isinstance(node, Block):
            for step in _BLOCK_PASSES:
                node = step(node, catalog)
        return complete_tail(node, catalog) if isinstance(node, Block | Combination) else node

    compiler = Compiler(dialect, catalog=catalog, engine=engine_of(dialect))
    query = label_results(query)
    query = without_paths(query) if compiler.engine.has_unbounded_recursion else query
    return compiler.sql(rewrite(query, standardise))
