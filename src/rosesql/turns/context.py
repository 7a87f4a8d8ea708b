"""All that a question is read and verified against."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date

from rosesql.indexing import Knowledge
from rosesql.linking.links import Links
from rosesql.turns.history import Example, Turn
from rosesql.turns.preferences import Preferences


@dataclass(frozen=True)
class Dependency:
    """What gain dependency analysis found."""

    turn: Turn | None = None
    """The earlier turn with the highest gain, unless the question surely stands alone."""
    follows: bool = False
    """Whether the question more likely goes on from that turn than starts anew."""
    is_sure: bool = False
    """Whether it could hardly stand alone."""


@dataclass(frozen=True)
class Context:
    links: Links
    knowledge: Knowledge
    today: date
    number: int = 0
    """Of the turn, from 0."""
    history: tuple[Turn, ...] = ()
    preferences: Preferences = field(default_factory=Preferences)
    confirmed: Sequence[Example] = ()
    dependency: Dependency = field(default_factory=Dependency)

    @property
    def question(self) -> str:
        return self.links.question.text

    @property
    def base(self) -> Turn | None:
        return self.dependency.turn if self.dependency.follows else None
