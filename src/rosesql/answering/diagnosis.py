"""Explains an empty result. It never loosens a filter to get rows."""

from msgspec.structs import replace

from rosesql.catalog.schema import Catalog
from rosesql.errors import DeadlineError, QueryError, StateError
from rosesql.sources.base import Result, Source
from rosesql.state.describe import describe_part
from rosesql.state.query import AllOf, Block, Expression, Query, Shown, Value
from rosesql.state.tree import aggregates

_MOST_FILTERS_TRIED = 6


def is_empty(query: Query, result: Result) -> bool:
    """No rows, or totals over no rows."""
    totals = isinstance(query, Block) and aggregates(query.shown) and not query.groups
    return not result.rows or (totals and not any(result.rows[0]))


def explain_empty(query: Query, source: Source, catalog: Catalog) -> str | None:
    if not isinstance(query, Block) or not query.sources:
        return None

    def has_rows(filters: tuple[Expression, ...]) -> bool:
        probe = Block((Shown(Value(1)),), query.sources, filters, limit=1)
        sql = source.compile(replace(probe, definitions=query.definitions), catalog)
        return bool(source.run(sql, 1).rows)

    def said(conditions: list[Expression]) -> str:
        return describe_part(AllOf(tuple(conditions)), query)

    try:
        if has_rows(query.filters):
            return (
                f"There is no group whose {said([*query.group_filters])}."
                if query.group_filters
                else None
            )
        if not has_rows(()):
            if query.sources[0].verbatim:
                return None
            if inner := query.sources[0].query:
                return explain_empty(inner, source, catalog)
            return (
                "These tables have no rows that belong together."
                if query.sources[1:]
                else "The table is empty."
            )
        for condition in query.filters[:_MOST_FILTERS_TRIED]:
            if not has_rows((condition,)):
                return f"There is no row where {said([condition])}."
    except (QueryError, DeadlineError, StateError):
        return None
    return f"Each condition matches some rows, but there is none where {said([*query.filters])}."
