"""The public names with which another package adds a source."""

from rosesql.catalog.schema import Catalog, Column, ForeignKey, Holds, Table
from rosesql.errors import CancelledError, DeadlineError, QueryError, SourceError
from rosesql.sources.base import Result, Source
from rosesql.sources.guard import check_read_only
from rosesql.sources.hiding import HiddenColumns

__all__ = [
    "CancelledError",
    "Catalog",
    "Column",
    "DeadlineError",
    "ForeignKey",
    "HiddenColumns",
    "Holds",
    "QueryError",
    "Result",
    "Source",
    "SourceError",
    "Table",
    "check_read_only",
]
