"""The rows after $group. Accumulators are added as the later clauses ask for them."""

from collections.abc import Sequence
from dataclasses import replace

from sqlglot import exp

from rosesql.sources.mongodb.pipeline.columns import Stored
from rosesql.sources.mongodb.pipeline.expressions import Expressions
from rosesql.sources.mongodb.pipeline.figures import figure
from rosesql.sources.mongodb.pipeline.joins import Rows
from rosesql.sources.mongodb.pipeline.scope import field_names
from rosesql.sources.mongodb.pipeline.terms import (
    Expr,
    Stage,
    Term,
    declining,
    inexpressible,
    known,
    when,
)
from rosesql.state.query import Aggregate, Block, Expression, Field, Formula
from rosesql.state.templates import parse_template
from rosesql.state.tree import aggregates, find

_SEVERAL_VALUES = (
    "a column that has several values in one group",
    "Group by it too, or put it in MIN or MAX.",
)


class Groups(Expressions):
    """A row for each value of the keys. On its own, this is DISTINCT."""

    def __init__(self, below: Expressions, keys: Sequence[Expression]) -> None:
        super().__init__(below.context, below.select)
        self._below = below
        self._accumulators: Stage = {}
        keys = list({repr(key): key for key in keys}.values())
        terms, names = [below.term(key) for key in keys], field_names(list(map(word_for, keys)))
        self._id: Expr = {name: term.value for name, term in zip(names, terms, strict=True)} or None
        self.key_paths = [f"_id.{name}" for name in names]
        if len(keys) == 1:
            self._id, self.key_paths = terms[0].expr, ["_id"]
        self._keys = {
            repr(key): replace(term.at(path), may_be_missing=False)
            for key, term, path in zip(keys, terms, self.key_paths, strict=True)
        }

    def own_term(self, expression: Expression) -> Term | None:
        return self._keys.get(repr(expression)) or self._only_value(expression)

    def grouping(self) -> list[Stage]:
        group = {"$group": {"_id": self._id, **self._accumulators}}
        if self._keys:
            return [group]
        # $group gives no row where it gets none, and SQL gives one.
        zeros = {name: 0 for name, body in self._accumulators.items() if "$sum" in body}
        whole = {"$ifNull": [{"$first": "$whole"}, zeros]}
        return [{"$facet": {"whole": [group]}}, {"$replaceWith": whole}]

    def _gather(self, word: str, operator: str, value: Expr) -> str:
        body = {operator: value}
        name = next((n for n, b in self._accumulators.items() if repr(b) == repr(body)), None)
        self._accumulators[name := name or self.fresh(word)] = body
        return f"${name}"

    def _only_value(self, expression: Expression) -> Term:
        """SQLite would take any row's value. Unless all agree, the query is declined as it runs."""
        term, word = self._below.term(expression), word_for(expression)
        ends = (self._gather(word, end, {"value": term.value}) for end in ("$min", "$max"))
        return _agreed(term, *(f"{end}.value" for end in ends))


class Figures(Groups):
    """GROUP BY, or the single group of a block that only has aggregates."""

    def __init__(self, rows: Rows, keys: Sequence[Expression], block: Block) -> None:
        super().__init__(rows, keys)
        self._rows = rows
        figures = find(Aggregate, (*block.shown, *block.group_filters, *block.order))
        self._extremes = list({each for each in figures if each.function in ("min", "max")})

    def own_term(self, expression: Expression) -> Term | None:
        if key := self._keys.get(repr(expression)):
            return key
        if isinstance(expression, Aggregate):
            return self._figure(expression)
        if isinstance(expression, Field) and expression.source not in self._rows.bindings:
            return self._rows.term(expression)
        if isinstance(expression, Field) or self._is_of_rows(expression):
            return self._bare(expression)
        return None

    def _figure(self, aggregate: Aggregate) -> Term:
        argument = aggregate.argument
        used = {field.source for field in find(Field, aggregate)}
        if used and used.isdisjoint(self._rows.bindings):
            raise inexpressible("an aggregate over the columns of an outer query")
        term = self._rows.term(argument) if argument else None
        suffix = f"_{argument.column}" if isinstance(argument, Field) else ""

        def gather(word: str, operator: str, value: Expr) -> Expr:
            return self._gather(word + suffix, operator, value)

        return figure(aggregate.function, term, aggregate.distinct, gather)

    def _is_of_rows(self, expression: Expression) -> bool:
        """A formula may have one value in a group although its columns have several."""
        if not isinstance(expression, Formula) or not self._keys or aggregates(expression):
            return False
        if any(parse_template(f).find(exp.Window, exp.Filter) for f in find(Formula, expression)):
            return False
        return any(repr(field) not in self._keys for field in find(Field, expression))

    def _bare(self, expression: Expression) -> Term:
        term, word = self._rows.term(expression), word_for(expression)
        if isinstance(expression, Field) and self._has_key_of(expression.source):
            return replace(term, expr=self._gather(word, "$first", term.expr))
        if len(self._extremes) != 1 or not (argument := self._extremes[0].argument):
            return self._only_value(expression)
        # Beside one MIN or MAX, SQLite takes the value from the row that has it.
        by, way = self._rows.term(argument), -1 if self._extremes[0].function == "max" else 1
        row = self._rows.fresh("candidate")
        self._rows.add("$set", {row: {"known": known(by.expr), "by": by.value, "is": term.value}})
        order = {f"{row}.known": -1, f"{row}.by": way}
        tops = ({"sortBy": order | {f"{row}.is": end}, "output": f"${row}.is"} for end in (1, -1))
        return _agreed(term, *(self._gather(word, "$top", top) for top in tops))

    def _has_key_of(self, source: str) -> bool:
        binding = self._rows.bindings[source]
        if not (isinstance(binding, Stored) and (key := binding.table.key)):
            return False
        is_sure = not any(binding.table.columns[column].is_nullable for column in key)
        return is_sure and all(repr(Field(source, column)) in self._keys for column in key)


def word_for(expression: Expression) -> str:
    if isinstance(expression, Aggregate):
        of = f"_{word_for(expression.argument)}" if expression.argument else ""
        return expression.function + of
    return expression.column if isinstance(expression, Field) else "value"


def _agreed(term: Term, lowest: str, highest: str) -> Term:
    value = when({"$eq": [lowest, highest]}, lowest, declining(*_SEVERAL_VALUES))
    return Term(value, term.kinds, term.affinity, may_be_missing=True)
