"""Compares what the readers propose, and settles whether to answer, ask or decline."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from rosesql.catalog.names import spoken
from rosesql.deciding.attempts import Attempt
from rosesql.deciding.confidence import is_complete, rated
from rosesql.deciding.options import (
    Alternative,
    differing,
    distinctive_parts,
    label_among,
    meaning_of,
    whole_label,
)
from rosesql.deciding.results import same_result
from rosesql.deciding.routes import other_routes
from rosesql.errors import ModelError
from rosesql.short_sql.lifter import MissingNameError
from rosesql.state.roles import Kind
from rosesql.turns.context import Context
from rosesql.turns.proposal import Proposal
from rosesql.verifying.verifier import Candidate, Verifier


@dataclass(frozen=True)
class Decision:
    candidate: Candidate | None = None
    """The answer, or with `question` the best guess at it."""
    question: str = ""
    """What to ask back."""
    options: tuple[Alternative, ...] = ()
    """The choices of that question, or the answer's rivals."""
    proposal: Proposal = field(default_factory=Proposal)
    """What to do where there is no candidate."""


def decide(
    own: Sequence[Attempt], others: Sequence[Attempt], context: Context, verifier: Verifier
) -> Decision:
    """`own` are the first reader's attempts. Another reader stands in only where they fail."""
    second = [attempt.best for attempt in others if attempt.best]
    stand_in = next((a for a in others if a.best and is_complete(a.best)), None)
    ran = [attempt for attempt in own if attempt.best]
    if not ran or own[-1].proposal.intent == "missing":
        if stand_in and stand_in.best and _only_lacks_a_name(own):
            return _asking(stand_in, context) or Decision(_unconfirmed(stand_in.best))
        return Decision(proposal=_why_not(own))
    chosen = min(ran, key=lambda attempt: len(attempt.findings))
    best = chosen.best
    assert best
    grave = [problem for problem in best.problems if problem.is_grave]
    if grave and stand_in and stand_in.best and len(chosen.candidates) == 1:
        return _asking(stand_in, context) or Decision(_unconfirmed(stand_in.best))
    best = rated(_narrowest(best, second), second)
    asked = _asking(chosen, context, others) or _left_open(best, others, context)
    if asked := asked or _asking_for_a_route(best, context, verifier):
        return asked if asked.options[1:] else replace(asked, question="", options=())
    rivals = [*second, *(attempt.best for attempt in ran if attempt.best)]
    sound = [each for each in rivals if not each.problems]
    options = differing(Alternative(whole_label(c), c, context.preferences) for c in (best, *sound))
    if grave:
        return Decision(best, f"{grave[0].message} Is this what you mean?", options)
    return Decision(best, options=options[1:])


def _only_lacks_a_name(own: Sequence[Attempt]) -> bool:
    """As against small talk, a request to write, or a model that wrote nonsense."""
    return all(
        a.proposal.intent in ("query", "missing") and not isinstance(a.fault, ModelError)
        for a in own
    )


def _why_not(own: Sequence[Attempt]) -> Proposal:
    if not own:
        return Proposal("missing")
    if own[-1].proposal.intent != "query":
        return own[-1].proposal
    fault = own[0].fault
    if isinstance(fault, MissingNameError):
        return Proposal("missing", words=spoken(fault.name))
    return Proposal(fault=fault)


def _unconfirmed(candidate: Candidate) -> Candidate:
    return replace(candidate, doubt="The model could not read this, so it is read word by word.")


def _narrowest(best: Candidate, others: Sequence[Candidate]) -> Candidate:
    """The same rows without columns that no word asks for."""
    shown = [trace for trace in best.turn.state.roles if trace.role is Kind.SHOWN]
    unasked = sum(trace.evidence.basis in ("key", "none") for trace in shown)
    for other in (o for o in others if o.result and not o.problems and same_result(best, o)):
        assert other.result
        if best.result and 0 < len(best.result.columns) - len(other.result.columns) <= unasked:
            return other
    return best


def _asking(attempt: Attempt, context: Context, others: Sequence[Attempt] = ()) -> Decision | None:
    if len(attempt.candidates) < 2:
        return None
    words = next(filter(None, (each.proposal.words for each in (attempt, *others))), "")
    return _choice(_alternatives(attempt, words, context), words, context)


def _left_open(best: Candidate, others: Sequence[Attempt], context: Context) -> Decision | None:
    """Another reader finds words unclear, and the best reading only guesses at them too."""
    for attempt in (each for each in others if len(each.candidates) > 1):
        words = attempt.proposal.words
        options = _alternatives(attempt, words, context)
        taken = [option for option in options if same_result(best, option.candidate)]
        traces = best.turn.state.roles
        is_a_guess = any(
            t.evidence.basis == "inference" and t.evidence.words == words for t in traces
        )
        if taken or is_a_guess:
            every = [best, *attempt.candidates.values()]
            own = taken[:1] or [Alternative(label_among(best, every), best, context.preferences)]
            return _choice([replace(own[0], candidate=best), *options], words, context)
    return None


def _alternatives(attempt: Attempt, words: str, context: Context) -> list[Alternative]:
    every, meanings = list(attempt.candidates.values()), attempt.proposal.meanings
    plans = [candidate.turn.plan.query for candidate in every]
    options = []
    for place, candidate in attempt.candidates.items():
        parts = distinctive_parts(candidate.turn.plan.query, plans)
        settled = meanings[place : place + 1] or [(words.lower(), meaning_of(p)) for p in parts[:1]]
        chosen = context.preferences.meaning(settled[0]) if settled else context.preferences
        options.append(Alternative(label_among(candidate, every), candidate, chosen))
    return options


def _choice(options: Sequence[Alternative], words: str, context: Context) -> Decision:
    """What has been chosen before is not asked again."""
    known = [meaning for _, meaning in context.preferences.meanings]
    again = [o for o in options if o.preferences.meanings and o.preferences.meanings[0][1] in known]
    options = differing(again if len(again) == 1 else options)
    first = options[0].candidate
    guess = replace(
        first,
        turn=replace(first.turn, confidence="low"),
        doubt=f'I took "{words or context.question}" to mean: {options[0].label}.',
    )
    question = f'What do you mean by "{words}"?' if words else "Which of these do you mean?"
    return Decision(guess, question, tuple(options))


def _asking_for_a_route(best: Candidate, context: Context, verifier: Verifier) -> Decision | None:
    routes = differing(other_routes(best, context, verifier))
    if len(routes) < 2:
        return None
    doubt = f"The tables are linked in more than one way, and I went {routes[0].label}."
    guess = replace(best, turn=replace(best.turn, confidence="low"), doubt=doubt)
    return Decision(guess, "Which link between the tables do you mean?", routes)
