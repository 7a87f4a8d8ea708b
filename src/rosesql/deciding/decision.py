"""Compares what the readers propose, and settles whether to answer, ask or decline."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from rosesql.catalog.names import singular, spoken, words
from rosesql.deciding.asking import (
    Choice,
    choice_left_open,
    choice_of_route,
    choice_of_table,
    lacks_a_measure,
    own_choice,
)
from rosesql.deciding.attempts import Attempt
from rosesql.deciding.confidence import doubted, is_complete, rated
from rosesql.deciding.options import Alternative, differing, whole_label
from rosesql.deciding.results import agree, same_result
from rosesql.errors import ModelError, QueryError, StateError
from rosesql.linking.mentions import Name, Text
from rosesql.short_sql.lifter import MissingNameError
from rosesql.state.operations import has_operations
from rosesql.state.query import Block
from rosesql.state.tree import aggregates, sources_used
from rosesql.turns.context import Context
from rosesql.turns.proposal import Proposal
from rosesql.verifying.verifier import Candidate, Verifier

_READ_BY_RULES = "The model could not read this, so it is read word by word."
_TWO_WAYS = "The question can be read in two ways, and the model was not sure of its own."
_NOTHING_TO_FOLLOW = "The question before this got no answer, so I read this one alone."
_LIKELIER_THAN_NOT = 0.5
_MOST_PASSED_OVER = 1
_NO_MEASURE = "The question does not say by what to measure."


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
    """`own` are the first reader's attempts. Another stands in where a check faults them."""
    if (stand_in := stands_in(own, others, context)) and stand_in.best:
        choice = own_choice(stand_in, context)
        return _asked(choice) if choice else Decision(doubted(stand_in.best, _READ_BY_RULES))
    # Against its own decline, the model needs a query with no fault.
    if own and own[0].proposal.intent == "missing":
        own = [a for a in own[1:] if a.best and not a.best.problems] or own[:1]
    ran = [attempt for attempt in own if attempt.best]
    if not ran or own[-1].proposal.intent == "missing":
        why_not = _why_not(own, context)
        sound = (a.best for a in others if a.best and not (a.best.problems or a.best.unused))
        if isinstance(why_not.fault, StateError | QueryError) and (other := next(sound, None)):
            return Decision(doubted(other, _READ_BY_RULES))
        return Decision(proposal=why_not)
    chosen = min(ran, key=_weakness)
    assert chosen.best
    second = [attempt.best for attempt in others if attempt.best]
    best = rated(_narrowest(chosen.best, second, context), _with_first_doubt(chosen, own), second)
    stand_in = _complete_among(others) or _no_worse_among(others, chosen, context)
    if stand_in and stand_in.best and _is_outdone(best, stand_in.best, chosen):
        rival = Alternative(whole_label(best), best, context.preferences)
        choice = own_choice(stand_in, context)
        return (
            _asked(choice) if choice else Decision(doubted(stand_in.best, _TWO_WAYS), "", (rival,))
        )
    choice = own_choice(chosen, context, others) or choice_of_table(best, context, verifier)
    choice = choice or choice_left_open(best, others, context)
    if choice := choice or choice_of_route(best, context, verifier):
        return _asked(choice)
    rivals = filter(is_complete, [*second, *(attempt.best for attempt in ran if attempt.best)])
    options = differing(
        Alternative(whole_label(c), c, context.preferences) for c in (best, *rivals)
    )
    if grave := next((problem for problem in best.problems if problem.is_grave), None):
        return Decision(best, f"{grave.message} Is this what you mean?", options)
    if chosen.proposal.is_vague or lacks_a_measure(best, context):
        return Decision(doubted(best, _NO_MEASURE), f"{_NO_MEASURE} Say, or take this:", options)
    return Decision(best, options=options[1:])


def after_no_answer(decision: Decision) -> Decision:
    """For words that go on from a question that got no answer."""
    if not decision.candidate or decision.candidate.turn.confidence != "high":
        return decision
    return replace(decision, candidate=doubted(decision.candidate, _NOTHING_TO_FOLLOW))


def stands_in(
    own: Sequence[Attempt], others: Sequence[Attempt], context: Context
) -> Attempt | None:
    """Nonsense is reported as it is, and to find that the data lacks something is no failure."""
    for attempt in own:
        fault = attempt.fault
        column = (
            fault.name if isinstance(fault, MissingNameError) and fault.kind == "column" else ""
        )
        is_a_gap = column and _is_said(column, context)
        is_firm = attempt.best and attempt.proposal.is_sure
        if is_a_gap or is_firm or isinstance(fault, ModelError) or not attempt.findings:
            return None
    return _complete_among(others)


def needs_no_more(own: Sequence[Attempt], others: Sequence[Attempt]) -> bool:
    """The model's reading has no fault. Another uses every word, and agrees or will replace it."""
    first, other = next(iter(own), None), _complete_among(others)
    if not (first and first.best and other and other.best) or first.findings:
        return False
    gives_way = not first.proposal.lacks_its_form and _is_outdone(first.best, other.best, first)
    return gives_way or agree(first.best, other.best)


def _is_said(name: str, context: Context) -> bool:
    return set(map(singular, words(name))) <= set(map(singular, words(context.question)))


def _weakness(attempt: Attempt) -> tuple[int, bool, bool, float]:
    proposal, best = attempt.proposal, attempt.best
    is_partial = bool(best and best.is_partial)
    return len(attempt.findings), proposal.lacks_its_form, is_partial, -(proposal.probability or 0)


def _complete_among(others: Sequence[Attempt]) -> Attempt | None:
    return next((each for each in others if each.best and is_complete(each.best)), None)


def _no_worse_among(others: Sequence[Attempt], own: Attempt, context: Context) -> Attempt | None:
    """A faulty or improbable query also gives way to a reading that passes over one word."""
    if not own.best or not (own.findings or own.proposal.is_unsure):
        return None
    sound = (a for a in others if a.best and not (a.best.problems or a.best.is_partial))
    values = {text.text for text in context.links.all(Text) if text.certain}
    whole = (a for a in sound if a.best and values.isdisjoint(a.best.unused))
    return next((a for a in whole if a.best and len(a.best.unused) <= _MOST_PASSED_OVER), None)


def _is_outdone(best: Candidate, other: Candidate, attempt: Attempt) -> bool:
    """Only where the model wavered: much, or a little and it passes over a name or adds a part."""
    probability = attempt.proposal.probability
    is_in_doubt = probability is not None and probability < _LIKELIER_THAN_NOT
    is_weak = (is_in_doubt and (best.is_partial or attempt.findings)) or attempt.proposal.is_unsure
    is_plain = len(attempt.candidates) == 1 and not has_operations(best.turn.plan.query)
    return bool(is_weak) and is_plain and not same_result(best, other)


def _with_first_doubt(chosen: Attempt, own: Sequence[Attempt]) -> Proposal:
    """A repair makes the model no surer than it was."""
    first = own[0].proposal
    return first if first.is_unsure or (first.wavers and first.lacks_its_form) else chosen.proposal


def _asked(choice: Choice) -> Decision:
    guess = doubted(choice.options[0].candidate, choice.doubt)
    return (
        Decision(guess, choice.question, choice.options) if choice.options[1:] else Decision(guess)
    )


def _why_not(own: Sequence[Attempt], context: Context) -> Proposal:
    if not own:
        return Proposal("missing")
    if own[-1].proposal.intent != "query":
        return own[-1].proposal
    fault = own[0].fault
    if isinstance(fault, MissingNameError):
        # A name that the question does not give is the model's own, and means nothing to a user.
        unknown = (loose.text for loose in context.links.unknown)
        is_said = _is_said(fault.name, context)
        if missing := spoken(fault.name) if is_said else next(unknown, ""):
            return Proposal("missing", words=missing)
    return Proposal(fault=fault)


def _narrowest(best: Candidate, others: Sequence[Candidate], context: Context) -> Candidate:
    """The same rows and the same ranking, without columns that no word asks for."""
    query = best.turn.state.query
    if not isinstance(query, Block):
        return best
    evidence = {trace.at: trace.evidence.basis for trace in best.turn.state.roles}
    ranks = [o.expression for o in query.order if query.limit == 1 or not aggregates(o)]
    # "Plans with their prices" asks for the plans too.
    head = next(iter(context.links.all(Name)), None)
    asked = {
        item
        for at, item in enumerate(query.shown)
        if (evidence[f"shown/{at}"] not in ("key", "none") and item.expression not in ranks)
        or (head and not at and not aggregates(item) and {*sources_used(item)} & {*head.tables})
    }
    for other in (other for other in others if other.result and not other.problems):
        theirs = other.turn.state.query
        is_narrower = isinstance(theirs, Block) and asked <= {*theirs.shown} < {*query.shown}
        if is_narrower and len(other.unused) <= len(best.unused) and same_result(best, other):
            return other
    return best
