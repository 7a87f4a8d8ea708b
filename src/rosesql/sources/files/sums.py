"""Finds the rows whose figures are the sums of other rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Figures = NDArray[np.float64]

_SPANS_TO_TRY = 200


@dataclass(frozen=True)
class Match:
    at: int
    """The total's place among the entries."""
    rows: int
    """How many rows it sums."""
    digits: int
    """The significant digits that agree. The more there are, the less likely is chance."""
    other_digits: int

    @property
    def is_full(self) -> bool:
        """Whether most of the row agrees, and not just a small figure or two."""
        return self.digits > self.other_digits or (self.rows > 1 and self.digits > 20)


def _digits(figures: Figures) -> int:
    """Significant ones, but not the endless digits of a ratio."""
    spelt = {f"{abs(figure):.{12 if abs(figure) >= 100 else 4}g}" for figure in figures}
    return sum(len(text.replace(".", "").strip("0")) for text in spelt)


class Sums:
    """The figures of a table in order. An entry is one row, or the sum of a run of plain rows."""

    def __init__(self, counts: Sequence[int], figures: Figures, steps: Sequence[float]) -> None:
        """`steps` has the worth of each column's last digit."""
        self._entries = np.column_stack([np.array(counts, dtype=float), figures])
        self._steps = np.array(steps)
        self._typical = np.abs(figures).sum(axis=0) / sum(counts) + 1e-300

    def of(self, places: Sequence[int]) -> Figures:
        """How many rows these entries hold, and then each column's sum."""
        return np.asarray(self._entries[list(places)].sum(axis=0))

    def match(self, at: int, span: Figures, is_marked: bool) -> Match | None:
        return self.compare(self._entries[at], span, is_marked, at)

    def compare(self, own: Figures, span: Figures, is_marked: bool, at: int = 0) -> Match | None:
        """A total may also hold averages and ratios, so not every figure has to be a sum."""
        rows, figures, sums = int(span[0]), own[1:], span[1:]
        if not rows:
            return None
        given = figures != 0
        agree = given & (np.abs(figures - sums) <= self._slack(figures, rows, is_marked))
        match = Match(at, rows, _digits(figures[agree]), _digits(figures[given & ~agree]))
        is_enough = is_marked and (rows > 2 or 2 * agree.sum() >= given.sum())
        return match if match.digits and (match.is_full or is_enough) else None

    def is_mean(self, at: int, span: Figures) -> bool:
        own = self._entries[at, 1:]
        near = np.abs(own * span[0] - span[1:]) <= np.abs(span[1:]) / 200
        return span[0] > 2 and bool(own.any() and near[own != 0].all())

    def _slack(self, figures: Figures, rows: int, is_marked: bool) -> Figures:
        """Figures that were rounded for show miss their total by a little."""
        size = np.abs(figures)
        rounding = np.minimum(self._steps * rows**0.5, size * (0.02 if is_marked else 1e-4))
        return np.asarray(rounding + size * 1e-11)

    def sweep(
        self, order: Sequence[int], known: set[int], suspects: set[int], is_marked: bool
    ) -> Iterator[Match]:
        """The suspects that sum the rows before them, back to the start or to an earlier total.

        Known totals, and those that are found, are not counted as rows.
        """
        starts = np.zeros((len(order) + 1, self._entries.shape[1]))
        here, found = starts[0].copy(), 1
        for at in order:
            match = None
            if at in suspects:
                spans = here - starts[[0, *range(max(1, found - _SPANS_TO_TRY), found)]]
                match = self._best(at, spans[::-1], is_marked)
            if match:
                yield match
            if match or at in known:
                starts[found], found = here, found + 1
            else:
                here += self._entries[at]

    def nested(self, known: set[int]) -> Iterator[Match]:
        """From the last up, the rows that sum the next few so exactly that chance is unlikely."""
        running, count = np.zeros((len(self._entries) + 1, self._entries.shape[1])), 0
        for at in (at for at in reversed(range(len(self._entries))) if at not in known):
            spans = running[count] - running[max(0, count - _SPANS_TO_TRY) : max(0, count - 1)]
            if (match := self._best(at, spans[::-1], False)) and match.digits > 7:
                yield match
            else:
                running[count + 1], count = running[count] + self._entries[at], count + 1

    def _best(self, at: int, spans: Figures, is_marked: bool) -> Match | None:
        own = self._entries[at, 1:]
        near = np.abs(spans[:, 1:] - own) <= np.abs(own) * (0.021 if is_marked else 2e-4)
        likely = spans[(near & (own != 0)).any(axis=1)][:5]
        return next(filter(None, (self.match(at, span, is_marked) for span in likely)), None)

    def runs(self, at: int, order: Sequence[int], is_marked: bool) -> list[list[int]]:
        """The runs of entries, one after another from the first, that each add up to this one."""
        own = self._entries[at, 1:]
        lead = 1 + int(np.argmax(np.abs(own) / self._typical))
        running = np.cumsum(self._entries[list(order)], axis=0)
        runs: list[list[int]] = []
        start, before = 0, np.zeros(self._entries.shape[1])
        while start < len(order):
            misses = np.abs(running[start:, lead] - before[lead] - own[lead - 1])
            end = start + int(np.flatnonzero(misses == misses.min())[-1])
            if not self.match(at, running[end] - before, is_marked):
                break
            runs.append(list(order[start : end + 1]))
            start, before = end + 1, running[end]
        return runs
