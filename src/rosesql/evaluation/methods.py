"""The two systems that can be measured, behind one way of asking."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from rosesql.conversation import Conversation
from rosesql.database import Database
from rosesql.editing.given_sql import turn_of_sql
from rosesql.errors import ModelError, StateError, UnfinishedError
from rosesql.evaluation.dataset import Exchange
from rosesql.evaluation.plain import PlainChat
from rosesql.evaluation.runner import Ask, Said
from rosesql.models.base import Model, Request
from rosesql.sources import open_source
from rosesql.state.parsing import close_operator_gaps
from rosesql.turns.settings import Settings

_TIMEOUT = 30.0
_MAX_ROWS = 1000


@dataclass(frozen=True)
class Plain:
    model: Model

    @property
    def label(self) -> str:
        return f"{self.model.name}, plain"

    @contextmanager
    def __call__(self, database: Path) -> Iterator[Callable[[], Ask]]:
        with closing(open_source(database, _TIMEOUT)) as source:
            yield lambda: PlainChat(source, self.model).ask


@dataclass(frozen=True)
class Full:
    """The public `ask`, as a user's chat calls it."""

    model: Model
    settings: Settings
    clarify: bool
    gold_history: bool = False

    @property
    def label(self) -> str:
        changed = [
            f"{name} {getattr(self.settings, name)}"
            for name in ("decoding", "effort")
            if getattr(self.settings, name) != getattr(Settings(), name)
        ]
        without = [f"without {part}" for part in sorted(self.settings.without)]
        history = ["gold history"] if self.gold_history else []
        return ", ".join([self.model.name, "full", *changed, *without, *history])

    @contextmanager
    def __call__(self, database: Path) -> Iterator[Callable[..., Ask]]:
        model = _WatchedModel(self.model)
        with closing(open_source(database, _TIMEOUT)) as source:
            opened = Database(source, model, None, self.settings, _MAX_ROWS)

            def start(earlier: Sequence[Exchange] = ()) -> Ask:
                chat = opened.conversation(clarify=self.clarify)
                pending = _assume_gold(chat, earlier)

                def ask(question: str) -> Said:
                    reply = chat.ask(pending + question)
                    if model.outage:
                        raise model.outage
                    return Said(reply.kind, reply.sql, reply.confidence)

                return ask

            yield start


def _assume_gold(chat: Conversation, earlier: Sequence[Exchange]) -> str:
    """Returns the exchange that the next message replies to, if a question is still open."""
    responder, knowledge = chat.responder, chat.responder.verifier.knowledge
    for turn in earlier:
        if turn.type == "answerable":
            with suppress(StateError):
                sql, memory = close_operator_gaps(turn.query, "sqlite"), responder.memory
                gold = turn_of_sql(sql, turn.utterance, len(memory.turns), knowledge)
                responder.memory = memory.after(gold, memory.chosen)
    is_open = earlier and earlier[-1].type == "ambiguous" and earlier[-1].query
    return f"{earlier[-1].utterance} | {earlier[-1].query} | " if is_open else ""


class _WatchedModel:
    """`ask` turns a server that went down into a reply, which must not be scored as wrong."""

    def __init__(self, model: Model) -> None:
        self.name = model.name
        self.takes_grammar = model.takes_grammar
        self.outage: ModelError | None = None
        self._model = model

    def complete(self, request: Request) -> str:
        try:
            return self._model.complete(request)
        except ModelError as error:
            if not isinstance(error, UnfinishedError):
                self.outage = error
            raise

    def close(self) -> None:
        self._model.close()
