"""The roles that a question's words permit."""

from dataclasses import dataclass
from enum import Enum, auto

from rosesql.linking.mentions import Mention
from rosesql.state.query import Aggregate, Expression, Field, Ordering, Star
from rosesql.state.tree import find


class Clause(Enum):
    SHOW = auto()
    FILTER = auto()
    ORDER = auto()


@dataclass(frozen=True)
class Option:
    written: Expression | Ordering
    """A short form, by which options are told apart."""
    meant: tuple[Expression | Ordering, ...]
    """What that stands for: every spelling of a value, a date's bounds, both parts of a name."""


@dataclass(frozen=True)
class Choice:
    """Some words, and the roles that they may take, likeliest first."""

    clause: Clause
    mention: Mention
    options: tuple[Option, ...]
    required: bool = True
    assumed: bool = False
    """The words name none of the options, so the reply must say what they were taken to mean."""

    @property
    def has_rival_columns(self) -> bool:
        return len({frozenset(find(Field, option.meant)) for option in self.options}) > 1


def option(*meant: Expression | Ordering, written: Expression | None = None) -> Option:
    return Option(written or _plain_count(meant[0]), meant)


def _plain_count(node: Expression | Ordering) -> Expression | Ordering:
    match node:
        case Aggregate("count", Star()):
            return Aggregate("count")
        case Star():
            return Star()
        case Ordering(Aggregate("count", Star()), descending):
            return Ordering(Aggregate("count"), descending)
    return node
