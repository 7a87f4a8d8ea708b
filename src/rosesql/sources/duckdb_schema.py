"""Reads the tables, views and keys that a DuckDB file declares."""

import re
from collections import Counter, defaultdict
from dataclasses import replace

from duckdb import DuckDBPyConnection

from rosesql.catalog.declarations import with_declarations
from rosesql.catalog.schema import Catalog, Column, ForeignKey, Holds, Table

_OWN = "database_name = current_database()"
_HOLDS_BY_TYPE = (
    (r".*\]", Holds.OTHER),
    (r"DATE|TIME.*", Holds.DATE),
    (r"VARCHAR|UUID|ENUM.*", Holds.TEXT),
    (r"U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER|BIGNUM|FLOAT|DOUBLE|BOOLEAN|DECIMAL.*", Holds.NUMBER),
)
_Place = tuple[str, str]


def read_catalog(connection: DuckDBPyConnection) -> Catalog:
    listed = connection.execute(
        f"SELECT schema_name, table_name, false, comment FROM duckdb_tables() WHERE {_OWN} UNION "
        f"SELECT schema_name, view_name, true, comment FROM duckdb_views() WHERE {_OWN} "
        "AND NOT internal ORDER BY ALL"
    ).fetchall()
    names = _name_tables([row[:2] for row in listed])
    columns, formulas = _read_columns(connection, names)
    tables = {
        (schema, own): Table(
            names[schema, own],
            tuple(columns[schema, own]),
            is_view=is_view,
            comment=comment or "",
            address=() if schema == "main" else (schema, own),
        )
        for schema, own, is_view, comment in listed
    }
    keys, checks = [], defaultdict(list)
    by_lower_case = {(s, t.lower()): table for (s, t), table in tables.items()}
    for schema, own, kind, held, target_name, referenced, condition in connection.execute(
        "SELECT schema_name, table_name, constraint_type, constraint_column_names, "
        "referenced_table, referenced_column_names, expression "
        f"FROM duckdb_constraints() WHERE {_OWN}"
    ).fetchall():
        table = tables[schema, own]
        if kind == "PRIMARY KEY":
            tables[schema, own] = replace(table, primary_key=table.spell(held))
        elif kind == "CHECK":
            checks[schema, own].append(condition)
        # DuckDB allows no key from one schema to another.
        elif kind == "FOREIGN KEY" and (target := by_lower_case.get((schema, target_name.lower()))):
            own_columns, target_columns = table.spell(held), target.spell(referenced)
            keys.append(ForeignKey(table.name, own_columns, target.name, target_columns))
    declared = (with_declarations(t, checks[at], formulas[at]) for at, t in tables.items())
    return Catalog(tuple(declared), tuple(dict.fromkeys(keys)), "duckdb")


def read_views(connection: DuckDBPyConnection, catalog: Catalog) -> dict[str, str]:
    """The CREATE VIEW statement of each view, by its name in the catalog."""
    rows = connection.execute(
        f"SELECT schema_name, view_name, sql FROM duckdb_views() WHERE {_OWN} AND NOT internal"
    ).fetchall()
    names = {table.address or ("main", table.name): table.name for table in catalog.tables}
    return {names[schema, own]: sql for schema, own, sql in rows}


def read_macros(connection: DuckDBPyConnection) -> list[tuple[str, str]]:
    return connection.execute(
        f"SELECT function_name, macro_definition FROM duckdb_functions() WHERE {_OWN}"
    ).fetchall()


def _name_tables(places: list[_Place]) -> dict[_Place, str]:
    uses = Counter(own.lower() for _, own in places)
    names = {}
    for schema, own in places:
        name = own
        if schema != "main" and uses[own.lower()] > 1:
            while uses[name.lower()]:
                name = f"{schema}_{name}"
            uses[name.lower()] += 1
        names[schema, own] = name
    return names


def _read_columns(
    connection: DuckDBPyConnection, names: dict[_Place, str]
) -> tuple[dict[_Place, list[Column]], dict[_Place, dict[str, str]]]:
    """A generated column has its formula for a default."""
    columns, formulas = defaultdict(list), defaultdict[_Place, dict[str, str]](dict)
    for schema, own, name, type_, nullable, comment, default in connection.execute(
        "SELECT schema_name, table_name, column_name, data_type, is_nullable, comment, "
        f"column_default FROM duckdb_columns() WHERE {_OWN} AND NOT internal ORDER BY column_index"
    ).fetchall():
        holds = next((h for form, h in _HOLDS_BY_TYPE if re.fullmatch(form, type_)), Holds.OTHER)
        is_enum = type_.startswith("ENUM(") and type_.endswith(")")
        labels = re.findall(r"'((?:[^']|'')*)'", type_) if is_enum else []
        column = Column(
            names[schema, own],
            name,
            "ENUM" if is_enum else type_,
            Holds.TEXT if is_enum else holds,
            nullable=nullable,
            comment=comment or "",
            choices=tuple(label.replace("''", "'") for label in labels),
        )
        columns[schema, own].append(column)
        formulas[schema, own] |= {name: default} if default else {}
    return columns, formulas
