"""What the user has chosen so far. A choice holds for the rest of the conversation."""

from dataclasses import dataclass, replace

from rosesql.catalog.schema import ForeignKey
from rosesql.state.query import Expression, Node

Metrics = tuple[tuple[str, Expression], ...]
Meaning = tuple[str, Node]
"""A word, and the column or figure that it was said to mean."""


@dataclass(frozen=True)
class Preferences:
    meanings: tuple[Meaning, ...] = ()
    """The latest first."""
    avoided_keys: frozenset[ForeignKey] = frozenset()
    """Where two ways to join are equally good, the one through these keys is not taken."""
    forms: tuple[tuple[str, str, str], ...] = ()
    """A table, a column, and how it is stored, in a glossary's words."""
    metrics: Metrics = ()
    """Those defined in this conversation; the latest first."""
    fiscal_start: int = 0
    """The month in which the fiscal year was said to start."""

    def meaning(self, chosen: Meaning) -> "Preferences":
        return replace(self, meanings=(chosen, *self.meanings))
