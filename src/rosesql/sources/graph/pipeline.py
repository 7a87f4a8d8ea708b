"""The clauses of one query. Cypher has no nested queries, so they all follow each other.

A query that depends on no outer row becomes a stage of its own, before the one that uses it,
and ends in a single row of variables. Each WITH then passes on the variables that are still needed.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from rosesql.sources.graph.syntax import KEYWORDS, QUOTED

_VARIABLE = re.compile(rf"{QUOTED}|[.:]\w+|\w+\(|(\w+)", re.DOTALL)


@dataclass
class With:
    items: dict[str, str] = field(default_factory=dict)
    """Expressions, by the variable that each is given."""
    keep: Sequence[str] = ()
    """Variables that tell rows apart, and so stay even if nothing reads them."""
    distinct: bool = False
    tail: str = ""

    def text(self, carried: Sequence[str]) -> str:
        parts = [*carried, *(f"{text} AS {variable}" for variable, text in self.items.items())]
        head = "WITH DISTINCT" if self.distinct else "WITH"
        return f"{head} {', '.join(parts)} {self.tail}".strip()


class Pipeline:
    def __init__(self) -> None:
        self._finished: list[str | With] = []
        self._open: list[list[str | With]] = [[]]
        self._variables: set[str] = set()

    def variable(self, wanted: str) -> str:
        stem = re.sub(r"[^a-z0-9]+", "_", wanted.lower()).strip("_")
        stem = stem if stem[:1].isalpha() else f"v{stem}"
        variable, number = stem, 1
        while variable in self._variables or variable in KEYWORDS:
            number += 1
            variable = f"{stem}{number}"
        self._variables.add(variable)
        return variable

    def add(self, clause: str | With) -> None:
        self._open[-1].append(clause)

    def project(self, wanted: str, text: str, keep: Sequence[str] = ()) -> str:
        variable = self.variable(wanted)
        self.add(With({variable: text}, keep))
        return variable

    @contextmanager
    def stage(self) -> Iterator[None]:
        self._open.append([])
        yield
        self._finished += self._open.pop()

    def text(self, shown: Sequence[str], distinct: bool, tail: str) -> str:
        clauses = [*self._finished, *self._open[0]]
        last = clauses[-1] if clauses else None
        is_alone = isinstance(last, With) and not (last.tail or last.keep)
        is_alone = is_alone and self._read(tail) <= set(shown)
        if is_alone and isinstance(last, With) and sorted(last.items) == sorted(shown):
            # The last WITH says all that RETURN would.
            clauses.pop()
            shown = [f"{last.items[variable]} AS {variable}" for variable in shown]
            distinct = distinct or last.distinct
        lines = [f"RETURN {'DISTINCT ' * distinct}{', '.join(shown)} {tail}".strip()]
        needed = self._read(lines[0]) - set(re.findall(r" AS (\w+)", lines[0]))
        mentions = [self._read(c if isinstance(c, str) else c.text(c.keep)) for c in clauses]
        for at, clause in reversed(list(enumerate(clauses))):
            if isinstance(clause, With):
                earlier = set().union(*mentions[:at])
                carried = sorted((needed | self._read(clause.tail) | {*clause.keep}) & earlier)
                clause = clause.text(carried or ([] if clause.items else ["true AS _row"]))
            lines.append(clause)
            needed |= mentions[at]
        return "\n".join(reversed(lines))

    def _read(self, text: str) -> set[str]:
        return self._variables.intersection(_VARIABLE.findall(text))
