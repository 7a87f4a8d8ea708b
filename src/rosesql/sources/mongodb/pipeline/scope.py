"""One stretch of a pipeline under construction, and what the parts of the compiler ask of it."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from rosesql.sources.mongodb.layout import Layout, free_name
from rosesql.sources.mongodb.pipeline.predicates import Predicate
from rosesql.sources.mongodb.pipeline.terms import Expr, Stage, Term
from rosesql.state.query import Definition, Expression, Field, Query


@dataclass(frozen=True)
class Relation:
    """Stages to run on a collection, or on none, and the result's columns after them."""

    collection: str | None
    stages: list[Stage]
    terms: list[Term]

    def projected(self, names: list[str]) -> "Relation":
        fields: Stage = {"_id": 0}
        for name, term in zip(names, self.terms, strict=True):
            fields[name] = term.projection
        terms = [term.at(name) for name, term in zip(names, self.terms, strict=True)]
        return Relation(self.collection, [*self.stages, {"$project": fields}], terms)

    def lookup(self, name: str, variables: dict[str, Expr], **keys: str) -> Stage:
        parts = {"from": self.collection, **keys, "let": variables, "pipeline": self.stages}
        needed = () if keys else ("pipeline",)
        return {"$lookup": {k: v for k, v in parts.items() if v or k in needed} | {"as": name}}


@dataclass
class Link:
    """Hands a nested pipeline the columns of the row that it runs for."""

    outer: "Scope"
    variables: dict[str, Expr] = field(default_factory=dict)

    def term(self, column: Field) -> Term:
        term = self.outer.term(column)
        name = next((name for name, value in self.variables.items() if value == term.value), None)
        name = name or f"outer_{field_name(column.column)}_{next(self.outer.context.numbers)}"
        self.variables[name] = term.value
        return replace(term, expr=f"$${name}", may_be_missing=False, is_constant=False)


@dataclass(frozen=True)
class Context:
    tables: Mapping[str, Layout]
    numbers: Iterator[int]
    link: Link | None = None
    definitions: Mapping[str, tuple[Definition, "Context"]] = field(default_factory=dict)


class Scope(ABC):
    """Asking for a term may add the stages that compute it."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self.stages: list[Stage] = []
        self.taken = {"_id"}

    @abstractmethod
    def term(self, expression: Expression) -> Term: ...

    @abstractmethod
    def holds(self, condition: Expression, truth: bool = True) -> Predicate:
        """Where the condition is true, or where it is false. Where it is NULL, neither holds."""

    @abstractmethod
    def relation(self, query: Query, context: Context) -> Relation: ...

    def nested(self, query: Query) -> tuple[Relation, dict[str, Expr]]:
        link = Link(self)
        return self.relation(query, replace(self.context, link=link)), link.variables

    def fresh(self, wanted: str) -> str:
        self.taken.add(name := free_name(field_name(wanted), self.taken))
        return name

    def path_of(self, term: Term, wanted: str) -> str:
        """For the stages that take a field and no expression."""
        if term.path:
            return term.path
        self.add("$set", {(name := self.fresh(wanted)): term.value})
        return name

    def sort_keys(self, term: Term, descending: bool, nulls_first: bool | None) -> dict[str, int]:
        if term.is_constant:
            return {}
        path = self.path_of(term, "sort_key")
        keys = {path: -1 if descending else 1}
        if nulls_first != descending or not term.nullable:
            return keys
        is_null = Term({"$lte": [f"${path}", None]}, frozenset())
        return {self.path_of(is_null, "is_null"): -1 if nulls_first else 1} | keys

    def add(self, stage: str, body: Any) -> None:
        self.stages.append({stage: body})

    def keep(self, predicate: Predicate) -> None:
        if match := predicate.match():
            self.add("$match", match)


def field_name(words: str) -> str:
    return re.sub(r"[\W_]+", "_", words).strip("_")[:60] or "value"


def field_names(wanted: list[str]) -> list[str]:
    names: list[str] = []
    for words in wanted:
        names.append(free_name(field_name(words), names))
    return names
