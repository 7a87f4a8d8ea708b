"""Lifts a glossary's metrics and filters, and tries them on the database."""

from contextlib import suppress

from sqlglot import exp

from rosesql.catalog.glossary import Term
from rosesql.catalog.schema import Table
from rosesql.errors import InexpressibleError, InputError
from rosesql.indexing.glossary_names import Names
from rosesql.sources.base import Source as DataSource
from rosesql.state.lift import Lifter
from rosesql.state.parsing import may_be_quoted_text
from rosesql.state.query import Block, Expression, Field, Shown, Source, Star, Value
from rosesql.state.scope import Entry, Scope
from rosesql.state.tree import aggregates


def lift_term(term: Term, names: Names, source: DataSource) -> tuple[Expression, list[str]]:
    """The expression, and the tables that a query needs for it."""
    lifter = _TermLifter(names)
    match lifter.lift(f"SELECT {term.sql}"):
        case Block((Shown(expression, None),)) as block if block == Block(block.shown):
            if isinstance(expression, Star) or not lifter.tables:
                raise InputError(
                    f"{term.phrase} names no column, so its table is unknown. "
                    "Name one: for COUNT(*), write COUNT(TABLE.COLUMN)."
                )
        case _:
            raise InputError("One expression must follow =. Leave out FROM, WHERE, AS and commas.")
    if term.is_metric and not aggregates(expression):
        raise InputError("A metric must aggregate. Put it in SUM, COUNT, AVG, MIN or MAX.")
    if not term.is_metric and aggregates(expression):
        raise InputError("A filter tests one row, so it cannot aggregate. Make it a metric.")
    sources = tuple(Source(table, table) for table in lifter.tables)
    if term.is_metric:
        trial = Block((Shown(expression),), sources, limit=0)
    else:
        trial = Block((Shown(Value(1)),), sources, filters=(expression,), limit=0)
    # With no rows asked for, so that connecting stays quick however large the tables are.
    # A sound term that the source cannot express is declined when a question uses it.
    with suppress(InexpressibleError):
        source.run(source.compile(trial, names.visible), 1)
    return expression, lifter.tables


class _TermLifter(Lifter):
    """An expression has no FROM, so each column brings in its own table."""

    def __init__(self, names: Names) -> None:
        super().__init__(names.visible)
        self._known = names
        self.tables: list[str] = []

    def add_table(self, scope: Scope, table: Table, written: str) -> Entry:
        """A nested query's alias is kept, or its table would capture the outer one's columns."""
        entry = super().add_table(scope, table, written)
        if written.lower() != table.name.lower():
            entry.source = Source(written, table.name)
        return entry

    def unbound(self, column: exp.Column, scope: Scope) -> Expression:
        if may_be_quoted_text(column) and not self._known.has_column(column.name):
            return Value(column.name)
        found = self._known.column((column.table, column.name) if column.table else (column.name,))
        if found.table not in self.tables:
            self.tables.append(found.table)
        return Field(found.table, found.name)
