"""What the model is given for one question."""

from collections.abc import Sequence
from dataclasses import dataclass

from rosesql.catalog.schema import Column
from rosesql.models.base import Message
from rosesql.reading import prompt
from rosesql.reading.gaps import may_be_a_gap
from rosesql.reading.previous_state import PreviousState
from rosesql.reading.trajectory_search import Lesson
from rosesql.turns.context import Context
from rosesql.turns.proposal import Rejected


@dataclass(frozen=True)
class Task:
    context: Context
    schema: Sequence[str]
    columns: Sequence[Column]
    """Those in the schema's text."""
    previous: PreviousState
    lesson: Lesson
    hints: Sequence[str]

    def messages(self, rejected: Rejected = ()) -> tuple[Message, ...]:
        context, names = self.context, prompt.extra_names_text(self.previous.vocabulary)
        background = [*self.schema, *names, *prompt.example_text(self.lesson.example)]
        question = prompt.question_text(context.question, context.dependency.follows, self.hints)
        told = (
            (each.proposal.text, prompt.finding_text(each, may_be_a_gap(each.fault, context.links)))
            for each in rejected
        )
        return prompt.messages_of(background, self.previous.sql, question, told, self.lesson.drills)
