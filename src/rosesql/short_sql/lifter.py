"""Lifts short SQL to a plan, binding near misses to the names that they must have meant."""

import re
from collections.abc import Sequence
from difflib import get_close_matches

from msgspec.structs import replace
from sqlglot import exp

from rosesql.catalog.names import singular, table_words, words
from rosesql.catalog.parts import holds_names
from rosesql.catalog.schema import Table
from rosesql.errors import StateError
from rosesql.short_sql import DIALECT
from rosesql.short_sql.analyses import NAMES, AnalysisLifter
from rosesql.short_sql.handles import handle_of
from rosesql.short_sql.implied import with_implied_parts
from rosesql.short_sql.layouts import laid_out
from rosesql.short_sql.periods import with_exact_periods
from rosesql.short_sql.vocabulary import Vocabulary
from rosesql.state.as_table import PREVIOUS
from rosesql.state.lift import Lifter
from rosesql.state.lift_expressions import ExpressionLifter
from rosesql.state.parsing import may_be_quoted_text
from rosesql.state.query import Block, Expression, Field, Query, Shown, Source, Star
from rosesql.state.scope import Entry, Scope
from rosesql.state.tree import find, sources_used

# sqlglot takes some of these for keywords, or for functions of its own.
_TEXT_OR_CALL = re.compile(rf"('[^']*')|\b(percent|{NAMES})(?:age)?\s*\(", re.IGNORECASE)
_TEXT_OR_FILTERED_NAME = re.compile(r"('[^']*')|\b([\w.]+)(?= FILTER \(WHERE)")
_LATE_ROLLUP = re.compile(r"( ORDER BY [^']*?)( WITH ROLLUP)$")
_SAME_NAME = 0.88
_MOST_ALIKE = 3
_INVENTED = Field("", "")


class MissingNameError(StateError):
    """The model wrote a table or column that is not there, so the data may lack it."""

    def __init__(self, kind: str, name: str, alike: Sequence[str] = ()) -> None:
        there_is = f" There is {' and '.join(alike[:_MOST_ALIKE])}." if alike else ""
        super().__init__(f"There is no {kind} {name}.{there_is}")
        self.kind, self.name, self.alike = kind, name, alike


def lift_short_sql(sql: str, vocabulary: Vocabulary) -> Query:
    renamed = _TEXT_OR_CALL.sub(lambda found: found[1] or f"{found[2]}_of(", sql)
    # FILTER only parses after a call, and the sum of a metric is that metric.
    renamed = _TEXT_OR_FILTERED_NAME.sub(lambda found: found[1] or f"sum({found[2]})", renamed)
    return _ShortSqlLifter(vocabulary).lift(_LATE_ROLLUP.sub(r"\2\1", renamed))


class _ShortSqlLifter(Lifter):
    def __init__(self, vocabulary: Vocabulary) -> None:
        super().__init__(vocabulary.catalog, DIALECT)
        self._vocabulary = vocabulary
        self._handles = vocabulary.handles

    def table(self, name: str) -> Table:
        forms = (name, singular(name), f"{name}s", name.rstrip("_23"))
        if table := next(filter(None, map(self._handles.find_table, forms)), None):
            return table
        # A warehouse's tables are easily given the wrong prefix.
        alike = [
            table for table in self.catalog.tables if table_words(table.name) == table_words(name)
        ]
        if len(alike) == 1:
            return alike[0]
        raise MissingNameError("table", name)

    def bind(self, column: exp.Column, scope: Scope) -> Expression:
        term, owner = self._vocabulary.terms.get(column.name.lower()), self._owner(column.table)
        if not term or (owner and self._handles.find_column(owner.name, column.name)):
            return super().bind(column, scope)
        for table in sources_used(term):
            self._entry_for(self.catalog[table], scope)
        return term

    def ambiguous(self, column: exp.Column, fields: list[Field]) -> Field:
        """A bare name is of the table after FROM."""
        return fields[0]

    def unbound(self, column: exp.Column, scope: Scope) -> Expression:
        visible = [entry for seen in scope.chain() for entry in seen.entries]
        named = [entry for entry in visible if entry.written == column.table.lower()]
        if field := self._field_among(named, column.name):
            return field
        if _is_a_join_key(column):
            return _INVENTED
        owner = self._owner(column.table)
        if owner and (name := self._handles.find_column(owner.name, column.name)):
            return Field(self._entry_for(owner, scope).source.name, name)
        rows = owner or self.catalog.table(
            scope.entries[0].source.table or "" if scope.entries else ""
        )
        if column.name.lower() == "id" and rows and len(rows.identity) == 1:
            return Field(self._entry_for(rows, scope).source.name, rows.identity[0].name)
        is_a_name, at_hand = column.name.lower() == "name", self._field_among(visible, column.name)
        if is_a_name and not (column.table or at_hand) and rows and len(rows.labels) == 1:
            owner = rows
        # "plans.name" is never the name of a customer, though "plans.seats" may be a slip.
        if not (owner and is_a_name and (owner.labels or self._is_its_own_thing(owner))):
            if at_hand:
                return at_hand
            for table in self._reachable(scope):
                if name := self._handles.find_column(table.name, column.name):
                    own = not owner and self._own_key(table.name, name, scope)
                    return own or Field(self._entry_for(table, scope).source.name, name)
        elif len(owner.labels) == 1 and holds_names(owner.labels[0]):
            return Field(self._entry_for(owner, scope).source.name, owner.labels[0].name)
        if isinstance(column.parent, exp.Count) and (counted := self._owner(column.name)):
            return Star(self._entry_for(counted, scope).source.name)
        if may_be_quoted_text(column):
            return super().unbound(column, scope)
        alike = []
        for entry in named + scope.entries:
            known = {self._handles.column(entry.source.table or "", c): c for c in entry.columns}
            if close := get_close_matches(column.name.lower(), known, 1, _SAME_NAME):
                return Field(entry.source.name, known[close[0]])
            alike += [name for name in known if {*words(column.name)} < {*words(name)}]
        raise MissingNameError("column", column.name, list(dict.fromkeys(alike)))

    def _expressions(self, scope: Scope) -> AnalysisLifter:
        return AnalysisLifter(
            DIALECT,
            lambda column: self.bind(column, scope),
            lambda query: self._query(query, scope),
            self._vocabulary,
            lambda t: Star((scope.entry(t) or self._entry_for(self.table(t), scope)).source.name),
        )

    def _shown(self, node: exp.Expr, scope: Scope, lifter: ExpressionLifter) -> list[Shown]:
        if isinstance(node, exp.Column) and node.is_star and not scope.entry(node.table):
            return [Shown(Star(self._entry_for(self.table(node.table), scope).source.name))]
        return super()._shown(node, scope, lifter)

    def _add_source(self, node: exp.Expr, scope: Scope) -> Entry:
        previous = self._vocabulary.previous
        if not (previous and isinstance(node, exp.Table) and node.name.lower() == PREVIOUS):
            return super()._add_source(node, scope)
        source = Source(scope.free_name(PREVIOUS), query=previous[0])
        scope.entries.append(Entry(node.alias_or_name.lower(), source, previous[1]))
        return scope.entries[-1]

    def _block(self, node: exp.Select, scope: Scope) -> Block:
        keys, total = _taken_from_limit(node), _taken_from_groups(node)
        block = super()._block(node, scope)
        within = tuple(map(self._expressions(scope).lift, keys))
        present = {source.name for source in block.sources}
        more = (entry.source for entry in scope.entries if entry.source.name not in present)
        limit = node.args.get("limit")
        block = replace(
            block,
            sources=(*block.sources, *more),
            limit_within=within,
            total=total,
            limit=0 if limit else None,  # Its number is read later.
        )
        block = _without_invented_keys(block)
        block = with_exact_periods(block, self.catalog, self._vocabulary.today)
        block = laid_out(block, self._vocabulary)
        return with_implied_parts(block, bool(node.args.get("joins")), self._vocabulary)

    def _is_its_own_thing(self, table: Table) -> bool:
        """Otherwise each row stands for one of another table, and goes by that one's name."""
        keys = (table.column(key.columns[0]) for key in self.catalog.keys_of(table.name))
        return all(key and key.repeats for key in keys)

    def _own_key(self, table: str, column: str, scope: Scope) -> Field | None:
        """After FROM orders, `order_id` is their own id, and not that of their refunds."""
        rows = scope.entries[0].source if scope.entries else None
        for key in self.catalog.keys_of(table):
            is_its_name = column.lower() == f"{singular(key.target.lower())}_id"
            if rows and key.target == rows.table and key.columns == (column,) and is_its_name:
                return Field(rows.name, key.target_columns[0])
        return None

    def _owner(self, written: str) -> Table | None:
        forms = (written, singular(written), f"{written}s") if written else ()
        return next(filter(None, map(self._handles.find_table, forms)), None)

    def _field_among(self, entries: list[Entry], handle: str) -> Field | None:
        for entry in entries:
            name = self._handles.find_column(entry.source.table or "", handle)
            derived = (c for c in entry.columns if c and handle_of(c) == handle.lower())
            if field := entry.field(name or next(derived, handle)):
                return field
        return None

    def _reachable(self, scope: Scope) -> list[Table]:
        """The tables that the query's own point at, those of the question, then any near."""
        graph = self._vocabulary.graph
        own = [entry.source.table for entry in scope.entries if entry.source.table]
        steps = [step for table in own for step in graph.steps_from(table)]
        further = (step.end for near in steps for step in graph.steps_from(near.end))
        names = [
            *(step.end for step in steps if step.upward),
            *self._vocabulary.focus,
            *(step.end for step in steps),
            *further,
            *(table.name for table in self.catalog.stored if not own),
        ]
        return [self.catalog[name] for name in dict.fromkeys(names)]

    def _entry_for(self, table: Table, scope: Scope) -> Entry:
        present = (entry for entry in scope.entries if entry.source.table == table.name)
        return next(present, None) or self.add_table(scope, table, self._handles.table(table.name))


def _taken_from_limit(node: exp.Select) -> list[exp.Expr]:
    """The keys of `LIMIT 3 BY region`."""
    holder = node.args.get("offset") or node.args.get("limit")
    keys = list(holder.expressions) if holder else []
    if holder:
        holder.set("expressions", None)
    return keys


def _taken_from_groups(node: exp.Select) -> bool:
    """Whether `WITH ROLLUP`, `ROLLUP (…)` or `WITH TOTALS` asks for a total row."""
    if not (group := node.args.get("group")):
        return False
    written = (*group.expressions, *(group.args.get("rollup") or ()))
    total = bool(group.args.get("totals") or group.find(exp.Rollup))
    keys = [k for e in written for k in (e.expressions if isinstance(e, exp.Rollup) else [e])]
    if total:
        node.set("group", exp.Group(expressions=keys))
    return total


def _is_a_join_key(column: exp.Column) -> bool:
    test = column.parent
    is_a_pair = isinstance(test, exp.EQ) and len([*test.find_all(exp.Column)]) == 2
    return is_a_pair and isinstance(column.find_ancestor(exp.Join, exp.Select), exp.Join)


def _without_invented_keys(block: Block) -> Block:
    """The join is then derived from the real keys."""

    def real(conditions: tuple[Expression, ...]) -> tuple[Expression, ...]:
        return tuple(c for c in conditions if _INVENTED not in find(Field, c))

    sources = tuple(replace(source, on=real(source.on)) for source in block.sources)
    return replace(block, sources=sources, filters=real(block.filters))
