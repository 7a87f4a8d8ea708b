"""A MongoDB database, asked through aggregation pipelines."""

from collections.abc import Generator
from contextlib import closing
from typing import Any
from uuid import UUID

from bson import Binary, DatetimeMS, DBRef, Decimal128, Int64, ObjectId

from rosesql.catalog.schema import Catalog
from rosesql.errors import QueryError, SourceError
from rosesql.sources.base import BATCH_ROWS, Result
from rosesql.sources.batches import Batches
from rosesql.sources.mongodb import shell
from rosesql.sources.mongodb.address import Address
from rosesql.sources.mongodb.connection import Connection, Run
from rosesql.sources.mongodb.guard import check_pipeline
from rosesql.sources.mongodb.listing import list_tables
from rosesql.sources.mongodb.pipeline import compile_pipeline
from rosesql.sources.mongodb.shell import Pipeline
from rosesql.sources.mongodb.survey import survey
from rosesql.sources.native import NativeSource
from rosesql.state.query import Query

_MAX_SECONDS = 2_000_000  # maxTimeMS has 31 bits.
_MAX_ROWS = 2**62


class MongoSource(NativeSource):
    language = "mongodb"

    def __init__(self, url: str, timeout: float) -> None:
        address = Address(url)
        self.name, self.location = address.database, address.location
        self._timeout = min(timeout, _MAX_SECONDS)
        self._connection = Connection(address, self._timeout)
        try:
            found = survey(self._connection)
            self._catalog = list_tables(found, self._connection)
            if not found.tables:
                raise SourceError(
                    f"{self.location} has no collections that this account can read. "
                    "Check the database's name, and the account's roles."
                )
        except BaseException:
            self.close()
            raise
        self._tables = {table.name.lower(): table for table in found.tables}
        self.notes = tuple(found.notes)

    def declared_catalog(self) -> Catalog:
        return self._catalog

    def translate(self, query: Query) -> str:
        rows = compile_pipeline(query, self._tables)
        return shell.write(Pipeline(rows.collection, rows.stages))

    def execute(self, text: str, width: int, max_rows: int) -> tuple[list[list[Any]], bool]:
        pipeline, fields = self._checked(text, width)
        pipeline.stages.append({"$limit": min(max_rows, _MAX_ROWS) + 1})
        with (
            self._connection.running() as run,
            self._connection.watching(run, self._timeout),
            closing(self._rows(pipeline, fields, run, self._timeout)) as rows,
        ):
            batches = Batches(rows)
            return batches.take(max_rows), batches.has_more

    def stream(self, sql: str) -> Generator[Result, None, None]:
        translation = self.translation(sql)
        pipeline, fields = self._checked(translation.text, len(translation.columns))
        # maxTimeMS would count all the batches together.
        with (
            self._connection.running() as run,
            closing(self._rows(pipeline, fields, run, None)) as rows,
        ):
            batches = None
            while batches is None or batches.has_more:
                with self._connection.watching(run, self._timeout):
                    batches = batches or Batches(rows)
                    batch = batches.take(BATCH_ROWS)
                yield Result(translation.columns, batch)

    def cancel(self) -> None:
        self._connection.cancel()

    def close(self) -> None:
        self._connection.close()

    def _checked(self, text: str, width: int) -> tuple[Pipeline, list[str]]:
        pipeline = shell.read(text)
        check_pipeline(pipeline, {table.collection for table in self._tables.values()})
        projected = pipeline.stages[-1].get("$project", ()) if pipeline.stages else ()
        fields = [name for name in projected if name != "_id"]
        if len(fields) != width:
            raise QueryError("The pipeline does not name its columns. End it with $project.")
        return pipeline, fields

    def _rows(
        self, pipeline: Pipeline, fields: list[str], run: Run, seconds: float | None
    ) -> Generator[list[Any], None, None]:
        with closing(self._connection.documents(pipeline, run, seconds)) as documents:
            for document in documents:
                yield [_cell(document.get(name)) for name in fields]


def _cell(value: Any) -> Any:
    match value:
        case Decimal128():
            return value.to_decimal()
        case Int64():
            return int(value)
        case Binary():
            return bytes(value)
        case DatetimeMS():
            return f"{int(value)} ms from 1970"
        case ObjectId() | DBRef() | UUID():
            return str(value)
    return value
