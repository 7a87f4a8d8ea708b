"""Queries inside an expression. Each is a $lookup, which the server runs once if it can."""

from dataclasses import replace

from rosesql.sources.mongodb.layout import Layout
from rosesql.sources.mongodb.pipeline.columns import Frame, Stored
from rosesql.sources.mongodb.pipeline.comparisons import comparable
from rosesql.sources.mongodb.pipeline.predicates import Predicate, all_of, any_of, is_known
from rosesql.sources.mongodb.pipeline.scope import Relation, Scope
from rosesql.sources.mongodb.pipeline.terms import (
    Expr,
    Stage,
    Term,
    declining,
    inexpressible,
    is_plain_name,
    when,
)
from rosesql.state.query import Block, Query, Reachable
from rosesql.state.tree import aggregates

_LINKING_TYPES = ["number", "string", "objectId", "binData", "date", "bool"]


def scalar(query: Query, scope: Scope) -> Term:
    rows, variables = scope.nested(query)
    term = rows.terms[0]
    if query.order or query.limit == 1 or _is_one_row(query):
        tail: list[Stage] = [{"$limit": 1}, {"$project": {"_id": 0, "value": term.projection}}]
        name = _look_up(rows, tail, variables, scope)
        value: Expr = {"$first": f"${name}.value"}
    else:
        name = _look_up(rows, [{"$group": {"_id": term.value}}, {"$limit": 2}], variables, scope)
        several = declining("a nested query that gives several values for one", "Use IN, or MAX.")
        value = when({"$gt": [{"$size": f"${name}"}, 1]}, several, {"$first": f"${name}._id"})
    return Term(value, term.kinds, term.affinity, may_be_missing=True)


def exists(query: Query, scope: Scope) -> tuple[Predicate, Predicate]:
    rows, variables = scope.nested(query)
    name = _look_up(rows, [{"$limit": 1}, {"$project": {"_id": 1}}], variables, scope)
    return Predicate({"$ne": [f"${name}", []]}), Predicate({"$eq": [f"${name}", []]})


def in_rows(left: Term, query: Query, scope: Scope) -> tuple[Predicate, Predicate]:
    return _among(left, *scope.nested(query), scope)


def reachable(path: Reachable, scope: Scope) -> tuple[Predicate, Predicate]:
    edges = scope.context.tables[path.edges.lower()]
    (start, leaves), (end, arrives) = (_end(edges, column) for column in (path.start, path.end))
    origins, variables = scope.nested(path.origins)
    own, origin = comparable(start, origins.terms[0])
    if own != start:
        raise inexpressible("a path that starts from values of another type than its links")
    levels = {edges.columns[column].level for column in (path.start, path.end)}
    is_per_document = edges.parent is None or (levels == {0, 1} and len(edges.lineage) == 2)
    if not is_per_document or comparable(start, end) != (start, end):
        raise inexpressible(f"a path from {path.start} to {path.end} of {edges.name}")
    search = {
        "from": edges.collection,
        "startWith": {"$setDifference": ["$origins", [None]]},
        "connectFromField": arrives,
        "connectToField": leaves,
        # A null would lead to every document that lacks the field.
        "restrictSearchWithMatch": {leaves: {"$type": _LINKING_TYPES}},
        "as": "step",
    }
    stages: list[Stage] = [
        *origins.stages,
        {"$group": {"_id": None, "origins": {"$addToSet": origin.value}}},
        {"$graphLookup": search},
        {"$unwind": "$step"},
        {"$project": {"node": f"$step.{arrives}"}},
        {"$unwind": "$node"},
        {"$match": {"node": {"$ne": None}}},
    ]
    reached = Relation(origins.collection, stages, [end.at("node")])
    return _among(scope.term(path.node), reached, variables, scope)


def _end(edges: Layout, column: str) -> tuple[Term, str]:
    """One end of a link, and its field. $graphLookup takes no expression for it."""
    term = Stored(edges, (Frame(("row",)),) * len(edges.lineage)).term(column)
    path = edges.dotted(edges.columns[column]) if term else ()
    if not (term and term.path and edges.columns[column].path is not None):
        raise inexpressible(f"a path through {column}, which is not a field of a single type")
    if not all(map(is_plain_name, path)):
        raise inexpressible(f"a path through {column}, whose field has a dot or a $ in its name")
    return term, ".".join(path)


def _among(
    left: Term, rows: Relation, variables: dict[str, Expr], scope: Scope
) -> tuple[Predicate, Predicate]:
    listed = rows.terms[0]
    left, listed = comparable(left, listed)
    gathered = {"$group": {"_id": None, "values": {"$addToSet": listed.value}}}
    name = _look_up(rows, [gathered], variables, scope)
    values = {"$ifNull": [{"$first": f"${name}.values"}, []]}
    found = {"$in": [left.value, values]}
    misses = [Predicate({"$not": found})]
    if listed.nullable:
        misses.append(Predicate({"$not": {"$in": [None, values]}}))
    is_empty = Predicate({"$eq": [f"${name}", []]})
    present = is_known(left)
    return all_of([present, Predicate(found)]), any_of([is_empty, all_of([present, *misses])])


def _look_up(rows: Relation, tail: list[Stage], variables: dict[str, Expr], scope: Scope) -> str:
    name = scope.fresh("nested")
    stages = rows.stages + (tail[1:] if rows.stages[-1:] == tail[:1] == [{"$limit": 1}] else tail)
    scope.stages.append(replace(rows, stages=stages).lookup(name, variables))
    return name


def _is_one_row(query: Query) -> bool:
    return isinstance(query, Block) and not query.groups and aggregates(query.shown)
