"""Views are not sampled, so a view's column takes the profile of the column that it passes on."""

import time
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

from sqlglot import exp
from sqlglot.errors import SqlglotError
from sqlglot.lineage import lineage

from rosesql.catalog.profile import Profile
from rosesql.catalog.schema import Catalog, Column, Table
from rosesql.sources.hiding import parse_view

_TRACING_SECONDS = 10
_KEEPS_THE_FORM = (
    *(exp.Alias, exp.Column, exp.Identifier, exp.Paren, exp.Null),
    *(exp.Coalesce, exp.Min, exp.Max, exp.Sum, exp.Avg),
)


def passed_on_by_views(
    catalog: Catalog, profiles: Mapping[Column, Profile], definitions: Mapping[str, str]
) -> dict[Column, Profile]:
    """Where a definition cannot be traced, a column with a table's name and type is that one."""
    sampled, end = {table.name for table in catalog.indexed}, time.monotonic() + _TRACING_SECONDS
    namesakes: dict[tuple[str, str], list[Column]] = defaultdict(list)
    for column in (column for column in profiles if column.table in sampled and column.type):
        namesakes[column.name, column.type].append(column)
    origins: dict[Column, list[Column]] = {}
    for view in (table for table in catalog.tables if table.name not in sampled):
        sql = definitions.get(view.name, "") if time.monotonic() < end else ""
        origins |= {c: namesakes[c.name, c.type] for c in view.columns} | _traced(
            view, sql, catalog
        )

    def passed_on(column: Column, seen: tuple[Column, ...] = ()) -> Profile:
        if column not in origins or column in seen:
            return replace(profiles[column], origin=(column.table, column.name))
        found = [passed_on(origin, (*seen, column)) for origin in origins[column]]
        agree = len({(profile.form, profile.pattern, profile.unit) for profile in found}) == 1
        return found[0] if agree else profiles[column]

    return {column: passed_on(column) for column in origins}


def _traced(view: Table, sql: str, catalog: Catalog) -> dict[Column, list[Column]]:
    if not (query := parse_view(sql, catalog.dialect)):
        return {}
    for part in query.find_all(exp.Table, exp.Column):
        part.set("db", None)
        part.set("catalog", None)
    tables = filter(None, (catalog.table(table.name) for table in query.find_all(exp.Table)))
    schema = {table.name: {column.name: "text" for column in table.columns} for table in tables}
    try:
        outputs = lineage(None, query, schema, dialect="duckdb")  # It ignores the case of names.
    except SqlglotError:
        return {}
    in_order = list(outputs.values()) if len(outputs) == len(view.columns) else []
    traced = {}
    for at, column in enumerate(view.columns):
        if node := in_order[at] if in_order else outputs.get(column.name.lower()):
            steps = [
                (step.name.rpartition(".")[2].strip('"'), step.expression) for step in node.walk()
            ]
            parts = (part for _, e in steps if not isinstance(e, exp.Table) for part in e.walk())
            stored = (
                (catalog.table(e.name), name) for name, e in steps if isinstance(e, exp.Table)
            )
            is_kept = all(isinstance(part, _KEEPS_THE_FORM) for part in parts)
            traced[column] = [c for t, name in stored if is_kept and t and (c := t.column(name))]
    return traced
