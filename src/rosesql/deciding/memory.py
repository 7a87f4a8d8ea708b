"""What a conversation carries from one message to the next."""

from dataclasses import dataclass, field, replace

from rosesql.deciding.options import Alternative
from rosesql.turns.history import Asked, Turn
from rosesql.turns.preferences import Metrics, Preferences
from rosesql.verifying.verifier import Candidate


@dataclass(frozen=True)
class Memory:
    """All that a conversation knows. It is replaced whole, so a failed turn changes nothing."""

    turns: tuple[Turn, ...] = ()
    preferences: tuple[Preferences, ...] = ()
    """What held after each turn."""
    last: Candidate | None = None
    passed_over: tuple[Alternative, ...] = ()
    """The other readings of the last answer."""
    options: tuple[Alternative, ...] = ()
    asked_back: bool = False
    unsettled: Turn | None = None
    """The best reading of a question that got no answer, for a reply in other words."""
    metrics: Metrics = ()
    """Those defined in this conversation; the latest first."""
    pending: Asked | None = field(default=None, compare=False)
    """The last question, while it has no answer. Even a failed turn sets it, for a correction."""

    @property
    def asked(self) -> Asked | None:
        """The question that a correction would be about."""
        turns = (self.unsettled, *self.turns[-1:])
        return self.pending or next((turn.asked for turn in turns if turn), None)

    @property
    def chosen(self) -> Preferences:
        last = self.preferences[-1] if self.preferences else Preferences()
        return replace(last, metrics=self.metrics)

    def after(self, turn: Turn, chosen: Preferences) -> "Memory":
        return Memory((*self.turns, turn), (*self.preferences, chosen), metrics=self.metrics)

    def undone(self) -> "Memory":
        return Memory(self.turns[:-1], self.preferences[:-1], metrics=self.metrics)
