"""The English for the operations that follow keys and figures over time."""

from collections.abc import Callable

from msgspec.structs import replace

from rosesql.catalog.names import spoken
from rosesql.state import query as q
from rosesql.state.operations.labels import FUNCTION_NAMES
from rosesql.state.operations.unresolved import unresolved
from rosesql.state.periods import Span, as_span, period_name, shift
from rosesql.state.tree import find

Say = Callable[[q.Node], str]

_ENDINGS = {"1": "st", "2": "nd", "3": "rd"}
_FACTS = {
    "first": "{who}'s first {time}",
    "latest": "{who}'s latest {time}",
    "is_first": "it is the {who}'s first by {time}",
    "is_latest": "it is the {who}'s latest by {time}",
    "is_new": "the {who} is new (has no earlier {time})",
    "new_or_returning": "new or returning {who} (by the first {time})",
}


def say_period(span: Span) -> str:
    is_named = span.unit and span.unit != "week"
    last = shift(span.after, "day", -1)
    return period_name(span.first, span.unit or "") if is_named else f"{span.first} to {last}"


def briefly(block: q.Query) -> q.Query:
    """Without the columns and the order that an operation brings with it."""
    if not isinstance(block, q.Block):
        return block
    if find(q.Pivot, block.shown):
        return unresolved(block)
    if movements := find(q.Movement, block.shown):
        change = (q.Shown(replace(movements[0], part="change")),)
        inner = tuple(replace(source, join="inner") for source in block.sources)
        sources = inner if movements[0].is_searched else block.sources
        return replace(block, shown=change, sources=sources, order=())
    if find(q.Retained, block.shown):
        in_order = block.order == tuple(map(q.Ordering, block.groups))
        shown = tuple(item for item in block.shown if item.expression not in block.groups)
        return replace(block, shown=shown, order=() if in_order else block.order)
    return block


def say_analysis(node: q.Node, block: q.Block, say: Say) -> str | None:
    """None for a node of any other kind."""
    match node:
        case q.Aggregate(_, argument, percent=float() | int() as percent) if argument:
            ending = "th" if 10 < percent < 14 else _ENDINGS.get(f"{percent:g}"[-1], "th")
            return f"{percent:g}{ending} percentile of {say(argument)}"
        case q.Moving(figure, over, steps, function):
            unit = over.grain if isinstance(over, q.Bucket) else "row"
            return f"{steps}-{unit} moving {FUNCTION_NAMES[function]} of {say(figure)}"
        case q.Negation(q.History("is_new") as history):
            return say(history).replace(" is new (has no ", " is returning (has an ", 1)
        case q.History(fact, key, time, events):
            asked = tuple(c for c in events.filters if not isinstance(c, q.Live))
            among = f" where {say(q.AllOf(asked))}" if asked else ""
            return _FACTS[fact].format(who=_who(key, say), time=say(time) + among)
        case q.Bucket(q.Active(), grain):
            return grain
        case q.Active():
            return "the period" if _is_dated(node, block) else "it is active"
        case q.Churn(figure, q.Active(_, end)):
            return f"churn rate by {say(end)} (percent of the {say(figure)} active at the start)"
        case q.Churn(figure):
            return f"churn rate (percent of the period before's {say(figure)} that did not return)"
        case q.Cohort(key, time, since):
            return say(since) if since else f"{_who(key, say)}'s first {say(time)}"
        case q.Tenure(_, grain):
            return f"number of {grain}s since"
        case q.Funnel(_, steps, _, days):
            within = f", within {days} days" * (days is not None)
            return f"step taken in order ({', then '.join(map(say, steps))}{within})"
        case q.Retained(_, q.Funnel()):
            return "percentage of the funnel's first step"
        case q.Retained(_, q.Tenure(_, grain), at):
            return "percentage of the cohort" + f" (in {grain} {at})" * (at is not None)
        case q.Movement(figure, _, "change", against):
            span = against and as_span(against)
            before = say_period(span) if span else "the period before"
            return f"change from {before} in {say(figure)}"
        case q.Movement(part=part):
            return f"{part} figure" if part in ("earlier", "later") else f"part due to {part}"
        case q.Pivot(figure, key):
            return f"{say(figure)} (in a column for each {say(key)})"
    return None


def remarks_on(block: q.Block, say: Say) -> list[str]:
    """What a block's reading ends with."""
    said = []
    for active in [] if find(q.Churn, block) else find(q.Active, block)[:1]:
        is_at_ends = _is_dated(active, block) or find(q.Active, find(q.Bucket, block))
        when = "at the period's end" if is_at_ends else f"on {active.today}"
        said.append(f"counting those active {when} (from {say(active.start)} to {say(active.end)})")
    return said + ["with a total over all groups"] * bool(block.total and block.groups)


def _is_dated(active: q.Active, block: q.Block) -> bool:
    return any(test.left == active for test in find(q.Comparison, block))


def _who(key: q.Expression, say: Say) -> str:
    said = spoken(key.column) if isinstance(key, q.Field) and key.column != "id" else say(key)
    return said.removesuffix(" id")
