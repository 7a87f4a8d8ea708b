"""What holds of every state, beyond what its types can say."""

import math

from rosesql.errors import StateError
from rosesql.state.parsing import parse_query
from rosesql.state.query import Formula, Query, Value, Verbatim
from rosesql.state.templates import parse_template
from rosesql.state.tree import depth, find

# Shallow enough for every walk over a state to recurse safely.
MAX_DEPTH = 64


def check_valid(query: Query) -> None:
    if depth(query) > MAX_DEPTH:
        raise StateError(f"The query nests more than {MAX_DEPTH} parts deep. Flatten it.")
    for formula in find(Formula, query, nested=True):
        parse_template(formula)
    for verbatim in find(Verbatim, query, nested=True):
        parse_query(verbatim.sql, verbatim.dialect)
    for literal in find(Value, query, nested=True):
        if isinstance(literal.value, float) and not math.isfinite(literal.value):
            raise StateError(f"A value cannot be {literal.value}. Write a finite number.")
