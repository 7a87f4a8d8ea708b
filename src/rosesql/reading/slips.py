"""A column's name that the model got nearly right, where the data shows which was meant."""

import re

from rapidfuzz.distance import Levenshtein

from rosesql.catalog.names import words
from rosesql.reading.gaps import may_be_a_gap
from rosesql.reading.task import Task
from rosesql.short_sql.handles import handle_of
from rosesql.short_sql.lifter import MissingNameError
from rosesql.short_sql.periods import is_date

_SHORTEST_MISSPELT = 6


def corrected(reply: str, slip: Exception | None, task: Task) -> str | None:
    """One column must stand out: as the table's only date, by its value, or by its spelling."""
    context, columns, names = task.context, task.columns, task.previous.vocabulary.handles
    if not isinstance(slip, MissingNameError):
        return None
    is_borrowed = _is_borrowed(slip.name, task)
    if may_be_a_gap(slip, context.links) and not is_borrowed:
        return None
    written = rf"(?:\w+\.)?\b{re.escape(slip.name)}\b"
    handles = {column: names.column(column.table, column.name) for column in columns}
    compared = re.search(rf"{written} (?:!?=|IN \() ?'([^']*)'", reply)
    holders = context.knowledge.values.exactly(compared[1]) if compared else {}
    rows = re.search(r"FROM (\w+)", reply)
    own = (c for c in handles if rows and names.table(c.table) == rows[1])
    is_a_date = is_borrowed and re.search(
        rf"(during|day|week|month|quarter|year)\({written}", reply
    )
    signs = (
        [c for c in own if is_a_date and is_date(c)],
        [c for c in handles if c in holders and set(words(slip.name)) & set(words(c.name))],
        [c for c, handle in handles.items() if _is_misspelt(slip.name, handle)],
        [c for c, handle in handles.items() if handle in slip.alike],
        [c for c, handle in handles.items() if "_" in handle and slip.name.endswith(f"_{handle}")],
    )
    match next(filter(None, signs), None):
        case [meant] if slip.kind == "column":
            name = f"{names.table(meant.table)}.{handles[meant]}"
            return re.sub(rf"('[^']*')|{written}", lambda found: found[1] or name, reply)
    return None


def _is_borrowed(name: str, task: Task) -> bool:
    """From the worked turn, or from a table that is too far away."""
    example = task.lesson.example.reply if task.lesson.example else ""
    is_elsewhere = any(handle_of(column.name) == name for column in task.columns)
    return is_elsewhere or name in re.findall(r"\w+", example)


def _is_misspelt(written: str, handle: str) -> bool:
    """The sales of 2023 are no slip for those of 2024."""
    has_same_digits = re.findall(r"\d+", written) == re.findall(r"\d+", handle)
    is_near = len(written) >= _SHORTEST_MISSPELT and Levenshtein.distance(written, handle) == 1
    return has_same_digits and is_near
