"""The kinds of value that a field can hold."""

import math
import re
from datetime import datetime, time
from enum import StrEnum
from uuid import UUID

from bson import Decimal128, ObjectId


class Kind(StrEnum):
    INTEGER = "whole numbers"
    REAL = "numbers"
    DECIMAL = "decimals"
    TEXT = "text"
    BOOLEAN = "booleans"
    DAY = "days"
    """A date at midnight."""
    MOMENT = "dates"
    ID = "ObjectIds"
    UUID = "UUIDs"
    BINARY = "binary data"
    NAN = "NaN"
    PADDED = "digits with a leading zero"
    OTHER = "other values"


Kinds = frozenset[Kind]

NUMBERS = frozenset({Kind.INTEGER, Kind.REAL, Kind.DECIMAL})
DATES = frozenset({Kind.DAY, Kind.MOMENT})
PLAIN = NUMBERS | {Kind.TEXT}
"""MongoDB orders these among each other as SQLite does."""

BY_TYPE_NAME = {
    "int": Kind.INTEGER,
    "long": Kind.INTEGER,
    "double": Kind.REAL,
    "decimal": Kind.DECIMAL,
    "string": Kind.TEXT,
    "bool": Kind.BOOLEAN,
    "date": Kind.MOMENT,
    "objectId": Kind.ID,
    "binData": Kind.BINARY,
}
_BY_CLASS = (
    (bool, Kind.BOOLEAN),
    (int, Kind.INTEGER),
    (ObjectId, Kind.ID),
    (UUID, Kind.UUID),
    (bytes, Kind.BINARY),
)
_PADDED = re.compile("0[0-9]+")


def kind_of(value: object) -> Kind:
    if type(value) is str:
        return Kind.PADDED if _PADDED.fullmatch(value) else Kind.TEXT
    if isinstance(value, float):
        return Kind.NAN if math.isnan(value) else Kind.REAL
    if isinstance(value, Decimal128):
        return Kind.NAN if value.to_decimal().is_nan() else Kind.DECIMAL
    if isinstance(value, datetime):
        return Kind.DAY if value.time() == time() else Kind.MOMENT
    return next((kind for of, kind in _BY_CLASS if isinstance(value, of)), Kind.OTHER)


def stored_kinds(seen: Kinds) -> Kinds:
    """One kind for each type that holds a value."""
    kinds = {Kind.TEXT if kind is Kind.PADDED else kind for kind in seen} - {Kind.NAN, Kind.OTHER}
    for narrow, wide in ((Kind.DAY, Kind.MOMENT), (Kind.UUID, Kind.BINARY)):
        if wide in kinds:
            kinds.discard(narrow)
    return frozenset(kinds)


def read_kinds(seen: Kinds) -> Kinds:
    """What a column gives: one kind, or plain ones. Codes such as 02134 make it all text."""
    kinds = stored_kinds(seen)
    if len(kinds) < 2:
        return kinds
    numbers = {Kind.INTEGER if k is Kind.BOOLEAN else k for k in kinds} & NUMBERS
    if not numbers or (Kind.PADDED in seen and numbers == {Kind.INTEGER}):
        return frozenset({Kind.TEXT})
    if kinds - NUMBERS - {Kind.BOOLEAN}:
        numbers |= {Kind.INTEGER, Kind.REAL, Kind.TEXT}
    return frozenset(numbers - {Kind.DECIMAL} if Kind.REAL in numbers else numbers)
