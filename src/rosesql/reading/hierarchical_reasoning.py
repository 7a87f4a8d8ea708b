"""Stage 3, hierarchical reasoning: the model writes the next role state, asks back, or declines.

It settles the roles, in short SQL. Code then works out the joins, the periods and the dialect.
"""

from collections.abc import Callable
from dataclasses import replace
from datetime import date

from rosesql.errors import UnfinishedError
from rosesql.indexing import Knowledge
from rosesql.models.base import Message, Model, Request
from rosesql.models.embedder import load_embedder
from rosesql.models.profiles import profile_for
from rosesql.reading import prompt
from rosesql.reading.hints import hints
from rosesql.reading.previous_state import previous_state
from rosesql.reading.replies import GRAMMAR, proposal_of
from rosesql.reading.schema_text import SchemaText, tables_in_focus
from rosesql.reading.trajectory_search import TrajectorySearch
from rosesql.short_sql.handles import Handles
from rosesql.short_sql.vocabulary import Vocabulary, terms_of
from rosesql.turns.context import Context, Dependency
from rosesql.turns.proposal import Proposal, Rejected
from rosesql.turns.settings import Settings

_MOST_TOKENS = 240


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

    def read(self, context: Context, rejected: Rejected = ()) -> Proposal:
        # An earlier query that the question does not follow may be what led the model astray.
        if rejected and context.dependency.turn and not context.base:
            return self.read(replace(context, dependency=Dependency()), rejected[1:])
        dependency, uses = context.dependency, self._settings.uses
        previous = previous_state(dependency.turn, self._vocabulary(context))
        vocabulary = previous.vocabulary
        found = (
            self._search.find(context, vocabulary, load_embedder()) if uses("trajectories") else []
        )
        said = hints(context, vocabulary) if uses("linking") else []
        background = [
            prompt.database_text(self._schema.for_question(context), context.today),
            *prompt.extra_names_text(vocabulary),
            *prompt.examples_text(found),
        ]
        question = prompt.question_text(context.question, dependency.follows, said)
        messages = prompt.messages_of(background, previous.sql, question, rejected)
        model = self._model()
        try:
            proposal = proposal_of(model.complete(self._request(messages, model)), previous)
        except UnfinishedError as error:
            return Proposal(fault=error)
        # A small model answers where its own example asks back.
        should_ask = any(each.asks_back for each in found) and not said
        return replace(proposal, is_vague=should_ask and "EITHER" not in proposal.text)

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
