"""Tables, columns and keys."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property

from rosesql.catalog.names import is_family_name
from rosesql.catalog.profile import Profile


class Holds(StrEnum):
    """What a column's cells really contain, whatever its declared type."""

    NUMBER = "number"
    NUMERIC_TEXT = "numbers as text"
    TEXT = "text"
    DATE = "date"
    OTHER = "other"


class Part(StrEnum):
    """The part that a column can play in a question."""

    KEY = "key"
    LABEL = "label"
    MEASURE = "measure"
    CATEGORY = "category"
    TIME = "time"
    DETAIL = "detail"


@dataclass(frozen=True)
class Column:
    table: str
    name: str
    type: str = ""
    holds: Holds = Holds.OTHER
    part: Part = Part.DETAIL
    nullable: bool = True
    unique: bool = False
    repeats: bool = False
    """Whether a few values fill many rows."""
    comment: str = field(default="", compare=False)
    choices: tuple[str, ...] = field(default=(), compare=False)
    """Every value of an enum."""
    check: str = field(default="", compare=False)
    """The condition of a constraint on this column alone."""
    computed_from: tuple[str, ...] = ()
    """For a generated column: those of its table that its formula reads."""
    profile: Profile = field(default=Profile(), compare=False)

    def __hash__(self) -> int:
        return hash((self.table, self.name))

    @property
    def is_numeric(self) -> bool:
        return self.holds in (Holds.NUMBER, Holds.NUMERIC_TEXT)

    @property
    def is_date(self) -> bool:
        """In any stored form."""
        return self.profile.is_date


@dataclass(frozen=True)
class Table:
    name: str
    columns: tuple[Column, ...]
    primary_key: tuple[str, ...] = ()
    is_view: bool = False
    comment: str = ""
    address: tuple[str, ...] = ()
    """Its schema and its own name, where `name` alone would not reach it.

    `name` is unique in the catalog: the table's own, or `schema_table` where two share one.
    """
    is_materialized: bool = False
    """Whether it is a view whose rows are kept, so that it is as cheap to read as a table."""
    deleted_marker: str | None = None
    """The flag or date that is set on a row in place of deleting it."""
    current_marker: str | None = None
    """Where rows are versions: the flag that the latest has, or the end date that it lacks."""
    snapshot: str | None = None
    """Where the same things come back at each date, and sums over time are wrong: the date."""
    json_fields: tuple[Column, ...] = ()
    """The fields of its JSON columns, which a plan may use as it does columns."""

    @property
    def askable(self) -> tuple[Column, ...]:
        return self.columns + self.json_fields

    def column(self, name: str) -> Column | None:
        return next((c for c in self.askable if c.name.lower() == name.lower()), None)

    def spell(self, names: Sequence[str]) -> tuple[str, ...]:
        """Those of the names that are its columns', as it has them."""
        return tuple(column.name for name in names if (column := self.column(name)))

    @property
    def labels(self) -> tuple[Column, ...]:
        """The columns by which a person would recognise a row."""
        labels = (column for column in self.columns if column.part is Part.LABEL)
        return tuple(sorted(labels, key=lambda column: is_family_name(column.name)))

    @property
    def identity(self) -> tuple[Column, ...]:
        """The columns that tell rows apart, if any do."""
        if self.primary_key:
            return tuple(c for c in self.columns if c.name in self.primary_key)
        return tuple(c for c in self.columns if c.unique and c.part is Part.KEY)[:1]


@dataclass(frozen=True)
class ForeignKey:
    table: str
    columns: tuple[str, ...]
    target: str
    target_columns: tuple[str, ...]
    declared: bool = True


@dataclass(frozen=True)
class Catalog:
    tables: tuple[Table, ...]
    foreign_keys: tuple[ForeignKey, ...] = ()
    dialect: str = "sqlite"

    @cached_property
    def _by_name(self) -> dict[str, Table]:
        return {table.name.lower(): table for table in self.tables}

    def table(self, name: str) -> Table | None:
        return self._by_name.get(name.lower())

    def __getitem__(self, name: str) -> Table:
        return self._by_name[name.lower()]

    @cached_property
    def stored(self) -> tuple[Table, ...]:
        """The tables that are not views, or the views if there is nothing else."""
        return tuple(table for table in self.tables if not table.is_view) or self.tables

    @cached_property
    def indexed(self) -> tuple[Table, ...]:
        """Those whose values are read ahead of any question."""
        kept = (table for table in self.tables if table.is_materialized)
        return tuple({table.name: table for table in (*self.stored, *kept)}.values())

    def keys_of(self, table: str) -> list[ForeignKey]:
        """The foreign keys that this table holds."""
        return self._keys_by_table.get(table, [])

    def key_from(self, column: Column) -> ForeignKey | None:
        """The single-column foreign key that this column holds, if any."""
        return next((k for k in self.keys_of(column.table) if k.columns == (column.name,)), None)

    @cached_property
    def _keys_by_table(self) -> dict[str, list[ForeignKey]]:
        keys: dict[str, list[ForeignKey]] = {}
        for key in self.foreign_keys:
            keys.setdefault(key.table, []).append(key)
        return keys
