"""Writes a plan as short SQL."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from dataclasses import replace as with_parts

from msgspec.structs import replace

from rosesql.errors import StateError
from rosesql.linking.period_words import write_period
from rosesql.short_sql import DIALECT
from rosesql.short_sql.analyses import as_call
from rosesql.short_sql.functions import TEMPLATES
from rosesql.short_sql.handles import handle_of
from rosesql.short_sql.layouts import folded
from rosesql.short_sql.vocabulary import Vocabulary
from rosesql.state import query as q
from rosesql.state.as_table import PREVIOUS
from rosesql.state.periods import as_span
from rosesql.state.templates import parse_template
from rosesql.state.tree import find, joined_fields, sources_used

_FUNCTIONS = {template: name for name, template in TEMPLATES.items()}
_TEXT_OR_SLOT = re.compile(r"'[^']*'|\b_(\d+)\b")
_LOOSE = (q.Comparison, q.AllOf, q.AnyOf, q.Negation, q.Ratio, q.Difference, q.Formula)


def print_short_sql(query: q.Query, vocabulary: Vocabulary) -> str:
    """Raises `StateError` for what short SQL cannot say."""
    return _Printer(vocabulary).query(query)


def print_part(node: q.Expression, vocabulary: Vocabulary) -> str:
    """Each column is named with its table."""
    return _Printer(vocabulary).say(node)


@dataclass(frozen=True)
class _Printer:
    vocabulary: Vocabulary
    sources: tuple[q.Source, ...] = ()
    outer: tuple[q.Source, ...] = ()
    has_joins: bool = False

    def query(self, query: q.Query) -> str:
        if query.definitions:
            raise StateError("Short SQL has no WITH.")
        if isinstance(query, q.Combination):
            sides = (query.left, query.right)
            if any(side.order or side.limit is not None for side in sides):
                raise StateError("Short SQL cannot limit one side of a combination.")
            joined = f" {query.operator.upper()} ".join(map(self.query, sides))
            return " ".join([joined, *self._tail(query, ())])
        inner = _Printer(self.vocabulary, query.sources, (*self.sources, *self.outer))
        joins = [source for source in query.sources[1:] if not inner._is_implied(source, query)]
        return with_parts(inner, has_joins=bool(joins))._block(folded(query), joins)

    def say(self, node: q.Expression) -> str:
        if term := next((n for n, meant in self.vocabulary.terms.items() if meant == node), None):
            return term
        if span := as_span(node):
            return f"during({self.say(span.time)}, '{write_period(span.first, span.after)}')"
        if call := as_call(node):
            return self._call(call[0], *call[1])
        match node:
            case q.Field():
                return self._field(node)
            case q.Star(source):
                is_implied = not source or (self._is_first(source) and not self.has_joins)
                return "*" if is_implied else f"{self._name(source or '')}.*"
            case q.Value(value):
                return _literal(value)
            case q.Output(position):
                return str(position)
            case q.Aggregate(function, argument, distinct):
                inner = self.say(argument) if argument else "*"
                return f"{function}({'DISTINCT ' * distinct}{inner})"
            case q.Formula():
                return self._formula(node)
            case q.Nested(query):
                return f"({self.query(query)})"
            case q.Exists(query):
                return f"EXISTS ({self.query(query)})"
            case q.Comparison():
                return self._comparison(node)
            case q.Negation(condition):
                return f"NOT {self._operand(condition)}"
            case q.AllOf(conditions):
                return self._all(conditions)
            case q.AnyOf(conditions):
                return " OR ".join(map(self.say, conditions))
        return self._operation(node)

    def _operation(self, node: q.Expression) -> str:
        match node:
            case q.Bucket(time, grain):
                return self._call(grain, time)
            case q.Ratio(numerator, denominator):
                return f"{self._operand(numerator)} / {self._operand(denominator)}"
            case q.Subtotal(q.Aggregate() as figure, condition):
                return f"{self.say(figure)} FILTER (WHERE {self.say(condition)})"
            case q.Rate(figure, condition):
                of_rows = self.say(figure) == "count(*)"
                return self._call("percent", condition, *([] if of_rows else [figure]))
            case q.Difference(later, earlier, percent):
                return self._call("percent_change" if percent else "change", earlier, later)
            case q.Share(figure, within):
                return self._call("share", figure, *within)
            case q.Running(figure):
                return self._call("running", figure)
            case q.Change(figure, _, steps, percent):
                back = [q.Value(steps)] * (steps > 1)
                return self._call("percent_change" if percent else "change", figure, *back)
            case q.Reachable():
                return self._path(node)
        raise StateError(f"Short SQL has no form for this {type(node).__name__.lower()}.")

    def _path(self, path: q.Reachable) -> str:
        table, origins = path.edges, path.origins
        keys = (k for k in self.vocabulary.catalog.keys_of(table) if k.target == table)
        for key, target in ((k.columns[0], k.target_columns[0]) for k in keys):
            row = q.Field(table, target)
            is_own = path.node == row and {path.start, path.end} == {key, target}
            if is_own and isinstance(origins, q.Block) and len(origins.filters) == 1:
                plain = q.Block((q.Shown(row),), (q.Source(table, table),), origins.filters)
                if origins == plain:
                    name = "below" if path.start == key else "above"
                    return self._call(name, q.Field(table, key), origins.filters[0])
        ends = (q.Field(table, path.start), q.Field(table, path.end))
        return self._call("reachable", path.node, *ends, q.Nested(origins))

    def _block(self, block: q.Block, joins: list[q.Source]) -> str:
        shown = (
            self.say(item.expression) + (f" AS {handle_of(item.label)}" if item.label else "")
            for item in block.shown
        )
        parts = [f"SELECT {'DISTINCT ' * block.distinct}{', '.join(shown)}"]
        parts += [f"FROM {self._source(source)}" for source in block.sources[:1]]
        for source in joins:
            side = "" if source.join == "inner" else f"{source.join.upper()} "
            is_plain = not side and self._follows_the_only_key(source)
            on = f" ON {self._all(source.on)}" if source.on and not is_plain else ""
            parts.append(f"{side}JOIN {self._source(source)}{on}")
        parts += [f"WHERE {self._all(block.filters)}"] if block.filters else []
        total = " WITH ROLLUP" * block.total
        parts += [f"GROUP BY {self._list(block.groups)}{total}"] if block.groups else []
        parts += [f"HAVING {self._all(block.group_filters)}"] if block.group_filters else []
        in_time = tuple(q.Ordering(g) for g in block.groups if isinstance(g, q.Bucket))
        if block.order == in_time and block.limit is None:
            block = replace(block, order=())
        return " ".join([*parts, *self._tail(block, block.limit_within)])

    def _tail(self, query: q.Query, within: tuple[q.Expression, ...]) -> Iterable[str]:
        if query.order:
            keys = (self.say(o.expression) + " DESC" * o.descending for o in query.order)
            yield f"ORDER BY {', '.join(keys)}"
        if query.limit is not None:
            yield f"LIMIT {query.limit}"
        if query.offset:
            yield f"OFFSET {query.offset}"
        if within:
            yield f"BY {self._list(within)}"

    def _is_implied(self, source: q.Source, block: q.Block) -> bool:
        is_used = source.name in sources_used(replace(block, sources=()))
        is_outer = any(other.name == source.name for other in self.outer)
        is_plain = source.join == "inner" and source.name == source.table
        return is_used and is_plain and not is_outer and self._follows_the_only_key(source)

    def _follows_the_only_key(self, source: q.Source) -> bool:
        pairs = [joined_fields(condition) for condition in source.on]
        if not pairs or not all(pairs):
            return not pairs
        joined = {frozenset(pair or ()) for pair in pairs}
        tables = {field.source for field in find(q.Field, source.on)}
        steps = [s for s in self.vocabulary.graph.steps_from(source.name) if s.end in tables]
        return len(steps) == 1 and joined == {
            frozenset((q.Field(steps[0].start, a), q.Field(steps[0].end, b)))
            for a, b in steps[0].pairs
        }

    def _source(self, source: q.Source) -> str:
        previous = self.vocabulary.previous
        if source.query and previous and source.query == previous[0]:
            return PREVIOUS
        if source.query:
            alias = f" AS {self._name(source.name)}" if self.sources[1:] else ""
            return f"({_Printer(self.vocabulary).query(source.query)}){alias}"
        if not source.table:
            raise StateError("Short SQL reads only tables and nested queries.")
        table = self.vocabulary.handles.table(source.table)
        return table if source.name == source.table else f"{table} AS {self._name(source.name)}"

    def _name(self, source: str) -> str:
        is_a_table = self.vocabulary.catalog.table(source)
        return self.vocabulary.handles.table(source) if is_a_table else handle_of(source)

    def _is_first(self, source: str) -> bool:
        return bool(self.sources) and self.sources[0].name == source

    def _field(self, field: q.Field) -> str:
        source = next((s for s in (*self.sources, *self.outer) if s.name == field.source), None)
        table = source.table if source else field.source
        handles = self.vocabulary.handles
        column = handles.column(table, field.column) if table else handle_of(field.column)
        is_bare = self._is_first(field.source) and not self.has_joins
        return column if is_bare else f"{self._name(field.source)}.{column}"

    def _formula(self, formula: q.Formula) -> str:
        if name := _FUNCTIONS.get(formula.template):
            today = q.Value(self.vocabulary.today.isoformat())
            times = formula.arguments
            return self._call(name, *(times[:1] if name == "age" and times[1] == today else times))
        tree = parse_template(formula)
        template = tree.sql(DIALECT, normalize_functions="lower", comments=False)

        def fill(found: re.Match[str]) -> str:
            if not found[1]:
                return found[0]
            before, after = found.string[: found.start()], found.string[found.end() :]
            is_apart = before.endswith(("(", ", ")) and after.startswith((")", ","))
            return (self.say if is_apart else self._operand)(formula.arguments[int(found[1]) - 1])

        return _TEXT_OR_SLOT.sub(fill, template)

    def _comparison(self, node: q.Comparison) -> str:
        left, operator = self._side(node.left), node.operator.upper()
        right = [self._side(side) for side in node.right]
        if operator.endswith("BETWEEN"):
            return f"{left} {operator} {' AND '.join(right)}"
        is_a_list = operator.endswith("IN") and not any(isinstance(r, q.Nested) for r in node.right)
        return f"{left} {operator} " + (f"({', '.join(right)})" if is_a_list else right[0])

    def _side(self, node: q.Expression) -> str:
        return self.say(node) if isinstance(node, q.Formula | q.Ratio) else self._operand(node)

    def _operand(self, node: q.Expression) -> str:
        said = self.say(node)
        is_a_call = as_span(node) or (isinstance(node, q.Formula) and node.template in _FUNCTIONS)
        is_loose = isinstance(node, _LOOSE) and not is_a_call and " " in said
        return f"({said})" if is_loose else said

    def _all(self, conditions: Iterable[q.Expression]) -> str:
        conditions = list(conditions)
        return " AND ".join(
            f"({self.say(c)})" if isinstance(c, q.AnyOf) and conditions[1:] else self.say(c)
            for c in conditions
        )

    def _call(self, name: str, *arguments: q.Expression) -> str:
        return f"{name}({self._list(arguments)})"

    def _list(self, nodes: Iterable[q.Expression]) -> str:
        return ", ".join(map(self.say, nodes))


def _literal(value: object) -> str:
    if isinstance(value, str):
        return "'" + value.replace("'", "''") + "'"
    return "NULL" if value is None else str(value).upper().removesuffix(".0")
