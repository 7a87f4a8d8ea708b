"""A renderer that knows each column's type, for engines that convert nothing unasked."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

from sqlglot import exp

from rosesql.catalog.profile import Form
from rosesql.catalog.schema import Catalog
from rosesql.state.compiling.arithmetic import aggregate
from rosesql.state.compiling.comparisons import comparable, like, same
from rosesql.state.compiling.conversions import as_column_of, as_condition
from rosesql.state.compiling.engines import Engine, filled
from rosesql.state.compiling.formulas import Translator
from rosesql.state.compiling.kinds import Kind, column_kind, common_kind, kind_of, typed
from rosesql.state.compiling.walks import walk
from rosesql.state.converting import json_field
from rosesql.state.outputs import plain_names
from rosesql.state.paths import one_step
from rosesql.state.query import (
    Aggregate,
    Block,
    Combination,
    Converted,
    Definition,
    Expression,
    Field,
    Formula,
    Nested,
    Operator,
    Query,
    Reachable,
    Shown,
    Source,
    Star,
)
from rosesql.state.render import Renderer
from rosesql.state.templates import parse_template
from rosesql.state.tree import first_block

Columns = list[tuple[str, Kind]]

# An enum would sort by declaration, and fail on a value that it does not list. Bits and money are
# numbers that engines take for bytes or text.
_READ_AS = {Kind.ENUM: "text", Kind.BITS: "integer", Kind.MONEY: "amount"}


@dataclass(frozen=True, kw_only=True)
class Compiler(Renderer):
    catalog: Catalog
    engine: Engine
    sources: Mapping[str, Columns] = field(default_factory=dict)
    """Those in sight, by lower-case name."""
    definitions: Mapping[str, Columns] = field(default_factory=dict)
    compiled: Mapping[Query, exp.Query] = field(default_factory=dict)
    """This query's derived tables and definitions, whose columns had to be known first."""

    def expression(self, node: Expression) -> exp.Expr:
        match node:
            case Field(source, name):
                columns = self.sources.get(source.lower(), [])
                alike = (column for column in columns if column[0].lower() == name.lower())
                exact = (column for column in columns if column[0] == name)
                name, kind = next(exact, None) or next(alike, (name, Kind.UNKNOWN))
                column = typed(super().expression(Field(source, name)), kind)
                return self.engine.idiom(_READ_AS[kind], column) if kind in _READ_AS else column
            case Aggregate(function, argument, distinct):
                counts_rows = argument is None or isinstance(argument, Star)
                value = exp.Star() if counts_rows or not argument else self.expression(argument)
                return aggregate(function, value, distinct, self.engine)
            case Nested(query):
                nested = self.query(query)
                return typed(exp.Subquery(this=nested), _columns(nested)[0][1])
            case Converted(cell, Form.JSON, path) if kind_of(self.expression(cell)) is Kind.OTHER:
                return self.expression(json_field(cell, path, self.dialect))  # Its type vouches.
            case Reachable(value, edges, start, end):
                first = one_step(node, edges)
                steps = Block(tuple(Shown(Field(edges, c)) for c in (start, end)), first.sources)
                reached = walk(self.query(steps), self.query(first))
                return super()._compare("in", self.expression(value), [reached])
        return super().expression(node)

    def _entering(self, query: Query) -> Self:
        compiled, outer = dict[Query, exp.Query](), self
        for definition in query.definitions:
            if definition.recursive:
                outer = outer._defining(definition, outer.query(first_block(definition.query)))
            compiled[definition.query] = outer.query(definition.query)
            outer = outer._defining(definition, compiled[definition.query])
        sources = dict(self.sources)
        for source in query.sources if isinstance(query, Block) else ():
            if source.query:
                compiled[source.query] = outer.query(source.query)
                sources[source.name.lower()] = _columns(compiled[source.query])
            elif source.verbatim:
                names = plain_names(source.verbatim.columns)
                sources[source.name.lower()] = [(name, Kind.UNKNOWN) for name in names]
            else:
                sources[source.name.lower()] = outer._table_columns(source.table or "")
        inner = super()._entering(query)
        return replace(inner, sources=sources, definitions=outer.definitions, compiled=compiled)

    def _defining(self, definition: Definition, query: exp.Query) -> Self:
        columns = _columns(query)
        names = definition.columns or [name for name, _ in columns]
        named = [(name, kind) for name, (_, kind) in zip(names, columns, strict=False)]
        return replace(self, definitions={**self.definitions, definition.name.lower(): named})

    def _table_columns(self, name: str) -> Columns:
        table = self.catalog.table(name)
        stored = [(c.name, column_kind(c, self.dialect)) for c in table.columns] if table else []
        return self.definitions.get(name.lower(), stored)

    def _derived(self, query: Query) -> exp.Query:
        return self.compiled[query].copy()

    def _source(self, source: Source) -> exp.Expr:
        name = source.table or ""
        if name.lower() in self.definitions or not (table := self.catalog.table(name)):
            return super()._source(source)
        address = table.address or (table.name,)
        parts = zip(("this", "db", "catalog"), map(self._id, reversed(address)), strict=False)
        alias = None if source.name == address[-1] else exp.TableAlias(this=self._id(source.name))
        return exp.Table(**dict(parts), alias=alias)

    def _block(self, block: Block) -> exp.Query:
        node, columns = super()._block(block), Columns()
        for item, shown in zip(block.shown, node.selects, strict=True):
            if isinstance(star := item.expression, Star):
                names = [s.name for s in block.sources if star.source in (None, s.name)]
                columns += [column for name in names for column in self.sources[name.lower()]]
            else:
                columns.append((shown.output_name, kind_of(shown)))
        node.meta["columns"] = columns or [("", Kind.UNKNOWN)]
        return node

    def _shown(self, item: Shown) -> exp.Expr:
        node = super()._shown(item)
        if isinstance(item.expression, Field) and isinstance(node, exp.Cast):
            return exp.Alias(this=node, alias=self._id(item.expression.column))
        return node

    def _combination(self, combination: Combination) -> exp.Query:
        node = super()._combination(combination)
        pairs = zip(_columns(node.this), _columns(node.expression), strict=False)
        columns = [(name, common_kind([left, right])) for (name, left), (_, right) in pairs]
        for position, (_, kind) in enumerate(columns):
            for cell in _cells(node, position):
                self._convert(cell, as_column_of(cell.copy(), kind, self.engine))
        node.meta["columns"] = columns
        return node

    def _side(self, query: Query, is_right: bool) -> exp.Query:
        """INTERSECT binds tighter than UNION here, unlike in SQLite."""
        if query.definitions:
            return super()._side(query, is_right)
        has_tail = query.order or (query.limit, query.offset) != (None, None)
        node = self.query(query)
        return exp.Subquery(this=node) if has_tail or isinstance(query, Combination) else node

    def _condition(self, condition: Expression) -> exp.Expr:
        return as_condition(self.expression(condition), self.engine)

    def _compare(self, operator: Operator, left: exp.Expr, right: list[exp.Expr]) -> exp.Expr:
        if operator == "like":
            return like(left, right[0], self.engine)
        if operator == "is":
            return same(left, right[0], self.engine)
        if not right:
            return exp.false()
        if operator != "in" or len(right) > 1 or not isinstance(right[0], exp.Subquery):
            left, *right = comparable([left, *right], self.engine)
            return super()._compare(operator, left, right)
        listed = typed(exp.column("listed"), kind_of(right[0]))
        left, converted = comparable([left, listed], self.engine)
        if converted is not listed:
            rows = right[0].this
            self._convert(cell := _cells(rows, 0)[0], exp.alias_(cell, "listed"), labelled=True)
            right = [exp.select(converted).from_(rows.subquery("list")).subquery()]
        return super()._compare(operator, left, right)

    def _formula(self, formula: Formula) -> exp.Expr:
        arguments = [self.expression(argument) for argument in formula.arguments]
        if formula.dialect == self.dialect:
            return filled(parse_template(formula), arguments)
        return Translator(arguments, self.engine).translate(parse_template(formula))

    def _convert(self, cell: exp.Expr, converted: exp.Expr, labelled: bool = False) -> None:
        """Replaces a shown value. A column keeps its name, unless the new value brings a label."""
        if labelled and isinstance(cell.parent, exp.Alias):
            cell.parent.replace(converted)
        elif labelled or isinstance(cell.parent, exp.Alias) or not isinstance(cell, exp.Column):
            cell.replace(converted)
        elif converted != cell:
            cell.replace(exp.Alias(this=converted, alias=cell.this.copy()))


def _columns(query: exp.Query) -> Columns:
    return list(query.unnest().meta["columns"])


def _cells(query: exp.Expr, position: int) -> list[exp.Expr]:
    """What each side of a query shows at this position, unless it shows whole rows."""
    query = query.unnest()
    if isinstance(query, exp.SetOperation):
        return _cells(query.this, position) + _cells(query.expression, position)
    shown = [] if any(item.is_star for item in query.expressions) else query.expressions
    return [item.unalias() for item in shown[position : position + 1]]
