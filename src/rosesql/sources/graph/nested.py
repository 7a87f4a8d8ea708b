"""Queries inside expressions: one value, EXISTS and IN."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from msgspec import structs

from rosesql.sources.graph.comparisons import comparable
from rosesql.sources.graph.groups import is_grouped
from rosesql.sources.graph.scope import Scope, free_fields
from rosesql.sources.graph.syntax import inexpressible, unless
from rosesql.sources.graph.terms import NULL, Kind, Term, plain
from rosesql.state.query import Block, Query


def one_value(query: Query, scope: Scope) -> Term:
    is_one_row = isinstance(query, Block) and not query.groups and is_grouped(query)
    if query.limit is not None or query.offset or (query.order and not is_one_row):
        query = structs.replace(query, limit=min(1, 1 if query.limit is None else query.limit))
        is_one_row = True
    with _inside(query, scope) as inner:
        value = _only_column(query, inner)
        text = inner.if_live(value.typed)
        figures = {"value": f"min({text})"}
        if not is_one_row:
            figures |= {"most": f"max({text})", "missing": _missing(value, inner)}
        least, *others = inner.summed_up(**figures)
    if others:
        # SQLite takes whichever row it meets first.
        several = f"{least} < {others[0]} OR {others[1]} > 0 AND {least} IS NOT NULL"
        checked = unless(several, "one value from a nested query that has several and no order")
        least = f"CASE WHEN {checked} THEN {least} END"
    return replace(value, nullable=True).named(least)


def exists(query: Query, scope: Scope) -> Term:
    if query.limit != 0 and not query.offset:
        query = structs.replace(query, order=(), limit=None)
    with _inside(query, scope) as inner:
        scope.work.rows(query, inner)
        (found,) = inner.summed_up(found=f"count({inner.if_live('1')})")
    return Term(f"{found} > 0", Kind.BOOLEAN, False)


def among(left: Term, query: Query, scope: Scope, needs_null: bool) -> Term:
    """Without `needs_null` the result may be false for NULL, or NULL for false."""
    with _inside(query, scope) as inner:
        left, value = comparable(left, _only_column(query, inner))
        figures = {"values": f"collect(DISTINCT {inner.if_live(value.typed)})"}
        if needs_null and value.nullable:
            figures["missing"] = _missing(value, inner)
        values, *missing = inner.summed_up(**figures)
    return in_list(left if value != NULL else NULL, values, missing, needs_null)


def in_list(left: Term, values: str, missing: list[str], needs_null: bool) -> Term:
    """`missing` holds the variable that counts the NULLs left out of the list, if there are any."""
    found = "false" if left.kind is Kind.NULL else f"{left.operand} IN {values}"
    if not needs_null or not (left.nullable or missing):
        return Term(found, Kind.BOOLEAN, left.nullable)
    given = "" if left.kind is Kind.NULL else f"{left.operand} IS NOT NULL OR "
    sure = " AND ".join([f"({given}size({values}) = 0)", *(f"{count} = 0" for count in missing)])
    return Term(f"CASE WHEN {found} THEN true WHEN {sure} THEN false END", Kind.BOOLEAN)


@contextmanager
def _inside(query: Query, scope: Scope) -> Iterator[Scope]:
    if outer := free_fields(query):
        yield scope.inside(outer)
    else:
        with scope.work.stage(query) as inner:
            yield inner


def _only_column(query: Query, scope: Scope) -> Term:
    column, *others = scope.work.rows(query, scope)
    if others:
        raise inexpressible("a comparison of whole rows")
    return plain(column)


def _missing(value: Term, scope: Scope) -> str:
    return f"count({scope.if_live('1')}) - count({scope.if_live(value.typed)})"
