"""The baseline: CREATE TABLE text, the chat so far, and one greedy completion."""

from sqlglot import exp

from rosesql.catalog.schema import Catalog, Table
from rosesql.errors import DeadlineError, QueryError, RefusedError, StateError, UnfinishedError
from rosesql.evaluation.runner import Said
from rosesql.models.base import Message, Model, Request
from rosesql.models.replies import extract_sql
from rosesql.sources.base import Source

_INSTRUCTION = "Answer each question with one SQLite query over this database, and nothing else."


class PlainChat:
    def __init__(self, source: Source, model: Model) -> None:
        self._source = source
        self._model = model
        catalog = source.catalog()
        schema = "\n".join(_create_table(table, catalog) for table in catalog.tables)
        self._messages = [Message(role="system", content=f"{_INSTRUCTION}\n\n{schema}")]

    def ask(self, question: str) -> Said:
        asked = Message(role="user", content=question)
        try:
            reply = self._model.complete(Request((*self._messages, asked), start="SELECT"))
        except UnfinishedError:
            return Said("error", None)
        self._messages += [asked, Message(role="assistant", content=reply)]
        sql = extract_sql(reply)
        try:
            self._source.run(sql, max_rows=1000)
        except (QueryError, StateError, RefusedError, DeadlineError):
            return Said("error", sql)
        return Said("answer", sql)


def _create_table(table: Table, catalog: Catalog) -> str:
    parts = [f"{_names(column.name)} {column.type}".strip() for column in table.columns]
    if table.primary_key:
        parts.append(f"PRIMARY KEY ({_names(*table.primary_key)})")
    parts += [
        f"FOREIGN KEY ({_names(*key.columns)}) "
        f"REFERENCES {_names(key.target)}({_names(*key.target_columns)})"
        for key in catalog.foreign_keys
        if key.table == table.name
    ]
    return f"CREATE TABLE {_names(table.name)} ({', '.join(parts)});"


def _names(*names: str) -> str:
    return ", ".join(exp.to_identifier(name).sql("sqlite") for name in names)
