"""Confidence intervals. Whole dialogues are resampled, since their turns fail together."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

_RESAMPLES = 2000
_PERCENTILES = (2.5, 97.5)

Totals = NDArray[np.float64]
"""A figure for the real sample, followed by the same figure for each resample."""


@dataclass(frozen=True)
class Estimate:
    """A percentage, with its 95% interval."""

    percent: float
    low: float
    high: float


@dataclass(frozen=True)
class Share(Estimate):
    count: int
    of: int


class Bootstrap:
    """Every figure is drawn from the same resamples, so their differences are paired."""

    def __init__(self, dialogues: int, seed: int) -> None:
        chances = np.full(dialogues, 1 / dialogues)
        drawn = np.random.default_rng(abs(seed)).multinomial(dialogues, chances, _RESAMPLES)
        self._weights = np.vstack([np.ones(dialogues), drawn])

    def total(self, per_dialogue: Sequence[int]) -> Totals:
        return np.asarray(self._weights @ np.asarray(per_dialogue), dtype=np.float64)


def ratio(part: Totals, whole: Totals) -> Totals:
    """Not a number in a resample that drew nothing of the whole."""
    return np.asarray(part / np.where(whole > 0, whole, np.nan), dtype=np.float64)


def estimate(fractions: Totals) -> Estimate:
    low, high = np.nanpercentile(fractions, _PERCENTILES)
    return Estimate(*(round(100 * float(value), 1) for value in (fractions[0], low, high)))


def share(part: Totals, whole: Totals) -> Share | None:
    if not whole[0]:
        return None
    found, count, of = estimate(ratio(part, whole)), int(part[0]), int(whole[0])
    # With none right or all right every resample agrees, so the exact binomial bound stands in.
    bound = 100 * (_PERCENTILES[0] / 100) ** (1 / of)
    low = round(bound, 1) if count == of else found.low
    high = round(100 - bound, 1) if count == 0 else found.high
    return Share(found.percent, low, high, count, of)
