"""Tables that are joined along relationships, as one MATCH."""

from collections.abc import Sequence

from rosesql.sources.graph.schema import Link
from rosesql.sources.graph.scope import Bound, Scope, free_fields
from rosesql.sources.graph.syntax import name
from rosesql.sources.graph.terms import Kind, Term, truth
from rosesql.state.query import Block, Comparison, Expression, Field, Source, Value
from rosesql.state.tree import find, joined_fields

_REJECT_NULL = ("=", "!=", "<", "<=", ">", ">=", "like", "not like")


class Pattern:
    """Planning changes nothing, so a pattern that leaves conditions over can be dropped."""

    def __init__(
        self, scope: Scope, sources: Sequence[Source], conditions: Sequence[Expression], left: bool
    ) -> None:
        self._scope = scope
        self._is_optional = left or scope.keeps_row
        self._tables: dict[str, Bound] = {}
        self._labels: dict[str, str] = {}
        self._nodes: dict[Field, str] = {}
        self._edges: list[tuple[str, str, str]] = []
        for source in sources:
            self._bind(source, left)
        rest = self._follow_keys(conditions)
        self._inside = [condition for condition in rest if self._fits(condition)]
        self.left_over = [condition for condition in rest if condition not in self._inside]

    def match(self) -> Term:
        """Adds the clause, and gives the condition that it matched."""
        scope = self._scope
        for column in (f for condition in self._inside for f in free_fields(condition)):
            if column.source in self._tables and self._label(column):
                self._node(column)
        for source, bound in self._tables.items():
            if ends := [Field(source, end.name.lower()) for end in bound.layout.ends]:
                edge = f"{bound.variable}:{name(bound.layout.label)}"
                self._edges.append((self._node(ends[0]), edge, self._node(ends[1])))
        scope.sources.update(self._tables)
        scope.tables |= self._tables
        scope.nodes |= {f: node for f, node in self._nodes.items() if f.source in self._tables}
        where = " AND ".join(truth(scope.term(condition)).text for condition in self._inside)
        clause = f"{'OPTIONAL ' * self._is_optional}MATCH {self._text()}"
        scope.pipeline.add(f"{clause}\nWHERE {where}" if where else clause)
        variables = [bound.variable for bound in self._tables.values()]
        scope.identity += dict.fromkeys([*variables, *self._labels])
        matched = Term(f"id({variables[0]}) IS NOT NULL", Kind.BOOLEAN, False)
        for column, node in self._nodes.items():
            own = self._tables.get(column.source)
            if own and own.optional and node not in self._labels:
                # That node is there even where the LEFT JOIN found no row to hold its key.
                key = scope.term(column)
                scope.terms[column] = key.named(f"CASE WHEN {matched.text} THEN {key.text} END")
                del scope.nodes[column]
        return matched

    def _bind(self, source: Source, optional: bool) -> None:
        layout = self._scope.work.graph.layouts[(source.table or "").lower()]
        variable = self._scope.pipeline.variable(layout.label[0])
        self._tables[source.name] = Bound(variable, layout, optional)
        if layout.key:
            self._labels[variable] = layout.label

    def _follow_keys(self, conditions: Sequence[Expression]) -> list[Expression]:
        """An equality of keys becomes a node that two parts share. Gives the other conditions."""
        pairs = {c: pair for c in conditions if (pair := self._key_pair(c))}
        rest = list(conditions)
        while pairs:
            anchored = (c for c, pair in pairs.items() if any(map(self._known_node, pair)))
            condition = next(anchored, next(iter(pairs)))
            near, far = sorted(pairs.pop(condition), key=lambda f: not self._known_node(f))
            if not self._known_node(far):
                self._link(far, self._node(near))
                rest.remove(condition)
        return rest

    def _key_pair(self, condition: Expression) -> tuple[Field, Field] | None:
        pair = joined_fields(condition)
        if not pair or not any(column.source in self._tables for column in pair):
            return None
        return pair if self._label(pair[0]) and len(set(map(self._label, pair))) == 1 else None

    def _table(self, column: Field) -> Bound | None:
        if column.source in self._tables:
            return self._tables[column.source]
        owner = self._scope.owner(column.source)
        return None if column in owner.terms else owner.tables.get(column.source)

    def _label(self, column: Field) -> str | None:
        """Of the node whose key the column holds."""
        if not (bound := self._table(column)):
            return None
        stored = bound.layout.columns.get(column.column)
        if isinstance(stored, Link):
            return stored.label
        return bound.layout.label if stored and stored == bound.layout.key else None

    def _known_node(self, column: Field) -> str | None:
        bound = self._table(column)
        if bound and bound.layout.columns[column.column] == bound.layout.key:
            return bound.variable
        if column in self._nodes or column.source in self._tables:
            return self._nodes.get(column)
        return self._scope.owner(column.source).nodes.get(column)

    def _node(self, column: Field) -> str:
        if not (node := self._known_node(column)):
            label = self._label(column) or ""
            node = self._scope.pipeline.variable(label[0])
            self._labels[node] = label
            self._link(column, node)
        return node

    def _link(self, column: Field, node: str) -> None:
        self._nodes[column] = node
        bound = self._table(column)
        stored = bound.layout.columns[column.column] if bound else None
        if bound and isinstance(stored, Link) and stored.relationship:
            self._edges.append((bound.variable, f":{name(stored.relationship)}", node))

    def _fits(self, condition: Expression) -> bool:
        if find(Block, condition, nested=True):
            return False
        fields = free_fields(condition)
        own = [column for column in fields if column.source in self._tables]
        # A relationship in the pattern drops the rows that lack it.
        needed = [column for column in own if self._is_unfollowed(column)]
        if self._is_optional:
            # The engine matches nothing where an outer value that the condition reads is NULL.
            needed += [column for column in fields if column not in own]
        return bool(own) and all(_rejects_null(condition, column) for column in needed)

    def _is_unfollowed(self, column: Field) -> bool:
        stored = self._tables[column.source].layout.columns.get(column.column)
        return isinstance(stored, Link) and bool(stored.relationship) and column not in self._nodes

    def _text(self) -> str:
        unsaid, edges, paths = dict(self._labels), list(self._edges), []

        def node(variable: str) -> str:
            label = unsaid.pop(variable, None)
            return f"({variable}:{name(label)})" if label else f"({variable})"

        while edges:
            end = edges[0][0]
            path = node(end)
            while edge := next((e for e in edges if end in (e[0], e[2])), None):
                edges.remove(edge)
                arrow, end = ("-[{}]->", edge[2]) if edge[0] == end else ("<-[{}]-", edge[0])
                path += arrow.format(edge[1]) + node(end)
            paths.append(path)
        return ", ".join([*paths, *map(node, list(unsaid))])


def _rejects_null(condition: Expression, column: Field) -> bool:
    match condition:
        case Comparison(left, operator, (right,)) if operator in _REJECT_NULL:
            return column in (left, right)
        case Comparison(left, "in" | "between") | Comparison(left, "is not", (Value(None),)):
            return left == column
    return False
