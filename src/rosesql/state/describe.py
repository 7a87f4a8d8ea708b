"""Reads a state aloud in plain English."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from rosesql.catalog.names import singular, spoken
from rosesql.state.query import (
    Aggregate,
    AllOf,
    AnyOf,
    Block,
    Combination,
    Comparison,
    Definition,
    Exists,
    Field,
    Formula,
    Negation,
    Nested,
    Node,
    Ordering,
    Output,
    Query,
    Source,
    Star,
    Value,
)
from rosesql.state.roles import Kind, Role
from rosesql.state.tree import first_block, joined_fields

_OPERATORS = {
    "=": "is",
    "!=": "is not",
    "<": "is below",
    "<=": "is at most",
    ">": "is above",
    ">=": "is at least",
    "like": "matches",
    "not like": "does not match",
    "in": "is among",
    "not in": "is not among",
    "between": "is between",
    "not between": "is not between",
    "is": "is",
    "is not": "is not",
}
_PATTERNS = {
    (True, True): ("contains", "does not contain"),
    (False, True): ("starts with", "does not start with"),
    (True, False): ("ends with", "does not end with"),
}
_FUNCTIONS = {"sum": "total", "avg": "average", "min": "lowest", "max": "highest"}
_COMBINATIONS = {
    "union": "together with",
    "union all": "followed by",
    "intersect": "if also among",
    "except": "leaving out",
}
_NUMBER_CAST = re.compile(r"CAST\(_1 AS (REAL|INTEGER)\)")


def describe(query: Query) -> str:
    sentence = _query(query)
    return f"{sentence[0].upper()}{sentence[1:]}."


def describe_role(role: Role, query: Query) -> str:
    """A short phrase for one role of `query`."""
    reader, element = _Reader(first_block(query)), role.element
    if isinstance(element, Combination):
        return f"{_COMBINATIONS[element.operator]} {_query(element.right)}"
    if isinstance(element, Value) and role.kind is not Kind.SHOWN:
        return {
            Kind.DISTINCT: "without repeats",
            Kind.LIMITED: f"first {element.value}",
            Kind.SKIPPED: f"skip {element.value}",
        }.get(role.kind, reader.say(element))
    lead = {
        Kind.SHOWN: "show ",
        Kind.GROUPED: "for each ",
        Kind.ORDERED: "sort by ",
        Kind.SUBJECT: "from ",
        Kind.JOINED: "with ",
    }
    return lead.get(role.kind, "") + reader.say(element)


def describe_part(node: Node, block: Block) -> str:
    return _Reader(block).say(node)


def listing(items: Iterable[str], conjunction: str = "and") -> str:
    *most, last = list(items) or [""]
    return f"{', '.join(most)} {conjunction} {last}" if most else last


def _query(query: Query) -> str:
    reader = _Reader(first_block(query))
    if isinstance(query, Block):
        parts = reader.clauses()
    else:
        parts = [_query(query.left), f"{_COMBINATIONS[query.operator]} {_query(query.right)}"]
    if query.order:
        parts.append("sorted by " + ", then ".join(map(reader.say, query.order)))
    if query.offset:
        parts.append(f"skipping {query.offset}")
    if query.limit is not None:
        parts.append("the first only" if query.limit == 1 else f"the first {query.limit} only")
    return "; ".join([", ".join(parts), *map(reader.say, query.definitions)])


@dataclass(frozen=True)
class _Reader:
    block: Block

    def clauses(self) -> list[str]:
        block = self.block
        head = listing(self.say(item.expression) for item in block.shown)
        if block.sources:
            first, *others = map(self.say, block.sources)
            if head == "number of rows" and not others:
                head = f"number of {first}"
            else:
                head += f" of {first}" + (f" with {listing(others)}" if others else "")
        if block.filters:
            head += " where " + " and ".join(map(self._inside, block.filters))
        parts = [f"the {head}"]
        if block.groups:
            parts.append(f"for each {listing(map(self.say, block.groups))}")
        if block.group_filters:
            parts.append(
                "keeping those whose " + " and ".join(map(self._inside, block.group_filters))
            )
        return [*parts, "without repeats"] if block.distinct else parts

    def say(self, node: Node) -> str:
        match node:
            case Field():
                return self._field(node)
            case Star(source):
                return f"{singular(spoken(source))} details" if source else "details"
            case Value(value):
                return (
                    "missing"
                    if value is None
                    else f"'{value}'"
                    if isinstance(value, str)
                    else str(value)
                )
            case Output(position):
                return f"column {position}"
            case Aggregate("count", argument, distinct):
                counted = f"{self.say(argument)} values" if argument else "rows"
                return f"number of {'different ' * distinct}{counted}"
            case Aggregate(function, argument, distinct):
                measured = self.say(argument) if argument else "row"
                return f"{_FUNCTIONS[function]} {'distinct ' * distinct}{measured}"
            case Formula(template, arguments):
                if _NUMBER_CAST.fullmatch(template):
                    return f"{self.say(arguments[0])} (as a number)"
                said = {f"_{n}": self.say(argument) for n, argument in enumerate(arguments, 1)}
                return re.sub(r"\b_\d+\b", lambda slot: said.get(slot[0], slot[0]), template)
            case Nested(query):
                return f"({_query(query)})"
            case Comparison():
                return self._comparison(node)
            case Negation(Exists(query)):
                return f"nothing is found for ({_query(query)})"
            case Exists(query):
                return f"something is found for ({_query(query)})"
            case Negation(condition):
                return f"it is not true that {self._inside(condition)}"
            case AllOf(conditions):
                return " and ".join(map(self._inside, conditions))
            case AnyOf(conditions):
                return " or ".join(map(self._inside, conditions))
            case Ordering(expression, descending):
                return f"{self.say(expression)} ({'highest' if descending else 'lowest'} first)"
            case Definition(name, query):
                return f"{spoken(name)} is {_query(query)}"
            case Source():
                return self._source(node)
        raise TypeError(f"{type(node).__name__} has no reading")

    def _inside(self, condition: Node) -> str:
        said = self.say(condition)
        return f"({said})" if isinstance(condition, AllOf | AnyOf) else said

    def _field(self, field: Field) -> str:
        column, owner = spoken(field.column), singular(spoken(field.source))
        alone = [source.name for source in self.block.sources] == [field.source]
        return column if alone or column.startswith(owner) else f"{owner} {column}"

    def _source(self, source: Source) -> str:
        said = f"({_query(source.query)})" if source.query else spoken(source.name)
        own = [c for c in source.on if not joined_fields(c)]
        if source.table and source.name != source.table:
            own = list(source.on)  # A table that is in play twice needs its key spelled out.
        if own:
            said += f" (matched where {' and '.join(map(self._inside, own))})"
        return (
            said
            + {
                "inner": "",
                "left": " if any",
                "right": " even if unmatched",
                "full": " even if either is unmatched",
            }[source.join]
        )

    def _comparison(self, comparison: Comparison) -> str:
        left, verb = self.say(comparison.left), _OPERATORS[comparison.operator]
        match comparison:
            case Comparison(_, "like" | "not like", (Value(str(pattern)),)):
                core = pattern.strip("%")
                verbs = _PATTERNS.get((pattern.startswith("%"), pattern.endswith("%")))
                if verbs and "%" not in core:
                    return f"{left} {verbs[comparison.operator != 'like']} '{core}'"
            case Comparison(_, "in" | "not in", (Value(), *_)):
                verb = _OPERATORS["=" if comparison.operator == "in" else "!="]
                return f"{left} {verb} {listing(map(self.say, comparison.right), 'or')}"
        return f"{left} {verb} {listing(map(self.say, comparison.right))}"
