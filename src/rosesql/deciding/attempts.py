"""Asks a reader, verifies what it proposes, and sends the findings back for a repair."""

from collections.abc import Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from rosesql.errors import DeadlineError, InexpressibleError, QueryError, RoseSQLError, StateError
from rosesql.linking.mentions import Text
from rosesql.state.query import Field
from rosesql.state.roles import roles
from rosesql.state.tree import find
from rosesql.turns.context import Context
from rosesql.turns.history import Plan
from rosesql.turns.proposal import Proposal, Reader, Rejection
from rosesql.verifying.joins import NoJoinError, with_sources
from rosesql.verifying.mentions import states
from rosesql.verifying.verifier import Candidate, Verifier

# A model that has run on like this does so again.
_RUNAWAY_CHARACTERS = 330


@dataclass(frozen=True)
class Attempt:
    proposal: Proposal
    candidates: dict[int, Candidate]
    """The plans that ran, by their place in the proposal."""
    fault: RoseSQLError | None

    @property
    def best(self) -> Candidate | None:
        return next(iter(self.candidates.values()), None)

    @property
    def findings(self) -> list[str]:
        """Where the reader offers a choice, the user will judge."""
        if not self.best:
            return [str(self.fault)] if self.fault else []
        faults = [problem.message for problem in self.best.problems if problem.is_a_fault]
        return [] if len(self.candidates) > 1 else faults

    @property
    def rejection(self) -> Rejection:
        problems = self.best.problems if self.best else ()
        needed = [problem.left_out for problem in problems if problem.left_out]
        return Rejection(self.proposal, self.findings, needed, None if self.best else self.fault)

    @property
    def is_worth_another(self) -> bool:
        proposal = self.proposal
        if isinstance(self.fault, DeadlineError) or len(self.candidates) > 1:
            return False
        if self.findings:
            return proposal.has_strayed or len(proposal.text) <= _RUNAWAY_CHARACTERS
        is_firm = proposal.is_sure and not (self.best and self.best.unused)
        has_a_rival = bool(self.best and proposal.rival) and not proposal.is_sure
        lacks_its_form = proposal.lacks_its_form and proposal.intent == "query" and not is_firm
        return has_a_rival or lacks_its_form or proposal.is_hasty


def attempts(
    reader: Reader, context: Context, verifier: Verifier, most: int, earlier: Sequence[Attempt] = ()
) -> list[Attempt]:
    made = list(earlier)
    while len(made) < most and (not made or made[-1].is_worth_another):
        proposal = reader.read(context, [each.rejection for each in made])
        if not proposal or any(proposal.text == each.proposal.text for each in made):
            break
        attempt = _verified(proposal, context, verifier)
        if made and _swaps_a_name(made[0], attempt, context):
            break
        made.append(attempt)
    return made


def without_inventions(last: Attempt, context: Context, verifier: Verifier) -> list[Attempt]:
    """Where a repair has left a condition that no word asks for, code takes it out."""
    if not last.findings or not last.best or not (block := last.best.turn.plan.block):
        return []
    state = last.best.turn.state
    traced = zip(roles(state.query), state.roles, strict=True)
    invented = {f for r, t in traced if t.evidence.basis == "none" for f in find(Field, r.element)}
    kept = tuple(c for c in block.filters if invented.isdisjoint(find(Field, c)))
    plan = Plan(with_sources(replace(block, filters=kept)))
    proposal = Proposal(plans=(plan,), probability=0)
    return [_verified(proposal, context, verifier)] if kept != block.filters else []


def _verified(proposal: Proposal, context: Context, verifier: Verifier) -> Attempt:
    candidates, fault = {}, proposal.fault
    for place, plan in enumerate(proposal.plans):
        try:
            candidates[place] = verifier.verify(plan, context, announces=bool(proposal.text))
        except InexpressibleError:
            raise  # That is no fault of the reading, so no other is tried.
        except (StateError, QueryError, NoJoinError, DeadlineError) as error:
            fault = fault or error
    return Attempt(proposal, candidates, fault)


def _swaps_a_name(first: Attempt, repair: Attempt, context: Context) -> bool:
    """Told that nobody has the name that was asked about, a small model picks one that is there."""
    if not first.best or not repair.best:
        return False
    before, after = first.best.turn.plan.query, repair.best.turn.plan.query
    unknown = (t for t in context.links.all(Text) if t.certain and not (t.exact and t.places))
    return any(states(text, before) and not states(text, after) for text in unknown)
