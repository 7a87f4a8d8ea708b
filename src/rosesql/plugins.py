"""The public names with which another package adds a source."""

from rosesql.catalog.schema import Catalog, Column, ForeignKey, Holds, Table
from rosesql.sources.base import Result, Source

__all__ = ["Catalog", "Column", "ForeignKey", "Holds", "Result", "Source", "Table"]
