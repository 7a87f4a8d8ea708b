"""A limit that cuts through rows which rank the same."""

from collections import Counter
from collections.abc import Iterator
from itertools import takewhile

from msgspec.structs import replace

from rosesql.answering.audit.probe import Probe
from rosesql.state.query import Output, Shown
from rosesql.state.tree import find

_MOST_COUNTED = 100


def cut_ties(probe: Probe) -> Iterator[str]:
    block, rows = probe.block, probe.result.rows
    if not block.limit or not block.order or find(Output, block.order):
        return
    if block.limit_within:
        groups = Counter(repr(row[: len(block.limit_within)]) for row in rows)
        if max(groups.values(), default=0) > block.limit:
            yield "All rows that tie for a last place are shown."
    elif len(rows) == block.limit:
        keys = tuple(Shown(ordering.expression) for ordering in block.order)
        last = (block.offset or 0) + block.limit - 1
        edge = replace(
            block, shown=block.shown + keys, offset=last or None, limit=_MOST_COUNTED + 1
        )
        ranks = [row[-len(keys) :] for row in probe.rows(edge, _MOST_COUNTED + 1)]
        if tied := len(list(takewhile(lambda rank: rank == ranks[0], ranks[1:]))):
            others = (
                "1 more row ties"
                if tied == 1
                else f"{tied}{'+' * (tied == _MOST_COUNTED)} more rows tie"
            )
            edge_row = "this one" if block.limit == 1 else "the last one"
            yield f"{others} with {edge_row}, beyond the limit."
