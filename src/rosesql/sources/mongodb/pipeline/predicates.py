"""A test that is true or false, as an expression and, where that is exact, in query form."""

from collections.abc import Iterable
from dataclasses import dataclass

from rosesql.sources.mongodb.pipeline.terms import Expr, Stage, Term, known


@dataclass(frozen=True)
class Predicate:
    expr: Expr
    query: Stage | None = None
    """What an index can serve."""

    def match(self) -> Stage:
        return {} if self.expr is True else self.query or {"$expr": self.expr}


ALWAYS, NEVER = Predicate(True), Predicate(False)


def on_field(term: Term, expr: Expr, test: Expr) -> Predicate:
    return Predicate(expr, {term.path: test} if term.path else None)


def is_known(term: Term, truth: bool = True) -> Predicate:
    if term.is_null or not term.nullable:
        return ALWAYS if truth != term.is_null else NEVER
    if truth:
        return on_field(term, known(term.expr), {"$ne": None})
    return on_field(term, {"$lte": [term.expr, None]}, None)


def all_of(predicates: Iterable[Predicate]) -> Predicate:
    parts = [part for part in predicates if part.expr is not True]
    if any(part.expr is False for part in parts):
        return NEVER
    if len(parts) < 2:
        return parts[0] if parts else ALWAYS
    queries = [part.query for part in parts if part.query]
    if rest := [part.expr for part in parts if not part.query]:
        queries.append({"$expr": {"$and": rest} if rest[1:] else rest[0]})
    return Predicate({"$and": [part.expr for part in parts]}, _merged(queries))


def any_of(predicates: Iterable[Predicate]) -> Predicate:
    parts = [part for part in predicates if part.expr is not False]
    if any(part.expr is True for part in parts):
        return ALWAYS
    if len(parts) < 2:
        return parts[0] if parts else NEVER
    query = {"$or": [part.match() for part in parts]} if any(p.query for p in parts) else None
    return Predicate({"$or": [part.expr for part in parts]}, query)


def _merged(queries: list[Stage]) -> Stage:
    merged: Stage = {}
    for key, test in (item for query in queries for item in query.items()):
        if key not in merged:
            merged[key] = test
        elif not key.startswith("$") and _are_apart(merged[key], test):
            merged[key] = merged[key] | test
        else:
            return {"$and": queries}
    return merged


def _are_apart(one: Expr, other: Expr) -> bool:
    return isinstance(one, dict) and isinstance(other, dict) and not one.keys() & other.keys()
