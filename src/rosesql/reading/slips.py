"""A column's name that the model got nearly right, where the data shows which was meant."""

import re

from rapidfuzz.distance import Levenshtein

from rosesql.catalog.names import words
from rosesql.reading.replies import may_be_a_gap
from rosesql.reading.task import Task
from rosesql.short_sql.lifter import MissingNameError

_SHORTEST_MISSPELT = 6


def corrected(reply: str, slip: Exception | None, task: Task) -> str | None:
    """One column must stand out: it holds the value, is one letter off, or has a word more."""
    context, columns, names = task.context, task.columns, task.previous.vocabulary.handles
    if not isinstance(slip, MissingNameError) or may_be_a_gap(slip, context.question):
        return None
    written = rf"(?:\w+\.)?\b{re.escape(slip.name)}\b"
    handles = {column: names.column(column.table, column.name) for column in columns}
    compared = re.search(rf"{written} (?:!?=|IN \() ?'([^']*)'", reply)
    holders = context.knowledge.values.exactly(compared[1]) if compared else {}
    signs = (
        [c for c in handles if c in holders and set(words(slip.name)) & set(words(c.name))],
        [c for c, handle in handles.items() if _is_misspelt(slip.name, handle)],
        [c for c, handle in handles.items() if handle in slip.alike],
    )
    match next(filter(None, signs), None):
        case [meant] if slip.kind == "column":
            name = f"{names.table(meant.table)}.{handles[meant]}"
            return re.sub(rf"('[^']*')|{written}", lambda found: found[1] or name, reply)
    return None


def _is_misspelt(written: str, handle: str) -> bool:
    """The sales of 2023 are no slip for those of 2024."""
    has_same_digits = re.findall(r"\d+", written) == re.findall(r"\d+", handle)
    is_near = len(written) >= _SHORTEST_MISSPELT and Levenshtein.distance(written, handle) == 1
    return has_same_digits and is_near
