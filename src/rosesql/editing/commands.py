"""What steers a conversation and needs no model: given SQL, "undo", "why?" and the like."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

from msgspec.structs import replace as with_fields

from rosesql.answering.about import overview
from rosesql.answering.audit.probe import Probe
from rosesql.answering.notes import explain
from rosesql.answering.responder import Responder
from rosesql.deciding.options import Alternative
from rosesql.deciding.stored_forms import unsaved_forms
from rosesql.editing.confirmed import Teaching
from rosesql.editing.detail import rows_behind, summed_up
from rosesql.editing.detail.naming import asks_for_detail, column_named, row_named
from rosesql.editing.given_sql import suggesting_names, turn_of_query, turn_of_sql, turn_of_state
from rosesql.editing.pointing.blocks import plain
from rosesql.editing.pointing.sorting import sorted_by
from rosesql.errors import InexpressibleError, InputError
from rosesql.indexing.glossary_saving import save_forms, save_metric
from rosesql.linking.lexicon import COMMANDS
from rosesql.linking.mentions import Cue, Inclusion
from rosesql.linking.words import Question
from rosesql.reply import Reply, say_cut
from rosesql.sources.base import Result
from rosesql.sources.guard import check_read_only
from rosesql.state.describe import describe
from rosesql.state.query import Block
from rosesql.state.tree import aggregates, first_block
from rosesql.turns.context import Context, Dependency
from rosesql.turns.history import Asked, Turn
from rosesql.verifying.exclusions import without_excluded_rows
from rosesql.verifying.grounding import ground

_SAVING = re.compile(
    r"\b(save|add|store|keep|put)\b.*\b(glossary|(as a|that|this|the) metric)\W*$", re.I
)


@dataclass(frozen=True)
class Commands:
    responder: Responder
    teaching: Teaching | None
    may_edit_glossary: bool

    def save_forms(self, reply: Reply) -> Reply:
        """Where the glossary cannot take them, the forms still hold for this conversation."""
        knowledge, chosen = self.responder.verifier.knowledge, self.responder.memory.chosen
        if self.may_edit_glossary:
            with suppress(InputError):
                path = save_forms(unsaved_forms(knowledge, chosen), chosen.fiscal_start, knowledge)
                return replace(reply, message=f"{reply.message} Your answer is saved in {path}.")
        return reply

    def obey(self, message: Question) -> Reply | None:
        """None if the message is no command."""
        if command := COMMANDS.get(message.folded(0, len(message.words))):
            return self._obey(command)
        if self.responder.memory.turns and asks_for_detail(message):
            result = self.responder.last_answer().result or Result([], [])
            shown = first_block(self.responder.memory.turns[-1].state.query).shown
            pairs = zip(result.columns, shown, strict=False)
            column = column_named(message, [name * aggregates(item) for name, item in pairs])
            heading = "" if column is None else result.columns[column]
            return self.rows_behind(row_named(message, result.rows, heading), column)
        return self._save_metric(message.text) if _SAVING.search(message.text) else None

    def include(self, context: Context) -> Reply | None:
        """ "Include test accounts" changes nothing else, so it needs no model."""
        links, responder = context.links, self.responder
        others = (m for m in links.mentions if not isinstance(m, Inclusion))
        is_all = all(type(m) is Cue and m.means("also", "again", "pronoun") for m in others)
        if not (links.all(Inclusion) and is_all and responder.memory.turns):
            return None
        last = responder.memory.turns[-1]
        context = replace(context, dependency=Dependency(last, follows=True, is_sure=True))
        query = without_excluded_rows(last.state.query, context)
        state = ground(query, last.plan.query, last, context)
        asked = Asked(context.question, last.plan.query, context.today)
        turn = Turn(context.number, context.question, last.plan, state, last.plan.query)
        return responder.take(replace(turn, confidence="given", asked=asked))

    def use_sql(self, sql: str) -> Reply:
        responder, verifier = self.responder, self.responder.verifier
        check_read_only(sql, verifier.source.dialect)
        with suggesting_names(sql, verifier.knowledge):
            number = len(responder.memory.turns)
            return responder.take(turn_of_sql(sql, "", number, verifier.knowledge))

    def use_state(self, state: Any) -> Reply:
        number, knowledge = len(self.responder.memory.turns), self.responder.verifier.knowledge
        return self.responder.take(turn_of_state(state, number, knowledge))

    def undo(self) -> bool:
        memory = self.responder.memory
        if memory.turns and self.teaching:
            self.teaching.unchoose(memory.turns[-1])
        self.responder.memory = memory.undone()
        return bool(memory.turns)

    def confirm(self, question: str = "", today: date | None = None) -> str:
        """The question to which the last answer now belongs, if there is an answer."""
        turns = self.responder.memory.turns
        if not turns or not self.teaching:
            return ""
        question = self.teaching.confirm(turns[-1], question, today)
        self.responder.has_confirmed = True
        return question

    def choose(self, chosen: Alternative) -> Reply:
        """A reading of the question is remembered. A question that was suggested instead is not."""
        responder, memory = self.responder, self.responder.memory
        if not memory.asked_back and memory.options != memory.passed_over:
            responder.memory = replace(memory, pending=Asked())
        reply = responder.choose(chosen)
        if self.teaching and reply.kind == "answer":
            self.teaching.choose(responder.memory.turns[-1], memory.chosen, chosen.preferences)
        return reply

    def rows_behind(
        self,
        row: int | None,
        column: int | str | None = None,
        seen: Result | None = None,
        order: tuple[int, bool] | None = None,
    ) -> Reply:
        """`seen` is the answer as it was given. `order` is a column, and whether it descends."""
        responder, verifier = self.responder, self.responder.verifier
        last = responder.last_answer()
        query, seen = last.turn.state.query, seen or last.result
        if not isinstance(block := plain(query), Block) or not block.sources or not seen:
            raise InputError("The last answer lists rows already. Ask for a figure first.")
        block = with_fields(block, empty_periods=first_block(query).empty_periods)
        probe = Probe(block, seen, verifier.source, verifier.knowledge)
        behind = rows_behind(probe, row, column)
        query = behind.detail.query
        query = sorted_by(query, *order, probe.knowledge.catalog) if order else query
        reply = responder.aside(turn_of_query(query, "", 0, probe.knowledge))
        if reply.kind != "answer":
            return reply
        said = [f"The rows behind {behind.whose}."]
        with suppress(InexpressibleError):
            said += [] if verifier.holds_back else [summed_up(behind, reply.columns, probe)]
        message = " ".join(
            filter(None, [*said, behind.change, say_cut(reply.rows) * reply.truncated])
        )
        return replace(reply, message=message, changes={action: [] for action in reply.changes})

    def _obey(self, command: str) -> Reply:
        memory = self.responder.memory
        if command == "overview":
            return Reply("chat", overview(self.responder.verifier.knowledge))
        is_an_offer = memory.options and memory.options != memory.passed_over
        if is_an_offer and command in ("undo", "reject"):
            self.responder.memory = replace(memory, options=(), unsettled=None, pending=None)
            return Reply("chat", "All right. Ask it in other words, or ask something else.")
        if not memory.turns:
            return Reply("chat", "There is no answer yet. Ask a question first.")
        if command == "why":
            return Reply("chat", explain(memory.turns[-1]))
        if command == "confirm":
            question = self.confirm()
            return Reply("chat", f'Saved as the answer to "{question}".' if question else "Good.")
        self.undo()
        if command == "reject" and memory.passed_over:
            question = "Do you mean one of these instead?"
            return self.responder.offer("clarify", question, memory.passed_over, memory.turns[-1])
        if command == "reject":
            dropped = "I have dropped that answer. Say what you meant."
            return self.responder.offer("chat", dropped, (), memory.turns[-1])
        if not (turns := self.responder.memory.turns):
            return Reply("chat", "Undone. We start afresh.")
        return Reply("chat", f"Undone. We are back at: {describe(turns[-1].state.query)}")

    def _save_metric(self, text: str) -> Reply:
        metrics = self.responder.memory.metrics
        if not self.may_edit_glossary:
            return Reply("refused", "Others share the glossary, so ask whoever runs the server.")
        if not metrics:
            return Reply("chat", "Define a metric first, as in: margin is price minus cost.")
        phrase, figure = next((m for m in metrics if m[0] in text.lower()), metrics[0])
        path = save_metric(phrase, figure, self.responder.verifier.knowledge)
        return Reply("chat", f'Saved "{phrase}" in {path.name}.')
