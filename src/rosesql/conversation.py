"""One conversation. `_answer` is the method, from top to bottom."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import date

from rosesql.errors import InputError, QueryError, RoseSQLError, StateError
from rosesql.indexing import Knowledge
from rosesql.reasoning.composing.joins import NoJoinError
from rosesql.reasoning.dependency import Dependency, analyse, restate
from rosesql.reasoning.diagnosis import explain_empty, is_empty
from rosesql.reasoning.evidence import gather
from rosesql.reasoning.exchange import steps_of
from rosesql.reasoning.history import Turn
from rosesql.reasoning.intent import classify
from rosesql.reasoning.linking import Linker
from rosesql.reasoning.linking.links import Links
from rosesql.reasoning.linking.mentions import Cue, Loose
from rosesql.reasoning.notes import notes_on
from rosesql.reasoning.settings import Settings
from rosesql.reasoning.solver import Candidate, Solver
from rosesql.reply import Reply
from rosesql.sources.base import Source
from rosesql.state.describe import describe, describe_role, listing
from rosesql.state.edits import edits
from rosesql.state.query import Query
from rosesql.state.roles import to_json

MAX_QUESTION_LENGTH = 2_000
_TABLES_NAMED = 8


class Conversation:
    """Get one from `Database.conversation()`."""

    def __init__(
        self,
        source: Source,
        knowledge: Knowledge,
        linker: Linker,
        solver: Callable[[], Solver],
        settings: Settings,
        today: date | None,
    ) -> None:
        self._source = source
        self._knowledge = knowledge
        self._linker = linker
        self._solver = solver
        self._settings = settings
        self._today = today
        self._turns: list[Turn] = []

    def ask(self, question: str) -> Reply:
        """Only an answer changes the conversation. A failure is a reply of kind `error`."""
        began = time.perf_counter()
        try:
            reply = self._answer(_checked(question))
        except NoJoinError as error:
            reply = Reply("unanswerable", str(error))
        except (StateError, QueryError) as error:
            reply = Reply("error", f"I found no query that runs, so please rephrase. {error}")
        except RoseSQLError as error:
            reply = Reply("error", str(error))
        return replace(reply, seconds=round(time.perf_counter() - began, 3))

    def undo(self) -> bool:
        """Forget the last answered turn. False if there is none."""
        had_turns = bool(self._turns)
        del self._turns[-1:]
        return had_turns

    def _answer(self, question: str) -> Reply:
        *before, last = self._steps(question)
        history = list(self._turns)
        for links, restates in before:
            with suppress(NoJoinError, StateError, QueryError):
                history.append(self._solve(links, restates, history)[0].turn)
        links, restates = last
        match classify(links, has_history=bool(history)):
            case "write":
                return Reply(
                    "refused", "I only read data, and never change it. Ask about it instead."
                )
            case "chat":
                return Reply("chat", f"Ask me anything about {self._topics()}.")
            case "unrelated":
                message = f"Nothing here matches those words. This database holds {self._topics()}."
                return Reply("unanswerable", message)
        candidate, dependency = self._solve(links, restates, history)
        earlier = dependency.turn.state.query if dependency.turn else None
        reply = self._reply(candidate, earlier)
        self._turns.append(candidate.turn)
        return reply

    def _steps(self, question: str) -> list[tuple[Links, bool]]:
        today = self._today or date.today()
        steps = [(self._linker.link(s.text, today), s.restates) for s in steps_of(question)]
        kept = [
            s
            for s in steps[1:]
            if any(
                not isinstance(m, Loose)
                and not (isinstance(m, Cue) and m.means("pleasantry", "pointer", "pronoun", "not"))
                for m in s[0].mentions
            )
        ]
        return steps[:1] + kept

    def _solve(
        self, links: Links, restates: bool, history: list[Turn]
    ) -> tuple[Candidate, Dependency]:
        if restates and len(history) > len(self._turns):
            dependency = restate(links, history)
        else:
            dependency = analyse(links, history, self._settings.uses("dependency"))
        evidence = gather(links, self._knowledge, dependency)
        return self._solver().solve(evidence, len(self._turns)), dependency

    def _reply(self, candidate: Candidate, earlier: Query | None) -> Reply:
        state, result = candidate.turn.state, candidate.result
        sentences = [describe(state.query), *notes_on(candidate)]
        if is_empty(state.query, result) and (cause := explain_empty(state.query, self._source)):
            sentences.append(cause)
        if result.truncated:
            sentences.append(f"The result was cut after {len(result.rows):,} rows.")
        return Reply(
            "answer",
            " ".join(sentences),
            candidate.sql,
            result.columns,
            result.rows,
            result.truncated,
            state=to_json(state),
            changes=_changes(earlier, state.query),
        )

    def _topics(self) -> str:
        names = [table.name for table in self._knowledge.catalog.tables]
        return listing(names if len(names) <= _TABLES_NAMED else [*names[:_TABLES_NAMED], "more"])


def _checked(question: str) -> str:
    if len(question) > MAX_QUESTION_LENGTH:
        raise InputError(
            f"The question is longer than {MAX_QUESTION_LENGTH:,} characters. Shorten it."
        )
    text = " ".join("".join(c if c.isprintable() else " " for c in question).split())
    if not any(map(str.isalnum, text)):
        raise InputError("The question is empty. Type what you would like to know.")
    return text


def _changes(before: Query | None, after: Query) -> dict[str, list[str]]:
    changes: dict[str, list[str]] = {"kept": [], "added": [], "changed": [], "dropped": []}
    for edit in edits(before, after):
        old = [describe_role(edit.before, before)] if edit.before and before else []
        new = [describe_role(edit.after, after)] if edit.after else []
        changes[edit.action].append(" → ".join(new if edit.action == "kept" else old + new))
    return changes
