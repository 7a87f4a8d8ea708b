"""`rosesql schema`: what was understood about a database."""

from contextlib import closing

from rosesql.catalog.profile_words import rows_of, stored_as
from rosesql.catalog.schema import Column, ForeignKey, Table
from rosesql.cli.option_groups import Target
from rosesql.cli.output import Output
from rosesql.indexing import Knowledge
from rosesql.indexing.glossary_file import apply_glossary
from rosesql.reply import Reply
from rosesql.saved.overview import schema_of
from rosesql.sources.base import Source


def read_knowledge(target: Target, glossary: str | None) -> tuple[Source, Knowledge]:
    """The source is closed, and serves only for its name and its notes."""
    with closing(target.open()) as source:
        return source, apply_glossary(source, glossary).knowledge()


def show_schema(source: Source, knowledge: Knowledge, output: Output) -> None:
    data = schema_of(source, knowledge)
    tables = [_section(table, knowledge) for table in knowledge.catalog.tables]
    output.report(data, [*tables, Reply("chat", data["message"])])


def _section(table: Table, knowledge: Knowledge) -> Reply:
    keys = [key for key in knowledge.catalog.foreign_keys if key.table == table.name]
    described = knowledge.glossary.descriptions
    title = f"{table.name} (view)" if table.is_view else table.name
    columns = [title, "type", "holds", "part", "key"]
    rows = [[c.name, c.type, c.holds, c.part, _keys(c, table, keys)] for c in table.askable]
    if any(forms := list(map(stored_as, table.askable))):
        columns.append("stored as")
        rows = [[*row, form] for row, form in zip(rows, forms, strict=True)]
    notes = [described.get((table.name, column.name), column.comment) for column in table.askable]
    if any(notes):
        columns.append("description")
        rows = [[*row, note] for row, note in zip(rows, notes, strict=True)]
    about = f"{described.get((table.name, None), table.comment)} {rows_of(table)}".strip()
    return Reply("chat", f"{table.name}: {about}" if about else "", columns=columns, rows=rows)


def _keys(column: Column, table: Table, keys: list[ForeignKey]) -> str:
    found = ["primary"] if column.name in table.primary_key else []
    for key in keys:
        if target := dict(zip(key.columns, key.target_columns, strict=False)).get(column.name):
            found.append(f"to {key.target}.{target}" + ("" if key.declared else " (inferred)"))
    return ", ".join(found)
