"""Finds the breakdown in which a change is most uneven, with one query for each that it tries."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any

from msgspec.structs import replace

from rosesql.answering.audit.probe import Probe
from rosesql.catalog.schema import Part
from rosesql.indexing import Knowledge
from rosesql.state import query as q
from rosesql.state.operations.movements import periods_of, quotient_of
from rosesql.state.operations.scalars import formula
from rosesql.state.tree import aggregates, find, sources_used
from rosesql.verifying.joins import key_conditions

MOST_BREAKDOWNS = 10
_MOST_SEGMENTS = 200
_MOST_JOINS = 2
# In standard errors. Dozens of segments are tried, so two would often be passed by chance.
_BEYOND_CHANCE = 3.3
_UNEVEN = 0.2
_ALONE = 0.7
_LARGE = 0.3
_FEW = 12


@dataclass(frozen=True)
class Segment:
    cells: list[Any]
    earlier: float
    change: float
    excess: float
    """How much of the whole change it has beyond its due, as a fraction."""
    surprise: float


@dataclass(frozen=True)
class Breakdown:
    block: q.Block
    segments: list[Segment]
    """Those that moved most with the whole come first."""
    adds_up: bool

    @property
    def is_even(self) -> bool:
        return all(segment.excess < _UNEVEN for segment in self.segments)

    @property
    def standing_out(self) -> list[Segment]:
        return [s for s in self.segments if s.excess >= _UNEVEN and s.surprise >= _BEYOND_CHANCE]

    @property
    def has_one_mover(self) -> bool:
        """With few rows, that is all that can be seen."""
        top, moved = self.segments[0], sum(abs(segment.change) for segment in self.segments)
        is_large = abs(top.change) >= _LARGE * abs(top.earlier)
        return is_large and top.excess >= _UNEVEN and abs(top.change) >= _ALONE * moved

    @property
    def merit(self) -> tuple[bool, bool, bool, float]:
        """The more segments, the more surprising one of them is by chance."""
        uneven = [s.surprise for s in self.segments if s.excess >= _UNEVEN]
        surprise = max(uneven, default=0) - math.sqrt(2 * math.log(len(self.segments)))
        is_clear = bool(self.standing_out)
        return (
            is_clear,
            is_clear or self.has_one_mover,
            is_clear or len(self.segments) <= _FEW,
            surprise,
        )


def breakdowns_within_reach(block: q.Block, knowledge: Knowledge) -> Iterator[q.Block]:
    """By each category of the rows and of what they refer to, nearest first. No row is lost."""
    tests = (c for c in block.filters if isinstance(c, q.Comparison) and c.operator in ("=", "is"))
    # The figure's own columns say nothing: a refund rate differs most by "refunded".
    settled = set(find(q.Field, (*tests, *block.shown)))
    own = [s for s in block.sources if s.name in sources_used(block.shown)]
    ring, seen = [(source, block.sources) for source in own], {source.table for source in own}
    for joins in range(_MOST_JOINS + 1):
        further = []
        for source, sources in ring:
            for key, terms in _categories(source, joins > 0, knowledge):
                if settled.isdisjoint(find(q.Field, key)):
                    shown, named = (q.Shown(key), *block.shown), (*(block.terms or ()), *terms)
                    yield replace(block, shown=shown, sources=sources, groups=(key,), terms=named)
            for step in knowledge.graph.steps_from(source.table or ""):
                if step.upward and step.end not in seen:
                    seen.add(step.end)
                    on = key_conditions(step, source.name, step.end)
                    parent = q.Source(step.end, step.end, join="left", on=on)
                    there = next((s for s in sources if s.table == step.end), None)
                    further.append((there, sources) if there else (parent, (*sources, parent)))
        ring = further


def _categories(
    source: q.Source, is_a_parent: bool, knowledge: Knowledge
) -> Iterator[tuple[q.Expression, list[q.Term]]]:
    """The glossary's dimensions come first, each with its name."""
    for phrase, meaning in knowledge.glossary.dimensions.items():
        if sources_used(meaning) == [source.name]:
            yield meaning, [q.Term(phrase, meaning)]
    table = knowledge.catalog.table(source.table or "")
    for column in table.columns if table else ():
        is_text = column.part in (Part.CATEGORY, Part.LABEL, Part.DETAIL)
        is_a_kind = is_text or column.profile.true or column.profile.codes
        has_few = 1 < len(knowledge.values.of(column)) <= _MOST_SEGMENTS
        if is_a_kind and has_few and (is_a_parent or not column.unique):
            yield q.Field(source.name, column.name), []


def measured(block: q.Block, whole: float, probe: Probe) -> Breakdown | None:
    """None where there are too many segments to weigh."""
    movement, width = find(q.Movement, block.shown)[0], sum(not aggregates(s) for s in block.shown)
    parts = (replace(movement, part="earlier"), replace(movement, part="change"))
    periods = (period.condition for period in periods_of(movement, block))
    moments = (q.Subtotal(m, period) for period, m in product(periods, _moments(movement.figure)))
    shown = (
        *(s for s in block.shown if not aggregates(s)),
        *map(q.Shown, parts),
        *map(q.Shown, moments),
    )
    rows = probe.rows(
        replace(block, shown=shown, order=(), limit=None, total=False), _MOST_SEGMENTS + 2
    )
    if not 0 < len(rows) <= _MOST_SEGMENTS + 1:
        return None
    figures = [[float(cell or 0) for cell in row[width:]] for row in rows]
    totals, is_a_sum = (
        [*map(math.fsum, zip(*figures, strict=True))],
        not quotient_of(movement.figure)[1],
    )
    segments, squares = [], sum(own[1] ** 2 for own in figures)
    for row, own in zip(rows, figures, strict=True):
        at = 0 if is_a_sum else 2
        excess = own[1] / whole - (own[at] / totals[at] if totals[at] else 0) if whole else 0
        # One large customer has few rows, but moves far more than the many others do.
        others = math.sqrt(max(squares - own[1] ** 2, 0) / len(rows))
        apart = abs(own[1]) / others / 2 if others and len(rows) > _FEW else 0
        surprise = max(_surprise(own[2:], totals[2:]), apart * is_a_sum)
        segments.append(Segment(row[:width], own[0], own[1], excess, surprise))
    segments.sort(key=lambda segment: segment.change, reverse=whole > 0)
    return Breakdown(block, segments, math.isclose(totals[1], whole, rel_tol=1e-6, abs_tol=1e-6))


def _moments(figure: q.Expression) -> list[q.Expression]:
    """The number of its values, their sum, and the sum of their squares."""
    first = find(q.Aggregate, figure)[0]
    value = q.Value(1) if first.function == "count" or not first.argument else first.argument
    if isinstance(figure, q.Rate):
        value = formula("CASE WHEN _1 THEN 1 ELSE 0 END", figure.condition)
    number = formula("CAST(_1 AS REAL)", value)
    count, total = (
        replace(first, function=f, argument=number, distinct=False) for f in ("count", "sum")
    )
    return [count, total, replace(total, argument=formula("_1 * _1", number))]


def _surprise(own: list[float], whole: list[float]) -> float:
    """How far its rows, or their mean, moved otherwise than the rest's did, in standard errors."""
    rest = [all_ - part for all_, part in zip(whole, own, strict=True)]
    rows, all_rows = own[0] + own[3], whole[0] + whole[3]
    later = whole[3] / all_rows if all_rows else 0
    variance = rows * later * (1 - later) * (1 - rows / all_rows) if rows else 0
    in_number = abs(own[3] - later * rows) / math.sqrt(variance) if variance else 0
    sides = [side[at : at + 3] for side in (own, rest) for at in (0, 3)]
    if all(
        total == squares for _, total, squares in sides
    ):  # Of yes and no, of which none may be seen.
        sides = [[count, total or 0.5, total or 0.5] for count, total, _ in sides]
    if not all(count and total for count, total, _ in sides):
        return in_number
    means = [total / count for count, total, _ in sides]
    spreads = [squares * count / total**2 - 1 for count, total, squares in sides]
    # A few values say little of their own spread.
    noise = sum(
        (s if side[0] > _FEW else max(spreads)) / side[0]
        for s, side in zip(spreads, sides, strict=True)
    )
    moved = abs(math.log(abs(means[1] / means[0] * means[2] / means[3])))
    return max(in_number, moved / math.sqrt(max(noise, 1e-9)))
