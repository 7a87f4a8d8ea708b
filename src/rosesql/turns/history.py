"""What is kept of each answered turn."""

import hashlib
from dataclasses import dataclass
from datetime import date
from functools import cached_property

import msgspec

from rosesql.catalog.schema import Catalog, ForeignKey
from rosesql.reply import Confidence
from rosesql.state.query import Block, Comparison, Expression, Field, Query, Source, Value, Verbatim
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
class Asked:
    """A question as it was typed. Corrections of its answer still belong to it."""

    question: str = ""
    before: Query | None = None
    day: date | None = None
    first: Query | None = None
    """The state that it was first read as."""


Exchange = tuple[str, str]
"""What the model was told, and its reply."""


@dataclass(frozen=True)
class Prompted:
    """The prompt from which the model read a question."""

    background: str
    """A digest of what came before the exchanges, and of what was hidden."""
    exchanges: tuple[Exchange, ...]
    asked: str
    tables: tuple[tuple[str, tuple[str, ...]], ...] = ()
    """With their columns, where the schema was cut down."""


@dataclass(frozen=True)
class Turn:
    number: int
    question: str
    plan: Plan
    state: RoleState
    before: Query | None = None
    """The plan that this turn went on from."""
    confidence: Confidence = "given"
    asked: Asked | None = None
    prompted: Prompted | None = None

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
class Choice:
    """What picking an option settled, for other questions on the same tables."""

    subject: frozenset[str]
    meanings: tuple[tuple[str, Expression], ...]
    avoided_keys: frozenset[ForeignKey]


@dataclass(frozen=True)
class Example:
    """A confirmed answer: the question, the plan that it followed, if any, and its own."""

    question: str
    before: Query | None
    plan: Plan
    state: Query | None = None
    """The query that was confirmed. Version 0.1 kept only the plan."""
    day: date | None = None
    glossary: dict[str, str] | None = None
    """A digest of each definition that bore on it, by phrase."""
    values: tuple[str, ...] = ()
    """Those that it tests for, and that the data held."""
    choice: Choice | None = None
    """Where the user only picked it among options."""
    is_shared: bool = False

    @property
    def query(self) -> Query:
        return self.state or self.plan.query

    @cached_property
    def id(self) -> str:
        named = (self.question.casefold().rstrip("?. "), self.is_shared, self.before)
        return hashlib.sha256(msgspec.json.encode(named)).hexdigest()[:8]

    def fits(self, catalog: Catalog) -> bool:
        """A column may have been dropped or hidden since."""
        return all(_fits(q, catalog) for q in (self.plan.query, self.state, self.before) if q)


def _fits(query: Query, catalog: Catalog) -> bool:
    defined = {definition.name for definition in query.definitions}
    stored = [s for s in find(Source, query, nested=True) if s.table and s.table not in defined]
    tables = {source.name: catalog.table(source.table or "") for source in stored}
    fields = (f for f in find(Field, query, nested=True) if f.source in tables)
    uses = (use for verbatim in find(Verbatim, query, nested=True) for use in verbatim.uses)
    return (
        all(tables.values())
        and all((t := tables[f.source]) and t.column(f.column) for f in fields)
        and all(
            (t := catalog.table(table)) and (not name or t.column(name)) for table, name in uses
        )
    )
