"""What a language model must offer."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Protocol, Self, TypedDict, runtime_checkable


class Message(TypedDict):
    role: Literal["system", "user", "assistant"]
    content: str


@dataclass(frozen=True)
class Request:
    messages: tuple[Message, ...]
    start: str = ""
    """Text that the reply begins with, and that need not be generated."""
    grammar: str | None = None
    """GBNF for what follows `start`. Its first rule is `root`, without alternatives."""
    max_tokens: int = 256
    thinking_tokens: int = 0
    """How long a reasoning model may think, unconstrained, before it replies."""
    fixed_messages: int = 0
    """How many messages at the front are always the same, and hold nothing of the user's."""
    schema: tuple[str, str] | None = field(default=None, repr=False)
    """A database's place, and the text with which the next message begins on every turn there."""

    def grammar_with_start(self) -> str | None:
        """The grammar of the whole reply, for servers that cannot continue a started one."""
        if not self.grammar or not self.start:
            return self.grammar
        return self.grammar.replace("root ::=", f"root ::= {json.dumps(self.start)}", 1)


class Fork(NamedTuple):
    """How a reply would have begun, had the model taken a less likely token at one place."""

    start: str
    at: int
    """That token's place."""
    probability: float
    """Of that token, after those before it."""


class Scored(str):
    """A reply from a runtime that also says how likely the model found each of its tokens."""

    probabilities: tuple[float, ...]
    forks: tuple[Fork, ...]

    def __new__(cls, text: str, probabilities: Iterable[float], forks: Iterable[Fork] = ()) -> Self:
        scored = super().__new__(cls, text)
        scored.probabilities, scored.forks = tuple(probabilities), tuple(forks)
        return scored


@runtime_checkable
class Model(Protocol):
    name: str
    takes_grammar: bool

    def complete(self, request: Request) -> str:
        """The whole reply, `start` included and reasoning left out."""

    def close(self) -> None: ...
