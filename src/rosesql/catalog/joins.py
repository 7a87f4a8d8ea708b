"""The graph of foreign keys, and paths through it."""

import heapq
from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass
from itertools import count

from rosesql.catalog.schema import Catalog, ForeignKey

# Going up to a shared parent and down again pairs rows that have nothing to do with each other.
_SIBLING_PENALTY = 2.5


@dataclass(frozen=True)
class Step:
    """One foreign key, walked from `start` to `end` in either direction."""

    key: ForeignKey
    upward: bool

    @property
    def start(self) -> str:
        return self.key.table if self.upward else self.key.target

    @property
    def end(self) -> str:
        return self.key.target if self.upward else self.key.table

    @property
    def pairs(self) -> list[tuple[str, str]]:
        """Each column of `start` with the column of `end` that it equals."""
        sides = (self.key.columns, self.key.target_columns)
        return list(zip(*(sides if self.upward else reversed(sides)), strict=True))


class JoinGraph:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._steps: dict[str, list[Step]] = defaultdict(list)
        for key in catalog.foreign_keys:
            self._steps[key.table].append(Step(key, upward=True))
            self._steps[key.target].append(Step(key, upward=False))

    def steps_from(self, table: str) -> list[Step]:
        return self._steps.get(table, [])

    def multiplies(self, step: Step) -> bool:
        """Whether one row of `start` may meet several rows of `end`."""
        table = self._catalog[step.end]
        joined = {column for _, column in step.pairs}
        if table.primary_key and joined >= set(table.primary_key):
            return False
        return not (step.upward and any(c.unique for c in table.columns if c.name in joined))

    def path(
        self,
        starts: Collection[str],
        end: str,
        discount: Callable[[Step], float] = lambda step: 0.0,
    ) -> list[Step] | None:
        """The cheapest way from any of `starts` to `end`. A step costs 1, less its `discount`."""
        order = count()
        queue: list[tuple[float, int, str, list[Step]]] = [(0, next(order), s, []) for s in starts]
        seen: set[tuple[str, bool]] = set()
        while queue:
            cost, _, table, steps = heapq.heappop(queue)
            if table == end:
                return steps
            came_up = bool(steps) and steps[-1].upward and self._has_siblings(steps[-1])
            if (table, came_up) in seen:
                continue
            seen.add((table, came_up))
            for step in self.steps_from(table):
                if step.end in starts or any(step.end == earlier.end for earlier in steps):
                    continue
                penalty = _SIBLING_PENALTY if came_up and self.multiplies(step) else 0
                total = cost + 1 - discount(step) + penalty
                heapq.heappush(queue, (total, next(order), step.end, [*steps, step]))
        return None

    def distance(self, start: str, end: str) -> int | None:
        steps = self.path([start], end)
        return None if steps is None else len(steps)

    def reaches_many(self, start: str, end: str) -> bool:
        return any(self.multiplies(step) for step in self.path([start], end) or ())

    def _has_siblings(self, step: Step) -> bool:
        return self.multiplies(Step(step.key, upward=False))
