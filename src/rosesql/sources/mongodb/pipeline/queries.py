"""Blocks and set operations, clause by clause."""

from collections.abc import Sequence
from dataclasses import replace

from rosesql.sources.mongodb.pipeline.conversions import unified
from rosesql.sources.mongodb.pipeline.expressions import Expressions
from rosesql.sources.mongodb.pipeline.groups import Figures, Groups
from rosesql.sources.mongodb.pipeline.joins import Rows
from rosesql.sources.mongodb.pipeline.predicates import NEVER, all_of
from rosesql.sources.mongodb.pipeline.scope import Context, Relation
from rosesql.sources.mongodb.pipeline.terms import Stage, Term, constant, inexpressible
from rosesql.state.query import Block, Combination, Expression, Output, Query
from rosesql.state.tree import aggregates

_MOST_QUERIES = 2000
_SIDES_KEPT = {"intersect": {"first": 1, "last": 2}, "except": {"last": 1}}


def select(query: Query, context: Context) -> Relation:
    # A named query is written out wherever it is used.
    if next(context.numbers) > _MOST_QUERIES:
        raise inexpressible("this many nested queries", "Flatten them.")
    for definition in query.definitions:
        known = {**context.definitions, definition.name.lower(): (definition, context)}
        context = replace(context, definitions=known)
    return _block(query, context) if isinstance(query, Block) else _combination(query, context)


def _block(block: Block, context: Context) -> Relation:
    shown = [item.expression for item in block.shown]

    def spelled(expression: Expression) -> Expression:
        return shown[expression.position - 1] if isinstance(expression, Output) else expression

    rows = Rows(context, select)
    rows.read(block)
    layers: list[Expressions] = [rows]
    if block.groups or block.group_filters or aggregates((*block.shown, *block.order)):
        layers.append(figures := Figures(rows, list(map(spelled, block.groups)), block))
        figures.keep(all_of([figures.holds(condition) for condition in block.group_filters]))
    if block.distinct:
        layers.append(Groups(layers[-1], shown))
    top = layers[-1]
    # A window sees the rows before any limit, and its stage sorts them in its own way.
    terms = [top.term(expression) for expression in shown]
    keys = [top.term(spelled(ordering.expression)) for ordering in block.order]
    _finish(top, block, keys, _ties(top, block))
    stages: list[Stage] = []
    for layer in layers:
        stages += [*(layer.grouping() if isinstance(layer, Groups) else ()), *layer.stages]
    return Relation(rows.collection, stages, terms)


def _ties(top: Expressions, block: Block) -> dict[str, int]:
    """$group gives its rows in any order. This is the one that SQLite gives them in."""
    if not (isinstance(top, Groups) and top.key_paths):
        return {}
    if isinstance(top, Figures) and len(top.key_paths) == len(block.order):
        pairs = zip(top.key_paths, block.order, strict=True)
        return {path: -1 if ordering.descending else 1 for path, ordering in pairs}
    return {"_id": 1}


def _finish(scope: Expressions, query: Query, keys: Sequence[Term], ties: dict[str, int]) -> None:
    sort: dict[str, int] = {}
    pairs = zip(keys, query.order, strict=True)
    for more in (*(scope.sort_keys(key, o.descending, o.nulls_first) for key, o in pairs), ties):
        sort |= {path: way for path, way in more.items() if path not in sort}
    if sort:
        scope.add("$sort", sort)
    if query.offset:
        scope.add("$skip", query.offset)
    if query.limit == 0:
        scope.keep(NEVER)
    elif query.limit:
        scope.add("$limit", query.limit)


def _combination(query: Combination, context: Context) -> Relation:
    left, right = select(query.left, context), select(query.right, context)
    names = [f"column_{number}" for number in range(1, len(left.terms) + 1)]
    columns = [unified(pair) for pair in zip(left.terms, right.terms, strict=True)]
    kept = _SIDES_KEPT.get(query.operator)

    def side(rows: Relation, index: int) -> list[Stage]:
        terms = [pair[index] for pair, _ in columns] + ([constant(index + 1)] if kept else [])
        return replace(rows, terms=terms).projected(names + (["side"] if kept else [])).stages

    scope = Rows(context, select)
    other = {"coll": right.collection} if right.collection else {}
    scope.stages = [*side(left, 0), {"$unionWith": other | {"pipeline": side(right, 1)}}]
    terms = [
        replace(model.at(name), affinity=pair[0].affinity, may_be_missing=True)
        for name, (pair, model) in zip(names, columns, strict=True)
    ]
    ties = {}
    if query.operator != "union all":
        group: Stage = {"_id": {name: t.value for name, t in zip(names, terms, strict=True)}}
        sides = {"first": {"$min": "$side"}, "last": {"$max": "$side"}} if kept else {}
        scope.add("$group", group | sides)
        scope.stages += [{"$match": kept}] if kept else []
        terms, ties = [term.at(f"_id.{term.path}") for term in terms], {"_id": 1}
    keys = [
        terms[key.position - 1] if isinstance(key, Output) else scope.term(key)
        for key in (ordering.expression for ordering in query.order)
    ]
    _finish(scope, query, keys, ties)
    return Relation(left.collection, scope.stages, terms)
