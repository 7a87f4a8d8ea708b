"""A conversation that starts from a saved memory, and can be pointed at as well as talked to."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import date

from msgspec.structs import replace as with_fields

from rosesql.answering.presenting import seen_base, with_empty_periods
from rosesql.conversation import Conversation
from rosesql.editing.pointing import Gesture, turn_after
from rosesql.errors import InputError
from rosesql.reply import Reply
from rosesql.reports import rerun
from rosesql.reports.file import Report
from rosesql.sources.base import Result
from rosesql.state.operations.unresolved import unfilled
from rosesql.state.query import Query
from rosesql.turns.history import Asked, Turn
from rosesql.verifying.verifier import Candidate


class Resumed(Conversation):
    def notes(self, reply: Reply) -> tuple[str, ...]:
        return tuple(self.responder.notes) if self.stands(reply) else ()

    def stands(self, reply: Reply) -> bool:
        """The rows behind a figure are an answer too, but change nothing."""
        last = self.responder.memory.last
        return reply.kind == "answer" and bool(last and last.sql == reply.sql)

    def before(self) -> Query | None:
        memory = self.responder.memory
        return seen_base(memory.last, memory.turns[:-1]) if memory.last else None

    def last_turn(self) -> Turn:
        if not (turns := self.responder.memory.turns):
            raise InputError("There is no answer to change. Ask a question first.")
        return turns[-1]

    def choose(self, option: int) -> tuple[Reply, str]:
        options = self.responder.memory.options
        if option >= len(options):
            raise InputError("There is no such option. Choose one that is offered, or ask anew.")
        chosen = options[option]
        return self.turn(lambda: self.commands.choose(chosen), chosen.label), chosen.label

    def point(self, gesture: Gesture, corrects: bool) -> Reply:
        """To keep one cell's rows is to look closer, and says nothing against the answer."""
        number, knowledge = len(self.responder.memory.turns), self.responder.verifier.knowledge
        turn = turn_after(self.last_turn(), gesture, number, knowledge)
        turn = replace(turn, asked=(corrects and self.last_turn().asked) or Asked())
        return self.turn(lambda: self.responder.take(turn))

    def again(self, question: str) -> Reply:
        """The last answer from the data as it is now. The memory stays as it is."""
        responder, memory = self.responder, self.responder.memory
        last = memory.last
        assert last
        responder.memory = memory.undone()

        def work() -> Reply:
            return responder.accept(self._afresh(last), memory.chosen, memory.passed_over)

        try:
            return self.turn(work, question)
        finally:
            responder.memory = replace(memory, last=responder.memory.last or last)

    def rows_behind_seen(
        self, seen: Result, row: int | None, column: int | None, order: tuple[int, bool] | None
    ) -> Reply:
        def work() -> Reply:
            if saved := self.responder.memory.last:
                self.responder.memory = replace(self.responder.memory, last=self._afresh(saved))
            return self.commands.rows_behind(row, column, seen, order)

        return self.turn(work)

    def run_report(self, report: Report, values: Mapping[str, object]) -> Reply:
        source, knowledge = self._pipeline.source, self._pipeline.knowledge
        return rerun(report, values, self._today or date.today(), source, knowledge, self)

    def _afresh(self, candidate: Candidate) -> Candidate:
        turn, verifier = candidate.turn, self.responder.verifier
        turn = replace(turn, state=with_fields(turn.state, query=unfilled(turn.state.query)))
        plain = verifier.release(verifier.given(turn, candidate.base))
        again = plain if verifier.holds_back else with_empty_periods(plain, verifier)
        return replace(candidate, turn=again.turn, sql=again.sql, result=again.result)
