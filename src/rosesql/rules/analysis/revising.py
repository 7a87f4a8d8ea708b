"""Applies a question's wishes to the last answer's frame."""

import re
from dataclasses import replace

from msgspec.structs import replace as replace_node

from rosesql.linking.links import Links
from rosesql.rules.analysis.frame import By, Dimension, Frame, block_of
from rosesql.rules.analysis.wishes import Wishes
from rosesql.rules.composing.conditions import merged
from rosesql.rules.evidence.negations import opposite
from rosesql.state.query import Comparison, Expression, Field, Nested, Shown, Value
from rosesql.state.roles import excludes
from rosesql.state.tree import aggregates, find

_ALL_PERIODS = re.compile(r"\b(day|week|month|quarter|year)s (together|combined)\b", re.I)
_AS_ONE = ("in total", "overall", "altogether", "in all")


def with_figures(frame: Frame, wishes: Wishes, links: Links) -> Frame:
    if not wishes.figures or set(wishes.figures) <= set(frame.figures[-1:]):
        return frame
    kept = frame.figures if links.cues("also") else ()
    filters = tuple(c for c in frame.filters if kept or not aggregates(c))
    return replace(frame, figures=tuple(dict.fromkeys((*kept, *wishes.figures))), filters=filters)


def without_the_rate(frame: Frame, wishes: Wishes, links: Links) -> Frame:
    """After a rate, "a running count of them" counts the part."""
    if not (frame.part and links.cues("count", "running")) or links.cues("share", "rate", "also"):
        return frame
    asks_for_a_count = wishes.figures or any("count" in c.text for c in links.cues("running"))
    return (
        replace(frame, part=(), filters=(*frame.filters, *frame.part))
        if asks_for_a_count
        else frame
    )


def with_filters(
    frame: Frame,
    new: list[Expression],
    part: list[Expression],
    replaced: list[Expression],
    links: Links,
) -> Frame:
    """A condition on the column of a rate's part changes the part."""
    adds = bool(links.cues("also"))
    if new:
        frame = replace(frame, filters=tuple(c for c in frame.filters if not is_among(c, replaced)))
    columns = set(find(Field, frame.part))
    again = [
        c
        for c in new
        if not part and columns and set(find(Field, c)) <= columns and not _leaves_out(c)
    ]
    others = [c for c in new if c not in again and c not in part]
    # What picks the rows by a query of its own is no rival of a new condition.
    picked = [c for c in frame.filters if find(Nested, c)]
    plain = tuple(c for c in frame.filters if c not in picked)
    # A comparison of two columns is no rival of a test that one of them is there.
    picked += [c for c in plain if not find(Value, c)]
    plain = tuple(c for c in plain if c not in picked)
    filters = (*picked, *merged(plain, tuple(c for c in others if not _leaves_out(c)), adds))
    for condition in filter(_leaves_out, others):
        positive = opposite(condition)
        filters = (*(c for c in filters if c not in (condition, positive)), condition)
    if part:
        filters = tuple(
            c for c in filters if not set(find(Field, c)) <= set(find(Field, part)) or c in others
        )
    dated = [
        c for c in others if frame.versus and find(Field, c)[:1] == find(Field, frame.versus)[:1]
    ]
    frame = replace(frame, filters=filters, versus=None if dated else frame.versus)
    return replace(frame, part=tuple(part) or merged(frame.part, tuple(again), adds))


def is_among(node: Expression | tuple[Expression, ...], replaced: list[Expression]) -> bool:
    fields = find(Field, node)
    return not {*fields, *(Field(each.source, "") for each in fields)}.isdisjoint(replaced)


def alongside(old: tuple[Expression, ...], new: tuple[Expression, ...]) -> tuple[Expression, ...]:
    """Two values of one column, in one question, are alternatives."""
    are_values = all(isinstance(c, Comparison) and c.operator in ("=", "in") for c in new)
    return merged(old, new, adds=True) if are_values else (*old, *new)


def _leaves_out(condition: Expression) -> bool:
    is_negative = isinstance(condition, Comparison) and condition.operator in ("!=", "not in")
    return is_negative and not excludes(condition)


def with_dimensions(frame: Frame, wishes: Wishes, links: Links) -> Frame:
    new = [*wishes.dimensions, *([wishes.ranked] if wishes.ranked else [])]
    new = [next((old for old in frame.dimensions if old.keys == each.keys), each) for each in new]
    if wishes.ranks and not wishes.ranked:
        is_overall = not new and any(cue.text.lower() in _AS_ONE for cue in links.cues("all"))
        is_overall = is_overall or "regardless" in links.question.text.lower()
        dropped = frame.within if is_overall else ()
        kept = [old for old in frame.dimensions if old not in new and old.keys[0] not in dropped]
    elif wishes.ranked:
        kept = [*frame.dimensions] if wishes.within_earlier and not wishes.dimensions else []
    elif not new:
        is_total = any(cue.text.lower() in _AS_ONE for cue in links.cues("all")) and not links.cues(
            "share"
        )
        is_total = is_total or bool(frame.series and _ALL_PERIODS.search(links.question.text))
        kept = [] if is_total and not wishes.lists_groups else [*frame.dimensions]
        kept = [old for old in kept if not is_among((*old.keys, *old.shown), wishes.replaced)]
    else:
        kept = [old for old in frame.dimensions if _stays(old, new, wishes, links)]
    dimensions = tuple(dict.fromkeys((*kept, *new)))
    if set(dimensions) == set(frame.dimensions):
        return frame
    frame = _pinned(frame, dimensions, wishes, links)
    keys = {key for each in dimensions for key in each.keys}
    # Split by country, one country is no answer.
    fresh = keys - set(frame.keys)
    fresh |= {part for each in new if each not in frame.dimensions for part in each.shown}
    filters = tuple(
        c
        for c in frame.filters
        if not (isinstance(c, Comparison) and c.operator == "=" and c.left in fresh)
    )
    filters = tuple(c for c in filters if not aggregates(c))
    frame = replace(frame, dimensions=dimensions, filters=filters)
    if not frame.series:
        frame = replace(frame, running=False, lag=0)
    elif frame.versus:
        frame = replace(frame, versus=None, filters=(*filters, block_of(frame).filters[-1]))
    share = (
        frame.share
        if frame.share is None or not dimensions
        else tuple(k for k in frame.share if k in keys)
    )
    order = tuple(
        o
        for o in frame.order
        if isinstance(o[0], By) and dimensions and (frame.limit or not frame.series)
    )
    within = tuple(key for key in frame.within if key in keys)
    if frame.within and not within and not wishes.ranks:
        within = tuple(key for each in new for key in each.keys)
    return replace(
        frame,
        share=share if dimensions else None,
        order=order,
        within=within,
        limit=frame.limit if order else None,
    )


def _stays(old: Dimension, new: list[Dimension], wishes: Wishes, links: Links) -> bool:
    if old in new or links.cues("sort"):
        return True
    if wishes.replaced:
        return not is_among((*old.keys, *old.shown), wishes.replaced)
    same_kind = any(each.is_time == old.is_time for each in new)
    if old.is_time and same_kind:
        return False
    if links.cues("also") or "further" in links.question.text.lower():
        return True
    if same_kind:
        return "down" in links.question.text.lower() and bool(links.cues("pronoun", "pointer"))
    swaps = (
        links.cues("again")
        or links.question.folded(0) == "now"
        or "instead" in links.question.text.lower()
    )
    return not swaps


def _pinned(frame: Frame, dimensions: tuple[Dimension, ...], wishes: Wishes, links: Links) -> Frame:
    """ "Break those down by year" keeps to the groups that the limit picked."""
    if frame.limit is None or not frame.dimensions or frame.within:
        return frame
    stays = frame.dimensions[-1] in dimensions
    if not (stays or links.cues("pronoun", "pointer", "possessive", "that_period", "closer")):
        return frame
    if wishes.ranks and stays:
        return frame
    key = frame.dimensions[-1].keys[0]
    picked = Comparison(key, "in", (Nested(replace_node(block_of(frame), shown=(Shown(key),))),))
    return replace(frame, filters=(*frame.filters, picked), order=(), limit=None, offset=None)


def with_order(frame: Frame, wishes: Wishes) -> Frame:
    if wishes.descending is not None:
        by = wishes.sort_by
        if (
            by is By.FIGURE
            and frame.order
            and isinstance(frame.order[0][0], By)
            and not wishes.figures
        ):
            by = frame.order[0][0]
        frame = replace(frame, order=((by, wishes.descending),))
    if not wishes.ranks:
        order = frame.order or (((By.FIGURE, True),) if wishes.limit and not frame.series else ())
        return replace(frame, order=order, limit=wishes.limit or frame.limit)
    others = [
        each for each in frame.dimensions if wishes.ranked and each.keys != wishes.ranked.keys
    ]
    groups = others if wishes.ranked else wishes.dimensions
    within = tuple(key for each in groups for key in each.keys)
    if not within and wishes.within_earlier:
        within = tuple(key for each in frame.dimensions[:-1] for key in each.keys)
    within = within or (() if wishes.ranked else frame.within)
    ordered = sorted(frame.dimensions, key=lambda each: not set(each.keys) <= set(within))
    within = within if wishes.limit and set(within) < set(frame.keys) else ()
    return replace(
        frame, dimensions=tuple(ordered), limit=wishes.limit, offset=wishes.offset, within=within
    )
