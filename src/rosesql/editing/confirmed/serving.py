"""Answers from what was taught, where the question surely means the same."""

from dataclasses import replace

from msgspec.structs import replace as with_fields

from rosesql.editing.confirmed import Teaching, subject_of
from rosesql.editing.confirmed.swapping import is_same, swapped
from rosesql.editing.confirmed.wording import Slot, outline, slots
from rosesql.linking.words import Question
from rosesql.state.describe import listing
from rosesql.state.query import Query
from rosesql.state.roles import Evidence
from rosesql.turns.context import Context
from rosesql.turns.history import Example, Plan, Turn
from rosesql.turns.preferences import Preferences
from rosesql.verifying.checks.problem import Problem
from rosesql.verifying.finish import finish
from rosesql.verifying.grounding import ground
from rosesql.verifying.verifier import Candidate, Verifier


def served(context: Context, teaching: Teaching, verifier: Verifier) -> Candidate | None:
    """One that was taught for these very values comes first, and then the latest."""
    wording, base, earlier = outline(context.links), context.base, context.dependency.turn
    starts = [turn and turn.plan.query for turn in (base, earlier)]
    plain = {word for word in wording if word.isalpha()} - {"how", "many", "average"}
    found = []
    for example in reversed(context.confirmed):
        # An answer that was just given is no reason to take its question for a follow-up.
        is_again = base and base.asked and base.asked.question == example.question
        starts_alike = example.before in starts or (is_again and not example.before)
        # Linking is slow, so most are told apart by their words.
        if starts_alike and plain <= {word.folded for word in Question(example.question).words}:
            links = teaching.link(example.question, example.day or context.today)
            if outline(links) == wording and not teaching.fault(example, links):
                found.append((example, [*zip(slots(links), slots(context.links), strict=True)]))
    for example, pairs in sorted(found, key=lambda each: len(_changes(each[1]))):
        queries = (example.plan.query, example.state or example.plan.query)
        plan, state = (swapped(query, pairs, example, context.today) for query in queries)
        if plan and state:
            state = state if example.state else finish(plan, context)
            candidate = _run(example, replace(example.plan, query=plan), state, context, verifier)
            note = Problem(_note(example, pairs), is_grave=False, is_a_fault=False)
            return replace(candidate, problems=(note,))
    return None


def with_remembered_choices(context: Context) -> Preferences:
    """The best employee says nothing of the best customer, so each keeps to its subject."""
    chosen, question = context.preferences, context.links.question
    said = f" {question.folded(0, len(question.words))} "
    for choice in (each.choice for each in reversed(context.confirmed) if each.choice):
        if choice.subject == subject_of(context.links):
            meanings = [(w, m) for w, m in choice.meanings if w and f" {w} " in said]
            new = [each for each in meanings if each[0] not in dict(chosen.meanings)]
            keys = chosen.avoided_keys or choice.avoided_keys
            chosen = replace(chosen, meanings=(*chosen.meanings, *new), avoided_keys=keys)
    return chosen


def _run(
    example: Example, plan: Plan, query: Query, context: Context, verifier: Verifier
) -> Candidate:
    """It runs as it was confirmed: no check may mend it."""
    base = context.dependency.turn if example.before else None
    state = ground(query, plan.query, base, context)
    roles = (
        with_fields(t, evidence=Evidence("sql")) if t.evidence.basis in ("none", "inference") else t
        for t in state.roles
    )
    state = with_fields(state, roles=tuple(roles))
    return verifier.given(Turn(context.number, context.question, plan, state, example.before), base)


def _changes(pairs: list[tuple[Slot, Slot]]) -> list[str]:
    moved = ((old.text, new.text) for old, new in pairs if not is_same(old, new))
    return [f"the dates of {new}" if old == new else f"{new} for {old}" for old, new in moved]


def _note(example: Example, pairs: list[tuple[Slot, Slot]]) -> str:
    whose = "the reading that you chose for" if example.choice else "the confirmed answer to"
    changes = f", with {listing(_changes(pairs))}" if _changes(pairs) else ""
    return f'This uses {whose} "{example.question}"{changes}.'
