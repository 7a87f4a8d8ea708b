"""Stage 2, evolutionary trajectory search: worked turns that show how this state may evolve.

They are found by their questions, and then weighed by whether their previous state is
isomorphic to ours, or how near to that it comes.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from operator import itemgetter

import numpy as np

from rosesql.catalog.names import words
from rosesql.errors import StateError
from rosesql.linking.masking import masked_by_links
from rosesql.linking.mentions import Name
from rosesql.linking.names import STRONG
from rosesql.models.embedder import Embedder, Vectors
from rosesql.reading.forms import Form, likeliest_form
from rosesql.reading.question_index import QuestionIndex, bank_index, index_of
from rosesql.reading.trajectories import Trajectory
from rosesql.short_sql.printer import print_short_sql
from rosesql.short_sql.vocabulary import Vocabulary
from rosesql.state.query import Query
from rosesql.state.shape import isomorphic, resemblance
from rosesql.turns.context import Context
from rosesql.turns.history import Example

_NEAREST = 12
_ISOMORPHIC = 0.2
_RESEMBLING = 0.15
# A team's own turns use its names and its meanings.
_THE_USERS_OWN = 0.15
# The model reads an example anew on every turn, and may borrow its names. One that fits less
# well than this misleads more than it guides.
_LEAST_FIT = 0.66
_COST_A_CHARACTER = 0.0006
_MOST_CONFIRMED = 2
# Of 1,459 plain tuning turns, 24 score above the first and 4 above the second.
_FORM_MAY_FIT_FROM = 0.33
_FORM_FITS_FROM = 0.41
_SHOWN_OF_A_FORM = 2

_Found = tuple[float, Trajectory, Query | None]


@dataclass(frozen=True)
class Lesson:
    example: Trajectory | None = None
    """One to cite in passing."""
    form: Form | None = None
    """A rare form that the reply may need, and can be held to."""
    drills: tuple[Trajectory, ...] = ()
    """Turns that show the form, the nearest last."""
    is_likely: bool = False
    """Whether to try the form first."""


@dataclass
class TrajectorySearch:
    supplied: tuple[Trajectory, ...]
    _index: QuestionIndex | None = None
    _vectors: dict[str, Vectors] = field(default_factory=dict)

    def find(self, context: Context, vocabulary: Vocabulary, embedder: Embedder) -> Lesson:
        """A plain turn of the bank would add nothing to the fixed examples."""
        ours, links = context.base.plan.query if context.base else None, context.links
        masked = masked_by_links(links)
        vector, plain = embedder.embed([masked, context.question])
        own = [
            *self._supplied(vector, context, vocabulary, embedder),
            *self._confirmed(plain, context, vocabulary, embedder),
        ]
        likeliest, score = likeliest_form(masked, vector, embedder)
        form = likeliest if score >= _FORM_MAY_FIT_FROM else None
        bank = _nearest(bank_index(embedder), vector, context, vocabulary, form)
        # Who names a column or a figure has said by what to measure.
        has_a_measure = links.cues("by", "count", "sum", "average", "money", "common") or any(
            not name.tables and name.score >= STRONG for name in links.all(Name)
        )
        fits = [(_fit(each, ours) + _THE_USERS_OWN, True, each[1]) for each in own]
        fits += [
            (_fit(e, ours), False, e[1]) for e in bank if not (has_a_measure and e[1].asks_back)
        ]
        fit, is_own, best = max(fits, key=itemgetter(0), default=(0, False, None))
        if best and fit >= _LEAST_FIT and (is_own or best.asks_back):
            return Lesson(best)
        taught = [each for _, is_own, each in sorted(fits, key=itemgetter(0)) if not is_own]
        if not (form and taught):
            return Lesson()
        if not form.rules:
            return Lesson(taught[-1])
        return Lesson(None, form, tuple(taught[-_SHOWN_OF_A_FORM:]), score >= _FORM_FITS_FROM)

    def _supplied(
        self, vector: Vectors, context: Context, vocabulary: Vocabulary, embedder: Embedder
    ) -> Iterator[_Found]:
        if self.supplied:
            self._index = self._index or index_of(self.supplied, embedder)
            hidden = [set(words(column)) for _, column in context.knowledge.glossary.hidden]
            for found in _nearest(self._index, vector, context, vocabulary):
                written = set(words(f"{found[1].previous} {found[1].reply}"))
                if not any(name <= written for name in hidden):
                    yield found

    def _confirmed(
        self, vector: Vectors, context: Context, vocabulary: Vocabulary, embedder: Embedder
    ) -> Iterator[_Found]:
        def likeness(example: Example) -> float:
            if example.question not in self._vectors:
                self._vectors[example.question] = embedder.embed([example.question])[0]
            return float(self._vectors[example.question] @ vector)

        every = context.confirmed
        alike = (example for example in every if context.dependency.turn or not example.before)
        for example in sorted(alike, key=likeness)[-_MOST_CONFIRMED:]:
            with suppress(StateError):
                if example.fits(vocabulary.catalog):
                    reply = print_short_sql(example.plan.query, vocabulary)
                    before = print_short_sql(example.before, vocabulary) if example.before else ""
                    each = Trajectory(example.question, reply, before, follows=bool(before))
                    yield likeness(example), each, example.before


def _nearest(
    index: QuestionIndex,
    vector: Vectors,
    context: Context,
    vocabulary: Vocabulary,
    form: Form | None = None,
) -> Iterator[_Found]:
    """Where it is open whether the question follows, both kinds may serve."""
    dependency, likenesses = context.dependency, index.vectors @ vector
    kinds = {dependency.follows, dependency.turn is not None}
    ranked = (int(at) for at in np.argsort(-likenesses, kind="stable"))
    trajectories = index.trajectories
    if form:  # The form matters more than the place in a dialogue.
        fitting = (at for at in ranked if form.is_taught_by(trajectories[at]))
    else:
        fitting = (
            a for a in ranked if trajectories[a].follows in kinds or trajectories[a].asks_back
        )
    for at in islice(fitting, _NEAREST):
        each = index.trajectories[at]
        yield float(likenesses[at]), each, each.previous_state(vocabulary) if each.follows else None


def _kinship(ours: Query | None, theirs: Query | None) -> float:
    if not ours or not theirs:
        return _RESEMBLING * (ours is theirs) / 2
    return _ISOMORPHIC if isomorphic(ours, theirs) else _RESEMBLING * resemblance(ours, theirs)


def _fit(found: _Found, ours: Query | None) -> float:
    likeness, each, theirs = found
    size = len(each.previous * each.follows + each.question + each.reply)
    return likeness + _kinship(ours, theirs) - _COST_A_CHARACTER * size
