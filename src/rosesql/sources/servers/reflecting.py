"""Any other server, through SQLAlchemy's reflection of the default schema."""

from contextlib import suppress
from typing import Any

from sqlalchemy import inspect
from sqlalchemy.engine import ObjectKind

from rosesql.sources.servers.adapter import Adapter, Failure, Link, Row
from rosesql.sources.servers.listing import ListedColumn, ListedKey, ListedTable, Listing


class Reflecting(Adapter):
    def __init__(self, dialect: str) -> None:
        self.dialect = dialect

    def prepare(self, link: Link) -> None:
        with suppress(Exception):  # A caller's engine may commit every statement.
            link.address.engine.dialect.set_isolation_level(link.connection, "READ COMMITTED")
        try:
            link.execute("SET TRANSACTION READ ONLY")
            link.state["has_read_only"] = True
        except Exception:
            link.state["has_read_only"] = False
        self.end(link)

    def begin(self, link: Link, timeout: float, streaming: bool) -> None:
        if link.state["has_read_only"]:
            link.execute("SET TRANSACTION READ ONLY")

    def end(self, link: Link) -> None:
        if link.cursor is not None:
            link.cursor.close()
        with suppress(Exception):  # Some engines have no transactions.
            link.connection.rollback()

    def explain(self, link: Link, error: Any) -> tuple[Failure, str]:
        with suppress(Exception):
            if link.address.engine.dialect.is_disconnect(error, link.connection, link.cursor):
                return Failure.LOST, str(error)
        return Failure.REJECTED, str(error)

    def listing(self, link: Link) -> Listing:
        inspector = inspect(link.address.engine)
        schema = inspector.default_schema_name or ""
        views, comments, listing = set(), {}, Listing()
        with suppress(NotImplementedError):
            views = set(inspector.get_view_names())
        with suppress(NotImplementedError):
            comments = {t: c["text"] for (_, t), c in inspector.get_multi_table_comment().items()}
        for (_, table), columns in inspector.get_multi_columns(kind=ObjectKind.ANY).items():
            listing.tables += [
                ListedTable(schema, table, table in views, comments.get(table), True)
            ]
            for c in columns:
                type_name, choices = type(c["type"]).__name__, getattr(c["type"], "enums", None)
                details = c.get("nullable", True), c.get("comment"), choices
                listing.columns.append(ListedColumn(schema, table, c["name"], type_name, *details))
        with suppress(NotImplementedError):
            for (_, table), primary in inspector.get_multi_pk_constraint().items():
                if own := tuple(primary.get("constrained_columns") or ()):
                    listing.keys.append(ListedKey((schema, table), own))
            for (_, table), keys in inspector.get_multi_foreign_keys().items():
                for key in keys:
                    own, theirs = tuple(key["constrained_columns"]), tuple(key["referred_columns"])
                    target = key["referred_schema"] or schema, key["referred_table"]
                    listing.keys.append(ListedKey((schema, table), own, target, theirs))
        return listing

    def view_definitions(self, link: Link) -> list[Row]:
        inspector = inspect(link.address.engine)
        schema = inspector.default_schema_name or ""
        with suppress(NotImplementedError):
            views = inspector.get_view_names()
            return [(schema, view, inspector.get_view_definition(view)) for view in views]
        return []

    def notes(self, link: Link) -> tuple[str, ...]:
        return ("rosesql is not tested on this engine. Use an account that can only read.",)
