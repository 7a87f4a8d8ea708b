"""Finds the readings of a question that are all sound and give different rows."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from msgspec.structs import replace as with_fields

from rosesql.catalog.names import spoken
from rosesql.deciding.attempts import Attempt
from rosesql.deciding.options import (
    Alternative,
    differing,
    distinctive_parts,
    label_among,
    meaning_of,
)
from rosesql.deciding.results import same_result
from rosesql.deciding.routes import other_routes
from rosesql.errors import DeadlineError, QueryError, StateError
from rosesql.linking.cues import is_vague
from rosesql.linking.links import Links
from rosesql.linking.mentions import Loose, Name
from rosesql.linking.names import STRONG
from rosesql.state.query import Block, Field, Node, Source, Star
from rosesql.state.roles import Kind
from rosesql.state.tree import find, first_block, rewrite
from rosesql.turns.context import Context
from rosesql.turns.history import Plan
from rosesql.verifying.verifier import Candidate, Verifier


@dataclass(frozen=True)
class Choice:
    question: str
    options: tuple[Alternative, ...]
    """The likeliest is first. Just one where the user has chosen before, or all give the same."""
    doubt: str
    """What to say where the first is taken without asking."""


def own_choice(attempt: Attempt, context: Context, others: Sequence[Attempt] = ()) -> Choice | None:
    if len(attempt.candidates) < 2:
        return None
    words = next(filter(None, (each.proposal.words for each in (attempt, *others))), "")
    return _choice(_alternatives(attempt, words, context), words, context)


def choice_left_open(best: Candidate, others: Sequence[Attempt], context: Context) -> Choice | None:
    """Another reader finds words unclear, and the best reading only guesses at them too."""
    traces = best.turn.state.roles
    # "Which is worst?" after a rate is about that rate.
    if best.base and any(
        t.role is Kind.ORDERED and t.evidence.basis == "earlier turn" for t in traces
    ):
        return None
    for attempt in (each for each in others if len(each.candidates) > 1):
        words = attempt.proposal.words
        options = _alternatives(attempt, words, context)
        taken = [option for option in options if same_result(best, option.candidate)]
        if best.problems:
            return _choice(options, words, context)
        if _is_measured_by(words, context.links):
            return None
        # "Country" may be the invoice's own, which is none of the other reader's options.
        rivals = {m for _, m in attempt.proposal.meanings if isinstance(m, Field)}
        if taken and rivals and rivals.isdisjoint(best.turn.fields):
            return None
        if taken or any(
            t.evidence.basis == "inference" and t.evidence.words == words for t in traces
        ):
            every = [best, *attempt.candidates.values()]
            own = taken[:1] or [Alternative(label_among(best, every), best, context.preferences)]
            choice = _choice([replace(own[0], candidate=best), *options], words, context)
            return choice if choice.options[1:] else None
    return None


def _is_measured_by(words: str, links: Links) -> bool:
    """ "Top 3 by dollars awarded" gives its measure, in words that only the model may know."""
    vague = (m for m in links.mentions if m.text == words and is_vague(m))
    return any(by.start > word.start for word in vague for by in links.cues("by"))


def choice_of_table(best: Candidate, context: Context, verifier: Verifier) -> Choice | None:
    """A sheet of records and its summary both have a revenue, and no word says which is meant."""
    catalog, plan = context.knowledge.catalog, best.turn.plan
    block, names = plan.block, context.links.all(Name)
    if best.base or not block or block.sources[1:] or any(name.tables for name in names):
        return None
    own, used = block.sources[0].name, {field.column for field in best.turn.fields}
    named = {c.table for name in names if name.score >= STRONG for c in name.columns}
    options = [Alternative(spoken(own), best, context.preferences)]
    for table in (t for t in catalog.stored if t.name in named - {own} and own in named):
        is_apart = context.knowledge.graph.distance(own, table.name) is None
        if is_apart and used <= {column.name for column in table.columns}:
            with suppress(StateError, QueryError, DeadlineError):
                rival = verifier.verify(Plan(_moved(block, own, table.name)), context)
                options.append(Alternative(spoken(table.name), rival, context.preferences))
    doubt = f"Several tables have these columns, and I took {spoken(own)}."
    kept = differing(options)
    return Choice("Which table do you mean?", kept, doubt) if kept[1:] else None


def _moved(block: Block, old: str, new: str) -> Block:
    def move(node: Node) -> Node:
        if isinstance(node, Field | Star) and node.source == old:
            return with_fields(node, source=new)
        return Source(new, new) if node == Source(old, old) else node

    return rewrite(block, move)


def lacks_a_measure(best: Candidate, context: Context) -> bool:
    """ "The best doctor", where no word, earlier answer or earlier choice says at what."""
    links = context.links
    is_said = links.cues("by", "count", "sum", "average", "money", "common") or any(
        not name.tables for name in links.all(Name)
    )
    ranking = [trace for trace in best.turn.state.roles if trace.role is Kind.ORDERED]
    order = first_block(best.turn.plan.query).order
    # Words that name no column may name a measure that is worked out, as "gross profit" does.
    is_worked_out = bool(links.all(Loose)) and len(set(find(Field, order))) > 1
    is_settled = context.preferences.meanings or (best.base and not links.all(Loose))
    return bool(
        ranking
        and any(map(is_vague, links.mentions))
        and not (is_said or is_worked_out or is_settled)
    )


def choice_of_route(best: Candidate, context: Context, verifier: Verifier) -> Choice | None:
    routes = differing(other_routes(best, context, verifier))
    if len(routes) < 2:
        return None
    doubt = f"The tables are linked in more than one way, and I went {routes[0].label}."
    return Choice("Which link between the tables do you mean?", routes, doubt)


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


def _choice(options: Sequence[Alternative], words: str, context: Context) -> Choice:
    """What has been chosen before is not asked again."""
    known = [meaning for _, meaning in context.preferences.meanings]
    again = [o for o in options if o.preferences.meanings and o.preferences.meanings[0][1] in known]
    options = differing(again if len(again) == 1 else options)
    question = f'What do you mean by "{words}"?' if words else "Which of these do you mean?"
    doubt = f'I took "{words or context.question}" to mean: {options[0].label}.'
    return Choice(question, options, doubt)
