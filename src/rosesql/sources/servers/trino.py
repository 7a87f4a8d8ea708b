"""Trino. Its client has no read-only mode: that is the server's access control."""

import os
from contextlib import suppress
from functools import partial
from math import ceil
from typing import TYPE_CHECKING, Any

from rosesql.errors import SourceError
from rosesql.sources.servers.adapter import Adapter, Failure, Link, Row
from rosesql.sources.servers.listing import ListedColumn, ListedTable, Listing

if TYPE_CHECKING:
    from sqlalchemy import URL, Engine

_DEFAULT_RUN_TIME = "100d"
_NEED_TLS = frozenset(("access_token", "cert", "externalAuthentication", "verify"))


class Trino(Adapter):
    dialect = "trino"

    def create_engine(self, url: "URL", **connect_args: object) -> "Engine":
        """The client's own URLs choose TLS by the port alone."""
        from sqlalchemy import event

        query = {key: values[-1] for key, values in url.normalized_query.items()}
        needs_tls = url.password or not _NEED_TLS.isdisjoint(query)
        is_waived = query.get("allow_insecure_auth") == "true"
        scheme = query.get("http_scheme", "https" if needs_tls and not is_waived else None)
        if scheme not in (None, "http", "https"):
            raise ValueError("http_scheme is neither http nor https")
        plain = url.difference_update_query(["verify"])
        engine = super().create_engine(plain, http_scheme=scheme, **connect_args)
        if "verify" in query:
            event.listen(engine, "do_connect", partial(_verify_by, query["verify"].strip('"')))
        return engine

    def prepare(self, link: Link) -> None:
        [(catalog, schema)] = link.execute("SELECT current_catalog, current_schema")
        if not link.address.engine.url.database and catalog in (None, "system"):
            raise SourceError(
                f"{link.address.location} names no catalog. End it with /CATALOG/SCHEMA."
            )
        # The client would otherwise pass on the zone of this machine.
        link.execute("SET TIME ZONE 'UTC'")
        link.state.update(catalog=catalog, schema=schema)

    def begin(self, link: Link, timeout: float, streaming: bool) -> None:
        from trino.exceptions import TrinoUserError

        # The server's clock covers a whole result, so a stream is timed by rosesql alone.
        limit = _DEFAULT_RUN_TIME if streaming else f"{ceil(timeout) + 1}s"
        if link.state.get("limit") != limit:
            with suppress(TrinoUserError):  # Access control may forbid session properties.
                link.execute(f"SET SESSION query_max_run_time = '{limit}'")
            link.state["limit"] = limit

    def interrupt(self, link: Link) -> None:
        if link.cursor is not None:
            link.cursor.cancel()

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
        listing = Listing(columns=[ListedColumn(*row) for row in columns])
        in_reach = bool(link.state["schema"])
        materialized = {(schema, name) for schema, name, _ in _materialized_views(link)}
        for schema, name, is_view in tables:
            is_kept, comment = (schema, name) in materialized, about.get((schema, name))
            listing.tables += [
                ListedTable(schema, name, is_view or is_kept, comment, in_reach, is_kept)
            ]
        return listing

    def view_definitions(self, link: Link) -> list[Row]:
        return _materialized_views(link) + link.execute(
            "SELECT table_schema, table_name, view_definition FROM information_schema.views "
            f"WHERE {_schemas(link, 'table_schema')}"
        )


def _materialized_views(link: Link) -> list[Row]:
    """The information schema calls them tables, though they may show a hidden column."""
    return link.execute(
        "SELECT schema_name, name, definition FROM system.metadata.materialized_views "
        f"WHERE catalog_name = {_text(link.state['catalog'])} AND {_schemas(link, 'schema_name')}"
    )


def _verify_by(authority: str, *event: Any) -> None:
    """Sets it on each request, since REQUESTS_CA_BUNDLE overrides what the client itself sets."""
    from trino.client import TrinoRequest

    verify = {"true": True, "false": False}.get(authority.lower(), os.path.expanduser(authority))
    *_, connect_args = event
    session: Any = TrinoRequest.http.Session()
    session.verify, session.request = verify, partial(session.request, verify=verify)
    connect_args["http_session"] = session


def _schemas(link: Link, column: str) -> str:
    schema = link.state["schema"]
    return f"{column} = {_text(schema.lower())}" if schema else f"{column} <> 'information_schema'"


def _text(value: str) -> str:
    return "'" + value.replace("'", "''") + "'"
