"""A conversation that starts from a saved memory, and can be pointed at as well as talked to."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date

from msgspec.structs import replace as with_fields

from rosesql.answering.presenting import seen_base, with_empty_periods
from rosesql.conversation import Conversation
from rosesql.database import Workings
from rosesql.deciding.ambiguity import Alternative, differing, other_routes, readings_of
from rosesql.deciding.memory import Memory
from rosesql.deciding.solver import Candidate
from rosesql.editing.pointing import Gesture, turn_after
from rosesql.editing.pointing.cells import Seen
from rosesql.errors import DeadlineError, InexpressibleError, InputError, QueryError
from rosesql.reply import Reply
from rosesql.rules.dependency import Dependency, Relation
from rosesql.rules.evidence import Evidence, gather
from rosesql.state.query import Block, Query
from rosesql.turns.history import Turn


class Resumed(Conversation):
    def __init__(
        self,
        built: Workings,
        clarify: bool,
        today: date | None,
        approve: Callable[[str], bool] | None = None,
    ) -> None:
        solver = built.solver.holding_back() if approve else built.solver
        shared = built.source, built.interpreter, solver, built.examples
        super().__init__(*shared, clarify, today, approve, built.read_ahead)
        self._may_edit_glossary = built.may_edit_glossary

    def blank(self) -> Evidence:
        return gather(self._link(""), self._interpreter.knowledge, Dependency(Relation.NEW))

    def restore(self, memory: Memory) -> None:
        self._memory = memory

    def memory(self) -> Memory:
        """Evidence is not saved, so the rival readings are worked out now. None of them is run."""
        memory, solver = self._memory, self._solver.holding_back()
        if not (last := memory.last) or not last.selection:
            return memory
        choices = (choice for choice, _ in last.selection.picks if len(choice.options) > 1)
        rivals = [tuple(readings_of(choice, last, solver, memory.chosen)) for choice in choices]
        rivals.append(tuple(other_routes(last, solver, memory.chosen)))
        return replace(memory, rivals=tuple(each for each in rivals if len(each) > 1))

    def notes(self, reply: Reply) -> tuple[str, ...]:
        return tuple(self._notes) if self.stands(reply) else ()

    def stands(self, reply: Reply) -> bool:
        """The rows behind a figure are an answer too, but change nothing."""
        last = self._memory.last
        return reply.kind == "answer" and bool(last and last.sql == reply.sql)

    def before(self) -> Query | None:
        memory = self._memory
        return seen_base(memory.last, memory.turns[:-1]) if memory.last else None

    def last_turn(self) -> Turn:
        if not self._memory.turns:
            raise InputError("There is no answer to change. Ask a question first.")
        return self._memory.turns[-1]

    def choose(self, option: int) -> tuple[Reply, str]:
        options = self._memory.options
        if option >= len(options):
            raise InputError("There is no such option. Choose one that is offered, or ask anew.")
        chosen = options[option]
        return self._turn(lambda: self._choose(chosen), chosen.label), chosen.label

    def point(self, gesture: Gesture) -> Reply:
        number = len(self._memory.turns)
        turn = turn_after(self.last_turn(), gesture, number, self._interpreter.knowledge)
        return self._turn(lambda: self._take(turn), "")

    def again(self, question: str) -> Reply:
        """The last answer from the data as it is now. The memory stays as it is."""
        memory = self._memory
        last = memory.last
        assert last
        self._memory = memory.undone()
        try:
            return self._turn(lambda: self._accept(self._afresh(last), memory.chosen), question)
        finally:
            self._memory = replace(memory, last=self._memory.last or last)

    def rows_behind_seen(self, seen: Seen | None) -> Reply:
        """The row that the user saw may stand elsewhere by now."""

        def work() -> Reply:
            self._memory = replace(self._memory, last=(last := self._last_answer()))
            assert last.result
            row = seen.among(last.result.rows, last.turn.state.query) if seen else None
            return self._detail(row)

        return self._turn(work, "")

    def _save_metric(self, text: str) -> Reply:
        if self._may_edit_glossary:
            return super()._save_metric(text)
        return Reply("refused", "Others share the glossary, so ask whoever runs the server.")

    def _last_answer(self) -> Candidate:
        last = self._memory.last
        return self._afresh(last) if last and not last.result else super()._last_answer()

    def _afresh(self, candidate: Candidate) -> Candidate:
        """Which periods are empty is a fact about the data of the day."""
        turn = candidate.turn
        if isinstance(query := turn.state.query, Block) and query.empty_periods:
            state = with_fields(turn.state, query=with_fields(query, empty_periods=()))
            turn = replace(turn, state=state)
        plain = self._solver.given(turn, candidate.evidence)
        plain = plain if plain.result else self._solver.release(plain)
        again = plain if self._approve else with_empty_periods(plain, self._solver, self._source)
        return replace(candidate, turn=again.turn, sql=again.sql, result=again.result)

    def _readings(self, last: Candidate) -> tuple[Alternative, ...]:
        rivals = (differing(self._run(each)) for each in self._memory.rivals)
        return next((each for each in rivals if len(each) > 1), ())

    def _run(self, alternatives: Sequence[Alternative]) -> Iterator[Alternative]:
        for each in alternatives:
            with suppress(QueryError, DeadlineError, InexpressibleError):
                run = each.candidate if self._approve else self._solver.release(each.candidate)
                yield replace(each, candidate=run)
