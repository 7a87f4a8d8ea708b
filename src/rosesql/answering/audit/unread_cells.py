"""Cells that are not in their column's stored form, and forms that had to be guessed."""

from collections.abc import Iterator

from rosesql.answering.audit.probe import Probe
from rosesql.catalog.names import spoken
from rosesql.catalog.profile import Form
from rosesql.catalog.profile_words import guess_about
from rosesql.state.operations.scalars import formula, is_known, is_missing
from rosesql.state.query import Comparison, Converted, Field, Value
from rosesql.state.tree import find, unconverted

_DATES = dict.fromkeys((Form.DATE_TEXT, Form.DATE_DIGITS), "date")
_WANTED = {Form.NUMBER_TEXT: "number", Form.JSON: "JSON", **_DATES}


def unread_cells(probe: Probe) -> Iterator[str]:
    for node in dict.fromkeys(find(Converted, probe.block)):
        stored = unconverted(node.value)
        if not (node.form in _WANTED and node.pattern and (column := probe.column(stored))):
            continue
        if column.profile.undecided:
            yield guess_about(column)
        present = is_known(Converted(node.value, missing=node.missing))
        if node.form is Form.JSON:
            present = Comparison(formula("LENGTH(_1)", stored), ">", (Value(0),))
            node = Converted(stored, Form.JSON)
        others = (c for c in probe.block.filters if stored not in find(Field, c))
        if count := probe.count(*others, present, is_missing(node)):
            rows, verb = ("1 row", "is") if count == 1 else (f"{count:,} rows", "are")
            yield f"{rows} whose {spoken(column.name)} is no {_WANTED[node.form]} {verb} left out."
