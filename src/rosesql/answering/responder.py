"""Gives a decision to the user, and remembers what the next message may refer to."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from rosesql.answering.about import answer_about, say_defined, small_talk
from rosesql.answering.declining import nearest_questions, say_missing
from rosesql.answering.presenting import all_notes, answer, offer, with_empty_periods, with_headings
from rosesql.answering.resolving import resolved
from rosesql.deciding.decision import Decision
from rosesql.deciding.fit import carried_over
from rosesql.deciding.memory import Memory
from rosesql.deciding.options import Alternative
from rosesql.deciding.stored_forms import needs_fiscal_start, with_forms, with_question_of_form
from rosesql.deciding.typed_dates import with_question_of_day
from rosesql.errors import InputError
from rosesql.linking.mentions import Cue
from rosesql.reply import Reply, ReplyKind
from rosesql.turn_control import announce
from rosesql.turns.context import Context
from rosesql.turns.history import Turn
from rosesql.turns.preferences import Preferences
from rosesql.turns.proposal import Proposal
from rosesql.verifying.joins import NoJoinError
from rosesql.verifying.verifier import Candidate, Verifier

Approve = Callable[[str], bool]


@dataclass
class Responder:
    verifier: Verifier
    clarify: bool
    approve: Approve | None
    memory: Memory = field(default_factory=Memory)
    notes: Sequence[str] = ()
    """Those of the last answer."""
    has_confirmed: bool = False

    def __post_init__(self) -> None:
        self.use(self.verifier)

    @property
    def warnings(self) -> list[str]:
        """Those about how the last answer's question was read."""
        last = self.memory.last
        said = [last.doubt, *(problem.message for problem in last.problems)] if last else []
        return list(dict.fromkeys(filter(None, said)))

    def use(self, verifier: Verifier) -> None:
        verifier = with_forms(verifier, self.memory.chosen)
        if verifier.knowledge is not self.verifier.knowledge:
            self.memory = carried_over(self.memory, verifier.knowledge)
        self.verifier = replace(verifier, holds_back=bool(self.approve))

    def respond(self, decision: Decision, context: Context) -> Reply:
        if self.clarify and needs_fiscal_start(decision, context):
            question = "In which month does your fiscal year start? Answer as in: April."
            return self.offer("clarify", question, (), None)
        for with_question in (with_question_of_form, with_question_of_day):
            if not (decision.question and self.clarify):
                decision = with_question(decision, context, self.verifier)
        candidate, options = decision.candidate, decision.options
        if not candidate:
            return self._without_rows(decision.proposal, context)
        if decision.question and self.clarify:
            return self.offer("clarify", decision.question, options, candidate.turn)
        rivals = tuple(each for each in options if each.candidate.sql != candidate.sql)
        return self.accept(candidate, context.preferences, rivals)

    def accept(
        self, candidate: Candidate, chosen: Preferences, rivals: tuple[Alternative, ...] = ()
    ) -> Reply:
        memory, verifier = self.memory, with_forms(self.verifier, chosen)
        found = resolved(candidate, verifier)
        candidate = found.candidate
        if not self._is_approved(candidate):
            return Reply("chat", "The query was not run.", candidate.sql)
        candidate = with_headings(verifier.release(candidate))
        if not self.approve:
            announce("Checking the answer")
            candidate = with_empty_periods(candidate, verifier)
        self.notes = [*found.notes, *all_notes(candidate, memory.turns, verifier)]
        offered = rivals if candidate.doubt else ()
        if found.openings and not offered:
            offered = rivals = tuple(Alternative(*each, chosen) for each in found.openings)
        reply = answer(candidate, memory.turns, self.notes, offered)
        turn = replace(candidate.turn, asked=candidate.turn.asked or memory.asked)
        candidate, after = replace(candidate, turn=turn), memory.after(turn, chosen)
        self.memory = replace(after, last=candidate, passed_over=rivals, options=offered)
        return reply

    def choose(self, chosen: Alternative) -> Reply:
        """The user has read what it means, so it is no longer in doubt."""
        others = tuple(option for option in self.memory.options if option is not chosen)
        turn = replace(chosen.candidate.turn, confidence="given")
        return self.accept(
            replace(chosen.candidate, turn=turn, doubt=""), chosen.preferences, others
        )

    def take(self, turn: Turn) -> Reply:
        """Answer with a state that the user gave."""
        return self.accept(self._given(turn), self.memory.chosen)

    def aside(self, turn: Turn) -> Reply:
        """Rows that are no turn, and so are neither audited nor remembered."""
        if not self._is_approved(candidate := self._given(turn)):
            return Reply("chat", "The query was not run.", candidate.sql)
        return answer(self.verifier.release(candidate), (), (), ())

    def offer(
        self, kind: ReplyKind, message: str, options: Sequence[Alternative], unsettled: Turn | None
    ) -> Reply:
        self.memory = replace(
            self.memory, options=tuple(options), asked_back=kind == "clarify", unsettled=unsettled
        )
        return offer(kind, message, options)

    def last_answer(self) -> Candidate:
        memory = self.memory
        if not memory.turns:
            raise InputError("There is no answer yet. Ask a question first.")
        last = memory.last or self._given(memory.turns[-1])
        if not last.result and not self._is_approved(last):
            raise InputError("The query was not run.")
        return self.verifier.release(last)

    def _is_approved(self, candidate: Candidate) -> bool:
        return not self.approve or self.approve(self.verifier.source.native_query(candidate.sql)[1])

    def _given(self, turn: Turn) -> Candidate:
        announce("Running the query")
        return self.verifier.given(turn, next(reversed(self.memory.turns), None))

    def _without_rows(self, proposal: Proposal, context: Context) -> Reply:
        links, knowledge = context.links, context.knowledge
        if isinstance(proposal.fault, NoJoinError):
            return self._suggest("unanswerable", str(proposal.fault), context)
        if proposal.fault:
            raise proposal.fault
        if proposal.definition:
            metrics = ((proposal.words, proposal.definition), *self.memory.metrics)
            self.memory = replace(self.memory, metrics=metrics)
            return Reply("chat", say_defined(proposal.words, proposal.definition))
        if proposal.intent == "write":
            return Reply("refused", "I only read data, and never change it. Ask about it instead.")
        is_social = links.cues("pleasantry") and all(isinstance(m, Cue) for m in links.mentions)
        if proposal.intent == "chat" or is_social:
            return Reply("chat", small_talk(links, knowledge))
        if proposal.intent == "about":
            return self._suggest("chat", answer_about(links, knowledge), context)
        return self._suggest("unanswerable", say_missing(proposal.words, context), context)

    def _suggest(self, kind: ReplyKind, message: str, context: Context) -> Reply:
        return self.offer(kind, message, nearest_questions(context, self.verifier), None)
