"""Wraps a column in its conversion wherever the plan takes it for a date, a number or missing."""

import re
from dataclasses import dataclass

from msgspec.structs import replace
from sqlglot import exp

from rosesql.catalog.profile import DATES, NUMBERED_DATES, Clock, Form
from rosesql.catalog.schema import Column, Holds
from rosesql.linking.dates import FISCAL_WORDS
from rosesql.linking.zones import zone_in
from rosesql.state.operations.labels import free_name
from rosesql.state.operations.scalars import FISCAL, formula
from rosesql.state.query import (
    Aggregate,
    Block,
    Bucket,
    Comparison,
    Converted,
    Expression,
    Field,
    Formula,
    Node,
    Ordering,
    Output,
    Query,
    Shown,
    Value,
)
from rosesql.state.templates import parse_template
from rosesql.state.tree import N, find, rewrite, unconverted
from rosesql.turns.context import Context
from rosesql.verifying.stored_forms.scope import Scope, rewrite_in_scope

_ORDERS = ("<", "<=", ">", ">=", "between", "not between")
_ISO = re.compile(r"\d{4}(-\d\d|-?%|$)")
_GIVES_A_DATE = re.compile(r"DATE|CURRENT_|COALESCE|CASE|STRFTIME\('%Y-")
_ON_TEXT = (exp.Replace, exp.StrPosition, exp.Substring, exp.DPipe, exp.Trim, exp.Length)
_ON_NUMBERS = (exp.Add, exp.Sub, exp.Mul, exp.Div, exp.Mod, exp.Cast)


def convert_columns(query: Query, context: Context) -> Query:
    text, glossary = context.links.question.text, context.knowledge.glossary
    earlier = [context.base.state.query] if context.base else []
    zones = (
        node.zone
        for node in find(Converted, earlier, nested=True)
        if (node.zone, node.form) != ("UTC", Form.ISO_TIME)
    )
    zone = zone_in(text) or next(filter(None, zones), glossary.zone)
    own = " ".join(each.template for each in find(Formula, query, nested=True))
    is_fiscal = bool(FISCAL_WORDS.search(text)) or any(
        each.template == FISCAL for each in find(Formula, earlier, nested=True)
    )
    converter = _Converter(
        context,
        "" if re.search(r"\d hours'|'localtime'", own) else zone,
        glossary.fiscal_start if is_fiscal else 1,
    )
    query = rewrite_in_scope(query, context, converter.change)
    if "'unixepoch'" in own:  # The query converts for itself, perhaps in an outer block.
        query = rewrite(query, lambda n: _shown_as_stored(n) if isinstance(n, Shown) else n)
    return _readable(query) if isinstance(query, Block) else query


def open_json(query: Query, context: Context) -> Query:
    def change(node: Node, scope: Scope) -> Node:
        if isinstance(node, Field) and (column := scope.column(node)) and column.profile.inside:
            holder, *keys = column.profile.inside
            return Converted(Field(node.source, holder), Form.JSON, ".".join(keys))
        if isinstance(node, Shown) and isinstance(node.expression, Converted) and not node.label:
            return replace(node, label=free_name(node.expression, ()))
        return node

    return rewrite_in_scope(query, context, change, whole=True)


@dataclass(frozen=True)
class _Converter:
    context: Context
    zone: str
    first_month: int

    def change(self, node: Node, scope: Scope) -> Node:
        match node:
            case Field() if column := scope.column(node):
                return self._always(node, column)
            case Comparison():
                return _compared(node, scope)
            case Formula():
                return _in_formula(node, scope)
            case Bucket(time, "year" | "quarter") if self.first_month > 1 and not find(
                Formula, time
            ):
                return replace(
                    node, time=formula(FISCAL, time, Value(f"+{13 - self.first_month} months"))
                )
            case Aggregate("count", argument) if argument and not node.distinct:
                return (
                    replace(node, argument=_present(unconverted(argument), scope))
                    if isinstance(unconverted(argument), Field)
                    else node
                )
            case Aggregate(function, Field() as argument):
                return replace(node, argument=_figure(argument, function, scope))
            case Ordering(key):
                return replace(node, expression=_figure(key, "sort", scope))
            case Block():
                return self._block(node, scope)
        return node

    def _always(self, field: Field, column: Column) -> Expression:
        """What is wrong in nearly every use as it is stored. Its parent may yet undo this."""
        profile = column.profile
        if profile.is_date:
            zone = "" if profile.clock in (Clock.NONE, Clock.LOCAL) else self.zone
            if profile.form is Form.ISO_TIME and profile.clock is Clock.UTC:
                zone = zone or "UTC"
            if profile.form is Form.DATE and not (zone or profile.missing):
                return field
            if column.holds is Holds.NUMERIC_TEXT:
                number = Converted(field, Form.NUMBER_TEXT, missing=profile.missing)
                return Converted(number, profile.form, profile.pattern, zone=zone)
            return Converted(field, profile.form, profile.pattern, profile.missing, zone)
        if profile.form is Form.NUMBER_TEXT and column.holds is not Holds.NUMERIC_TEXT:
            return Converted(field, profile.form, profile.pattern, profile.missing)
        is_marked = column.holds is Holds.NUMBER and profile.missing
        return Converted(field, missing=profile.missing) if is_marked else field

    def _block(self, block: Block, scope: Scope) -> Block:
        values = self.context.knowledge.values
        # Every way of having no value makes one group.
        merged = {
            key: _present(key, scope)
            for key in block.groups
            if (column := scope.column(key))
            and len(set(column.profile.missing) & set(values.of(column)))
            + values.may_be_null(column)
            > 1
        }

        def merge(item: N) -> N:
            is_key = isinstance(item, Shown | Ordering) and unconverted(item.expression) in merged
            return (
                rewrite(item, lambda n: merged.get(n, n) if isinstance(n, Field) else n)
                if is_key
                else item
            )

        def missing_last(ordering: Ordering) -> Ordering:
            is_lowest = block.limit is not None and not ordering.descending
            may_lack = any(c.missing or c.pattern for c in find(Converted, ordering))
            is_counted = any(a.function == "count" for a in find(Aggregate, ordering))
            return (
                replace(ordering, nulls_first=False)
                if is_lowest and may_lack and not is_counted
                else ordering
            )

        return replace(
            block,
            shown=tuple(map(merge, block.shown)),
            groups=tuple(merged.get(key, key) for key in block.groups),
            order=tuple(missing_last(merge(ordering)) for ordering in block.order),
        )


def _present(value: Expression, scope: Scope) -> Expression:
    column = scope.column(value)
    return (
        Converted(value, missing=column.profile.missing)
        if column and column.profile.missing
        else value
    )


def _figure(value: Expression, function: str, scope: Scope) -> Expression:
    """Digits may be a code, and become a number only where they are added up or ranked."""
    if not (column := scope.column(value)) or function == "count":
        return _present(value, scope)
    profile = column.profile
    if profile.form is Form.NUMBER_TEXT:
        is_safe = function in ("sum", "avg") and not (profile.pattern or profile.missing)
        return (
            value if is_safe else Converted(value, profile.form, profile.pattern, profile.missing)
        )
    if function in ("min", "max", "sort"):
        is_harmless = profile.missing == ("",) and function != "min"
        return value if is_harmless else _present(value, scope)
    return (
        Converted(value, Form.NUMBER_TEXT, ".", profile.missing)
        if column.holds is Holds.TEXT
        else value
    )


def _compared(test: Comparison, scope: Scope) -> Comparison:
    left, sides = test.left, (test.left, *test.right)
    texts = [
        side.value for side in test.right if isinstance(side, Value) and isinstance(side.value, str)
    ]
    if test.right == (Value(None),):
        is_column = isinstance(unconverted(left), Field) and not _is_kept(left)
        return replace(test, left=_present(unconverted(left), scope)) if is_column else test
    if test.operator in _ORDERS and not texts:
        sides = tuple(_figure(s, "min", scope) if _is_digits(s, scope) else s for s in sides)
        if any(isinstance(side, Value) for side in sides) and not _is_digits(sides[0], scope):
            sides = (_figure(sides[0], "sum", scope), *sides[1:])  # Words exceed no number.
        test = Comparison(sides[0], test.operator, sides[1:])
    conversions = [c for side in sides for c in find(Converted, side)[:1] if not _is_kept(c)]
    if not conversions or any(
        isinstance(side, Formula) and find(Converted, side) for side in sides
    ):
        return test
    if conversions[0].form in DATES:
        is_join = test.operator == "=" and len(conversions) == 2 and _are_alike(*sides)
        is_stored = is_join or not all(_may_be_a_date(side, scope) for side in sides)
    else:
        literals = [side.value for side in test.right if isinstance(side, Value)]
        is_stored = bool(texts) or not set(conversions[0].missing).isdisjoint(literals)
    return _as_stored(test) if is_stored else test


def _is_digits(node: Node, scope: Scope) -> bool:
    return bool((column := scope.column(node)) and column.profile.form is Form.NUMBER_TEXT)


def _are_alike(one: Node, other: Node) -> bool:
    return len({(c.form, c.pattern) if isinstance(c, Converted) else c for c in (one, other)}) == 1


def _may_be_a_date(side: Expression, scope: Scope) -> bool:
    if isinstance(side, Value):
        return isinstance(side.value, str) and bool(_ISO.match(side.value))
    if isinstance(side, Formula):
        return bool(_GIVES_A_DATE.match(side.template))
    return not (column := scope.column(side)) or column.is_date


def _in_formula(node: Formula, scope: Scope) -> Formula:
    """A formula that takes a value apart was written for the value as it is stored."""
    arguments = list(node.arguments)
    for slot in parse_template(node).find_all(exp.Column):
        at, parent = int(slot.name[1:]) - 1, slot.parent
        is_date = any(c.form in DATES for c in find(Converted, arguments[at])[:1])
        is_prefix = re.fullmatch(r"SUBSTRING\(_\d+, 1, (4|7|10)\)", parent.sql() if parent else "")
        if "'unixepoch'" in node.template or (
            not isinstance(arguments[at], Formula | Bucket | Comparison)
            and isinstance(parent, _ON_TEXT + _ON_NUMBERS if is_date else _ON_TEXT)
            and not (is_date and is_prefix)
        ):
            arguments[at] = _as_stored(arguments[at])
        elif isinstance(parent, _ON_NUMBERS) and _is_digits(arguments[at], scope):
            arguments[at] = _figure(arguments[at], "sum", scope)
        elif isinstance(parent, exp.Coalesce):
            arguments[at] = _present(arguments[at], scope)
    return replace(node, arguments=tuple(arguments))


def _is_kept(node: Node) -> bool:
    return isinstance(node, Converted) and node.form in (Form.JSON, Form.ANY_CASE)


def _as_stored(tree: N) -> N:
    def strip(node: Node) -> Node:
        return node.value if isinstance(node, Converted) and not _is_kept(node) else node

    return rewrite(tree, strip, nested=False)


def _shown_as_stored(item: Shown) -> Shown:
    node = item.expression
    return _as_stored(item) if isinstance(node, Converted) and node.form in NUMBERED_DATES else item


def _readable(block: Block) -> Block:
    """A cell that people can read is shown as it is stored."""

    def restored(item: Shown) -> Shown:
        node = item.expression
        if not isinstance(node, Converted) or node in block.groups or node.form in NUMBERED_DATES:
            return item
        return _as_stored(item) if node.zone in ("", "UTC") else item

    if block.distinct or find(Output, block.order + block.groups):
        return block
    return replace(block, shown=tuple(map(restored, block.shown)))
