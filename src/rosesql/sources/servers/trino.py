"""Trino. Its client has no read-only mode: that is the server's access control."""

from contextlib import suppress
from math import ceil

from rosesql.errors import SourceError
from rosesql.sources.servers.adapter import Adapter, Failure, Link, Row
from rosesql.sources.servers.listing import ListedColumn, ListedTable, Listing

_DEFAULT_RUN_TIME = "100d"


class Trino(Adapter):
    dialect = "trino"

    def prepare(self, link: Link) -> None:
        [(catalog, schema)] = link.execute("SELECT current_catalog, current_schema")
        if not link.address.engine.url.database and catalog in (None, "system"):
            raise SourceError(
                f"{link.address.location} names no catalog. End it with /CATALOG/SCHEMA."
            )
        link.state.update(catalog=catalog, schema=schema)

    def begin(self, link: Link, timeout: float, streaming: bool) -> None:
        from trino.exceptions import TrinoUserError

        # The server's clock covers a whole result, so a stream is timed by rosesql alone.
        limit = _DEFAULT_RUN_TIME if streaming else f"{ceil(timeout) + 1}s"
        if link.state.get("limit") != limit:
            with suppress(TrinoUserError):  # Access control may forbid session properties.
                link.execute(f"SET SESSION query_max_run_time = '{limit}'")
            link.state["limit"] = limit

    def end(self, link: Link) -> None:
        if link.cursor is not None:
            link.cursor.close()

    def explain(self, link: Link, error: Exception) -> tuple[Failure, str]:
        from trino.exceptions import TrinoDataError, TrinoQueryError

        if not isinstance(error, TrinoQueryError):
            is_about_a_cell = isinstance(error, TrinoDataError)
            return Failure.REJECTED if is_about_a_cell else Failure.LOST, str(error)
        if error.error_name == "EXCEEDED_TIME_LIMIT":
            return Failure.TIMED_OUT, error.message
        is_down = error.error_name in ("SERVER_STARTING_UP", "SERVER_SHUTTING_DOWN")
        return Failure.LOST if is_down else Failure.REJECTED, error.message

    def listing(self, link: Link) -> Listing:
        schemas, catalog = _schemas(link, "table_schema"), _text(link.state["catalog"])
        comments = link.execute(
            "SELECT schema_name, table_name, comment FROM system.metadata.table_comments "
            f"WHERE catalog_name = {catalog} AND {_schemas(link, 'schema_name')}"
        )
        about = {(schema, table): comment for schema, table, comment in comments}
        tables = link.execute(
            "SELECT table_schema, table_name, table_type = 'VIEW' FROM information_schema.tables "
            f"WHERE {schemas} ORDER BY 1, 2"
        )
        columns = link.execute(
            "SELECT table_schema, table_name, column_name, data_type, is_nullable = 'YES', comment "
            f"FROM information_schema.columns WHERE {schemas} ORDER BY 1, 2, ordinal_position"
        )
        own = link.state["schema"]
        return Listing(
            [ListedTable(s, t, is_view, about.get((s, t)), bool(own)) for s, t, is_view in tables],
            [ListedColumn(*row) for row in columns],
        )

    def view_definitions(self, link: Link) -> list[Row]:
        return link.execute(
            "SELECT table_schema, table_name, view_definition FROM information_schema.views "
            f"WHERE {_schemas(link, 'table_schema')}"
        )


def _schemas(link: Link, column: str) -> str:
    schema = link.state["schema"]
    return f"{column} = {_text(schema.lower())}" if schema else f"{column} <> 'information_schema'"


def _text(value: str) -> str:
    return "'" + value.replace("'", "''") + "'"
