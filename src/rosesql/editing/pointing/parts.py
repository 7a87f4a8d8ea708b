"""The parts of a state that can be pointed at: its roles, with a period's two bounds as one."""

from dataclasses import dataclass

from msgspec.structs import replace

from rosesql.errors import InputError
from rosesql.state.describe import describe_role
from rosesql.state.periods import as_span
from rosesql.state.query import AllOf, Comparison, Node, Query
from rosesql.state.roles import Role, roles


@dataclass(frozen=True)
class Part:
    query: Query
    role: Role
    places: tuple[str, ...]
    """Those of the roles that it is made of."""

    @property
    def label(self) -> str:
        return describe_role(self.role, self.query)

    @property
    def clause(self) -> str:
        return self.role.at.partition("/")[0]

    def replaced(self, *nodes: Node) -> Query:
        """The query, with these in its place."""
        items, start = getattr(self.query, self.clause), int(self.role.at.partition("/")[2])
        edited = (*items[:start], *nodes, *items[start + len(self.places) :])
        return replace(self.query, **{self.clause: edited})


def parts_of(query: Query) -> list[Part]:
    parts: list[Part] = []
    for role in roles(query):
        last = parts[-1].role if parts and parts[-1].clause == "filters" else None
        if (
            last
            and role.at.startswith("filters/")
            and isinstance(last.element, Comparison)
            and isinstance(role.element, Comparison)
            and as_span(both := AllOf((last.element, role.element)))
        ):
            parts[-1] = Part(query, Role(last.kind, both, last.at), (last.at, role.at))
        else:
            parts.append(Part(query, role, (role.at,)))
    return parts


def part_at(query: Query, at: str) -> Part:
    if part := next((part for part in parts_of(query) if at in part.places), None):
        return part
    raise InputError("The answer has no such part. Choose one of its chips.")
