"""Asks the model, checks what it wrote, and tries again within the turn's budget."""

from collections.abc import Callable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass, replace
from typing import Self

from rosesql.errors import (
    DeadlineError,
    InexpressibleError,
    QueryError,
    RoseSQLError,
    StateError,
    UnfinishedError,
)
from rosesql.linking.mentions import Cue, Loose, Mention, Name, Text
from rosesql.models.base import Model, Request
from rosesql.models.profiles import Profile, profile_for
from rosesql.models.replies import extract_sql
from rosesql.reading.draft import DraftLifter
from rosesql.reading.handles import Handles
from rosesql.reading.prompt import FIXED_MESSAGES, Prompt, build_prompt
from rosesql.reading.trajectory import Example, confirmed_plan, worked_step
from rosesql.rules.composing.assemble import assemble
from rosesql.rules.composing.selection import Selection, is_within, reselect, select
from rosesql.rules.evidence import Evidence
from rosesql.rules.evidence.units import is_only_a_unit
from rosesql.rules.grammar import START, Grammar
from rosesql.sources.base import Result, Source
from rosesql.state.tree import first_block
from rosesql.turns.history import Plan, Turn
from rosesql.turns.settings import Settings
from rosesql.verifying.checks import check_blocks
from rosesql.verifying.checks.lost_filter import lost_filter
from rosesql.verifying.checks.problem import Problem
from rosesql.verifying.finish import finish
from rosesql.verifying.grounding import ground, mentions_without_role, roles_without_evidence
from rosesql.verifying.joins import NoJoinError

_FREE_TOKENS = 320


@dataclass(frozen=True)
class Candidate:
    turn: Turn
    sql: str
    result: Result | None
    """None while the query waits for approval, or if the source cannot express it."""
    problems: list[Problem]
    unplaced: list[Mention]
    """Mentions that have no role."""
    evidence: Evidence
    selection: Selection | None = None
    """Which option each choice took, unless the model wrote freely."""

    @property
    def faults(self) -> list[str]:
        serious = [mention for mention in self.unplaced if _must_have_a_role(mention)]
        ignored = [f'It ignores "{mention.text}".' for mention in serious]
        return [*(problem.message for problem in self.problems), *ignored]


class Solver:
    def __init__(
        self,
        source: Source,
        model: Callable[[], Model],
        handles: Handles,
        settings: Settings,
        max_rows: int,
    ) -> None:
        self._source = source
        self._model = model
        self._handles = handles
        self._settings = settings
        self._max_rows = max_rows
        self._holds_back = False

    def holding_back(self) -> Self:
        """A solver that runs no query until it is released."""
        other = copy(self)
        other._holds_back = True
        return other

    def release(self, candidate: Candidate) -> Candidate:
        return replace(candidate, result=self._source.run(candidate.sql, self._max_rows))

    @property
    def _profile(self) -> Profile:
        return profile_for(self._model().name)

    def given(self, turn: Turn, evidence: Evidence) -> Candidate:
        """A state that is its own evidence, and so is neither checked nor mended."""
        sql = self._source.compile(turn.state.query, evidence.knowledge.catalog)
        return self._executed(Candidate(turn, sql, None, [], [], evidence))

    def likeliest(self, evidence: Evidence, number: int) -> Candidate | None:
        """With the first option of each choice, and no model. None if that does not run."""
        return self._try(select(evidence, None), evidence, number)

    def settle(self, evidence: Evidence, like: Candidate) -> Candidate | None:
        """Another reading, which keeps the choices of `like` wherever they still apply."""
        return self._try(reselect(evidence, like.selection), evidence, like.turn.number)

    def run(self, plan: Plan, evidence: Evidence, number: int) -> Candidate | None:
        try:
            return self._verify(plan, self._prompt(evidence, False, ()), evidence, number)
        except (StateError, QueryError, NoJoinError, DeadlineError):
            return None

    def _try(self, selection: Selection, evidence: Evidence, number: int) -> Candidate | None:
        plan = assemble(evidence, selection)
        candidate = self.run(plan, evidence, number) if first_block(plan.query).shown else None
        return candidate and replace(candidate, selection=selection)

    def solve(
        self,
        evidence: Evidence,
        number: int,
        examples: Sequence[Example] = (),
        tried: Candidate | None = None,
    ) -> Candidate:
        """The first candidate with no fault, or else the one with the fewest.

        `tried` has run already, and is not run again.
        """
        known = confirmed_plan(evidence, examples)
        if known and (candidate := self.run(known, replace(evidence, choices=()), number)):
            return replace(candidate, unplaced=[], problems=[])
        if evidence.analysis and self._settings.decoding != "free":
            return tried or self._first_reading(evidence, number)
        candidates: list[Candidate] = []
        failure: RoseSQLError | None = None
        correction: tuple[str, list[str]] | None = None
        for free in self._ways(evidence):
            prompt, reply = self._prompt(evidence, free, examples), ""
            try:
                if free:
                    reply = self._write_freely(prompt, correction)
                    plan, selection = self._adopt(reply, evidence), None
                else:
                    plan, selection = self._choose(prompt, evidence)
                if tried and tried.turn.plan == plan:
                    candidate = tried
                else:
                    candidate = self._verify(plan, prompt, evidence, number)
                candidates.append(replace(candidate, selection=selection))
                faults = candidates[-1].faults
            except (StateError, QueryError, NoJoinError, UnfinishedError) as error:
                if isinstance(error, NoJoinError) and not free and not candidates:
                    raise  # A model that wrote freely could only invent the link.
                failure, faults = failure or error, [str(error)]
            if not faults:
                break
            correction = (reply, faults) if reply else correction
        if failure and not candidates:
            raise failure
        return min(candidates, key=lambda candidate: len(candidate.faults))

    def _first_reading(self, evidence: Evidence, number: int) -> Candidate:
        selection = select(evidence, None)
        plan, prompt = assemble(evidence, selection), self._prompt(evidence, False, ())
        return replace(self._verify(plan, prompt, evidence, number), selection=selection)

    def _ways(self, evidence: Evidence) -> Iterator[bool]:
        """For each attempt, whether the model writes freely. No model is loaded until needed."""
        settings = self._settings
        if settings.decoding == "auto" and settings.effort != "high" and self._is_settled(evidence):
            yield from [False, True][: settings.attempts]
        else:
            yield from self._ways_with_a_model(evidence)

    def _is_settled(self, evidence: Evidence) -> bool:
        """Every content word has a role, none by a guess, and only one state is left."""
        dependency = evidence.dependency
        return not (
            (dependency.base and not dependency.block)
            or any(not isinstance(m, Cue | Name) for m in evidence.unused)
            or _needs_a_computation(evidence)
            or any(choice.assumed for choice in evidence.choices)
            or Grammar(evidence, self._handles).leaves_a_choice
        )

    def _ways_with_a_model(self, evidence: Evidence) -> list[bool]:
        decoding, attempts = self._settings.decoding, self._settings.attempts
        if decoding == "constrained":
            return [False]
        beyond_editing = evidence.dependency.base and not evidence.dependency.block
        if decoding == "free" or beyond_editing:
            return [True] * attempts
        if writes_freely_first(self._model(), self._settings) or _needs_a_computation(evidence):
            return [True, True, False] if attempts > 2 else [True, False][:attempts]
        return [False, True, True][:attempts]

    def _prompt(self, evidence: Evidence, free: bool, examples: Sequence[Example]) -> Prompt:
        guided = self._settings.uses("trajectories")
        step = worked_step(evidence, examples, self._handles, free) if guided else ""
        # After an attempt under the grammar, its order of tables has been read already.
        schema_first = free and writes_freely_first(self._model(), self._settings)
        return build_prompt(evidence, self._handles, free, step, schema_first)

    def _choose(self, prompt: Prompt, evidence: Evidence) -> tuple[Plan, Selection | None]:
        """Under the grammar. Where the evidence leaves no choice, the model is not asked."""
        grammar, block = Grammar(evidence, self._handles), None
        if grammar.leaves_a_choice:
            reply = self._complete(Request(prompt.messages, START, grammar.gbnf()))
            sql = extract_sql(grammar.finish(reply))
            lifter = DraftLifter(evidence.knowledge, self._handles, evidence.tables, grammar.bare)
            block = Plan(lifter.lift(sql)).block
            if not block or not is_within(evidence, block):
                return self._adopt(sql, evidence), None
        selection = select(evidence, block)
        return assemble(evidence, selection), selection

    def _write_freely(self, prompt: Prompt, correction: tuple[str, list[str]] | None) -> str:
        messages = prompt.corrected(*correction) if correction else prompt.messages
        # A started reply keeps a small model from chatting, but would deny a strong one WITH.
        start = START if self._profile.decoding == "constrained" else ""
        return extract_sql(self._complete(Request(messages, start, None, _FREE_TOKENS)))

    def _complete(self, request: Request) -> str:
        thinking = self._settings.thinking_tokens if self._profile.can_think else 0
        whole = replace(request, thinking_tokens=thinking, fixed_messages=FIXED_MESSAGES)
        return self._model().complete(whole)

    def _adopt(self, sql: str, evidence: Evidence) -> Plan:
        query = DraftLifter(evidence.knowledge, self._handles, evidence.tables, {}).lift(sql)
        mends = self._settings.uses("checks") and self._settings.uses("repair")
        lost = lost_filter(query, evidence) if mends else None
        return Plan(lost.mended if lost and lost.mended else query)

    def _verify(self, plan: Plan, prompt: Prompt, evidence: Evidence, number: int) -> Candidate:
        query, problems = finish(plan.query, evidence), list[Problem]()
        if checks := self._settings.uses("checks"):
            query, problems = check_blocks(query, evidence, self._settings.uses("repair"))
        state = ground(query, evidence, number)
        problems += roles_without_evidence(state) if checks else []
        sql = self._source.compile(query, evidence.knowledge.catalog)
        turn = Turn(
            number, evidence.links.question.text, plan, state, prompt.tables, prompt.context
        )
        unplaced = mentions_without_role(state, evidence) if checks else []
        return self._executed(Candidate(turn, sql, None, problems, unplaced, evidence))

    def _executed(self, candidate: Candidate) -> Candidate:
        """What the source cannot express is no fault of the reading, so no other is tried."""
        try:
            return candidate if self._holds_back else self.release(candidate)
        except InexpressibleError:
            return candidate


def writes_freely_first(model: Model, settings: Settings) -> bool:
    if settings.decoding != "auto":
        return settings.decoding == "free"
    return profile_for(model.name).decoding == "free" or not model.takes_grammar


def _needs_a_computation(evidence: Evidence) -> bool:
    cues = (cue for cue in evidence.links.cues("compute") if cue in evidence.unused)
    return any(not is_only_a_unit(cue, evidence.links) for cue in cues)


def _must_have_a_role(mention: Mention) -> bool:
    """Other words are only reported, since most are verbs that the schema has no name for."""
    if isinstance(mention, Text):
        return mention.certain and (not mention.places or mention.text != mention.text.lower())
    return not isinstance(mention, Loose | Name)
