"""Why a figure moved: in which segments, and whether by volume or by rate. It claims no cause."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from msgspec.structs import replace

from rosesql.answering.audit.periods import days_covered
from rosesql.answering.audit.probe import Probe
from rosesql.answering.drivers.segments import (
    MOST_BREAKDOWNS,
    Breakdown,
    Segment,
    breakdowns_within_reach,
    measured,
)
from rosesql.cells import as_json, as_text
from rosesql.errors import DeadlineError, QueryError, StateError
from rosesql.state import query as q
from rosesql.state.analysis_reading import say_period
from rosesql.state.describe import describe_part, listing
from rosesql.state.operations.movements import periods_of, quotient_of
from rosesql.state.operations.scalars import equals
from rosesql.state.operations.unresolved import unresolved
from rosesql.state.tree import aggregates, find, substituted

_WHOLE: tuple[q.MovementPart, ...] = ("earlier", "later", "change")
_MOST_LINES_OFFERED = 3
_MOST_OTHERS_OFFERED = 2


@dataclass(frozen=True)
class Explanation:
    block: q.Block
    notes: list[str]
    openings: dict[str, q.Block]
    """What may be asked next, by its label."""


def explain_change(probe: Probe) -> Explanation:
    block = unresolved(probe.block)
    movement = find(q.Movement, block.shown)[0]
    grows = not quotient_of(movement.figure)[1] and not any(
        a.at_last for a in find(q.Aggregate, block)
    )
    days = days_covered(probe, periods_of(movement, block)[1]) if grows else None
    block = _marked(block, days=days)
    movement = find(q.Movement, block.shown)[0]
    ends = tuple(q.Shown(replace(movement, part=part)) for part in _WHOLE)
    [[earlier, later, change]] = probe.rows(q.Block(ends, block.sources, block.filters))
    before, during = map(say_period, periods_of(movement, block))
    if not quotient_of(movement.figure)[1]:
        earlier, later = earlier or 0, later or 0
    if earlier is None or later is None or not (earlier or later):
        return Explanation(
            block, [f"There is no figure for {during if earlier else before} to compare."], {}
        )
    whole = float(change or 0)
    percent = f" ({abs(whole / float(earlier)):.1%})" if earlier else ""
    moved = (
        f"{'rose' if whole > 0 else 'fell'} by {_number(abs(whole))}{percent}"
        if whole
        else "did not move"
    )
    notes = [f"It {moved}, from {_number(earlier)} in {before} to {_number(later)} in {during}."]
    notes += [f"Only the first {days} days of each period are compared."] * bool(days)
    found, untried = _searched(block, whole, probe)
    if not found:
        return Explanation(block, [*notes, "I found no breakdown whose parts add up to that."], {})
    best, *others = found
    notes += _verdict(best, whole)
    if others:
        left_out = f" {untried} more breakdowns were not tried." * bool(untried)
        notes.append(
            f"I also compared by {listing(_name(each.block) for each in others)}.{left_out}"
        )
    notes.append("This shows where it moved, and not what caused it.")
    order = (
        q.Ordering(replace(movement, part="change"), whole > 0),
        *map(q.Ordering, best.block.groups),
    )
    ranked = [
        replace(each.block, order=(order[0], *map(q.Ordering, each.block.groups))) for each in found
    ]
    shown = _marked(ranked[0], is_searched=not block.groups)
    openings = {
        f"Within {_line(best, s)}": _opened(best.block, s)
        for s in best.segments[:_MOST_LINES_OFFERED]
    }
    openings |= {f"By {_name(each)}": each for each in ranked[1 : 1 + _MOST_OTHERS_OFFERED]}
    return Explanation(shown, notes, openings)


def _searched(block: q.Block, whole: float, probe: Probe) -> tuple[list[Breakdown], int]:
    """The most telling first, and how many were not tried."""
    if block.groups:
        return list(filter(None, [measured(block, whole, probe)])), 0
    waiting, found = list(breakdowns_within_reach(block, probe.knowledge)), []
    with suppress(DeadlineError):
        for _ in range(min(len(waiting), MOST_BREAKDOWNS)):
            with suppress(QueryError, StateError):
                found.append(measured(waiting.pop(0), whole, probe))
    sound = [each for each in found if each and each.adds_up and each.segments[1:]]
    return sorted(sound, key=lambda each: each.merit, reverse=True), len(waiting)


def _verdict(best: Breakdown, whole: float) -> Iterator[str]:
    def part(segment: Segment) -> str:
        change = "+-"[segment.change < 0] + _number(abs(segment.change))
        return f"{_line(best, segment)} ({change}, or {segment.change / whole:.0%} of it)"

    if not best.adds_up:
        yield "These segments overlap or leave rows out, so their parts do not add up to that."
    elif best.standing_out:
        yield f"The change is concentrated in {listing(map(part, best.standing_out))}."
    elif best.has_one_mover:
        yield f"The change is concentrated in {part(best.segments[0])}, though on few rows."
    elif best.is_even and whole:
        yield "The change is spread evenly: no segment has much more than its share."
    elif whole:
        yield (
            "No segment stands out by more than chance, so the change may be spread evenly. "
            f"Its largest part is in {part(best.segments[0])}."
        )


def _opened(block: q.Block, segment: Segment) -> q.Block:
    """Only that segment's rows, to be searched in turn."""
    keys = [item.expression for item in block.shown if not aggregates(item)]
    tests = (equals(k, q.Value(as_json(c))) for k, c in zip(keys, segment.cells, strict=True))
    return unresolved(_marked(replace(block, filters=(*block.filters, *tests)), is_searched=True))


def _marked(block: q.Block, **marks: int | None) -> q.Block:
    return substituted(block, {each: replace(each, **marks) for each in find(q.Movement, block)})


def _name(block: q.Block) -> str:
    phrases = {term.meaning: term.phrase for term in block.terms or ()}
    keys = (item.expression for item in block.shown if not aggregates(item))
    return listing(phrases.get(key) or describe_part(key, block) for key in keys)


def _line(breakdown: Breakdown, segment: Segment) -> str:
    cells = ("missing" if cell is None else f"'{as_text(cell)}'" for cell in segment.cells)
    return f"{_name(breakdown.block)} {listing(cells)}"


def _number(value: float) -> str:
    return f"{float(value):,.2f}".removesuffix(".00") if abs(value) >= 1 else f"{float(value):.3g}"
