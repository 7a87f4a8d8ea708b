"""Lifts what the model wrote, binding its near misses to the names that it must have meant."""

from collections.abc import Mapping, Sequence
from difflib import get_close_matches

from msgspec.structs import replace
from sqlglot import exp

from rosesql.catalog.names import singular
from rosesql.catalog.schema import Table
from rosesql.indexing import Knowledge
from rosesql.reading.handles import DIALECT, Handles
from rosesql.state.lift import Lifter
from rosesql.state.parsing import may_be_quoted_text
from rosesql.state.query import Expression, Field, Formula, Node, Query, Source
from rosesql.state.scope import Entry, Scope
from rosesql.state.templates import parse_template
from rosesql.state.tree import find, rewrite

_SAME_NAME = 0.88
_INVENTED = Field("", "")


class DraftLifter(Lifter):
    def __init__(
        self,
        knowledge: Knowledge,
        handles: Handles,
        focus: Sequence[str],
        offered: Mapping[str, Field],
    ) -> None:
        """`offered` holds the bare handles that the grammar gave one meaning."""
        super().__init__(knowledge.catalog, DIALECT)
        self._graph = knowledge.graph
        self._handles = handles
        self._focus = focus
        self._offered = offered
        terms = (*knowledge.glossary.metrics.values(), *knowledge.glossary.filters.values())
        self._terms: dict[Node, Node] = {_as_drafted(f): f for f in find(Formula, terms, True)}

    def lift(self, sql: str) -> Query:
        query = rewrite(super().lift(sql), _without_invented_keys)
        return rewrite(query, lambda node: self._terms.get(node, node))

    def table(self, name: str) -> Table:
        forms = (name, singular(name), f"{name}s")
        return next(filter(None, map(self._handles.find_table, forms)), None) or super().table(name)

    def bind(self, column: exp.Column, scope: Scope) -> Expression:
        if not column.table and (field := self._offered.get(column.name)):
            return Field(
                self._entry_for(self.catalog[field.source], scope).source.name, field.column
            )
        return super().bind(column, scope)

    def ambiguous(self, column: exp.Column, fields: list[Field]) -> Field:
        return fields[0]

    def unbound(self, column: exp.Column, scope: Scope) -> Expression:
        visible = [entry for seen in scope.chain() for entry in seen.entries]
        named = [entry for entry in visible if entry.written == column.table.lower()]
        if field := self._field_among(named, column.name):
            return field
        if isinstance(column.find_ancestor(exp.Join, exp.Select), exp.Join):
            return _INVENTED
        owner = self._handles.find_table(column.table) if column.table else None
        if owner and (name := self._handles.find_column(owner.name, column.name)):
            return Field(self._entry_for(owner, scope).source.name, name)
        if field := self._field_among(visible, column.name):
            return field
        for table in self._reachable(scope):
            if name := self._handles.find_column(table.name, column.name):
                return Field(self._entry_for(table, scope).source.name, name)
        for entry in [] if may_be_quoted_text(column) else named + scope.entries:
            known = {self._handles.column(entry.source.table or "", c): c for c in entry.columns}
            if close := get_close_matches(column.name.lower(), known, 1, _SAME_NAME):
                return Field(entry.source.name, known[close[0]])
        return super().unbound(column, scope)

    def _field_among(self, entries: list[Entry], handle: str) -> Field | None:
        for entry in entries:
            name = self._handles.find_column(entry.source.table or "", handle)
            derived = [c for c in entry.columns if c.lower() == handle.replace("_", "").lower()]
            if field := entry.field(name or next(iter(derived), handle)):
                return field
        return None

    def _reachable(self, scope: Scope) -> list[Table]:
        """Tables that the question touches, and then those one key from the query's own."""
        own = [entry.source.table for entry in scope.entries if entry.source.table]
        beside = [step.end for table in own for step in self._graph.steps_from(table)]
        return [self.catalog[name] for name in dict.fromkeys([*self._focus, *beside])]

    def _entry_for(self, table: Table, scope: Scope) -> Entry:
        present = (entry for entry in scope.entries if entry.source.table == table.name)
        return next(present, None) or self.add_table(scope, table, self._handles.table(table.name))


def _as_drafted(formula: Formula) -> Formula:
    """A glossary is in the source's dialect, but the model reads and repeats it in its own."""
    if formula.dialect == DIALECT:
        return formula
    return replace(formula, template=parse_template(formula).sql(DIALECT), dialect=DIALECT)


def _without_invented_keys(node: Node) -> Node:
    """The join is then derived from the real keys."""
    if isinstance(node, Source):
        return replace(node, on=tuple(c for c in node.on if _INVENTED not in find(Field, c)))
    return node
