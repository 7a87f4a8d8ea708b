"""The roles in a query, each with its evidence and its history: the role state."""

from dataclasses import dataclass
from enum import StrEnum
from textwrap import shorten
from typing import Any, Literal

import msgspec

from rosesql.errors import StateError
from rosesql.state.query import (
    Block,
    Comparison,
    Exists,
    Expression,
    Negation,
    Nested,
    Node,
    Query,
    Reachable,
    Value,
)
from rosesql.state.validity import check_valid

FORMAT_VERSION = 1
_LONGEST_REASON = 200


class Kind(StrEnum):
    SUBJECT = "subject"
    JOINED = "joined"
    SHOWN = "shown"
    DISTINCT = "distinct"
    FILTERED = "filtered"
    EXCLUDED = "excluded"
    GROUPED = "grouped"
    ORDERED = "ordered"
    LIMITED = "limited"
    SKIPPED = "skipped"
    COMBINED = "combined"
    DEFINED = "defined"


@dataclass(frozen=True)
class Role:
    kind: Kind
    element: Node
    at: str
    """Where the element stands in the query, as in `filters/0`."""


class Evidence(Node, frozen=True):
    basis: Literal["question", "earlier turn", "key", "glossary", "inference", "sql", "none"]
    words: str = ""


class Trace(Node, frozen=True):
    """Why the role at `at` is there, the turn that brought it in, and those that changed it."""

    role: Kind
    at: str
    evidence: Evidence
    turn: int
    changed_in: tuple[int, ...] = ()


class RoleState(Node, frozen=True):
    version: int
    query: Query
    roles: tuple[Trace, ...] = ()


def roles(query: Query, prefix: str = "") -> list[Role]:
    found: list[Role] = []

    def add(kind: Kind, element: Node, at: str) -> None:
        found.append(Role(kind, element, prefix + at))

    for index, definition in enumerate(query.definitions):
        add(Kind.DEFINED, definition, f"definitions/{index}")
    if isinstance(query, Block):
        for index, source in enumerate(query.sources):
            add(Kind.JOINED if index else Kind.SUBJECT, source, f"sources/{index}")
        for index, shown in enumerate(query.shown):
            add(Kind.SHOWN, shown.expression, f"shown/{index}")
        if query.distinct:
            add(Kind.DISTINCT, Value(True), "distinct")
        for index, condition in enumerate(query.filters):
            kind = Kind.EXCLUDED if excludes(condition) else Kind.FILTERED
            add(kind, condition, f"filters/{index}")
        for index, group in enumerate(query.groups):
            add(Kind.GROUPED, group, f"groups/{index}")
        for index, condition in enumerate(query.group_filters):
            add(Kind.FILTERED, condition, f"group_filters/{index}")
        for index, key in enumerate(query.limit_within):
            add(Kind.LIMITED, key, f"limit_within/{index}")
    else:
        found += roles(query.left, f"{prefix}left/")
        # The operator is part of this role, so its element is the whole combination.
        add(Kind.EXCLUDED if query.operator == "except" else Kind.COMBINED, query, "right")
    for index, ordering in enumerate(query.order):
        add(Kind.ORDERED, ordering, f"order/{index}")
    if query.limit is not None:
        add(Kind.LIMITED, Value(query.limit), "limit")
    if query.offset is not None:
        add(Kind.SKIPPED, Value(query.offset), "offset")
    return found


def excludes(condition: Expression) -> bool:
    match condition:
        case Comparison(_, "not in", (Nested(),)) | Negation(Exists() | Reachable()):
            return True
    return False


def state_of_sql(query: Query, turn: int = 0) -> RoleState:
    """The state of a query that someone wrote, and that is therefore its own evidence."""
    traces = (Trace(role.kind, role.at, Evidence("sql"), turn) for role in roles(query))
    return RoleState(FORMAT_VERSION, query, tuple(traces))


def to_json(state: RoleState) -> dict[str, Any]:
    return dict(msgspec.json.decode(msgspec.json.encode(state)))


def from_json(data: Any) -> RoleState:
    version = data.get("version") if isinstance(data, dict) else None
    if isinstance(version, int) and version != FORMAT_VERSION:
        raise StateError(
            f"This state has format version {version}, and this rosesql reads version "
            f"{FORMAT_VERSION}. Upgrade rosesql."
        )
    try:
        state = msgspec.convert(data, RoleState)
        msgspec.json.encode(state)  # Python's json module lets through half a surrogate pair.
    except (msgspec.ValidationError, RecursionError, UnicodeError) as error:
        reason = shorten(str(error), _LONGEST_REASON)
        raise StateError(
            f"This is not a role state ({reason}). Pass the `state` of a reply."
        ) from error
    check_valid(state.query)
    return state
