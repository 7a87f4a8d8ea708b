"""What one turn did to a state: the roles that it kept, added, changed and dropped."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from typing import Literal

from rosesql.state.query import Combination, Field, Ordering, Query, Source
from rosesql.state.roles import FORMAT_VERSION, Evidence, Kind, Role, RoleState, Trace, roles
from rosesql.state.tree import find, first_block, joined_fields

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
    rekeyed = _rekeyed(before, after) if before else set()
    for action, key in passes:
        for index, role in enumerate(new):
            if action == "kept" and role.element in rekeyed:
                continue
            old = next((old for old in unmatched if key(old) == key(role)), None)
            if old and index not in found:
                unmatched.remove(old)
                found[index] = Edit(action, old, role)
    return [
        *(found.get(index, Edit("added", None, role)) for index, role in enumerate(new)),
        *(Edit("dropped", old, None) for old in unmatched),
    ]


def traced(
    query: Query, before: RoleState | None, number: int, evidence_of: Callable[[Role], Evidence]
) -> RoleState:
    """The query of turn `number`, with each role's evidence and history."""
    earlier = {trace.at: trace for trace in before.roles} if before else {}
    traces = []
    for edit in edits(before.query if before else None, query):
        if not (role := edit.after):
            continue
        old = earlier.get(edit.before.at) if edit.before else None
        if old and edit.action == "kept":
            evidence = Evidence("earlier turn", old.evidence.words)
            traces.append(Trace(role.kind, role.at, evidence, old.turn, old.changed_in))
        else:
            history = (old.turn, (*old.changed_in, number)) if old else (number, ())
            traces.append(Trace(role.kind, role.at, evidence_of(role), *history))
    return RoleState(FORMAT_VERSION, query, tuple(traces))


def _rekeyed(before: Query, after: Query) -> set[Source]:
    """The sources of `after` that meet the same partner as before, but on other columns."""
    old, new = _keys(first_block(before).sources), _keys(first_block(after).sources)
    changed = {pair for pair in old.keys() & new.keys() if old[pair] != new[pair]}
    return {source for source in first_block(after).sources if changed & _keys([source]).keys()}


def _keys(sources: Iterable[Source]) -> dict[frozenset[str], set[frozenset[Field]]]:
    keys = defaultdict(set)
    for fields in filter(None, (joined_fields(c) for source in sources for c in source.on)):
        keys[frozenset(field.source for field in fields)].add(frozenset(fields))
    return keys


def _identity(role: Role) -> Hashable:
    match role.element:
        case Source(name, table, query, join, on, verbatim):
            # Which of two inner-joined tables comes first, and so holds the key, is no change.
            own = [condition for condition in on if join != "inner" or not joined_fields(condition)]
            return name, table, query, verbatim, join, frozenset(own)
        case Combination(operator, _, right):
            return operator, right
        case Ordering():
            # The same keys in another order are another sort.
            return role.element, role.at.rpartition("/")[2]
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
