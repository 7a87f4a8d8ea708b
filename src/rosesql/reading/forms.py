"""The rare forms of short SQL, and which of them a question needs, as learnt from the bank."""

import re
import tomllib
from functools import cache
from importlib.resources import files

import msgspec
import numpy as np

from rosesql.linking.words import stem
from rosesql.models.embedder import Embedder, Vectors
from rosesql.reading.question_index import bank_index, ridge
from rosesql.reading.trajectories import Trajectory

_LIKELY_FROM = 0.38
_WEIGHT_OF_A_WORD = 0.4
_PENALTY = 0.3


class Form(msgspec.Struct, frozen=True, eq=False):
    pattern: str
    rules: dict[str, str] = {}
    """Those that hold a reply to this form."""

    def is_in(self, reply: str) -> bool:
        return bool(re.search(self.pattern, reply))

    def is_taught_by(self, each: Trajectory) -> bool:
        return self.is_in(each.reply) and not (each.follows and self.is_in(each.previous))


class Syntax(msgspec.Struct):
    rules: dict[str, str]
    forms: dict[str, Form]


@cache
def syntax() -> Syntax:
    text = files(__package__).joinpath("grammar.toml").read_text("utf-8")
    return msgspec.convert(tomllib.loads(text), Syntax)


def likely_form(masked: str, vector: Vectors, embedder: Embedder) -> Form | None:
    """`vector` is of the masked question. An embedding alone blurs the one word that tells."""
    stems, weights = _probe(embedder)
    scores = np.append(vector, _bag(masked, stems)) @ weights
    return [*syntax().forms.values()][scores.argmax()] if scores.max() >= _LIKELY_FROM else None


@cache
def _probe(embedder: Embedder) -> tuple[dict[str, int], Vectors]:
    index, forms = bank_index(embedder), syntax().forms.values()
    every = sorted({root for each in index.trajectories for root in _stems(each.masked)})
    stems = {root: at for at, root in enumerate(every)}
    bags = [_bag(each.masked, stems) for each in index.trajectories]
    labels = [[form.is_taught_by(each) for form in forms] for each in index.trajectories]
    return stems, ridge(np.hstack([index.vectors, bags]), np.array(labels, np.float32), _PENALTY)


def _stems(masked: str) -> list[str]:
    """One percentile is as good as another."""
    return [stem(word) for word in re.sub(r"\d+", "0", masked).split()]


def _bag(masked: str, stems: dict[str, int]) -> Vectors:
    bag = np.zeros(len(stems), np.float32)
    bag[[stems[root] for root in _stems(masked) if root in stems]] = _WEIGHT_OF_A_WORD
    return bag
