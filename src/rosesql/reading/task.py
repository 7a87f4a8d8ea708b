"""What the model is given for one question."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from rosesql.catalog.schema import Column
from rosesql.models.base import Message
from rosesql.reading import prompt
from rosesql.reading.gaps import may_be_a_gap
from rosesql.reading.previous_state import PreviousState
from rosesql.reading.recall import digest_of, recalled, state_alone
from rosesql.reading.trajectory_search import Lesson
from rosesql.turns.context import Context
from rosesql.turns.history import Prompted
from rosesql.turns.proposal import Rejected


@dataclass(frozen=True)
class Task:
    context: Context
    schema: Sequence[str]
    tables: Mapping[str, Sequence[Column]]
    """Those in the schema's text."""
    is_cut: bool
    previous: PreviousState
    lesson: Lesson
    hints: Sequence[str]

    @property
    def columns(self) -> list[Column]:
        return [column for columns in self.tables.values() for column in columns]

    @cached_property
    def prompted(self) -> Prompted:
        context, state = self.context, self.previous.sql
        background = digest_of(self._background, context.knowledge.glossary)
        if drills := self.lesson.drills:
            exchanges = (*map(prompt.drilled, drills), *state_alone(state))
        else:
            exchanges = recalled(context.dependency.turn, state, background)
        asked = prompt.question_text(context.question, context.dependency.follows, self.hints)
        asked = asked if context.question else ""  # Hints may yet come before it.
        tables = ((name, tuple(c.name for c in columns)) for name, columns in self.tables.items())
        return Prompted(background, exchanges, asked, tuple(tables) if self.is_cut else ())

    def messages(self, rejected: Rejected = ()) -> tuple[Message, ...]:
        prompted, links = self.prompted, self.context.links
        told = (
            (each.proposal.text, prompt.finding_text(each, may_be_a_gap(each.fault, links)))
            for each in rejected
        )
        return prompt.messages_of(self._background, prompted.exchanges, prompted.asked, told)

    @cached_property
    def _background(self) -> list[str]:
        names = prompt.extra_names_text(self.previous.vocabulary)
        return [*self.schema, *names, *prompt.example_text(self.lesson.example)]
