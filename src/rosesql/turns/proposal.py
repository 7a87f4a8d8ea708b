"""What a reader makes of a question, before any of it is verified."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from rosesql.errors import RoseSQLError
from rosesql.linking.mentions import Mention
from rosesql.state.query import Expression
from rosesql.turns.context import Context
from rosesql.turns.history import Plan, Prompted
from rosesql.turns.preferences import Meaning

Intent = Literal["query", "missing", "chat", "about", "write", "define"]

# On tuning data, four replies in five are right above the first, under half below the second,
# and one in ten below the third.
_SURE_FROM = 0.25
_WAVERS_BELOW = 0.15
_UNSURE_BELOW = 0.05


@dataclass(frozen=True)
class Proposal:
    intent: Intent = "query"
    plans: tuple[Plan, ...] = ()
    """More than one where the words leave the choice open. The likeliest is first."""
    words: str = ""
    """Those that are unclear, that the data has nothing for, or that are defined."""
    meanings: tuple[Meaning, ...] = ()
    """For each of several plans, what choosing it would settle."""
    is_vague: bool = False
    """Whether its one plan is only a guess at a measure that the words leave open."""
    definition: Expression | None = None
    fault: RoseSQLError | None = None
    """Why what the reader wrote is no plan."""
    text: str = ""
    """What the reader wrote."""
    has_strayed: bool = False
    """Whether it ran on or wrote its own joins, and its reader can be kept from doing so again."""
    lacks_its_form: bool = False
    """Whether worked turns like this one have a rare form, to which its reader can be held."""
    is_hasty: bool = False
    """Whether it declines words that name a column, and its reader can be held to a query."""
    rival: tuple[str, float] | None = None
    """How a query begins that the model nearly wrote instead, and the probability of that start."""
    probability: float | None = None
    """With which the model wrote just that, where its runtime says."""
    prompted: Prompted | None = None

    @property
    def is_sure(self) -> bool:
        return self.probability is not None and self.probability >= _SURE_FROM

    @property
    def wavers(self) -> bool:
        return self.probability is not None and self.probability < _WAVERS_BELOW

    @property
    def is_unsure(self) -> bool:
        return self.probability is not None and self.probability < _UNSURE_BELOW


@dataclass(frozen=True)
class Rejection:
    """An earlier proposal for the same question."""

    proposal: Proposal
    findings: Sequence[str]
    needed: Sequence[Mention] = ()
    """The values and periods that it left out."""
    fault: RoseSQLError | None = None
    """Why it could not be run."""


Rejected = Sequence[Rejection]


class Reader(Protocol):
    def read(self, context: Context, rejected: Rejected = ()) -> Proposal | None:
        """None where it has no opinion."""
