"""The figures of a run, and the lift of one run over another."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import mean, median
from typing import get_args

import numpy as np

from rosesql.evaluation.dataset import Dialogue, Exchange, QuestionType
from rosesql.evaluation.hardness import Hardness, hardness
from rosesql.evaluation.intervals import Bootstrap, Estimate, Share, Totals, estimate, ratio, share
from rosesql.evaluation.results import Outcome
from rosesql.evaluation.verdict import TYPE_OF_REPLY

_TURN_GROUPS = ("1", "2", "3", "4", "5+")


@dataclass(frozen=True)
class TypeScores:
    precision: Share | None
    recall: Share | None
    f1: Estimate | None
    replies: dict[str, int]
    """The kinds of reply that questions of this type got."""


@dataclass(frozen=True)
class Answers:
    """Those given at one confidence, as shares of all turns."""

    right: Share | None
    wrong: Share | None


@dataclass(frozen=True)
class Timing:
    mean: float
    median: float


@dataclass(frozen=True)
class Summary:
    """A figure is None where there is nothing to take it from."""

    run: str
    results: str
    """The file that holds each turn."""
    history: str
    dialogues: int
    turns: int
    question_match: Share | None
    interaction_match: Share | None
    by_turn: dict[str, Share]
    by_hardness: dict[str, Share]
    queries_that_run: Share | None
    turns_answered: Share | None
    seconds_per_turn: Timing | None
    tdex: Share | None
    macro_f1: Estimate | None
    by_type: dict[str, TypeScores]
    by_confidence: dict[str, Answers]


@dataclass(frozen=True)
class Lift:
    """Percentage points that `run` gains over `baseline`, on the same dialogues."""

    run: str
    baseline: str
    question_match: Estimate | None
    interaction_match: Estimate
    tdex: Estimate | None


@dataclass(frozen=True)
class _Turn:
    gold: Exchange
    outcome: Outcome
    hardness: Hardness | None

    @property
    def answerable(self) -> bool:
        return self.gold.type == "answerable"

    @property
    def group(self) -> str:
        return _TURN_GROUPS[min(self.outcome.turn, len(_TURN_GROUPS) - 1)]


class Scores:
    """The outcomes of one run, beside the gold turns."""

    def __init__(self, dialogues: list[Dialogue], outcomes: list[Outcome], seed: int) -> None:
        found = {(outcome.dialogue, outcome.turn): outcome for outcome in outcomes}
        self._dialogues = [
            [_Turn(t, found[d.position, n], hardness(t.query)) for n, t in enumerate(d.turns)]
            for d in dialogues
        ]
        self._turns = [turn for dialogue in self._dialogues for turn in dialogue]
        self._run = outcomes[0].run
        self._typed = dialogues[0].typed
        self._bootstrap = Bootstrap(len(dialogues), seed)

    def summary(self, results: Path, history: str = "own") -> Summary:
        answered = self._count(lambda t: t.outcome.kind == "answer")
        failed = self._count(lambda t: t.outcome.kind == "error")
        types: tuple[QuestionType, ...] = get_args(QuestionType) if self._typed else ()
        levels = sorted(filter(None, {turn.outcome.confidence for turn in self._turns}))
        return Summary(
            run=self._run,
            results=str(results),
            history=history,
            dialogues=len(self._dialogues),
            turns=len(self._turns),
            question_match=share(*self._questions()),
            interaction_match=share(*self._interactions()),
            by_turn=self._split(_TURN_GROUPS, lambda t: t.group),
            by_hardness=self._split(get_args(Hardness), lambda t: t.hardness),
            queries_that_run=share(answered, answered + failed),
            turns_answered=share(answered, self._count(lambda t: True)),
            seconds_per_turn=self._timing(),
            tdex=share(*self._all_turns()) if self._typed else None,
            macro_f1=self._macro_f1() if self._typed else None,
            by_type={name: self._type_scores(name) for name in types},
            by_confidence={level: self._answers(level) for level in levels},
        )

    def lift_over(self, baseline: "Scores") -> Lift:
        def gain(figure: Callable[[Scores], tuple[Totals, Totals]]) -> Estimate:
            return estimate(ratio(*figure(self)) - ratio(*figure(baseline)))

        has_queries = any(turn.answerable for turn in self._turns)
        return Lift(
            self._run,
            baseline._run,
            question_match=gain(Scores._questions) if has_queries else None,
            interaction_match=gain(Scores._interactions),
            tdex=gain(Scores._all_turns) if self._typed else None,
        )

    def _count(self, holds: Callable[[_Turn], bool]) -> Totals:
        return self._bootstrap.total([sum(map(holds, turns)) for turns in self._dialogues])

    def _right_among(self, holds: Callable[[_Turn], bool]) -> tuple[Totals, Totals]:
        return self._count(lambda t: holds(t) and t.outcome.correct), self._count(holds)

    def _questions(self) -> tuple[Totals, Totals]:
        return self._right_among(lambda t: t.answerable)

    def _all_turns(self) -> tuple[Totals, Totals]:
        return self._right_among(lambda t: True)

    def _interactions(self) -> tuple[Totals, Totals]:
        right = [all(turn.outcome.correct for turn in turns) for turns in self._dialogues]
        return self._bootstrap.total(right), self._bootstrap.total([1] * len(right))

    def _split(
        self, names: tuple[str, ...], name_of: Callable[[_Turn], str | None]
    ) -> dict[str, Share]:
        def match(name: str) -> Share | None:
            return share(*self._right_among(lambda t: t.answerable and name_of(t) == name))

        return {name: found for name in names if (found := match(name))}

    def _answers(self, confidence: str) -> Answers:
        right, given = self._right_among(lambda t: t.outcome.confidence == confidence)
        turns = self._count(lambda t: True)
        return Answers(share(right, turns), share(given - right, turns))

    def _timing(self) -> Timing | None:
        if not all(turn.outcome.timed for turn in self._turns):
            return None
        seconds = [turn.outcome.seconds for turn in self._turns]
        return Timing(round(mean(seconds), 2), round(median(seconds), 2))

    def _type_counts(self, name: QuestionType) -> tuple[Totals, Totals, Totals]:
        """The turns that both give this type, that the system does, and that the gold does."""
        return (
            self._count(lambda t: TYPE_OF_REPLY.get(t.outcome.kind) == name == t.gold.type),
            self._count(lambda t: TYPE_OF_REPLY.get(t.outcome.kind) == name),
            self._count(lambda t: t.gold.type == name),
        )

    def _f1(self, name: QuestionType) -> Totals:
        both, claimed, gold = self._type_counts(name)
        return ratio(2 * both, np.where(gold > 0, claimed + gold, 0))

    def _type_scores(self, name: QuestionType) -> TypeScores:
        both, claimed, gold = self._type_counts(name)
        replies = Counter(turn.outcome.kind for turn in self._turns if turn.gold.type == name)
        f1 = estimate(self._f1(name)) if gold[0] else None
        return TypeScores(share(both, claimed), share(both, gold), f1, dict(replies))

    def _macro_f1(self) -> Estimate:
        """The mean over the types that the gold turns hold."""
        return estimate(np.nanmean([self._f1(name) for name in get_args(QuestionType)], axis=0))
