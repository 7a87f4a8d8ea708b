"""Short, distinct names for the columns of a result that has operations."""

from collections.abc import Collection
from itertools import count

from msgspec.structs import replace

from rosesql.catalog.names import singular, words
from rosesql.state import query as q
from rosesql.state.periods import as_span, period_name

# Engines cut a longer name, so two might become one.
_LONGEST = 50
FUNCTION_NAMES = {
    "sum": "total",
    "avg": "average",
    "min": "lowest",
    "max": "highest",
    "median": "median",
    "percentile": "percentile",
}


def labelled(block: q.Block) -> q.Block:
    shown, taken = [], list[str]()
    for item in block.shown:
        if not isinstance(item.expression, q.Star):
            taken.append(label := item.label or free_name(item.expression, taken))
            is_own = isinstance(item.expression, q.Field) and label == item.expression.column
            item = item if is_own else replace(item, label=label)
        shown.append(item)
    return replace(block, shown=tuple(shown))


def free_name(expression: q.Expression, taken: Collection[str]) -> str:
    used, plain = {name.lower() for name in taken}, _name(expression)
    owner = singular("_".join(words(expression.source))) if isinstance(expression, q.Field) else ""
    for name in (plain, f"{owner}_{plain}"[:_LONGEST] if owner else plain):
        if name.lower() not in used:
            return name
    numbered = (f"{plain[:_LONGEST]}_{number}" for number in count(2))
    return next(name for name in numbered if name.lower() not in used)


def _name(expression: q.Expression) -> str:
    match expression:
        case q.Field(_, column):
            return column
        case q.Converted(value, form, path):
            return path.replace(".", "_") if form == "json" else _name(value)
        case q.Bucket(time, grain):
            return "cohort" if isinstance(time, q.Cohort) else grain
        case q.Cohort():
            return "cohort_date"
        case q.Active():
            return "period"
        case q.Subtotal(_, q.History("is_new")):
            return "new_count"
        case q.Subtotal(_, q.Negation(q.History("is_new"))):
            return "returning_count"
        case q.Tenure(_, grain):
            return f"{grain}s_since"
        case q.History(fact, _, time):
            return f"{fact}_{_name(time)}"[:_LONGEST] if fact in ("first", "latest") else fact
        case q.Moving(function=function):
            return f"moving_{FUNCTION_NAMES[function]}"
        case q.Movement(part=part):
            return f"due_to_{part}" if part in ("volume", "rate") else part
        case q.Pivot(figure):
            return _name(figure)
        case q.Aggregate("count", rows=q.Star(str(source))):
            return f"{singular('_'.join(words(source)))[:_LONGEST]}_count"
        case q.Aggregate("count"):
            return "count"
        case q.Aggregate(function, q.Field() | q.Converted() as column):
            parts = [FUNCTION_NAMES[function], *words(_name(column))]
            return "_".join(dict.fromkeys(parts))[:_LONGEST]
        case q.Aggregate(function):
            return FUNCTION_NAMES[function]
        case q.Subtotal(_, condition) if span := as_span(condition):
            name = f"in_{period_name(span.first, span.unit)}" if span.unit else f"from_{span.first}"
            return name.replace("-", "_").lower()
        case q.Change(percent=percent) | q.Difference(percent=percent):
            return "percent_change" if percent else "change"
    names: dict[type, str] = {
        q.Subtotal: "matching",
        q.Rate: "percent",
        q.Ratio: "ratio",
        q.Share: "percent_of_total",
        q.Running: "running_total",
        q.Churn: "churn_percent",
        q.Funnel: "step",
        q.Retained: "percent_retained",
    }
    return names.get(type(expression), "value")
