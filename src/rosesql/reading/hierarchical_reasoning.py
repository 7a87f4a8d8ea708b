"""Stage 3, hierarchical reasoning: the model writes the next role state, asks back, or declines.

It settles the roles, in short SQL. Code then works out the joins, the periods and the dialect.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from rosesql.errors import UnfinishedError
from rosesql.indexing import Knowledge
from rosesql.indexing.glossary import Subject
from rosesql.models.base import Message, Model, Request, Scored
from rosesql.models.embedder import load_embedder
from rosesql.models.profiles import profile_for
from rosesql.reading import prompt
from rosesql.reading.forks import probability_of, rival_of, was_forced
from rosesql.reading.forms import lasting_form
from rosesql.reading.gaps import is_there
from rosesql.reading.hints import hints
from rosesql.reading.plain_names import PlainNames
from rosesql.reading.previous_state import previous_state
from rosesql.reading.remedies import least_willing, remedied, remedy_for
from rosesql.reading.replies import GRAMMAR, QUERY_OR_MISSING, proposal_of, writes_own_joins
from rosesql.reading.schema_text import SchemaText, Shown, tables_in_focus
from rosesql.reading.slips import corrected
from rosesql.reading.task import Task
from rosesql.reading.trajectory_search import Lesson, TrajectorySearch
from rosesql.short_sql.handles import Handles
from rosesql.short_sql.vocabulary import Vocabulary, terms_of
from rosesql.state.query import Aggregate
from rosesql.state.tree import find, first_block
from rosesql.turns.context import Context, Dependency
from rosesql.turns.proposal import Proposal, Rejected
from rosesql.turns.settings import Settings

_MOST_TOKENS = 240
# A small model that adds more than this to the last query is going round in circles.
_RUNAWAY_TOKENS = 110
_AFTER_A_SLIP = 0.2
_LIKELIER_THAN_NOT = 0.5
_MOST_SLIPS = 3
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
        self._last_names: list[str] = []

    def read(self, context: Context, rejected: Rejected = ()) -> Proposal | None:
        task, model = self._task(context), self._model()
        has_grammar = self._is_small(model) and model.takes_grammar
        can_be_held = has_grammar and not task.previous.vocabulary.previous
        form, example, drills = task.lesson.form, task.lesson.example, task.lesson.drills
        remedy = remedy_for(rejected, task, can_be_held)
        if remedy == "forget":
            return self.read(replace(context, dependency=Dependency()), rejected[1:])
        if not remedy:
            return None
        if remedy != "drill":
            task = replace(task, lesson=Lesson(example))
        request, before = remedied(self._request(task.messages(), model), remedy, task, rejected)
        try:
            reply = model.complete(request)
        except UnfinishedError as error:
            return Proposal(
                fault=error, has_strayed=can_be_held, probability=0, prompted=task.prompted
            )
        if was_forced(reply, least_willing(remedy, task, rejected)):
            return None
        # After thinking, a reply only copies what the thoughts arrived at.
        before *= not request.thinking_tokens
        has_lost_it = form and not drills and not form.is_in(reply)
        proposal = _proposed(reply, task, before * (_AFTER_A_SLIP if has_lost_it else 1))
        has_form = not form or (form.is_in(reply) and not proposal.fault)
        # A small model answers where its own example asks back.
        should_ask = example and example.asks_back and not task.hints and "EITHER" not in reply
        return replace(
            proposal,
            is_vague=bool(should_ask) and not _ranks_by_the_last_figure(proposal, context),
            has_strayed=can_be_held and writes_own_joins(reply),
            is_hasty=can_be_held
            and proposal.intent == "missing"
            and is_there(proposal.words, context.links),
            lacks_its_form=not has_form,
            prompted=task.prompted,
        )

    def _task(self, context: Context) -> Task:
        uses, lesson = self._settings.uses, Lesson()
        tables = self._plain_tables(context) if uses("linking") and uses("profile") else {}
        names = prompt.plain_names_text({self._handles.table(t): r for (t, _), r in tables.items()})
        self._last_names = names
        task = self._without_lesson(context, self._schema.shown(context), names)
        if uses("trajectories"):
            lesson = self._search.find(context, task.previous.vocabulary, load_embedder())
        if context.base and not (lesson.form or lesson.example):
            lesson = Lesson(form=lasting_form(task.previous.sql))
        return replace(task, lesson=lesson)

    def _without_lesson(self, context: Context, shown: Shown, names: list[str]) -> Task:
        previous = previous_state(context.dependency.turn, self._vocabulary(context))
        schema = [prompt.database_text(self._schema.text(shown), context.today), *names]
        hinted = hints(context, previous.vocabulary) if self._settings.uses("linking") else []
        return Task(context, schema, shown, not self._schema.whole, previous, Lesson(), hinted)

    def is_missing(self, context: Context, proposal: Proposal, words: str) -> bool:
        """A small model that answers a whole question may still decline the words alone."""
        if proposal.probability is None:
            return False
        task, model = replace(self._task(context), lesson=Lesson()), self._model()
        asked = prompt.with_question(task.messages(), proposal.text, words)
        request = replace(self._request(asked, model), grammar=QUERY_OR_MISSING, thinking_tokens=0)
        reply = model.complete(request)
        first = reply.probabilities[:1] if isinstance(reply, Scored) else ()
        return reply.startswith("M") and all(each > _LIKELIER_THAN_NOT for each in first)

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
        schema = prompt.database_text(self._schema.text(self._schema.shown(context)), context.today)
        model = self._model()
        request = self._request(prompt.messages_of([schema], (), text), model)
        return model.complete(replace(request, grammar=grammar if model.takes_grammar else None))

    def opening(self, context: Context, model: Model) -> Request:
        """How the prompt of a question that is still being typed is likely to begin."""
        if not (shown := self._schema.standing(context)):
            return self._request(prompt.messages_of([], (), ""), model)
        task = self._without_lesson(context, shown, self._last_names)
        return self._request(task.messages(), model)

    def _request(self, messages: tuple[Message, ...], model: Model) -> Request:
        profile, settings = profile_for(model.name), self._settings
        place, whole = self._place, self._schema.whole
        is_small, own = self._is_small(model), messages[len(prompt.fixed_prefix()) :]
        written = max((len(m["content"]) for m in own if m["role"] == "assistant"), default=0)
        return Request(
            messages,
            grammar=GRAMMAR if is_small and model.takes_grammar else None,
            max_tokens=min(_MOST_TOKENS, _RUNAWAY_TOKENS + written // 3)
            if is_small
            else _MOST_TOKENS,
            thinking_tokens=settings.thinking_tokens if profile.can_think else 0,
            fixed_messages=len(prompt.fixed_prefix()),
            schema=(place, prompt.schema_front(whole)) if place and whole else None,
        )

    def _is_small(self, model: Model) -> bool:
        chosen = self._settings.decoding
        return (profile_for(model.name).decoding if chosen == "auto" else chosen) == "constrained"

    def _vocabulary(self, context: Context) -> Vocabulary:
        knowledge = context.knowledge
        glossary, own = knowledge.glossary, reversed(context.preferences.metrics)
        terms = terms_of([*glossary.terms.items(), *own], self._handles)
        focus = tables_in_focus(context)
        return Vocabulary(
            knowledge.catalog, knowledge.graph, self._handles, context.today, terms, focus
        )


def _proposed(reply: str, task: Task, before: float) -> Proposal:
    """`before` is the probability of the reply's given start, or 0 where its own means nothing."""
    proposal = proposal_of(str(reply), task.previous)
    for _ in range(_MOST_SLIPS):
        if not (meant := corrected(proposal.text, proposal.fault, task)):
            break
        proposal, before = proposal_of(meant, task.previous), before * _AFTER_A_SLIP
    if before and isinstance(reply, Scored) and reply.probabilities:
        return replace(proposal, probability=before * probability_of(reply), rival=rival_of(reply))
    return proposal


def _ranks_by_the_last_figure(proposal: Proposal, context: Context) -> bool:
    """After a length of time, "the slowest" needs no other measure."""
    last = context.dependency.turn
    figures = find(Aggregate, first_block(last.plan.query).shown) if last else []
    ranks = (find(Aggregate, first_block(plan.query).order) for plan in proposal.plans)
    return any(figure in figures for each in ranks for figure in each if figure.function != "count")
