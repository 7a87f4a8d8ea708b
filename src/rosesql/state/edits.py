"""What one turn did to a state: the roles that it kept, added, changed and dropped."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Literal

from rosesql.state.query import Combination, Field, Query, Source
from rosesql.state.roles import Kind, Role, roles
from rosesql.state.tree import find, joined_fields

Action = Literal["kept", "added", "changed", "dropped"]
_Key = Callable[[Role], Hashable]


@dataclass(frozen=True)
class Edit:
    action: Action
    before: Role | None
    after: Role | None


def edits(before: Query | None, after: Query) -> list[Edit]:
    """One edit for each role of `after`, in order, and then one for each dropped role."""
    unmatched = roles(before) if before else []
    new = roles(after)
    found: dict[int, Edit] = {}
    passes: tuple[tuple[Action, _Key], ...] = (("kept", _identity), ("changed", _topic))
    for action, key in passes:
        for index, role in enumerate(new):
            old = next((old for old in unmatched if key(old) == key(role)), None)
            if old and index not in found:
                unmatched.remove(old)
                found[index] = Edit(action, old, role)
    return [
        *(found.get(index, Edit("added", None, role)) for index, role in enumerate(new)),
        *(Edit("dropped", old, None) for old in unmatched),
    ]


def _identity(role: Role) -> Hashable:
    match role.element:
        case Source(name, table, query, join, on):
            # Which of two inner-joined tables comes first, and so holds the key, is no change.
            own = [condition for condition in on if join != "inner" or not joined_fields(condition)]
            return name, table, query, join, frozenset(own)
        case Combination(operator, _, right):
            return operator, right
    return role.kind, role.element


def _topic(role: Role) -> Hashable:
    """Two roles about the same thing are one role that changed."""
    if isinstance(role.element, Source):
        return role.element.name
    if isinstance(role.element, Combination):
        return Kind.COMBINED
    if role.kind in (Kind.ORDERED, Kind.GROUPED, Kind.LIMITED, Kind.SKIPPED):
        return role.kind
    return role.kind, frozenset(find(Field, role.element))
