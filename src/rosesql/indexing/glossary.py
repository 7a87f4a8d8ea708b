"""What a glossary says about one database, in the catalog's own spelling."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from rosesql.state.query import Expression, Field

Subject = tuple[str, str | None]
"""A table, and one of its columns unless the table itself is meant."""


@dataclass(frozen=True)
class Dated:
    """A metric that is counted by a date of its own."""

    phrase: str
    figure: Expression
    date: Field
    is_balance: bool


@dataclass(frozen=True)
class Glossary:
    descriptions: Mapping[Subject, str] = field(default_factory=dict)
    synonyms: Mapping[Subject, tuple[str, ...]] = field(default_factory=dict)
    metrics: dict[str, Expression] = field(default_factory=dict)
    """By phrase. Here and in `filters`, a field's source is its table's name."""
    filters: Mapping[str, Expression] = field(default_factory=dict)
    hidden: frozenset[tuple[str, str]] = frozenset()
    path: Path | None = None
    """Where it is, or would be."""
    zone: str = ""
    fiscal_start: int = 0
    """The month in which the fiscal year starts, if it is known."""
    dimensions: Mapping[str, Expression] = field(default_factory=dict)
    exclusions: tuple[str, ...] = ()
    """The filters whose rows every question leaves out."""
    dated: Mapping[str, tuple[Dated, ...]] = field(default_factory=dict)
    """For a metric, itself or else the metrics that it is built on."""
    units: Mapping[str, str] = field(default_factory=dict)
    stored: Mapping[Subject, str] = field(default_factory=dict)

    @property
    def terms(self) -> dict[str, Expression]:
        return {**self.metrics, **self.filters, **self.dimensions}
