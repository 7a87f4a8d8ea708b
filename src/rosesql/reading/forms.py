"""The rare forms of short SQL, and which of them a question needs, as learnt from the bank."""

import re
import tomllib
from functools import cache
from importlib.resources import files

import msgspec
import numpy as np

from rosesql.linking.words import stem
from rosesql.models.embedder import Embedder, Vectors
from rosesql.reading.question_index import bank_index
from rosesql.reading.trajectories import Trajectory

_WEIGHT_OF_WORDS = 0.75
_PENALTY = 0.05


class Form(msgspec.Struct, frozen=True, eq=False):
    pattern: str
    rules: dict[str, str] = {}
    """Those that hold a reply to this form."""
    lasts: bool = False

    def is_in(self, reply: str) -> bool:
        return bool(re.search(self.pattern, reply))

    def is_taught_by(self, each: Trajectory) -> bool:
        return self.is_in(each.reply) and not (each.follows and self.is_in(each.previous))


class Syntax(msgspec.Struct):
    rules: dict[str, str]
    dated: dict[str, str]
    unpicked: dict[str, str]
    forms: dict[str, Form]


@cache
def syntax() -> Syntax:
    text = files(__package__).joinpath("grammar.toml").read_text("utf-8")
    return msgspec.convert(tomllib.loads(text), Syntax)


def lasting_form(reply: str) -> Form | None:
    return next((f for f in syntax().forms.values() if f.lasts and f.is_in(reply)), None)


def likeliest_form(masked: str, vector: Vectors, embedder: Embedder) -> tuple[Form, float]:
    """With a score of about 1 where the question needs it. `vector` is of the masked question."""
    stems, known, weights = _probe(embedder)
    scores = _kernel(_features(masked, vector, stems), known) @ weights
    return [*syntax().forms.values()][scores.argmax()], float(scores.max())


@cache
def _probe(embedder: Embedder) -> tuple[dict[str, int], Vectors, Vectors]:
    """Kernel ridge regression from a worked turn's question to its form."""
    index, forms = bank_index(embedder), syntax().forms.values()
    every = sorted({root for each in index.trajectories for root in _stems(each.masked)})
    stems = {root: at for at, root in enumerate(every)}
    pairs = zip(index.trajectories, index.vectors, strict=True)
    known = np.array([_features(each.masked, vector, stems) for each, vector in pairs])
    labels = [[form.is_taught_by(each) for form in forms] for each in index.trajectories]
    kernel = _kernel(known, known) + _PENALTY * np.eye(len(known), dtype=np.float32)
    return (
        stems,
        known,
        np.asarray(np.linalg.solve(kernel, np.array(labels, np.float32)), np.float32),
    )


def _kernel(features: Vectors, known: Vectors) -> Vectors:
    """Squared, so that words count in pairs: "first" alone tells little."""
    return np.asarray((features @ known.T) ** 2, np.float32)


def _features(masked: str, vector: Vectors, stems: dict[str, int]) -> Vectors:
    """The words as well, since an embedding blurs the one that tells."""
    roots, bag = set(_stems(masked)), np.zeros(len(stems), np.float32)
    weight = (_WEIGHT_OF_WORDS / max(len(roots), 1)) ** 0.5
    bag[[stems[root] for root in roots & stems.keys()]] = weight
    return np.append(vector * (1 - _WEIGHT_OF_WORDS) ** 0.5, bag)


def _stems(masked: str) -> list[str]:
    """One percentile is as good as another."""
    return [stem(word) for word in re.sub(r"\d+", "0", masked).split()]
