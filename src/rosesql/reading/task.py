"""What the model is given for one question."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from rosesql.catalog.schema import Column
from rosesql.models.base import Message
from rosesql.reading import prompt
from rosesql.reading.gaps import may_be_a_gap
from rosesql.reading.previous_state import PreviousState
from rosesql.reading.recall import recalled, state_alone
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
    previous: PreviousState
    lesson: Lesson
    hints: Sequence[str]

    @property
    def columns(self) -> list[Column]:
        return [column for columns in self.tables.values() for column in columns]

    @property
    def prompted(self) -> Prompted:
        context, state = self.context, self.previous.sql
        names = prompt.extra_names_text(self.previous.vocabulary)
        background = [*self.schema, *names, *prompt.example_text(self.lesson.example)]
        if drills := self.lesson.drills:
            exchanges = [*map(prompt.drilled, drills), *state_alone(state)]
        else:
            exchanges = recalled(context.dependency.turn, state, background)
        asked = prompt.question_text(context.question, context.dependency.follows, self.hints)
        return Prompted(self.tables, background, exchanges, asked)

    def messages(self, rejected: Rejected = ()) -> tuple[Message, ...]:
        prompted, links = self.prompted, self.context.links
        told = (
            (each.proposal.text, prompt.finding_text(each, may_be_a_gap(each.fault, links)))
            for each in rejected
        )
        return prompt.messages_of(prompted.background, prompted.exchanges, prompted.asked, told)
