"""Arrow and Parquet. A column's type is chosen from all its cells, since batches may differ."""

import pickle
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from tempfile import TemporaryFile
from typing import IO, Any

from rosesql.cells import as_text
from rosesql.export.dates import with_dates
from rosesql.export.table import Table
from rosesql.extras import require

_DIGITS_IN_128_BITS, _DIGITS_IN_256_BITS = 38, 76
_WHOLE_IN_A_FLOAT = 2**53


def write_parquet(table: Table, file: IO[bytes]) -> None:
    parquet = require("pyarrow.parquet", "export", "Writing Parquet")
    with (
        _typed(table, with_dates(table.batches())) as (schema, batches),
        parquet.ParquetWriter(file, schema) as writer,
    ):
        for batch in batches:
            writer.write_batch(batch)


def as_arrow(table: Table) -> Any:
    arrow = require("pyarrow", "export", "A typed result")
    with _typed(table, table.batches()) as (schema, batches):
        return arrow.Table.from_batches(batches, schema)


def as_pandas(table: Table) -> Any:
    pandas = require("pandas", "notebook", "A data frame")
    arrow = require("pyarrow", "notebook", "A data frame")
    nullable = {arrow.int64(): pandas.Int64Dtype(), arrow.bool_(): pandas.BooleanDtype()}
    return as_arrow(table).to_pandas(types_mapper=nullable.get)


@contextmanager
def _typed(table: Table, read: Iterator[list[list[Any]]]) -> Iterator[tuple[Any, Iterator[Any]]]:
    """The rows wait on disk until the last has been seen."""
    arrow = require("pyarrow", "export", "A typed result")
    surveys, count = [_Survey() for _ in table.columns], 0
    with TemporaryFile() as spool:
        for rows in filter(None, read):
            columns = list(zip(*rows, strict=True))
            for survey, cells in zip(surveys, columns, strict=True):
                survey.add(cells)
            pickle.dump(columns, spool)
            count += 1
        spool.seek(0)
        types = [survey.arrow_type(arrow) for survey in surveys]
        schema = arrow.schema(zip(table.unique_columns, types, strict=True))

        def batch() -> Any:
            pairs = zip(pickle.load(spool), types, strict=True)
            return arrow.record_batch([_array(*pair, arrow) for pair in pairs], schema=schema)

        yield schema, (batch() for _ in range(count))


def _array(cells: tuple[Any, ...], kind: Any, arrow: Any) -> Any:
    convert = {arrow.string(): as_text, arrow.float64(): float}.get(kind)
    values = [None if cell is None else convert(cell) for cell in cells] if convert else cells
    return arrow.array(values, kind)


@dataclass
class _Survey:
    kinds: set[type] = field(default_factory=set)
    largest: int = 0
    decimals: int = 0
    zoned: set[bool] = field(default_factory=set)

    def add(self, cells: tuple[Any, ...]) -> None:
        kinds = set(map(type, cells)) - {type(None)}
        self.kinds |= kinds
        if kinds & {datetime, time}:
            self.zoned |= {cell.tzinfo is not None for cell in cells if hasattr(cell, "tzinfo")}
        if int in kinds:
            self.largest = max(self.largest, *(abs(cell) for cell in cells if type(cell) is int))
        for cell in cells if Decimal in kinds else ():
            if isinstance(cell, Decimal) and cell.is_finite():
                self.largest = max(self.largest, abs(int(cell)))
                self.decimals = max(self.decimals, -int(cell.as_tuple().exponent))
            elif isinstance(cell, Decimal):
                self.kinds.add(str)

    def arrow_type(self, arrow: Any) -> Any:
        """Text, where no one type holds every cell exactly."""
        kinds, digits = self.kinds, len(str(self.largest)) + self.decimals
        if kinds == {int} and self.largest < 2**63:
            return arrow.int64()
        if kinds and kinds <= {int, Decimal} and digits <= _DIGITS_IN_256_BITS:
            if digits <= _DIGITS_IN_128_BITS:
                return arrow.decimal128(_DIGITS_IN_128_BITS, self.decimals)
            return arrow.decimal256(_DIGITS_IN_256_BITS, self.decimals)
        if kinds and kinds <= {int, float} and self.largest <= _WHOLE_IN_A_FLOAT:
            return arrow.float64()
        if kinds == {datetime} and len(self.zoned) == 1:
            return arrow.timestamp("us", "UTC" if True in self.zoned else None)
        plain = {
            bool: arrow.bool_(),
            bytes: arrow.binary(),
            date: arrow.date32(),
            time: arrow.time64("us"),
            timedelta: arrow.duration("us"),
        }
        is_plain = len(kinds) == 1 and True not in self.zoned
        return plain.get(next(iter(kinds)), arrow.string()) if is_plain else arrow.string()
