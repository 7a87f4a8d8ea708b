"""Whether no row can meet two conditions."""

from rosesql.state.query import Comparison, Field, Value
from rosesql.state.tree import find


def contradict(one: Comparison, other: Comparison) -> bool:
    values = [[v.value for v in c.right if isinstance(v, Value)] for c in (one, other)]
    if one.left != other.left or not find(Field, one.left) or not all(values):
        return False
    if {one.operator, other.operator} <= {"=", "in"}:
        return set(values[0]).isdisjoint(values[1])
    bounds = {c.operator[0]: v[0] for c, v in zip((one, other), values, strict=True)}
    low, high = bounds.get(">"), bounds.get("<")
    if isinstance(low, int | float) and isinstance(high, int | float):
        return low > high or (low == high and "=" not in one.operator + other.operator)
    return isinstance(low, str) and isinstance(high, str) and low > high
