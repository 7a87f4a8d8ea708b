"""The rows of FROM and WHERE. Each condition is tested as soon as its sources are there."""

from dataclasses import replace

from rosesql.sources.mongodb.kinds import Kind
from rosesql.sources.mongodb.layout import Layout
from rosesql.sources.mongodb.pipeline.columns import Binding, Derived, Frame, Stored
from rosesql.sources.mongodb.pipeline.comparisons import comparable
from rosesql.sources.mongodb.pipeline.expressions import Expressions, Select
from rosesql.sources.mongodb.pipeline.join_order import join_order
from rosesql.sources.mongodb.pipeline.predicates import all_of, is_known
from rosesql.sources.mongodb.pipeline.scope import Context, Link, Relation, field_names
from rosesql.sources.mongodb.pipeline.terms import Term, inexpressible, is_plain_name
from rosesql.state.outputs import output_names
from rosesql.state.query import Block, Expression, Field, Source
from rosesql.state.tree import find, joined_fields, sources_used


class Rows(Expressions):
    def __init__(self, context: Context, select: Select) -> None:
        super().__init__(context, select)
        self.collection: str | None = None
        self.bindings: dict[str, Binding] = {}

    def own_term(self, expression: Expression) -> Term | None:
        if not isinstance(expression, Field):
            return None
        if binding := self.bindings.get(expression.source):
            term = binding.term(expression.column)
        else:
            term = self.context.link.term(expression) if self.context.link else None
        if term is None:
            raise inexpressible(f"{expression.column}, which no document holds")
        return term

    def read(self, block: Block) -> None:
        if not block.sources:
            self.add("$documents", [{}])
            self.filter(list(block.filters))
            return
        if outer := next((s for s in block.sources if s.join in ("right", "full")), None):
            raise inexpressible(f"a {outer.join.upper()} JOIN", "Use LEFT JOIN.")
        waiting = [*(c for s in block.sources if s.join == "inner" for c in s.on), *block.filters]
        first, *rest = join_order(block.sources, waiting, self._table)

        def due(absent: list[Source]) -> list[Expression]:
            names = {source.name for source in absent}
            found = [c for c in waiting if names.isdisjoint(sources_used(c, nested=True))]
            waiting[:] = [condition for condition in waiting if condition not in found]
            return found

        self.scan(first, due(rest))
        while rest:
            source = rest.pop(0)
            if source.join == "left":
                self._join(source, list(source.on))
                self.filter(due(rest))
            else:
                self._join(source, due(rest))

    def filter(self, conditions: list[Expression]) -> None:
        """Those with no query of their own come first, where an index can serve them."""
        late = [c for c in conditions if find(Block, c, nested=True)]
        self.keep(all_of([self.holds(c) for c in conditions if c not in late]))
        for condition in late:
            self.keep(self.holds(condition))

    def scan(self, source: Source, conditions: list[Expression]) -> None:
        if table := self._table(source):
            self.collection = table.collection
            self.taken |= table.document.fields.keys()
            stored = Stored(table.lineage[0], (Frame(()),))
            for child in table.lineage[1:]:
                stored = self._open(stored, child, False)
            self.bindings[source.name] = stored
        else:
            rows, names = self._derived(source)
            self.collection, self.stages = rows.collection, rows.stages
            self.taken |= {term.path or "" for term in rows.terms}
            self.bindings[source.name] = Derived(dict(zip(names, rows.terms, strict=True)))
        self.filter(conditions)

    def _table(self, source: Source) -> Layout | None:
        name = (source.table or "").lower()
        return None if name in self.context.definitions else self.context.tables.get(name)

    def _derived(self, source: Source) -> tuple[Relation, list[str]]:
        query, context, declared = source.query, self.context, list[str]()
        if query is None:
            definition, context = self.context.definitions[(source.table or "").lower()]
            if definition.recursive:
                raise inexpressible("a recursive query that is not a path over one relationship")
            query, declared = definition.query, list(definition.columns)
        names = declared or output_names(query, lambda _: [])
        return self.select(query, context).projected(field_names(names)), names

    def _open(self, parent: Stored, child: Layout, is_optional: bool) -> Stored:
        name = self.fresh(child.name)
        frame = Frame((name,), (self.fresh(f"{name}_position"),))
        stored, stages = parent.opened(child, frame, is_optional)
        self.stages += stages
        return stored

    def _join(self, source: Source, conditions: list[Expression]) -> None:
        is_left = source.join == "left"
        if self._join_in_place(source, conditions):
            return
        link = Link(self)
        # A nested query in FROM sees what is outside this block, and none of its sources.
        inner = Rows(self.context, self.select)
        inner.scan(source, [])
        inner.context = replace(self.context, link=link)
        keys, conditions = self._lookup_keys(source, inner, conditions)
        ties = [c for c in conditions if is_left or joined_fields(c)]
        inner.filter(ties)
        name = self.fresh(source.name)
        found = Relation(inner.collection, inner.stages, [])
        self.stages.append(found.lookup(name, link.variables, **keys))
        kept = {"path": f"${name}", "preserveNullAndEmptyArrays": True}
        self.add("$unwind", kept if is_left else f"${name}")
        self.bindings[source.name] = inner.bindings[source.name].under(name, is_left)
        self.filter([condition for condition in conditions if condition not in ties])

    def _join_in_place(self, source: Source, conditions: list[Expression]) -> bool:
        """A parent and the rows of its array are in one document, so they need no $lookup."""
        table, is_left = self._table(source), source.join == "left"
        for name, other in list(self.bindings.items()):
            if not (table and isinstance(other, Stored)):
                continue
            if table.parent is other.table:
                rest = _beyond_key(conditions, table, source.name, name)
                if rest is None or (is_left and rest):
                    continue
                self.bindings[source.name] = self._open(other, table, is_left)
            elif other.table.parent is table and not other.is_optional:
                rest = _beyond_key(conditions, other.table, name, source.name)
                if rest is None or (is_left and rest):
                    continue
                self.bindings[source.name] = Stored(table, other.frames[:-1])
            else:
                continue
            self.filter(rest)
            return True
        return False

    def _lookup_keys(
        self, source: Source, inner: "Rows", conditions: list[Expression]
    ) -> tuple[dict[str, str], list[Expression]]:
        """An equality as localField and foreignField, and the conditions that remain to test."""
        table = self._table(source)
        for condition in conditions:
            pair = sorted(joined_fields(condition) or (), key=lambda f: f.source == source.name)
            if not (table and pair and pair[1].source == source.name):
                continue
            foreign, local = inner.term(pair[1]), self.term(pair[0])
            place = table.columns[pair[1].column]
            if foreign.kinds == {Kind.ID} and local.kinds == {Kind.TEXT}:
                as_id = {"$convert": {"input": local.expr, "to": "objectId", "onError": None}}
                local = Term(as_id, foreign.kinds)
            local, compared = comparable(local, foreign)
            path = table.dotted(place)
            if compared != foreign or not foreign.path or place.path is None:
                continue
            # A dotted name does not look into an array that is right inside another.
            is_nested = any(t.array and not t.array.path for t in table.lineage)
            if is_nested or not all(map(is_plain_name, path)):
                continue
            keys = {"localField": self.path_of(local, "join_key"), "foreignField": ".".join(path)}
            if place.level:
                # This finds the documents. Which of their elements match is still to be tested.
                return keys, conditions
            if local.nullable and foreign.nullable:
                # $lookup would pair null with null.
                if source.join == "left":
                    inner.keep(is_known(foreign))
                else:
                    self.keep(is_known(local.at(keys["localField"])))
            return keys, [other for other in conditions if other is not condition]
        return {}, conditions


def _beyond_key(
    conditions: list[Expression], child: Layout, child_name: str, parent_name: str
) -> list[Expression] | None:
    """The other conditions, if some of them tie the child to its parent."""
    assert child.parent
    key = [
        {Field(child_name, own), Field(parent_name, target)}
        for own, target in zip(child.parent_key, child.parent.key, strict=True)
    ]
    pairs = [set(joined_fields(condition) or ()) for condition in conditions]
    if not all(pair in pairs for pair in key):
        return None
    return [c for c, pair in zip(conditions, pairs, strict=True) if pair not in key]
