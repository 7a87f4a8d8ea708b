"""Writes a state as SQL, word for word. `compiling` adapts it to an engine."""

from dataclasses import dataclass, replace
from functools import reduce
from typing import Self

from sqlglot import exp

from rosesql.errors import StateError
from rosesql.state.converting import on_stored_values, written_out
from rosesql.state.identifiers import identifier
from rosesql.state.layout import formatted, with_named_steps
from rosesql.state.lift_expressions import FUNCTIONS, NEGATED, OPERATORS
from rosesql.state.operations import without_operations
from rosesql.state.operations.history import with_histories
from rosesql.state.operations.medians import without_medians
from rosesql.state.operations.scalars import as_formulas
from rosesql.state.operations.splitting import with_windows_below
from rosesql.state.outputs import plain_names
from rosesql.state.parsing import trimmed
from rosesql.state.paths import as_recursion
from rosesql.state.query import (
    Aggregate,
    AllOf,
    AnyOf,
    Block,
    Combination,
    Comparison,
    Converted,
    Definition,
    Exists,
    Expression,
    Field,
    Formula,
    Live,
    Negation,
    Nested,
    Operator,
    Ordering,
    Output,
    Query,
    Reachable,
    Shown,
    Source,
    Star,
    Value,
    Verbatim,
)
from rosesql.state.templates import parse_template
from rosesql.state.tree import find, first_block, is_apart, rewrite_blocks

_OPERATOR_NODES = {operator: node for node, operator in OPERATORS.items()}
_FUNCTION_NODES = {function: node for node, function in FUNCTIONS.items()}
_POSITIVE = {negated: operator for operator, negated in NEGATED.items()}
_SET_NODES = {"intersect": exp.Intersect, "except": exp.Except}


def render(query: Query, dialect: str) -> str:
    if is_apart(query, nested=True) or any(
        block.every for block in find(Block, query, nested=True)
    ):
        raise StateError("This state's SQL depends on the tables' keys. Use compile_query.")
    query = reduce(rewrite_blocks, (with_histories, without_medians), without_operations(query))
    return Renderer(dialect).sql(rewrite_blocks(query, with_windows_below))


def render_expression(expression: Expression, dialect: str) -> str:
    """Columns are qualified, unless their source has the empty name."""
    node = Renderer(dialect, only_source="").expression(as_formulas(expression))
    return node.sql(dialect, copy=False, comments=False)


def enclosed(node: exp.Expr) -> exp.Expr:
    """In parentheses, if an operator beside it could bind tighter than its own."""
    loose = isinstance(node, exp.Binary | exp.Not | exp.In | exp.Between)
    return exp.Paren(this=node) if loose else node


@dataclass(frozen=True)
class Renderer:
    dialect: str
    only_source: str | None = None
    """The block's source, if it has just one; its columns need no qualifier."""
    labels: frozenset[str] = frozenset()

    def sql(self, query: Query) -> str:
        try:
            tree, is_given = self.query(query), first_block(query).terms is None
            return formatted(
                tree if is_given else with_named_steps(tree, self.dialect), self.dialect
            )
        except RecursionError as error:
            raise StateError("The state nests too deeply. Flatten it.") from error

    def query(self, query: Query) -> exp.Query:
        inner = self._entering(query)
        node = inner._block(query) if isinstance(query, Block) else inner._combination(query)
        if query.order:
            node.set("order", exp.Order(expressions=[inner._ordering(o) for o in query.order]))
        if query.limit is not None:
            node.set("limit", exp.Limit(expression=exp.Literal.number(query.limit)))
        if query.offset is not None:
            node.set("offset", exp.Offset(expression=exp.Literal.number(query.offset)))
        if query.definitions:
            ctes = [inner._definition(definition) for definition in query.definitions]
            recursive = any(definition.recursive for definition in query.definitions)
            node.set("with_", exp.With(expressions=ctes, recursive=recursive))
        return node

    def expression(self, node: Expression) -> exp.Expr:
        match node:
            case Field(source, column):
                bare = source == self.only_source and column.lower() not in self.labels
                return exp.Column(this=self._id(column), table=None if bare else self._id(source))
            case Star(source):
                return exp.Column(this=exp.Star(), table=self._id(source)) if source else exp.Star()
            case Value(value):
                return exp.convert(value)
            case Output(position):
                return exp.Literal.number(position)
            case Aggregate("median" | "percentile" as function, argument) if argument:
                return exp.Anonymous(this=function.upper(), expressions=[self.expression(argument)])
            case Aggregate(function, argument, distinct):
                inner = exp.Star() if argument is None else self.expression(argument)
                inner = exp.Distinct(expressions=[inner]) if distinct else inner
                return _FUNCTION_NODES[function](this=inner)
            case Formula():
                return self._formula(node)
            case Nested(query):
                return exp.Subquery(this=self.query(query))
            case Exists(query):
                return exp.Exists(this=self.query(query))
            case Comparison():
                return self._comparison(on_stored_values(node))
            case Converted():
                return self.expression(written_out(node, self.dialect))
            case Live(condition):
                return self._condition(condition)
            case Reachable():
                return self._comparison(as_recursion(node))
            case Negation(condition):
                return exp.Not(this=enclosed(self._condition(condition)))
            case AllOf(conditions):
                return self._connect(exp.And, conditions)
            case AnyOf(conditions):
                return self._connect(exp.Or, conditions)
        raise StateError("A share, a running total or a change stands outside any query. Show it.")

    def _entering(self, query: Query) -> Self:
        labels = {(s.label or "").lower() for s in query.shown} if isinstance(query, Block) else ()
        sources = query.sources if isinstance(query, Block) else ()
        only_source = sources[0].name if len(sources) == 1 else None
        return replace(self, only_source=only_source, labels=frozenset(labels))

    def _shown(self, item: Shown) -> exp.Expr:
        node = self.expression(item.expression)
        return exp.Alias(this=node, alias=self._id(item.label)) if item.label else node

    def _block(self, block: Block) -> exp.Query:
        shown = [self._shown(item) for item in block.shown]
        node = exp.Select(expressions=shown, distinct=exp.Distinct() if block.distinct else None)
        if block.sources:
            if block.sources[0].on or block.sources[0].join != "inner":
                raise StateError("The first source has nothing to join. Move its `on` to the next.")
            node.set("from_", exp.From(this=self._source(block.sources[0])))
            node.set("joins", [self._join(source) for source in block.sources[1:]])
        if block.filters:
            node.set("where", exp.Where(this=self._connect(exp.And, block.filters)))
        if block.groups:
            node.set("group", exp.Group(expressions=[self.expression(g) for g in block.groups]))
        if block.group_filters:
            node.set("having", exp.Having(this=self._connect(exp.And, block.group_filters)))
        return node

    def _combination(self, combination: Combination) -> exp.Query:
        return _SET_NODES.get(combination.operator, exp.Union)(
            this=self._side(combination.left, False),
            expression=self._side(combination.right, True),
            distinct=combination.operator != "union all",
        )

    def _side(self, query: Query, is_right: bool) -> exp.Query:
        has_tail = query.order or query.definitions or (query.limit, query.offset) != (None, None)
        if has_tail or (is_right and isinstance(query, Combination)):
            return self.query(Block((Shown(Star()),), (Source("result", query=query),)))
        return self.query(query)

    def _derived(self, query: Query) -> exp.Query:
        return self.query(query)

    def _source(self, source: Source) -> exp.Expr:
        alias = exp.TableAlias(this=self._id(source.name))
        if source.query:
            return exp.Subquery(this=self._derived(source.query), alias=alias)
        if source.verbatim:
            return exp.Subquery(this=self._verbatim(source.verbatim), alias=alias)
        table = self._id(source.table or "")
        return exp.Table(this=table, alias=None if source.name in (source.table, "") else alias)

    def _verbatim(self, verbatim: Verbatim) -> exp.Expr:
        text, names = (
            exp.Var(this=trimmed(verbatim.sql, verbatim.dialect)),
            plain_names(verbatim.columns),
        )
        if list(verbatim.columns) == names:
            return text
        # Only WITH can rename columns by their position on every engine.
        name = "given"
        while name in verbatim.sql.lower():
            name += "_"
        alias = exp.TableAlias(this=self._id(name), columns=[self._id(n) for n in names])
        node = exp.select("*").from_(exp.Table(this=self._id(name)))
        node.set("with_", exp.With(expressions=[exp.CTE(this=text, alias=alias)]))
        return node

    def _join(self, source: Source) -> exp.Join:
        return exp.Join(
            this=self._source(source),
            side=None if source.join == "inner" else source.join.upper(),
            on=self._connect(exp.And, source.on) if source.on else exp.true(),
        )

    def _definition(self, definition: Definition) -> exp.CTE:
        columns = [self._id(column) for column in definition.columns]
        alias = exp.TableAlias(this=self._id(definition.name), columns=columns)
        return exp.CTE(this=self._derived(definition.query), alias=alias)

    def _ordering(self, ordering: Ordering) -> exp.Ordered:
        first = not ordering.descending if ordering.nulls_first is None else ordering.nulls_first
        key = self.expression(ordering.expression)
        return exp.Ordered(this=key, desc=ordering.descending or None, nulls_first=first)

    def _comparison(self, comparison: Comparison) -> exp.Expr:
        operator = _POSITIVE.get(comparison.operator, comparison.operator)
        right = [self.expression(side) for side in comparison.right]
        node = self._compare(operator, self.expression(comparison.left), right)
        return node if operator == comparison.operator else exp.Not(this=node)

    def _compare(self, operator: Operator, left: exp.Expr, right: list[exp.Expr]) -> exp.Expr:
        left, right = enclosed(left), [enclosed(side) for side in right]
        if operator == "between":
            return exp.Between(this=left, low=right[0], high=right[1])
        if operator == "in" and len(right) == 1 and isinstance(right[0], exp.Subquery):
            return exp.In(this=left, query=right[0])
        if operator == "in":
            return exp.In(this=left, expressions=right)
        return _OPERATOR_NODES[operator](this=left, expression=right[0])

    def _formula(self, formula: Formula) -> exp.Expr:
        def fill(node: exp.Expr) -> exp.Expr:
            if not isinstance(node, exp.Column):
                return node
            argument = self.expression(formula.arguments[int(node.name[1:]) - 1])
            apart = isinstance(node.parent, exp.If | exp.Paren | exp.Where)
            return argument if apart else enclosed(argument)

        return parse_template(formula).transform(fill)

    def _connect(self, kind: type[exp.Expr], conditions: tuple[Expression, ...]) -> exp.Expr:
        parts = [self._condition(condition) for condition in conditions]
        if len(parts) > 1:
            parts = [exp.Paren(this=p) if isinstance(p, exp.Connector) else p for p in parts]
        return reduce(lambda left, right: kind(this=left, expression=right), parts)

    def _condition(self, condition: Expression) -> exp.Expr:
        return self.expression(condition)

    def _id(self, name: str) -> exp.Identifier:
        return identifier(name, self.dialect)
