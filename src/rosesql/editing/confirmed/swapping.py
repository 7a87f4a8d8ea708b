"""Puts a new question's values and dates in the place of a confirmed one's, where that is exact."""

import re
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from typing import Any

from msgspec.structs import replace

from rosesql.catalog.names import fold
from rosesql.editing.confirmed.wording import Slot, is_a_year
from rosesql.linking.mentions import Number, Period, Text
from rosesql.state.periods import MONTHS_IN, Span, period_name
from rosesql.state.query import (
    AnyOf,
    Block,
    Comparison,
    Field,
    Formula,
    Node,
    Query,
    Shown,
    Value,
    Verbatim,
)
from rosesql.state.tree import find, rewrite
from rosesql.turns.history import Example

_DATE = re.compile(r"\b\d{4}-\d\d(?:-\d\d)?")
_Pairs = list[tuple[Any, Any]]


def swapped(
    query: Query, pairs: Sequence[tuple[Slot, Slot]], example: Example, today: date
) -> Query | None:
    """None where a value cannot be traced, or where the query may rest on the day it was asked."""
    swaps, changed = dict[Any, Any](), [pair for pair in pairs if not is_same(*pair)]
    for old, new in pairs:
        found = _pairs(old, new, query)
        if (old, new) in changed and (not found or _is_entangled(found, query)):
            return None
        if any(swaps.setdefault(before, after) != after for before, after in found):
            return None
    spans = [span for old, _ in pairs if (span := _span(old))]
    named = {str(form) for span in spans for form in _forms(span, span.unit)}
    named.update(map(str, _literals(example.before)) if example.before else ())
    # "Overdue" holds the day on which it was asked, though no word names a date.
    dates = {d for each in (*_literals(query), *_texts(query)) for d in _DATE.findall(str(each))}
    dates |= {str(year) for year in [(example.day or today).year] if year in _numbers(query)}
    has_moved = example.day != today or any(_span(old) for old, _ in changed)
    limits = [swaps.get(block.limit, 1) for block in find(Block, query, nested=True)]
    if (has_moved and dates - named) or not all(isinstance(n, int) and n > 0 for n in limits):
        return None

    def swap(node: Node) -> Node:
        if isinstance(node, Block):
            return replace(node, limit=swaps.get(node.limit, node.limit))
        return Value(swaps.get(node.value, node.value)) if isinstance(node, Value) else node

    return rewrite(query, swap) if changed else query


def is_same(old: Slot, new: Slot) -> bool:
    if isinstance(old, Period) and isinstance(new, Period):
        return (old.first, old.after, old.clock) == (new.first, new.after, new.clock)
    return fold(old.text) == fold(new.text)


def _pairs(old: Slot, new: Slot, query: Query) -> _Pairs:
    """Each literal that stands for the old mention, with the one for the new."""
    literals = _literals(query)
    if (one := _span(old)) and (other := _span(new)):
        return _period_pairs(one, other, query)
    if isinstance(old, Number) and isinstance(new, Number):
        # A 0 or a 1 may as well be a flag's, and a number that stands twice may mean two things.
        is_traced = literals.count(old.value) == 1 and old.value not in (0, 1)
        compared = [side for c in find(Comparison, query, nested=True) for side in c.right]
        is_a_bound = Value(old.value) in compared or Value(old.value) not in find(
            Value, query, True
        )
        return [(old.value, new.value)] if is_traced and is_a_bound else []
    if isinstance(old, Text) and isinstance(new, Text) and old.exact and new.exact:
        return list(_text_pairs(old, new, query)) if set(new.places) <= set(old.places) else []
    return []


def _text_pairs(old: Text, new: Text, query: Query) -> Iterator[tuple[object, object]]:
    for column, (stored, *others) in old.places.items():
        own, values = Field(column.table, column.name), new.places.get(column, [])
        tests = (c for c in find(Comparison, query, nested=True) if c.left == own)
        places = sum(test.right.count(Value(stored)) for test in tests)
        if not others and len(values) == 1 and 0 < places == _literals(query).count(stored):
            yield stored, values[0]


def _forms(span: Span, unit: str | None) -> list[object]:
    """The ways in which SQL may write its ends, or its name as one whole `unit`."""
    last = span.after - timedelta(days=1)
    days = [f"{span.first}", f"{span.after}", f"{last}", f"{span.first - timedelta(days=1)}"]
    days += [f"{span.first} 00:00:00", f"{span.after} 00:00:00", f"{last} 23:59:59"]
    if unit not in MONTHS_IN:
        return [*days]
    name = period_name(span.first, unit)
    return [*days, name, f"{name}%", f"{name}-%", *[span.first.year] * (unit == "year")]


def _period_pairs(old: Span, new: Span, query: Query) -> _Pairs:
    unit, literals = old.unit if old.unit == new.unit else None, _literals(query)
    found = [p for p in zip(_forms(old, unit), _forms(new, unit), strict=True) if p[0] in literals]
    is_whole = len(found) > 1 or unit
    days = (old.after - old.first).days  # A daily average may divide by it.
    return found if is_whole and (old == new or days == 1 or days not in _numbers(query)) else []


def _is_entangled(found: _Pairs, query: Query) -> bool:
    """ "Shipped" may have been taught as shipped or completed, which says nothing of "pending"."""
    own = {Value(before) for before, _ in found}
    tests = [c for c in find(Comparison, query, nested=True) if find(Value, c.right)]
    mine = [test for test in tests if own.intersection(test.right)]
    beside = (v for t in tests if t.left in [m.left for m in mine] for v in find(Value, t.right))
    either = find(Comparison, find(AnyOf, query, nested=True), nested=True)
    written = [fold(str(before)) for before, _ in found]
    return (
        any(value not in own and value.value is not None for value in beside)
        or any(test in either for test in mine)
        or any(word in fold(text) for word in written for text in _texts(query))
        or bool(find(Verbatim, query, nested=True))
    )


def _span(slot: Slot) -> Span | None:
    if is_a_year(slot):
        return Span(Value(None), date(int(slot.text), 1, 1), date(int(slot.text) + 1, 1, 1))
    if isinstance(slot, Period) and not slot.clock:
        return Span(Value(None), slot.first, slot.after)
    return None


def _literals(query: Query) -> list[object]:
    limits = (block.limit for block in find(Block, query, nested=True) if block.limit)
    return [*(value.value for value in find(Value, query, nested=True)), *limits]


def _numbers(query: Query) -> set[float]:
    undated = (_DATE.sub("", str(each)) for each in (*_literals(query), *_texts(query)))
    return {float(number) for text in undated for number in re.findall(r"\d+(?:\.\d+)?", text)}


def _texts(query: Query) -> list[str]:
    """Those in which a value cannot be swapped."""
    return [
        *(re.sub(r"_\d+", "", each.template) for each in find(Formula, query, nested=True)),
        *(each.label for each in find(Shown, query, nested=True) if each.label),
        *(each.sql for each in find(Verbatim, query, nested=True)),
    ]
