"""What is kept of each answered turn."""

from dataclasses import dataclass
from functools import cached_property

from rosesql.catalog.schema import Catalog
from rosesql.reply import Confidence
from rosesql.state.query import Block, Comparison, Field, Query, Source, Value
from rosesql.state.roles import RoleState
from rosesql.state.tree import find


@dataclass(frozen=True)
class Plan:
    """A state as the user means it, before joins and mends make it right for the engine.

    Follow-ups edit the plan. In it, `count(t.*)` counts the rows of `t`, however they are joined.
    """

    query: Query
    must_match: tuple[str, ...] = ()
    """Tables that are there only so that a row needs a partner in them."""
    is_editable: bool = True

    @property
    def block(self) -> Block | None:
        """The query, if it is simple enough for code to edit."""
        query = self.query
        if not isinstance(query, Block) or query.definitions or not query.sources:
            return None
        plain = all(s.name == s.table and s.join == "inner" for s in query.sources)
        return query if plain and self.is_editable else None


@dataclass(frozen=True)
class Turn:
    number: int
    question: str
    plan: Plan
    state: RoleState
    before: Query | None = None
    """The plan that this turn went on from."""
    confidence: Confidence = "given"

    @cached_property
    def tables(self) -> frozenset[str]:
        return frozenset(s.table for s in find(Source, self.state.query, nested=True) if s.table)

    @cached_property
    def fields(self) -> frozenset[Field]:
        return frozenset(find(Field, self.plan.query, nested=True))

    @cached_property
    def filtered(self) -> frozenset[Field]:
        """The columns that are compared with a value."""
        comparisons = (c for c in find(Comparison, self.plan.query, True) if find(Value, c.right))
        return frozenset(find(Field, (comparison.left for comparison in comparisons)))

    @cached_property
    def values(self) -> frozenset[object]:
        return frozenset(node.value for node in find(Value, self.plan.query, nested=True))


@dataclass(frozen=True)
class Example:
    """A confirmed answer: the question, the plan that it followed, if any, and its own."""

    question: str
    before: Query | None
    plan: Plan

    def fits(self, catalog: Catalog) -> bool:
        """A column may have been dropped or hidden since."""
        return all(_fits(query, catalog) for query in (self.plan.query, self.before) if query)


def _fits(query: Query, catalog: Catalog) -> bool:
    defined = {definition.name for definition in query.definitions}
    stored = [s for s in find(Source, query, nested=True) if s.table and s.table not in defined]
    tables = {source.name: catalog.table(source.table or "") for source in stored}
    fields = (f for f in find(Field, query, nested=True) if f.source in tables)
    return all(tables.values()) and all(
        (t := tables[f.source]) and t.column(f.column) for f in fields
    )
