"""Conditions from an adjective with no number: "cheap products", "the recent ones"."""

from rosesql.catalog.schema import Holds
from rosesql.rules.evidence.choices import Clause, option
from rosesql.rules.evidence.reading import Reading
from rosesql.state.columns import field
from rosesql.state.query import (
    Aggregate,
    Block,
    Comparison,
    Expression,
    Nested,
    Ordering,
    Shown,
    Source,
)

_FEW = 3


def read_degrees(reading: Reading) -> None:
    """Beyond the average, or the few at the end. The words do not say which, so the reply must."""
    for cue in reading.free_cues("adjective", "comparative"):
        if (
            reading.links.word_before(cue) in ("how", "many", "much")
            or reading.links.question.folded(cue.end) == "than"
        ):
            continue
        conditions: list[Expression] = []
        for column, high in reading.measured_by(cue.scales)[:2]:
            measure, rows = field(column), (Source(column.table, column.table),)
            if column.holds is Holds.NUMBER:
                average = Nested(Block((Shown(Aggregate("avg", measure)),), rows))
                conditions.append(Comparison(measure, ">" if high else "<", (average,)))
            for count in (_FEW, 1):
                ends = Block((Shown(measure),), rows, order=(Ordering(measure, high),), limit=count)
                conditions.append(Comparison(measure, "in", (Nested(ends),)))
        reading.offer(Clause.FILTER, cue, map(option, conditions), assumed=True)
