"""The kind of value that a column or a compiled expression has, which decides its casts."""

import re
from enum import StrEnum
from typing import TypeVar

from sqlglot import exp

from rosesql.catalog.schema import Column

E = TypeVar("E", bound=exp.Expr)


class Kind(StrEnum):
    BOOLEAN = "boolean"
    INTEGER = "integer"
    DECIMAL = "decimal"
    SINGLE = "single"
    """A four-byte float, whose 0.1 is not the 0.1 of any other kind."""
    FLOAT = "float"
    DATE = "date"
    TIMESTAMP = "timestamp"
    TIME = "time"
    TEXT = "text"
    ENUM = "enum"
    """Text to the reader, but ordered by something else in the engine."""
    BITS = "bits"
    MONEY = "money"
    UUID = "uuid"
    IP_ADDRESS = "IP address"
    OTHER = "other"
    """An interval, JSON, a list and so on, which only the engine knows how to compare."""
    UNKNOWN = "unknown"
    """NULL, or a formula in the engine's own dialect. Neither is converted."""


NUMBERS = (Kind.BOOLEAN, Kind.INTEGER, Kind.DECIMAL, Kind.SINGLE, Kind.FLOAT)
"""From the narrowest to the widest."""
MOMENTS = (Kind.DATE, Kind.TIMESTAMP)

_TYPE_NAMES = {
    Kind.UUID: r"uuid\b",
    Kind.ENUM: r"enum\b",
    Kind.BOOLEAN: r"bool(ean)?\b",
    Kind.INTEGER: r"(u?(tiny|small|medium|big|huge)?int(eger|\d*)|(small|big)?serial|year)\b",
    Kind.DECIMAL: r"(decimal|numeric|number)\b",
    Kind.FLOAT: r"(float\d*|double|real)\b",
    Kind.DATE: r"date\b",
    Kind.TIMESTAMP: r"timestamp|datetime",
    Kind.TIME: r"time",
    Kind.TEXT: r"(n?(var)?char|character|bpchar|(tiny|medium|long|ci)?text|string)\d?\b",
}
_OWN_TYPE_NAMES = {
    "duckdb": {Kind.ENUM: "bit$"},
    "mysql": {Kind.SINGLE: r"float\b", Kind.BITS: r"bit\((?!64)", Kind.ENUM: r"set\("},
    "postgres": {Kind.SINGLE: "real$", Kind.BITS: r"bit\(1\)", Kind.MONEY: "money$"},
    "trino": {Kind.SINGLE: "real$", Kind.IP_ADDRESS: "ipaddress$"},
}


def column_kind(column: Column, dialect: str) -> Kind:
    if column.choices:
        return Kind.ENUM
    if column.type.endswith("]"):
        return Kind.OTHER
    names = (*_OWN_TYPE_NAMES.get(dialect, {}).items(), *_TYPE_NAMES.items())
    named = (kind for kind, name in names if re.match(name, column.type, re.IGNORECASE))
    return next(named, Kind.OTHER if column.type else Kind.UNKNOWN)


def typed(node: E, kind: Kind) -> E:
    node.meta["kind"] = kind
    return node


def kind_of(node: exp.Expr) -> Kind:
    if "kind" in node.meta:
        return Kind(node.meta["kind"])
    if isinstance(node, exp.Paren | exp.Alias):
        return kind_of(node.this)
    if isinstance(node, exp.Boolean | exp.Predicate | exp.Connector | exp.Not):
        return Kind.BOOLEAN
    if node.is_number:
        return Kind.INTEGER if node.is_int else Kind.FLOAT
    return Kind.TEXT if node.is_string else Kind.UNKNOWN


def common_kind(kinds: list[Kind]) -> Kind:
    """What values of all these kinds fit into, as the branches of a CASE must."""
    known = set(kinds) - {Kind.UNKNOWN}
    if len(known) < 2:
        return next(iter(known), Kind.UNKNOWN)
    for family in (NUMBERS, MOMENTS):
        if known.issubset(family):
            return max(known, key=family.index)
    return Kind.TEXT
