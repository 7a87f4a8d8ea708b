"""Stage 3, hierarchical reasoning: the model writes the next role state, asks back, or declines.

It settles the roles, in short SQL. Code then works out the joins, the periods and the dialect.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from datetime import date
from functools import partial

from rosesql.errors import UnfinishedError
from rosesql.indexing import Knowledge
from rosesql.indexing.glossary import Subject
from rosesql.linking.mentions import Number, Period, Term, Text
from rosesql.models.base import Message, Model, Request, Scored
from rosesql.models.embedder import load_embedder
from rosesql.models.profiles import profile_for
from rosesql.reading import prompt
from rosesql.reading.hints import hints
from rosesql.reading.plain_names import PlainNames
from rosesql.reading.previous_state import PreviousState, previous_state
from rosesql.reading.replies import GRAMMAR, flat_grammar, proposal_of, writes_own_joins
from rosesql.reading.schema_text import SchemaText, tables_in_focus
from rosesql.reading.trajectory_search import TrajectorySearch
from rosesql.short_sql.handles import Handles
from rosesql.short_sql.vocabulary import Vocabulary, terms_of
from rosesql.state.query import Aggregate
from rosesql.state.tree import find, first_block
from rosesql.turns.context import Context, Dependency
from rosesql.turns.history import Turn
from rosesql.turns.proposal import Proposal, Rejected
from rosesql.turns.settings import Settings

_MOST_TOKENS = 240
_MOST_SPELLED_OUT = 2


class ModelReader:
    def __init__(
        self,
        knowledge: Knowledge,
        model: Callable[[], Model],
        search: TrajectorySearch,
        settings: Settings,
        place: str | None = None,
    ) -> None:
        """With the database's `place`, the model may keep what it has read of the schema."""
        self._place = place
        self._model = model
        self._search = search
        self._settings = settings
        self._handles = Handles(knowledge.catalog)
        self._schema = SchemaText(knowledge, self._handles)
        self._plain = PlainNames(knowledge, self._handles, place)

    def read(self, context: Context, rejected: Rejected = ()) -> Proposal:
        # An earlier query that the question does not follow may be what led the model astray.
        is_open = context.dependency.turn and not context.base
        if rejected and is_open and not rejected[-1][0].has_strayed:
            return self.read(replace(context, dependency=Dependency()), rejected[1:])
        dependency, uses = context.dependency, self._settings.uses
        previous = previous_state(dependency.turn, self._vocabulary(context))
        vocabulary = previous.vocabulary
        found = (
            self._search.find(context, vocabulary, load_embedder()) if uses("trajectories") else []
        )
        said = hints(context, vocabulary) if uses("linking") else []
        tables = self._plain_tables(context) if uses("linking") and uses("profile") else {}
        background = [
            prompt.database_text(self._schema.for_question(context), context.today),
            *prompt.plain_names_text({self._handles.table(t): r for (t, _), r in tables.items()}),
            *prompt.extra_names_text(vocabulary),
            *prompt.examples_text(found),
        ]
        question = prompt.question_text(context.question, dependency.follows, said)
        # Told of a fault in its own joins, a small model writes them again. So it starts anew.
        is_held = bool(rejected) and rejected[-1][0].has_strayed
        messages = prompt.messages_of(
            background, previous.sql, question, () if is_held else rejected
        )
        held_to = flat_grammar(_may_filter(context)) if is_held else None
        proposal = self._proposed(messages, previous, held_to)
        # A reply that copies an earlier one is likely, whatever it says.
        proposal = replace(proposal, probability=None) if rejected and not is_held else proposal
        # A small model answers where its own example asks back.
        should_ask = any(each.asks_back for each in found) and not said
        should_ask = should_ask and not _ranks_by_the_last_figure(proposal, dependency.turn)
        return replace(proposal, is_vague=should_ask and "EITHER" not in proposal.text)

    def _proposed(
        self, messages: tuple[Message, ...], previous: PreviousState, held_to: str | None
    ) -> Proposal:
        model = self._model()
        request = self._request(messages, model)
        can_be_held = bool(request.grammar) and not held_to
        try:
            reply = model.complete(replace(request, grammar=held_to) if held_to else request)
        except UnfinishedError as error:
            return Proposal(fault=error, has_strayed=can_be_held)
        # After thinking, a reply only copies what the thoughts arrived at.
        scores = reply.probabilities if isinstance(reply, Scored) else ()
        return replace(
            proposal_of(str(reply), previous),
            has_strayed=can_be_held and writes_own_joins(reply),
            probability=math.prod(scores) if scores and not request.thinking_tokens else None,
        )

    def plain_names(self, context: Context) -> dict[Subject, str]:
        """For the tables that the question touches most."""
        catalog, readings = context.knowledge.catalog, self._plain_tables(context)
        for table in tables_in_focus(context)[:_MOST_SPELLED_OUT]:
            readings |= self._plain.of_columns(catalog[table], partial(self._asked, context))
        return readings

    def _plain_tables(self, context: Context) -> dict[Subject, str]:
        catalog, ask = context.knowledge.catalog, partial(self._asked, context)
        if self._schema.whole:
            return self._plain.of_tables(catalog.stored, ask)
        focus = tables_in_focus(context)[:_MOST_SPELLED_OUT]
        return {k: v for t in focus for k, v in self._plain.of_tables([catalog[t]], ask).items()}

    def _asked(self, context: Context, text: str, grammar: str) -> str:
        """After the schema, so that the runtime keeps what it has read of that."""
        schema = prompt.database_text(self._schema.for_question(context), context.today)
        model = self._model()
        request = self._request(prompt.messages_of([schema], "", [text]), model)
        return model.complete(replace(request, grammar=grammar if model.takes_grammar else None))

    def opening(self, today: date, model: Model) -> Request:
        """How the next prompt will begin, whatever the question."""
        lines = [prompt.database_text(self._schema.whole, today)] if self._schema.whole else []
        return self._request(prompt.messages_of(lines, "", ()), model)

    def _request(self, messages: tuple[Message, ...], model: Model) -> Request:
        profile, settings = profile_for(model.name), self._settings
        decoding = profile.decoding if settings.decoding == "auto" else settings.decoding
        place, whole = self._place, self._schema.whole
        return Request(
            messages,
            grammar=GRAMMAR if decoding == "constrained" and model.takes_grammar else None,
            max_tokens=_MOST_TOKENS,
            thinking_tokens=settings.thinking_tokens if profile.can_think else 0,
            fixed_messages=len(prompt.fixed_prefix()),
            schema=(place, prompt.schema_front(whole)) if place and whole else None,
        )

    def _vocabulary(self, context: Context) -> Vocabulary:
        knowledge = context.knowledge
        glossary, own = knowledge.glossary, reversed(context.preferences.metrics)
        terms = terms_of([*glossary.terms.items(), *own], self._handles)
        focus = tables_in_focus(context)
        return Vocabulary(
            knowledge.catalog, knowledge.graph, self._handles, context.today, terms, focus
        )


def _may_filter(context: Context) -> bool:
    links = context.links
    gives_a_value = any(isinstance(m, Text | Number | Period | Term) for m in links.mentions)
    return gives_a_value or bool(context.base or links.cues("not", "above", "below"))


def _ranks_by_the_last_figure(proposal: Proposal, last: Turn | None) -> bool:
    """After a length of time, "the slowest" needs no other measure."""
    figures = find(Aggregate, first_block(last.plan.query).shown) if last else []
    ranks = (find(Aggregate, first_block(plan.query).order) for plan in proposal.plans)
    return any(figure in figures for each in ranks for figure in each if figure.function != "count")
