"""How far an answer can be believed, by signs that hold for any model."""

from collections.abc import Sequence
from dataclasses import replace

from rosesql.deciding.results import agree, same_result
from rosesql.state.describe import listing
from rosesql.state.operations import analyses_in
from rosesql.state.roles import Kind
from rosesql.turns.proposal import Proposal
from rosesql.verifying.analyses import word_for_analysis
from rosesql.verifying.grounding import described_traces
from rosesql.verifying.verifier import Candidate

_UNSURE = "The model was not sure how to read this."


def rated(best: Candidate, proposal: Proposal, others: Sequence[Candidate]) -> Candidate:
    """`others` are what the other readers made of the same words."""
    if doubt := _doubt(best, proposal, others):
        return doubted(best, doubt)
    return replace(best, turn=replace(best.turn, confidence="high"))


def doubted(candidate: Candidate, doubt: str) -> Candidate:
    return replace(candidate, turn=replace(candidate.turn, confidence="low"), doubt=doubt)


def is_complete(candidate: Candidate) -> bool:
    """No check found anything, each word has a role, and no role is a guess."""
    return not (candidate.problems or candidate.unused or _guesses(candidate))


def _doubt(best: Candidate, proposal: Proposal, others: Sequence[Candidate]) -> str:
    if best.problems:
        return best.problems[0].message
    if proposal.is_sure and best.has_room and not best.is_partial:
        return _inherited(best)
    if best.unused:
        words = listing((f'"{text}"' for text in dict.fromkeys(best.unused)), "or")
        return f"I may not have taken account of {words}."
    if guessed := _guesses(best, Kind.FILTERED):
        return guessed[0]
    if not (proposal.is_unsure and best.is_partial) and any(agree(best, o) for o in others):
        return _inherited(best)
    # The rules know no analysis, so they are no witness against one that was asked for.
    plan, before = best.turn.plan.query, best.turn.before
    is_kept = before and set(analyses_in(before)) & set(analyses_in(plan))
    others = () if is_kept or word_for_analysis(plan, best.turn.question) else others
    if any(is_complete(other) and not same_result(best, other) for other in others):
        return "The question can be read in another way, which gives other rows."
    return next(iter(_guesses(best)), _UNSURE if proposal.wavers else _inherited(best))


def _inherited(best: Candidate) -> str:
    """Readers that build on one earlier answer would agree on its fault too."""
    is_unsure = best.base and best.base.confidence == "low"
    return "This goes on from an answer that I was not sure of." if is_unsure else ""


def _guesses(candidate: Candidate, only: Kind | None = None) -> list[str]:
    return [
        f'I took "{trace.evidence.words}" to mean: {text.removeprefix("show ")}.'
        if trace.evidence.basis == "inference"
        else f"Nothing in the question asks for: {text}."
        for trace, text in described_traces(candidate.turn.state)
        if trace.evidence.basis in ("inference", "none") and only in (None, trace.role)
    ]
