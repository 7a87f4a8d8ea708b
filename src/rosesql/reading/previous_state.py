"""The previous role state as the model sees it, and what must survive the model's copy of it."""

from contextlib import suppress
from dataclasses import dataclass, field
from dataclasses import replace as with_parts
from typing import Any

from msgspec.structs import replace

from rosesql.errors import StateError
from rosesql.short_sql.handles import handle_of
from rosesql.short_sql.lifter import lift_short_sql
from rosesql.short_sql.printer import print_short_sql
from rosesql.short_sql.vocabulary import Vocabulary
from rosesql.state.as_table import PREVIOUS, as_table
from rosesql.state.query import Block, Node, Query, Source
from rosesql.state.tree import find
from rosesql.turns.history import Turn

# Past this, a small model loses parts of a query that it copies.
_LONGEST_RESTATED = 600
_CLAUSES = ("shown", "filters", "groups", "group_filters", "order")


@dataclass(frozen=True)
class PreviousState:
    vocabulary: Vocabulary
    sql: str = ""
    originals: dict[Node, Node] = field(default_factory=dict)
    """Each part as it was, by what its short SQL lifts to."""

    def restored(self, query: Query) -> Query:
        """A part that the model copied means exactly what it meant, in its own dialect and name."""
        if not isinstance(query, Block):
            return query
        clauses: dict[str, Any] = {
            name: tuple(self.originals.get(part, part) for part in getattr(query, name))
            for name in _CLAUSES
        }
        # A heading of the model's own could claim anything.
        clauses["shown"] = tuple(
            item if item in self.originals.values() else replace(item, label=None)
            for item in clauses["shown"]
        )
        return replace(query, **clauses)


def previous_state(turn: Turn | None, vocabulary: Vocabulary) -> PreviousState:
    if not turn:
        return PreviousState(vocabulary)
    with suppress(StateError):
        return _restated(turn.plan.query, vocabulary)
    query, names = as_table(turn.state.query, vocabulary.catalog)
    sql = f"SELECT {', '.join(map(handle_of, names))} FROM {PREVIOUS}"
    return PreviousState(with_parts(vocabulary, previous=(query, names)), sql)


def _restated(plan: Query, vocabulary: Vocabulary) -> PreviousState:
    for source in find(Source, plan, nested=True):
        if source.name == PREVIOUS and source.query:
            names = as_table(source.query, vocabulary.catalog)[1]
            vocabulary = with_parts(vocabulary, previous=(source.query, names))
            break
    sql = print_short_sql(plan, vocabulary)
    if len(sql) > _LONGEST_RESTATED:
        raise StateError("The query is too long to restate.")
    copy, originals = lift_short_sql(sql, vocabulary), dict[Node, Node]()
    if isinstance(plan, Block) and isinstance(copy, Block):
        known = {source.name for source in find(Source, copy, nested=True)}
        for name in _CLAUSES if known.issuperset(s.name for s in plan.sources) else ():
            copied, own = getattr(copy, name), getattr(plan, name)
            originals |= dict(zip(copied, own, strict=True)) if len(copied) == len(own) else {}
    return PreviousState(vocabulary, sql, originals)
