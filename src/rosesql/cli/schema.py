"""`rosesql schema`: what was understood about a database."""

from contextlib import closing
from dataclasses import asdict

from rosesql.catalog.schema import Catalog, Column, ForeignKey, Table
from rosesql.cli.output import Output
from rosesql.demo import demo_path
from rosesql.indexing import study
from rosesql.reply import Reply
from rosesql.sources import open_source


def read_schema(target: str | None, timeout: float, *, studied: bool) -> tuple[str, Catalog]:
    """A database's name and catalog. Only studying it reads rows, which takes longer."""
    with closing(open_source(demo_path() if target is None else target, timeout)) as source:
        return source.name, study(source).catalog if studied else source.catalog()


def summary(name: str, catalog: Catalog) -> str:
    tables = _counted(len(catalog.tables), "table")
    keys = _counted(len(catalog.foreign_keys), "foreign key")
    inferred = sum(not key.declared for key in catalog.foreign_keys)
    return f"{name}: {tables}, {keys}" + (f" ({inferred} inferred)" if inferred else "")


def show_schema(name: str, catalog: Catalog, output: Output) -> None:
    message = summary(name, catalog)
    data = {"kind": "answer", "message": message, "name": name, **asdict(catalog)}
    tables = [_section(table, catalog) for table in catalog.tables]
    output.report(data, [*tables, Reply("chat", message)])


def _section(table: Table, catalog: Catalog) -> Reply:
    keys = [key for key in catalog.foreign_keys if key.table == table.name]
    rows = [[c.name, c.type, c.holds, c.part, _keys(c, table, keys)] for c in table.columns]
    title = f"{table.name} (view)" if table.is_view else table.name
    return Reply("chat", "", columns=[title, "type", "holds", "part", "key"], rows=rows)


def _keys(column: Column, table: Table, keys: list[ForeignKey]) -> str:
    found = ["primary"] if column.name in table.primary_key else []
    for key in keys:
        if target := dict(zip(key.columns, key.target_columns, strict=False)).get(column.name):
            found.append(f"to {key.target}.{target}" + ("" if key.declared else " (inferred)"))
    return ", ".join(found)


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}" + ("" if count == 1 else "s")
