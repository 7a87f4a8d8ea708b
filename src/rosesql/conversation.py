"""One conversation. `_answer` is the method, from top to bottom."""

import re
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date
from typing import Any

from rosesql.answering.about import answer_about, overview, small_talk
from rosesql.answering.notes import explain, notes_on
from rosesql.answering.presenting import all_notes, answer, offer, probe_of, with_empty_periods
from rosesql.deciding.ambiguity import Alternative, find_doubt
from rosesql.deciding.declining import nearest_questions, say_missing, say_unread, without
from rosesql.deciding.memory import Memory
from rosesql.deciding.solver import Candidate, Solver
from rosesql.editing.detail import asks_for_detail, row_named, rows_behind
from rosesql.editing.exchange import steps_of
from rosesql.editing.given_sql import (
    suggesting_names,
    turn_of_query,
    turn_of_sql,
    turn_of_state,
    with_headings,
)
from rosesql.editing.replies import read_pick
from rosesql.errors import (
    InexpressibleError,
    InputError,
    QueryError,
    RefusedError,
    RoseSQLError,
    StateError,
)
from rosesql.export import exportable
from rosesql.indexing.glossary_saving import save_metric
from rosesql.linking.lexicon import COMMANDS
from rosesql.linking.links import Links
from rosesql.reading.trajectory import Example, confirmed_plan
from rosesql.reply import Reply, ReplyKind
from rosesql.rules.analysis.definitions import read_definitions
from rosesql.rules.dependency import Dependency, Relation
from rosesql.rules.evidence import Evidence, gather
from rosesql.rules.evidence.choices import Clause
from rosesql.rules.gaps.gap import Gap
from rosesql.rules.gaps.left_out import left_out
from rosesql.rules.gaps.unknown_words import is_idle
from rosesql.rules.intent import classify, has_content
from rosesql.rules.understanding import Interpreter, Understanding
from rosesql.sources.base import Source
from rosesql.sources.guard import check_read_only
from rosesql.state.describe import describe
from rosesql.store.examples import Examples
from rosesql.turn_control import announce
from rosesql.turns.history import Turn
from rosesql.turns.preferences import Preferences
from rosesql.verifying.joins import NoJoinError

MAX_QUESTION_LENGTH = 2_000
_SAVING = re.compile(
    r"\b(save|add|store|keep|put)\b.*\b(glossary|(as a|that|this|the) metric)\W*$", re.I
)
_PERCENT_SIGN = re.compile(r"(?:^| )%(?=[ ?.,!]|$)")


class Conversation:
    """Get one from `Database.conversation()`."""

    def __init__(
        self,
        source: Source,
        interpreter: Interpreter,
        solver: Solver,
        examples: Examples | None,
        clarify: bool,
        today: date | None,
        approve: Callable[[str], bool] | None = None,
        read_ahead: Callable[[Turn | None], None] | None = None,
    ) -> None:
        self._source = source
        self._interpreter = interpreter
        self._solver = solver
        self._examples = examples
        self._clarify = clarify
        self._today = today
        self._approve = approve
        self._read_ahead = read_ahead
        self._memory = Memory()
        self._notes: list[str] = []
        self._before_turn: Callable[[Conversation], None] = lambda _: None

    def ask(self, question: str) -> Reply:
        """A failure is a reply of kind `error`, and leaves the conversation as it was."""
        return self._turn(lambda: self._respond(checked(question)), question)

    def use_sql(self, sql: str) -> Reply:
        """Run the user's own query as a turn, so that the next question can go on from it."""
        return self._turn(lambda: self._run_given(sql), "")

    def use_state(self, state: dict[str, Any]) -> Reply:
        """Run the `state` of a reply as a turn. No model is loaded."""

        def run() -> Reply:
            number, knowledge = len(self._memory.turns), self._interpreter.knowledge
            return self._take(turn_of_state(state, number, knowledge))

        return self._turn(run, "")

    def rows_behind(self, row: int | None = None) -> Reply:
        """The rows that add up to the last answer, or to its row `row`, from 0. It is no turn."""
        return self._turn(lambda: self._detail(row), "")

    def undo(self) -> bool:
        """Forget the last answer, and any choice made for it. False if there is none."""
        memory = self._memory
        self._memory = memory.undone()
        return bool(memory.turns)

    def confirm(self) -> bool:
        """Save the last answer as an example for this database. False if there is none."""
        if not self._memory.turns or not self._examples:
            return False
        turn = self._memory.turns[-1]
        self._examples.add(Example(turn.question, turn.before, turn.plan))
        return True

    def _turn(self, work: Callable[[], Reply], question: str) -> Reply:
        began = time.perf_counter()
        try:
            self._before_turn(self)
            reply = work()
        except InexpressibleError as error:
            reply = Reply("unanswerable", str(error))
        except (StateError, QueryError) as error:
            advice = "I found no query that runs, so please rephrase. " if question else ""
            reply = Reply("error", f"{advice}{error}")
        except RoseSQLError as error:
            is_refusal = isinstance(error, RefusedError) and not question
            reply = Reply("refused" if is_refusal else "error", str(error))
        reply = replace(reply, seconds=round(time.perf_counter() - began, 3))
        if self._read_ahead:
            self._read_ahead(self._memory.turns[-1] if self._memory.turns else None)
        warnings = notes_on(self._memory.last) if self._memory.last else ()
        return exportable(reply, self._source, question, self._today, warnings)

    def _run_given(self, sql: str) -> Reply:
        knowledge, turns = self._interpreter.knowledge, self._memory.turns
        check_read_only(sql, self._source.dialect)
        with suggesting_names(sql, knowledge):
            return self._take(turn_of_sql(sql, "", len(turns), knowledge))

    def _take(self, turn: Turn) -> Reply:
        return self._accept(self._given(turn), self._memory.chosen)

    def _given(self, turn: Turn) -> Candidate:
        announce("Running the query")
        turns = self._memory.turns
        after = Dependency(Relation.VARIES, turns[-1]) if turns else Dependency(Relation.NEW)
        return self._solver.given(turn, gather(self._link(""), self._interpreter.knowledge, after))

    def _last_answer(self) -> Candidate:
        memory = self._memory
        if not memory.turns:
            raise InputError("There is no answer yet. Ask a question first.")
        last = memory.last or self._given(memory.turns[-1])
        return last if last.result else self._solver.release(last)

    def _detail(self, row: int | None) -> Reply:
        if not (probe := probe_of(self._last_answer(), self._source)):
            raise InputError("The last answer lists rows already. Ask for a figure first.")
        before = self._memory
        try:
            reply = self._take(turn_of_query(rows_behind(probe, row), "", 0, probe.knowledge))
        finally:
            self._memory = before
        if reply.kind != "answer":
            return reply
        cut = f" The result was cut after {len(reply.rows):,} rows." * reply.truncated
        whose = "the last answer" if row is None else f"row {row + 1}"
        message = f"The rows behind {whose}.{cut}"
        return replace(reply, message=message, changes={action: [] for action in reply.changes})

    def _define(self, phrase: str) -> Reply:
        """If the last answer used the phrase, it is given again in the new sense."""
        turns = self._memory.turns
        if turns and any(t.evidence.words.lower() == phrase for t in turns[-1].state.roles):
            return self._answer(self._link(f"{phrase} instead"), None, self._memory.chosen)
        return Reply(
            "chat", f'From now on I read "{phrase}" so. To keep it, say: save it to the glossary.'
        )

    def _save_metric(self, text: str) -> Reply:
        metrics = self._memory.metrics
        if not metrics:
            return Reply("chat", "Define a metric first, as in: margin is price minus cost.")
        phrase, figure = next((m for m in metrics if m[0] in text.lower()), metrics[0])
        path = save_metric(phrase, figure, self._interpreter.knowledge)
        return Reply("chat", f'Saved "{phrase}" in {path.name}.')

    def _respond(self, text: str) -> Reply:
        announce("Reading the question")
        links, memory = self._link(text), self._memory
        labels = [option.label for option in memory.options]
        pick = read_pick(links, labels, memory.asked_back) if labels else None
        if command := None if pick else COMMANDS.get(links.question.folded(0, len(text))):
            return self._obey(command)
        if memory.turns and asks_for_detail(links.question):
            result = self._last_answer().result
            return self._detail(row_named(links.question, result.rows if result else []))
        defined = read_definitions(links, self._interpreter.knowledge, memory.metrics)
        self._memory = memory = replace(memory, metrics=(*defined.new, *memory.metrics))
        if _SAVING.search(text):
            return self._save_metric(text)
        if defined.new and not has_content(defined.links):
            return self._define(defined.new[0][0])
        if not pick:
            return self._answer(links, memory.unsettled, memory.chosen)
        if not 0 <= pick.index < len(labels):
            raise InputError(f"Choose a number from 1 to {len(labels)}, or ask something else.")
        chosen = memory.options[pick.index]
        if has_content(rest := self._link(pick.rest)):
            return self._answer(rest, chosen.candidate.turn, chosen.preferences, adds=True)
        return self._choose(chosen)

    def _choose(self, chosen: Alternative) -> Reply:
        """Its only rivals are the options beside it."""
        others = tuple(option for option in self._memory.options if option is not chosen)
        return self._accept(replace(chosen.candidate, selection=None), chosen.preferences, others)

    def _answer(
        self, message: Links, unsettled: Turn | None, chosen: Preferences, adds: bool = False
    ) -> Reply:
        links, history, restates = self._last_step(message, chosen)
        if unsettled and (adds or restates or links.is_fragment):
            history, restates = [*history, unsettled], True
        elif unsettled and links.cues("pronoun", "possessive"):
            history = [*history, unsettled]
        knowledge = self._interpreter.knowledge
        intent = classify(links, has_history=bool(history))
        if intent in ("chat", "unrelated") and self._interpreter.steers(links, history, chosen):
            intent = "question"
        if intent == "write":
            return Reply("refused", "I only read data, and never change it. Ask about it instead.")
        if about := answer_about(links, knowledge):
            return self._suggest("chat", about, gather(links, knowledge, Dependency(Relation.NEW)))
        if intent == "chat":
            return Reply("chat", small_talk(links, knowledge))
        found = self._understand(links, history, restates, chosen)
        evidence = found.evidence
        is_remark = links.is_fragment and "?" not in message.question.text
        if evidence.dependency.base and is_idle(evidence) and is_remark:
            return Reply("chat", small_talk(links, knowledge))
        if found.missing:
            return self._decline(found.missing, evidence)
        if evidence.analysis and evidence.analysis.unread:
            return self._suggest("unanswerable", say_unread(evidence.analysis.unread), evidence)
        if (intent == "unrelated" and not evidence.analysis) or not evidence.subject:
            reason = f"Nothing here matches those words. {overview(knowledge)}"
            return self._suggest("unanswerable", reason, evidence)
        try:
            return self._settle(evidence, chosen)
        except NoJoinError as error:
            return self._suggest("unanswerable", str(error), evidence)

    def _settle(self, evidence: Evidence, chosen: Preferences) -> Reply:
        """What will be asked back anyway is not put to the model first."""
        announce("Building and running the query")
        may_ask = self._clarify and not confirmed_plan(evidence, self._confirmed())
        best = self._solver.likeliest(evidence, len(self._memory.turns)) if may_ask else None
        sound = best if best and not best.faults and not left_out(best) else None
        doubt = sound and find_doubt(sound, self._solver, chosen)
        if not best or not doubt:
            best = self._solve(evidence, best)
            if gaps := left_out(best):
                return self._decline(gaps, evidence)
            is_another = may_ask and not (sound and sound.sql == best.sql)
            doubt = find_doubt(best, self._solver, chosen) if is_another else None
        if doubt:
            return self._offer("clarify", doubt.question, doubt.alternatives, best.turn)
        return self._accept(best, chosen)

    def _last_step(self, links: Links, chosen: Preferences) -> tuple[Links, list[Turn], bool]:
        """The step to answer. Those before it in the same message only serve as its history."""
        text = links.question.text
        first, *others = (
            (links if step.text == text else self._link(step.text), step.restates)
            for step in steps_of(text)
        )
        *before, (last, corrects) = [first, *(step for step in others if has_content(step[0]))]
        history, settled = list(self._memory.turns), not before
        for step, restates in before:
            evidence = self._understand(step, history, restates and settled, chosen).evidence
            with suppress(NoJoinError, StateError, QueryError):
                history.append(self._solve(evidence).turn)
                settled = True
        return last, history, corrects and settled

    def _obey(self, command: str) -> Reply:
        memory = self._memory
        if memory.options and command in ("undo", "reject"):
            self._memory = replace(memory, options=(), unsettled=None)
            return Reply("chat", "All right. Ask it in other words, or ask something else.")
        if not memory.turns:
            return Reply("chat", "There is no answer yet. Ask a question first.")
        if command == "why":
            return Reply("chat", explain(memory.turns[-1]))
        if command == "confirm":
            saved = self.confirm()
            return Reply("chat", "Saved as an example for this database." if saved else "Good.")
        if command == "reject":
            return self._reject()
        self.undo()
        if not (turns := self._memory.turns):
            return Reply("chat", "Undone. We start afresh.")
        return Reply("chat", f"Undone. We are back at: {describe(turns[-1].state.query)}")

    def _reject(self) -> Reply:
        memory = self._memory
        rejected, others = memory.turns[-1], memory.passed_over
        if (last := memory.last) and not others:
            others = tuple(each for each in self._readings(last) if each.candidate.sql != last.sql)
        self.undo()
        if others:
            return self._offer("clarify", "Do you mean one of these instead?", others, rejected)
        return self._offer("chat", "I have dropped that answer. Say what you meant.", (), rejected)

    def _readings(self, last: Candidate) -> tuple[Alternative, ...]:
        doubt = find_doubt(last, self._solver, self._memory.chosen, every=True)
        return doubt.alternatives if doubt else ()

    def _accept(
        self, candidate: Candidate, chosen: Preferences, others: tuple[Alternative, ...] = ()
    ) -> Reply:
        memory = self._memory
        if self._approve:
            if not self._approve(self._source.native_query(candidate.sql)[1]):
                return Reply("chat", "The query was not run.", candidate.sql)
            candidate = self._solver.release(candidate)
        else:
            candidate = candidate if candidate.result else self._solver.release(candidate)
            announce("Checking the answer")
            candidate = with_empty_periods(candidate, self._solver, self._source)
        if candidate.result:
            candidate = replace(
                candidate, turn=with_headings(candidate.turn, candidate.result.columns)
            )
        self._notes = all_notes(candidate, memory.turns, self._source, may_probe=not self._approve)
        reply = answer(candidate, memory.turns, self._notes)
        self._memory = replace(
            memory.after(candidate.turn, chosen), last=candidate, passed_over=others
        )
        return reply

    def _decline(self, gaps: list[Gap], evidence: Evidence) -> Reply:
        return self._suggest("unanswerable", say_missing(gaps, evidence), evidence, gaps)

    def _suggest(
        self, kind: ReplyKind, message: str, evidence: Evidence, gaps: Sequence[Gap] = ()
    ) -> Reply:
        memory = self._memory
        nearest = nearest_questions(gaps, evidence, self._solver, memory.chosen, len(memory.turns))
        # After "how heavy is the Roadster?" is declined, "its price" still means the Roadster's.
        rest = without(gaps, evidence)
        names_rows = bool(gaps) and any(choice.required for choice in rest.of(Clause.FILTER))
        about = self._solver.likeliest(rest, len(memory.turns)) if names_rows else None
        return self._offer(kind, message, nearest, about.turn if about else None)

    def _offer(
        self, kind: ReplyKind, message: str, options: Sequence[Alternative], unsettled: Turn | None
    ) -> Reply:
        self._memory = replace(
            self._memory, options=tuple(options), asked_back=kind == "clarify", unsettled=unsettled
        )
        return offer(kind, message, options)

    def _link(self, text: str) -> Links:
        return self._interpreter.linker.link(text, self._today or date.today())

    def _understand(
        self, links: Links, history: list[Turn], restates: bool, chosen: Preferences
    ) -> Understanding:
        today = self._today or date.today()
        return self._interpreter.understand(links, today, history, restates, chosen)

    def _solve(self, evidence: Evidence, tried: Candidate | None = None) -> Candidate:
        return self._solver.solve(evidence, len(self._memory.turns), self._confirmed(), tried)

    def _confirmed(self) -> list[Example]:
        return self._examples.recent() if self._examples else []


def assume_answered(conversation: Conversation, question: str, sql: str) -> None:
    """Put a turn into the history without running it, as a measurement with gold history does."""
    memory = conversation._memory
    turn = turn_of_sql(sql, question, len(memory.turns), conversation._interpreter.knowledge)
    conversation._memory = memory.after(turn, memory.chosen)


def checked(question: str) -> str:
    if len(question) > MAX_QUESTION_LENGTH:
        raise InputError(
            f"The question is longer than {MAX_QUESTION_LENGTH:,} characters. Shorten it."
        )
    text = " ".join("".join(c if c.isprintable() else " " for c in question).split())
    text = _PERCENT_SIGN.sub(" percent", text).strip()
    if not any(map(str.isalnum, text)):
        raise InputError("The question is empty. Type what you would like to know.")
    return text
