"""Short, distinct names for the columns of a result that has operations."""

from collections.abc import Collection
from itertools import count

from msgspec.structs import replace

from rosesql.catalog.names import singular, words
from rosesql.state.periods import as_span, period_name
from rosesql.state.query import (
    Active,
    Aggregate,
    Block,
    Bucket,
    Change,
    Churn,
    Cohort,
    Converted,
    Difference,
    Expression,
    Field,
    Funnel,
    History,
    Movement,
    Moving,
    Negation,
    Pivot,
    Rate,
    Ratio,
    Retained,
    Running,
    Share,
    Star,
    Subtotal,
    Tenure,
)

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


def labelled(block: Block) -> Block:
    shown, taken = [], list[str]()
    for item in block.shown:
        if not isinstance(item.expression, Star):
            taken.append(label := item.label or free_name(item.expression, taken))
            is_own = isinstance(item.expression, Field) and label == item.expression.column
            item = item if is_own else replace(item, label=label)
        shown.append(item)
    return replace(block, shown=tuple(shown))


def free_name(expression: Expression, taken: Collection[str]) -> str:
    used, plain = {name.lower() for name in taken}, _name(expression)
    owner = singular("_".join(words(expression.source))) if isinstance(expression, Field) else ""
    for name in (plain, f"{owner}_{plain}"[:_LONGEST] if owner else plain):
        if name.lower() not in used:
            return name
    numbered = (f"{plain[:_LONGEST]}_{number}" for number in count(2))
    return next(name for name in numbered if name.lower() not in used)


def _name(expression: Expression) -> str:
    match expression:
        case Field(_, column):
            return column
        case Converted(value, form, path):
            return path.replace(".", "_") if form == "json" else _name(value)
        case Bucket(time, grain):
            return "cohort" if isinstance(time, Cohort) else grain
        case Cohort():
            return "cohort_date"
        case Active():
            return "period"
        case Subtotal(_, History("is_new")):
            return "new_count"
        case Subtotal(_, Negation(History("is_new"))):
            return "returning_count"
        case Tenure(_, grain):
            return f"{grain}s_since"
        case History(fact, _, time):
            return f"{fact}_{_name(time)}"[:_LONGEST] if fact in ("first", "latest") else fact
        case Moving(function=function):
            return f"moving_{FUNCTION_NAMES[function]}"
        case Movement(part=part):
            return f"due_to_{part}" if part in ("volume", "rate") else part
        case Pivot(figure):
            return _name(figure)
        case Aggregate("count", rows=Star(str(source))):
            return f"{singular('_'.join(words(source)))[:_LONGEST]}_count"
        case Aggregate("count"):
            return "count"
        case Aggregate(function, Field() | Converted() as column):
            parts = [FUNCTION_NAMES[function], *words(_name(column))]
            return "_".join(dict.fromkeys(parts))[:_LONGEST]
        case Aggregate(function):
            return FUNCTION_NAMES[function]
        case Subtotal(_, condition) if span := as_span(condition):
            name = f"in_{period_name(span.first, span.unit)}" if span.unit else f"from_{span.first}"
            return name.replace("-", "_").lower()
        case Change(percent=percent) | Difference(percent=percent):
            return "percent_change" if percent else "change"
    names: dict[type, str] = {
        Subtotal: "matching",
        Rate: "percent",
        Ratio: "ratio",
        Share: "percent_of_total",
        Running: "running_total",
        Churn: "churn_percent",
        Funnel: "step",
        Retained: "percent_retained",
    }
    return names.get(type(expression), "value")
