"""Lifts a glossary's terms, and tries them on the database."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace

from sqlglot import exp

from rosesql.catalog.glossary import Term
from rosesql.catalog.names import words
from rosesql.catalog.schema import Table
from rosesql.errors import InexpressibleError, InputError
from rosesql.indexing.glossary import Dated
from rosesql.indexing.glossary_names import Names
from rosesql.sources.base import Source as DataSource
from rosesql.state.columns import field
from rosesql.state.lift import Lifter
from rosesql.state.lift_expressions import ExpressionLifter
from rosesql.state.operations.scalars import formula
from rosesql.state.parsing import may_be_quoted_text
from rosesql.state.query import (
    Aggregate,
    Block,
    Expression,
    Field,
    Ratio,
    Shown,
    Source,
    Star,
    Value,
)
from rosesql.state.scope import Entry, Scope
from rosesql.state.tree import aggregates, children, find, sources_used


@dataclass(frozen=True)
class Lifted:
    expression: Expression
    tables: list[str]
    """Those that a query needs for it."""
    dated: tuple[Dated, ...]


class Terms:
    """Lifts each term once, and first the terms that it is built on."""

    def __init__(self, terms: Iterable[Term], names: Names) -> None:
        self._terms = {tuple(words(term.phrase)): term for term in reversed([*terms])}
        self._names = names
        self._lifted: dict[Term, Lifted] = {}
        self._under_way: list[Term] = []

    def lift(self, term: Term) -> Lifted:
        if term in self._under_way:
            raise InputError(f"{term.phrase} is defined by way of itself. Define it by columns.")
        if term not in self._lifted:
            self._under_way.append(term)
            try:
                self._lifted[term] = self._lift(term)
            finally:
                self._under_way.pop()
        return self._lifted[term]

    def named_by(self, column: exp.Column) -> Term | None:
        """A column of that name wins, unless only a metric could stand there."""
        term = None if column.table else self._terms.get(tuple(words(column.name)))
        if not term or not self._names.has_column(column.name):
            return term
        own, is_bare = (
            self._under_way[-1],
            not column.find_ancestor(exp.AggFunc, exp.Filter, exp.Anonymous),
        )
        return term if term != own and is_bare and term.keyword == own.keyword == "metric" else None

    def _lift(self, term: Term) -> Lifted:
        lifter = _TermLifter(self._names, self)
        match lifter.lift(f"SELECT {term.sql}"):
            case Block((Shown(expression, None),)) as block if block == Block(block.shown):
                if isinstance(expression, Star) or not lifter.tables:
                    raise InputError(
                        f"{term.phrase} names no column, so its table is unknown. "
                        "Name one: for COUNT(*), write COUNT(TABLE.COLUMN)."
                    )
            case _:
                raise InputError(
                    "One expression must follow =. Leave out FROM, WHERE, AS and commas."
                )
        if term.keyword == "metric" and not aggregates(expression):
            raise InputError("A metric must aggregate. Put it in SUM, COUNT, AVG, MIN or MAX.")
        if term.keyword != "metric" and aggregates(expression):
            raise InputError("This is about one row, so it cannot aggregate. Make it a metric.")
        if any(aggregates(children(figure)) for figure in find(Aggregate, expression)):
            raise InputError("A metric is a total already. Write it without SUM around it.")
        if term.keyword == "exclude" and len(sources_used(expression)) != 1:
            raise InputError("An exclusion tests the columns of one table. Give each its own line.")
        if term.is_balance and not (term.date and find(Aggregate, expression)):
            raise InputError("A balance is a plain SUM or COUNT with a date. Add: by TABLE.DATE")
        dated = tuple(part for each in lifter.used for part in each.dated)
        if not term.date:
            return Lifted(expression, lifter.tables, dated)
        date = field(self._names.column(term.date))
        if term.is_balance and date.source not in lifter.tables:
            raise InputError(f"A balance is dated by a column of {lifter.tables[0]}. Name one.")
        balances = (replace(part, date=date) for part in dated if part.is_balance)
        dated = (Dated(term.phrase, expression, date, term.is_balance), *balances)
        return Lifted(expression, [*dict.fromkeys([*lifter.tables, date.source])], dated)


def try_out(term: Term, lifted: Lifted, names: Names, source: DataSource) -> None:
    sources = tuple(Source(table, table) for table in lifted.tables)
    if term.keyword in ("metric", "dimension"):
        trial = Block((Shown(lifted.expression),), sources, limit=0)
    else:
        trial = Block((Shown(Value(1)),), sources, filters=(lifted.expression,), limit=0)
    # With no rows asked for, so that connecting stays quick however large the tables are.
    # A sound term that the source cannot express is declined when a question uses it.
    with suppress(InexpressibleError):
        source.run(source.compile(trial, names.visible), 1)


class _TermLifter(Lifter):
    """An expression has no FROM, so each column brings in its own table."""

    def __init__(self, names: Names, terms: Terms) -> None:
        super().__init__(names.visible)
        self._known, self._terms = names, terms
        self.used: list[Lifted] = []
        self.tables: list[str] = []

    def add_table(self, scope: Scope, table: Table, written: str) -> Entry:
        """A nested query's alias is kept, or its table would capture the outer one's columns."""
        entry = super().add_table(scope, table, written)
        if written.lower() != table.name.lower():
            entry.source = Source(written, table.name)
        return entry

    def unbound(self, column: exp.Column, scope: Scope) -> Expression:
        if term := self._terms.named_by(column):
            self.used.append(used := self._terms.lift(term))
            self.tables += [t for t in sources_used(used.expression) if t not in self.tables]
            return used.expression
        if may_be_quoted_text(column) and not self._known.has_column(column.name):
            return Value(column.name)
        found = self._known.column((column.table, column.name) if column.table else (column.name,))
        if found.table not in self.tables:
            self.tables.append(found.table)
        return Field(found.table, found.name)

    def _expressions(self, scope: Scope) -> ExpressionLifter:
        plain = super()._expressions(scope)
        return _Dividing(plain.dialect, plain.bind, plain.lift_query, self._terms)


@dataclass(frozen=True)
class _Dividing(ExpressionLifter):
    """One metric over another is never a division of integers, nor one by 0."""

    terms: Terms

    def _structure(self, node: exp.Expr) -> Expression | None:
        named = map(self.terms.named_by, node.find_all(exp.Column))
        if isinstance(node, exp.Div) and any(term and term.keyword == "metric" for term in named):
            return Ratio(self.lift(node.this), self.lift(node.expression))
        # Trino takes 100.0 for a decimal of one place, and would round the quotient to that.
        is_by_a_decimal = (
            isinstance(node, exp.Div) and node.expression.is_number and not node.expression.is_int
        )
        if is_by_a_decimal and self.dialect == "trino":
            return formula("_1 / _2", self.lift(node.this), Value(float(node.expression.to_py())))
        return super()._structure(node)
