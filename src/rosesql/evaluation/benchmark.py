"""Runs each method with each model on the same dialogues, and compares them."""

import re
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from rosesql.errors import InputError
from rosesql.evaluation.dataset import Dialogue
from rosesql.evaluation.methods import Full, Plain
from rosesql.evaluation.runner import Progress, evaluate
from rosesql.evaluation.summary import Lift, Scores, Summary
from rosesql.models import load_model
from rosesql.models.base import Model
from rosesql.models.cache import CachedModel
from rosesql.turns.settings import Settings

ModelChoice = tuple[str | None, str | None]
"""What to load, and its name on a server."""


@dataclass(frozen=True)
class Benchmark:
    dialogues: list[Dialogue]
    models: Sequence[ModelChoice]
    methods: Sequence[str]
    settings: Settings
    out: Path
    seed: int = 0
    jobs: int = 1
    cache: Path | None = None
    history: str = "own"

    def run(self, progress: Progress) -> Iterator[Summary | Lift]:
        """Each run's summary, and after a model's two runs, the lift."""
        written: set[Path] = set()
        for choice in self.models:
            scores: dict[str, Scores] = {}
            with self._loaded(choice) as model:
                for method in self.methods:
                    out = self._results_file(model, method)
                    if out in written:
                        raise InputError(
                            f"Two models are named {model.name}. Give each its own --model-name."
                        )
                    written.add(out)
                    scores[method] = self._play(model, method, out, progress)
                    yield scores[method].summary(out, self.history)
            if scores.keys() == {"full", "plain"}:
                yield scores["full"].lift_over(scores["plain"])

    @contextmanager
    def _loaded(self, choice: ModelChoice) -> Iterator[Model]:
        with closing(load_model(*choice, self.jobs)) as model:
            if self.cache is None:
                yield model
            else:
                with closing(CachedModel(model, self.cache)) as cached:
                    yield cached

    def _results_file(self, model: Model, method: str) -> Path:
        """`out` for a single run. Several runs add to its name what sets them apart."""
        marks = [re.sub(r"[^\w.]+", "-", model.name)] if len(self.models) > 1 else []
        marks += [method] if len(self.methods) > 1 else []
        return self.out.parent / ("-".join([self.out.stem, *marks]) + self.out.suffix)

    def _play(self, model: Model, method: str, out: Path, progress: Progress) -> Scores:
        # Asking back is only right where the file says which questions call for it.
        clarify = self.dialogues[0].typed
        gold = self.history == "gold"
        system = Plain(model) if method == "plain" else Full(model, self.settings, clarify, gold)
        outcomes = evaluate(
            self.dialogues, system, out, system.label, self.jobs, progress, bool(self.cache), gold
        )
        return Scores(self.dialogues, outcomes, self.seed)
