"""Turns a plan that takes every column to be clean into a state for the data as it is stored.

No step changes what it has already changed, so a plan may hold parts of an earlier state.
"""

from rosesql.state.query import Query
from rosesql.turns.context import Context
from rosesql.verifying.stored_forms.amounts import scale_amounts
from rosesql.verifying.stored_forms.conversions import convert_columns, open_json
from rosesql.verifying.stored_forms.literals import (
    keep_rows_with_no_value,
    match_any_case,
    use_stored_codes,
)
from rosesql.verifying.stored_forms.live_rows import leave_out_dead_rows

_STEPS = (
    scale_amounts,
    use_stored_codes,
    keep_rows_with_no_value,
    match_any_case,
    leave_out_dead_rows,
    convert_columns,
    open_json,
)


def as_stored(query: Query, context: Context) -> Query:
    for step in _STEPS:
        query = step(query, context)
    return query
