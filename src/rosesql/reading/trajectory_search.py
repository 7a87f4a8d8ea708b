"""Stage 2, evolutionary trajectory search: worked turns that show how this state may evolve.

They are found by their questions, and then weighed by whether their previous state is
isomorphic to ours, or how near to that it comes.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from rosesql.errors import StateError
from rosesql.linking.masking import masked_by_links
from rosesql.models.embedder import Embedder, Vectors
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
# An example that fits less well than this misleads more than it guides.
_LEAST_FIT = 0.62
# The model reads these anew on every turn, so they are most of its wait.
_COST_A_CHARACTER = 0.0008
_MOST_CHARACTERS = 200
_MOST_TRAJECTORIES = 2

_Found = tuple[float, Trajectory, Query | None]


@dataclass
class TrajectorySearch:
    supplied: tuple[Trajectory, ...]
    _index: QuestionIndex | None = None
    _vectors: dict[str, Vectors] = field(default_factory=dict)

    def find(
        self, context: Context, vocabulary: Vocabulary, embedder: Embedder
    ) -> list[Trajectory]:
        """The best comes last, nearest to the question."""
        ours = context.base.plan.query if context.base else None
        masked, plain = embedder.embed([masked_by_links(context.links), context.question])
        found = [
            *_nearest(bank_index(embedder), masked, context, vocabulary),
            *self._supplied(masked, context, vocabulary, embedder),
            *self._confirmed(plain, context, vocabulary, embedder),
        ]
        fits = [
            (likeness + _kinship(ours, theirs) - _COST_A_CHARACTER * _size([each]), each)
            for likeness, each, theirs in found
        ]
        kept: list[Trajectory] = []
        for fit, each in sorted(fits, key=lambda pair: -pair[0])[:_MOST_TRAJECTORIES]:
            if fit >= _LEAST_FIT and (not kept or _size([*kept, each]) <= _MOST_CHARACTERS):
                kept.insert(0, each)
        return kept

    def _supplied(
        self, vector: Vectors, context: Context, vocabulary: Vocabulary, embedder: Embedder
    ) -> Iterator[_Found]:
        if self.supplied:
            self._index = self._index or index_of(self.supplied, embedder)
            for likeness, each, state in _nearest(self._index, vector, context, vocabulary):
                yield likeness + _THE_USERS_OWN, each, state

    def _confirmed(
        self, vector: Vectors, context: Context, vocabulary: Vocabulary, embedder: Embedder
    ) -> Iterator[_Found]:
        def likeness(example: Example) -> float:
            if example.question not in self._vectors:
                self._vectors[example.question] = embedder.embed([example.question])[0]
            return float(self._vectors[example.question] @ vector)

        every = context.confirmed
        alike = (example for example in every if context.dependency.turn or not example.before)
        for example in sorted(alike, key=likeness)[-_MOST_TRAJECTORIES:]:
            with suppress(StateError):
                if example.fits(vocabulary.catalog):
                    reply = print_short_sql(example.plan.query, vocabulary)
                    before = print_short_sql(example.before, vocabulary) if example.before else ""
                    each = Trajectory(example.question, reply, before, follows=bool(before))
                    yield likeness(example) + _THE_USERS_OWN, each, example.before


def _nearest(
    index: QuestionIndex, vector: Vectors, context: Context, vocabulary: Vocabulary
) -> Iterator[_Found]:
    """Where it is open whether the question follows, both kinds may serve."""
    dependency, likenesses = context.dependency, index.vectors @ vector
    kinds = {dependency.follows, dependency.turn is not None}
    ranked = (int(at) for at in np.argsort(-likenesses, kind="stable"))
    for at in [at for at in ranked if index.trajectories[at].follows in kinds][:_NEAREST]:
        each = index.trajectories[at]
        yield float(likenesses[at]), each, each.previous_state(vocabulary) if each.follows else None


def _kinship(ours: Query | None, theirs: Query | None) -> float:
    if not ours or not theirs:
        return _RESEMBLING * (ours is theirs) / 2
    return _ISOMORPHIC if isomorphic(ours, theirs) else _RESEMBLING * resemblance(ours, theirs)


def _size(trajectories: list[Trajectory]) -> int:
    return sum(len(t.previous * t.follows + t.question + t.reply) for t in trajectories)
