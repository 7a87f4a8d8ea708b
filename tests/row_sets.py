"""Compares a result with the rows that it should have."""

from collections import Counter
from decimal import Decimal
from itertools import product


def same_rows(rows, expected, in_order=False):
    """The columns may come in another order, but it must be the same one in every row."""
    got, wanted = ([tuple(map(_comparable, row)) for row in side] for side in (rows, expected))
    if not got or not wanted or len(got[0]) != len(wanted[0]):
        return got == wanted
    arranged = list if in_order else Counter
    columns = [Counter(column) for column in zip(*got, strict=True)]
    places = (
        [at for at, own in enumerate(columns) if own == Counter(column)]
        for column in zip(*wanted, strict=True)
    )
    return any(
        arranged(tuple(row[at] for at in order) for row in got) == arranged(wanted)
        for order in product(*places)
        if len(set(order)) == len(order)
    )


def _comparable(cell):
    return round(float(cell), 6) if isinstance(cell, float | Decimal) else cell
