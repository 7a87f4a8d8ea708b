"""How a turn is worked out."""

from dataclasses import dataclass
from typing import Literal, get_args

from rosesql.errors import InputError

Decoding = Literal["auto", "constrained", "free"]
Effort = Literal["low", "normal", "high"]
Switch = Literal[
    "dependency", "trajectories", "reasoning", "rules", "linking", "checks", "repair", "profile"
]

_ATTEMPTS = {"low": 1, "normal": 2, "high": 3}
_THINKING_TOKENS = {"low": 0, "normal": 0, "high": 1024}


@dataclass(frozen=True)
class Settings:
    decoding: Decoding = "auto"
    effort: Effort = "normal"
    without: frozenset[Switch] = frozenset()
    """Parts that are switched off, to measure what each is worth."""

    def __post_init__(self) -> None:
        for name, allowed in (("decoding", get_args(Decoding)), ("effort", get_args(Effort))):
            if getattr(self, name) not in allowed:
                raise InputError(f"{name} must be one of: {', '.join(allowed)}.")
        if self.without >= {"reasoning", "rules"}:
            raise InputError("Without reasoning and rules, nothing reads the question. Keep one.")

    def uses(self, part: Switch) -> bool:
        return part not in self.without

    @property
    def attempts(self) -> int:
        return _ATTEMPTS[self.effort] if self.uses("repair") else 1

    @property
    def thinking_tokens(self) -> int:
        return _THINKING_TOKENS[self.effort]
