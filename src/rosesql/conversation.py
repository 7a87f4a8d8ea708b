"""One conversation. `_answer` is the method, from top to bottom."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import date
from typing import Any

from rosesql.answering.failures import reply_of
from rosesql.answering.responder import Approve, Responder
from rosesql.charts.specification import charted
from rosesql.deciding.decision import Decision, after_no_answer
from rosesql.deciding.stored_forms import with_forms
from rosesql.editing.commands import Commands
from rosesql.editing.confirmed.corrections import is_correction
from rosesql.editing.confirmed.serving import served, with_remembered_choices
from rosesql.editing.message import checked
from rosesql.editing.replies import read_month, read_pick
from rosesql.errors import InputError
from rosesql.export import exportable
from rosesql.pipeline import Pipeline
from rosesql.reply import Reply
from rosesql.turn_control import announce
from rosesql.turns.context import Context, Dependency
from rosesql.turns.history import Asked, Turn
from rosesql.turns.preferences import Preferences


class Conversation:
    """Get one from `Database.conversation()`."""

    def __init__(
        self,
        current: Callable[[], Pipeline],
        clarify: bool,
        today: date | None,
        approve: Approve | None = None,
    ) -> None:
        """`current` gives another pipeline once the database or its glossary has changed."""
        self._current, self._pipeline, self._today = current, current(), today
        self.responder = Responder(self._pipeline.verifier, clarify, approve)

    @property
    def commands(self) -> Commands:
        return Commands(self.responder, self._pipeline.teaching, self._pipeline.may_edit_glossary)

    def ask(self, question: str) -> Reply:
        """A failure is a reply of kind `error`, and leaves the conversation as it was."""
        return self.turn(lambda: self._respond(checked(question)), question)

    def use_sql(self, sql: str) -> Reply:
        """Run the user's own query as a turn, so that the next question can go on from it."""
        return self.turn(lambda: self.commands.use_sql(sql))

    def use_state(self, state: dict[str, Any]) -> Reply:
        """Run the `state` of a reply as a turn. No model is loaded."""
        return self.turn(lambda: self.commands.use_state(state))

    def rows_behind(self, row: int | None = None, column: int | str | None = None) -> Reply:
        """The rows that add up to the last answer, or to one figure of it. It is no turn."""
        return self.turn(lambda: self.commands.rows_behind(row, column))

    def undo(self) -> bool:
        """Forget the last answer, and any choice made for it. False if there is none."""
        return self.commands.undo()

    def confirm(self, question: str | None = None) -> bool:
        """Save the last answer for `question`, or for the one that it answers. False if none."""
        if question is None:
            return bool(self.commands.confirm())
        return bool(self.commands.confirm(checked(question), self._today or date.today()))

    def turn(self, work: Callable[[], Reply], question: str = "") -> Reply:
        def up_to_date() -> Reply:
            self._pipeline = self._current()
            self.responder.use(self._pipeline.verifier)
            before, reply, after = (
                self.responder.memory.chosen,
                work(),
                self.responder.memory.chosen,
            )
            has_chosen = (after.forms, after.fiscal_start) != (before.forms, before.fiscal_start)
            return self.commands.save_forms(reply) if has_chosen else reply

        began = time.perf_counter()
        reply = reply_of(up_to_date, bool(question))
        reply = replace(reply, seconds=round(time.perf_counter() - began, 3))
        self.expect()
        warnings = self.responder.warnings
        reply = exportable(reply, self._pipeline.source, question, self._today, warnings)
        return charted(reply, self._pipeline.knowledge.catalog)

    def expect(self, typed: str = "") -> None:
        """Lets the built-in runtime read ahead. `typed` is the start of the next question."""
        memory, today = self.responder.memory, self._today or date.today()
        with suppress(InputError):  # It is for the turn to say that a question is too long.
            self._pipeline.expect(typed and checked(typed), today, memory.turns, memory.chosen)

    def _respond(self, text: str) -> Reply:
        """The message may choose an option or give a command. Otherwise it is a question."""
        announce("Reading the question")
        memory = self.responder.memory
        context = self._linked(text, memory.chosen, memory.unsettled)
        # The only question that is asked back with no options is when the fiscal year starts.
        if (
            memory.asked_back
            and not memory.options
            and memory.pending
            and (month := read_month(context.links.question))
        ):
            settled = replace(memory.chosen, fiscal_start=month)
            return self._answer(self._linked(memory.pending.question, settled, None))
        if pick := read_pick(context.links, memory):
            chosen = memory.options[pick.index]
            if not pick.adds_something:
                return self.commands.choose(chosen)
            context = self._linked(pick.rest, chosen.preferences, chosen.candidate.turn)
            return self._answer(
                context, Dependency(chosen.candidate.turn, follows=True, is_sure=True)
            )
        reply = self.commands.obey(context.links.question) or self.commands.include(context)
        return reply or self._answer(context)

    def _linked(self, text: str, chosen: Preferences, unsettled: Turn | None) -> Context:
        pipeline, turns = self._pipeline, self.responder.memory.turns
        history, today = (*turns, unsettled) if unsettled else turns, self._today or date.today()
        links = pipeline.link(text, today, history, chosen, looks_up=True)
        confirmed = pipeline.teaching.examples() if pipeline.teaching else ()
        knowledge = with_forms(self.responder.verifier, chosen).knowledge
        return Context(links, knowledge, today, len(turns), history, chosen, confirmed)

    def _answer(self, context: Context, dependency: Dependency | None = None) -> Reply:
        pipeline, responder = self._pipeline, self.responder
        verifier, memory = responder.verifier, responder.memory
        context = replace(context, dependency=dependency or pipeline.dependency(context))
        context = replace(context, preferences=with_remembered_choices(context))
        corrected = memory.asked if not dependency and is_correction(context, memory) else None
        before = context.base.plan.query if context.base else None
        asked = Asked(context.question, before, context.today)
        # Even if reading fails, so that SQL which follows is not taken for an earlier question's.
        responder.memory = replace(memory, pending=corrected or asked)
        known = pipeline.teaching and served(context, pipeline.teaching, verifier)
        decision = Decision(known) if known else pipeline.decide(context, verifier)
        if memory.pending and not context.history and pipeline.goes_on(context):
            decision = after_no_answer(decision)
        if read := decision.candidate:
            asked = replace(asked, before=read.turn.before, first=read.turn.state.query)
        is_about_data = decision.proposal.intent in ("query", "missing")
        pending = (corrected or asked) if is_about_data else memory.pending
        responder.memory = replace(memory, pending=pending)
        return responder.respond(decision, context)
