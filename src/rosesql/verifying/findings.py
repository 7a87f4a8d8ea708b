"""Checks of a plan against the question and the turn before. They hold for any reader."""

from collections.abc import Iterator
from typing import get_args

from rosesql.catalog.names import fold, spoken
from rosesql.catalog.profile import FALSE_WORDS, TRUE_WORDS, Unit
from rosesql.catalog.schema import Part
from rosesql.linking.mentions import Cue, Mention, Name, Number, Period, Term, Text
from rosesql.linking.names import STRONG
from rosesql.state.columns import column_of
from rosesql.state.describe import describe_part, listing
from rosesql.state.operations import analyses_in, has_operations
from rosesql.state.operations.movements import periods_of
from rosesql.state.periods import as_span, start_of
from rosesql.state.query import (
    Aggregate,
    AllOf,
    Bucket,
    Change,
    Churn,
    Comparison,
    Field,
    Formula,
    Grain,
    Movement,
    Query,
    Reachable,
    Star,
    Value,
)
from rosesql.state.roles import Kind, RoleState, roles
from rosesql.state.tree import aggregates, find, first_block
from rosesql.turns.context import Context
from rosesql.verifying.carrying import dropped_conditions
from rosesql.verifying.checks.problem import Problem
from rosesql.verifying.grounding import described_traces
from rosesql.verifying.mentions import literals_of, names, names_a_column, states
from rosesql.verifying.own_blocks import own_blocks
from rosesql.verifying.spelling import compared_texts

_MOST_VALUES_NAMED = 12
_FEW_VALUES = 30
_MANY_IDS = 4
# No question needs to state these.
_PLAIN_NUMBERS = (0, 1)


def findings(plan: Query, state: RoleState, context: Context) -> list[Problem]:
    found = [problem for check in _CHECKS for problem in check(plan, context)]
    return found + list(_conditions_without_evidence(state))


def is_partial(plan: Query, state: RoleState, spare: list[Mention], context: Context) -> bool:
    """Loose words and typed operations are left out: there the model knows more than the links."""
    if has_operations(plan) or find(Reachable, plan, nested=True):
        return False
    earlier = context.dependency.turn

    def is_sure(mention: Mention) -> bool:
        if not isinstance(mention, Name):
            return isinstance(mention, Cue)
        is_removed = earlier and names(mention, earlier.plan.query)
        return mention.score >= STRONG and not is_removed and mention.noun not in get_args(Grain)

    unasked = (t for t in state.roles if t.role in (Kind.SHOWN, Kind.GROUPED))
    has_extra = any(trace.evidence.basis == "none" for trace in unasked)
    return has_extra or any(map(is_sure, spare))


def _conditions_without_evidence(state: RoleState) -> Iterator[Problem]:
    for role, (trace, text) in zip(roles(state.query), described_traces(state), strict=True):
        if trace.evidence.basis == "none" and trace.role in (Kind.FILTERED, Kind.EXCLUDED):
            # "Current" and "still" name no column, and are a missing end date.
            is_a_fault = not (
                isinstance(role.element, Comparison) and role.element.operator == "is"
            )
            said = f"Nothing in the question asks for: {text}."
            yield Problem(said, is_grave=is_a_fault, is_a_fault=is_a_fault)


def _ignored_mentions(plan: Query, context: Context) -> Iterator[Problem]:
    earlier = context.dependency.turn
    for mention in context.links.mentions:
        is_removed = earlier and states(mention, earlier.plan.query)
        if _must_be_used(mention, plan, context) and not states(mention, plan) and not is_removed:
            yield Problem(f'The query does not use "{mention.text}".', left_out=mention)


def _must_be_used(mention: Mention, plan: Query, context: Context) -> bool:
    earlier = literals_of(context.base.plan.query) if context.base else []
    new = [text for text in literals_of(plan) if text not in earlier]
    match mention:
        case Term():
            return True
        case Text(places=places, certain=True) if places:
            # "Men versus women" may be a breakdown, and "Germany" the code that stands for it.
            used = {field.column for field in find(Field, plan, nested=True)}
            rivals = (
                value for c in places for value in context.knowledge.values.of(c)[:_FEW_VALUES]
            )
            is_swapped = any(fold(str(value)) in new for value in rivals) and len(new) == 1
            is_unused = used.isdisjoint(column.name for column in places) and not new
            return mention.noun not in get_args(Grain) and (is_unused or is_swapped)
        case Text(start=start):
            return any(quoted[0] == start for quoted in context.links.question.quotations())
        case Period(year_is_guessed=True) if analyses_in(plan):
            return all(text[4:10] != mention.first.isoformat()[4:] for text in literals_of(plan))
        case Period() if movements := find(Movement, plan):
            compared = periods_of(movements[0], first_block(plan))[0]
            return (compared.first, compared.after) != (mention.first, mention.after)
        case Period() if len(series := find(Bucket, plan)) and len(find(Churn, plan)):
            return mention.after != start_of(context.today, series[0].grain)
        case Period():
            return not find(Change, plan) and mention.first != context.today
        case Number(value=value):
            return value not in _PLAIN_NUMBERS and not any(map(str.isdigit, "".join(new)))
    return False


def _invented_bounds(plan: Query, context: Context) -> Iterator[Problem]:
    """ "Big" is not "above 1000" unless somebody says so."""
    links, earlier = context.links, context.dependency.turn
    if any(isinstance(mention, Number | Period | Term) for mention in links.mentions):
        return
    for block in own_blocks(plan):
        for condition in find(Comparison, block.filters):
            bounds = [side.value for side in condition.right if isinstance(side, Value)]
            new = [b for b in bounds if not (earlier and b in earlier.values)]
            column = column_of(condition.left, block, context.knowledge.catalog)
            least = 0 if condition.operator == "=" else 1
            is_an_amount = (
                column
                and column.part is Part.MEASURE
                and not (column.profile.codes or column.profile.true)
            )
            if is_an_amount and any(isinstance(b, int | float) and b > least for b in new):
                yield Problem(
                    f"The question gives no number for: {describe_part(condition, block)}."
                )


def _invented_keys(plan: Query, context: Context) -> Iterator[Problem]:
    """A model that may write no nested query lists ids in its place."""
    earlier = context.dependency.turn
    known = {number.value for number in context.links.all(Number)} | {
        *(earlier.values if earlier else ())
    }
    for block in own_blocks(plan):
        for condition in find(Comparison, block.filters):
            column = column_of(condition.left, block, context.knowledge.catalog)
            listed = [v.value for v in condition.right if isinstance(v, Value)]
            ids = [value for value in listed if isinstance(value, int) and value not in known]
            if column and column.part is Part.KEY and len(ids) >= _MANY_IDS:
                yield Problem(f"The question gives no ids for: {describe_part(condition, block)}.")


def _values_not_stored(plan: Query, context: Context) -> Iterator[Problem]:
    knowledge = context.knowledge
    for block in own_blocks(plan):
        for condition in find(Comparison, block):
            column, texts = compared_texts(condition, block, knowledge) or (None, [])
            if not column or knowledge.values.lacks_text_of(column):
                continue
            stored = knowledge.values.of(column)
            known = {*stored, *column.choices, *column.profile.codes.values()}
            if column.profile.true and {text.lower() for text in texts} <= TRUE_WORDS | FALSE_WORDS:
                continue
            for text in (text for text in texts if stored and text not in known):
                some = listing(map(repr, stored[:_MOST_VALUES_NAMED]))
                holds = f" It holds {some}." if len(stored) <= _FEW_VALUES else ""
                yield Problem(f"No {spoken(column.name)} is {text!r}.{holds}", is_grave=False)


def _dropped_roles(plan: Query, context: Context) -> Iterator[Problem]:
    before = first_block(context.base.plan.query if context.base else plan)
    for condition in dropped_conditions(plan, context):
        said = describe_part(condition, before)
        yield Problem(
            f"The earlier condition that {said} was dropped.", is_grave=False, is_a_fault=False
        )


def _unchanged(plan: Query, context: Context) -> Iterator[Problem]:
    """The last answer again would pass for a new one."""
    base = context.base
    is_restated = any(states(m, plan) for m in context.links.mentions if not isinstance(m, Cue))
    if base and base.plan.query == plan and base.question != context.question and not is_restated:
        yield Problem("The query is the same as the previous one.", is_grave=False)


def _trivial_figures(plan: Query, context: Context) -> Iterator[Problem]:
    for block in own_blocks(plan):
        is_ranked = aggregates((*block.order, *block.group_filters))
        if (
            block.groups
            and not is_ranked
            and any(isinstance(s.expression, Star) for s in block.shown)
        ):
            yield Problem("The query groups rows, and shows no figure for each group.")
        for figure in (a for a in find(Aggregate, block) if a.function in ("sum", "avg")):
            column = column_of(figure.argument, block, context.knowledge.catalog)
            is_named = any(names_a_column(name, figure) for name in context.links.all(Name))
            if column and column.part is Part.KEY and not is_named:
                yield Problem(f"{spoken(column.name)} only tells rows apart, and is no amount.")
            if column and column.is_date and figure.function == "sum":
                yield Problem(f"{spoken(column.name)} is a date, and is no amount.")
        for test in (c for c in find(Comparison, block) if find(Field, c) and c.right == (c.left,)):
            yield Problem(f"A column is compared with itself: {describe_part(test, block)}.")
        keys = [column_of(group, block, context.knowledge.catalog) for group in block.groups]
        counted = {
            a.argument.source for a in find(Aggregate, block) if isinstance(a.argument, Star)
        }
        for key in (key for key in keys if key and key.unique and key.table in counted):
            if context.knowledge.values.may_be_null(key):
                continue
            if aggregates(block.shown) or aggregates(block.order) or block.group_filters:
                yield Problem(
                    f"The count is always 1, as it counts {spoken(key.table)} for each "
                    f"{spoken(key.name)}. FROM must name the table whose rows are counted."
                )


def _mixed_units(plan: Query, context: Context) -> Iterator[Problem]:
    for block in own_blocks(plan):
        for formula in (f for f in find(Formula, block) if f.template in ("_1 - _2", "_1 + _2")):
            columns = [column_of(f, block, context.knowledge.catalog) for f in find(Field, formula)]
            units = {column.profile.unit for column in columns if column}
            if len(units) > 1 and Unit.CENTS in units and not find(Value, formula):
                yield Problem(f"Cents are mixed with other units: {describe_part(formula, block)}.")


def _closed_periods(plan: Query, context: Context) -> Iterator[Problem]:
    """ "Since 1 May" is not "on 1 May"."""
    spans = {(span.first, span.after) for c in find(AllOf, plan, True) if (span := as_span(c))}
    for period in () if find(Movement, plan) else context.links.all(Period):
        cue = context.links.cue_before(period, "at_least", "at_most", "below")
        if cue and (period.first, period.after) in spans and period.after <= context.today:
            yield Problem(f'The query keeps only {period.text}, and not all "{cue.text}" that.')


_CHECKS = (
    _ignored_mentions,
    _invented_bounds,
    _invented_keys,
    _closed_periods,
    _values_not_stored,
    _dropped_roles,
    _unchanged,
    _trivial_figures,
    _mixed_units,
)
