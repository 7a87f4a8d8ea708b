"""Puts an amount that the question said into the unit that its column stores."""

import re
from collections import defaultdict
from fractions import Fraction

from msgspec.structs import replace

from rosesql.catalog.names import singular, words
from rosesql.catalog.profile import Unit
from rosesql.catalog.schema import Column
from rosesql.indexing.profiling.numbers import UNITS
from rosesql.linking.lexicon import UNITS as SAID_UNITS
from rosesql.linking.numbers import find_numbers
from rosesql.linking.words import Question
from rosesql.state.headings import heading
from rosesql.state.query import (
    Aggregate,
    Block,
    Comparison,
    Expression,
    Formula,
    Node,
    Query,
    Shown,
    Subtotal,
    Value,
)
from rosesql.state.tree import find, unconverted
from rosesql.turns.context import Context
from rosesql.verifying.stored_forms.scope import Scope, rewrite_in_scope

_SECONDS = {
    word: Fraction(size, 1000) for word, (kind, size) in SAID_UNITS.items() if kind == "time"
}
_SECONDS |= {"s": _SECONDS["second"], "h": _SECONDS["hour"]}
_IN_A_PERCENT = {
    Unit.FRACTION: Fraction(1, 100),
    Unit.PERCENT: Fraction(1),
    Unit.BASIS_POINTS: Fraction(100),
}
# In "between 2 and 3 hours" the unit is that of both.
_UNIT_AFTER = re.compile(r"(?: ?(?:and|to|or|-) ?[\d.,]+)?[ -]?(%|[a-z]+)?", re.IGNORECASE)


def scale_amounts(query: Query, context: Context) -> Query:
    written = _literals(query, context)
    # A plan keeps the amount as it was said, in a turn whose words no longer hold it.
    turn = context.dependency.turn
    before = _literals(turn.state.query, context) if turn else {}
    scales = {column: _scales(column, context.links.question) for column in written}

    def scaled(side: Node, column: Column) -> Node:
        if (number := _number(side)) is None:
            return side
        said, earlier = scales[column], before.get(column, set())
        if number in said:
            number = number if set(said.values()) <= written[column] else said[number]
        elif number not in earlier:
            carried = (number * factor for factor in _factors(column))
            number = next((each for each in carried if each in earlier), number)
        is_same = number == _number(side)
        return side if is_same else Value(int(number) if number % 1 == 0 else float(number))

    def change(node: Node, scope: Scope) -> Node:
        if isinstance(node, Comparison) and (column := _measured(node.left, scope)):
            return replace(node, right=tuple(scaled(side, column) for side in node.right))
        return node

    return rewrite_in_scope(query, context, change) if written else query


def head_with_units(query: Query, context: Context) -> Query:
    """A figure stays in its stored unit, so its heading must name one that its column does not."""
    if not isinstance(query, Block):
        return query
    scope = Scope({s.name: context.knowledge.catalog.table(s.table or "") for s in query.sources})

    def headed(item: Shown) -> Shown:
        column = _measured(item.expression, scope)
        unit = column.profile.unit if column else None
        name = item.label or heading(item.expression, query, context.knowledge.catalog)
        is_plain = not unit or unit in _IN_A_PERCENT or unit in map(UNITS.get, words(name))
        return item if is_plain else replace(item, label=f"{name}_{unit}")

    return replace(query, shown=tuple(map(headed, query.shown)))


def _literals(query: Query, context: Context) -> dict[Column, set[Fraction | None]]:
    found: dict[Column, set[Fraction | None]] = defaultdict(set)

    def note(node: Node, scope: Scope) -> Node:
        if isinstance(node, Comparison) and (column := _measured(node.left, scope)):
            found[column].update(map(_number, node.right))
        return node

    rewrite_in_scope(query, context, note)
    return found


def _measured(node: Expression | None, scope: Scope) -> Column | None:
    """The column whose unit this figure has."""
    if isinstance(node, Subtotal):
        return _measured(node.figure, scope)
    if isinstance(node, Aggregate):
        return None if node.function == "count" else _measured(node.argument, scope)
    if isinstance(node, Formula) and re.fullmatch(r"_1 [-+*] _2", node.template):
        # Cents times a quantity are cents, and so are cents less cents.
        found = [c for part in node.arguments if (c := _measured(part, scope))]
        in_cents = [column for column in found if column.profile.unit is Unit.CENTS]
        is_kept = len(found) == len(in_cents) == (1 if "*" in node.template else 2)
        return in_cents[0] if is_kept and not find(Value, node) else None
    column = scope.column(node and unconverted(node))
    return column if column and column.profile.unit else None


def _number(node: Node) -> Fraction | None:
    is_number = isinstance(node, Value) and type(node.value) in (int, float)
    return Fraction(str(node.value)) if isinstance(node, Value) and is_number else None


def _scales(column: Column, question: Question) -> dict[Fraction, Fraction]:
    """For each way in which a plan may write an amount that was said, what is stored for it."""
    unit, scales = column.profile.unit, dict[Fraction, Fraction]()
    for number in find_numbers(question):
        last, amount = question.words[number.end - 1], Fraction(str(number.value))
        after = _UNIT_AFTER.match(question.text, last.offset + len(last.text))
        word = singular(((after and after[1]) or "").lower())
        has_sign = not set("$€£").isdisjoint(question.words[number.start].gap)
        if word in _SECONDS:
            if size := _SECONDS.get(singular(unit or "")):
                scales[amount] = amount * _SECONDS[word] / size
        elif word in ("%", "percent", "pct") or last.text.endswith("%"):
            if unit in _IN_A_PERCENT:
                scales[amount / 100] = scales[amount] = amount * _IN_A_PERCENT[unit]
        elif unit is Unit.CENTS and (has_sign or not re.search("(?i)cents|pence", question.text)):
            scales[amount] = amount * 100
        elif unit is Unit.THOUSANDS and amount >= 1000:
            scales[amount] = amount / 1000
    return scales


def _factors(column: Column) -> list[Fraction]:
    """Every factor that `_scales` may have applied in an earlier turn."""
    if size := _SECONDS.get(singular(column.profile.unit or "")):
        return [said / size for said in _SECONDS.values()]
    return [Fraction(100), Fraction(1, 100), Fraction(1, 1000), Fraction(10_000)]
