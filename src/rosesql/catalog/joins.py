"""The graph of foreign keys, and paths through it."""

import heapq
import math
from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import lru_cache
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


Discount = Callable[[Step], float]


class JoinGraph:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._steps: dict[str, list[Step]] = defaultdict(list)
        for key in catalog.foreign_keys:
            self._steps[key.table].append(Step(key, upward=True))
            self._steps[key.target].append(Step(key, upward=False))
        self._neighbours = {table: [s.end for s in steps] for table, steps in self._steps.items()}
        self._hops = lru_cache(maxsize=256)(self._count_hops)
        self._plain_path = lru_cache(maxsize=4096)(self._find_plain_path)

    def steps_from(self, table: str) -> list[Step]:
        return self._steps.get(table, [])

    def multiplies(self, step: Step) -> bool:
        """Whether one row of `start` may meet several rows of `end`."""
        table = self._catalog[step.end]
        joined = {column for _, column in step.pairs}
        if table.primary_key and joined >= set(table.primary_key):
            return False
        return not (step.upward and any(c.unique for c in table.columns if c.name in joined))

    def within(self, table: str, joins: int) -> list[str]:
        """The tables that this many joins could reach, in no particular order."""
        return [other for other, hops in self._hops(table).items() if hops <= joins]

    def path(
        self, starts: Collection[str], end: str, discount: Discount | None = None
    ) -> list[Step] | None:
        """The cheapest way from any of `starts` to `end`. A step costs 1, less its `discount`."""
        if end in starts:
            return []
        if discount is None:
            steps = self._plain_path(tuple(starts), end)
            return None if steps is None else list(steps)
        is_connected = any(start in self._hops(end) for start in starts)
        return self._search(starts, end, discount, math.inf)[0] if is_connected else None

    def distance(self, start: str, end: str) -> int | None:
        steps = self.path([start], end)
        return None if steps is None else len(steps)

    def reaches_many(self, start: str, end: str) -> bool:
        return any(self.multiplies(step) for step in self.path([start], end) or ())

    def _count_hops(self, end: str) -> dict[str, int]:
        """The fewest joins to `end`, from each table that is connected to it."""
        hops, ring = dict[str, int](), {end}
        for distance in count():
            hops |= dict.fromkeys(ring, distance)
            ring = set[str]().union(*(self._neighbours.get(t, ()) for t in ring)).difference(hops)
            if not ring:
                break
        return hops

    def _find_plain_path(self, starts: tuple[str, ...], end: str) -> list[Step] | None:
        """Hops are a floor on the cost, so most of a wide graph need not be entered."""
        for start in starts:
            if end in (beside := self._neighbours.get(start, [])):
                return [self._steps[start][beside.index(end)]]
        hops = self._hops(end)
        steps, bound = None, min((hops.get(s, math.inf) for s in starts), default=math.inf)
        while steps is None and bound < math.inf:
            steps, bound = self._search(starts, end, lambda step: 0.0, bound)
        return steps

    def _search(
        self, starts: Collection[str], end: str, discount: Discount, bound: float
    ) -> tuple[list[Step] | None, float]:
        """The cheapest way within `bound`, and the least bound that would allow more."""
        order, hops, wider = count(), self._hops(end), math.inf
        queue: list[tuple[float, int, str, list[Step]]] = [
            (0, next(order), start, []) for start in starts if start in hops
        ]
        seen: set[tuple[str, bool]] = set()
        while queue:
            cost, _, table, steps = heapq.heappop(queue)
            if table == end:
                return steps, wider
            came_up = bool(steps) and steps[-1].upward and self._has_siblings(steps[-1])
            if (table, came_up) in seen:
                continue
            seen.add((table, came_up))
            behind = {*starts, *(step.end for step in steps)}
            for ahead, step in zip(self._neighbours[table], self._steps[table], strict=True):
                total = cost + 1
                if total + hops[ahead] >= wider or ahead in behind:
                    continue
                if came_up and total + hops[ahead] <= bound and self.multiplies(step):
                    total += _SIBLING_PENALTY
                if total + hops[ahead] > bound:
                    wider = min(wider, total + hops[ahead])
                else:
                    entry = (total - discount(step), next(order), ahead, [*steps, step])
                    heapq.heappush(queue, entry)
        return None, wider

    def _has_siblings(self, step: Step) -> bool:
        return self.multiplies(Step(step.key, upward=False))
