"""What is kept of each answered turn."""

from dataclasses import dataclass
from functools import cached_property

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
    is_analysis: bool = False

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
    tables_shown: tuple[str, ...] = ()
    context: tuple["Turn", ...] = ()
    """The turns that stood before this one in the model's prompt."""

    @property
    def before(self) -> Query | None:
        """The plan that this turn went on from."""
        return self.context[-1].plan.query if self.context else None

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
