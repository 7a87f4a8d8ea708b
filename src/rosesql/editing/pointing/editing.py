"""Changes a condition's operator or values, a limit, or the direction of an order."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice

from msgspec.structs import replace

from rosesql.catalog.schema import Column
from rosesql.cells import as_text
from rosesql.editing.pointing import Gesture
from rosesql.editing.pointing.blocks import plain
from rosesql.editing.pointing.conditions import Sort, Test, as_test, conditions_for
from rosesql.editing.pointing.parts import Part, part_at, parts_of
from rosesql.editing.pointing.typed_values import as_count
from rosesql.errors import InputError
from rosesql.indexing import Knowledge
from rosesql.state.describe import describe_part
from rosesql.state.query import AllOf, Block, Comparison, Nested, Ordering, Query, Reachable
from rosesql.state.tree import first_block, rewrite

_DIRECTIONS = ["ascending", "descending"]
_MOST_SUGGESTIONS = 50
_LONGEST_SUGGESTION = 100


@dataclass(frozen=True)
class Editor:
    operators: list[str]
    operator: str
    values: list[str] = field(default_factory=list)
    suggestions: list[str] = field(default_factory=list)


def editor_of(part: Part, knowledge: Knowledge) -> Editor | None:
    element = part.role.element
    if part.clause in ("limit", "offset"):
        return Editor(["="], "=", [str(getattr(part.query, part.clause))])
    if part.clause == "order" and isinstance(element, Ordering):
        return Editor([*_DIRECTIONS], _DIRECTIONS[element.descending])
    if not (test := _test_of(_inner(part) or part, knowledge)):
        return None
    column = test.column if test.sort is Sort.TEXT else None
    suggestions = ["true", "false"] if test.sort is Sort.TRUTH else _stored(column, knowledge)
    return Editor(test.operators, test.operator, list(test.values), suggestions)


def edit(
    query: Query, at: str, operator: str | None, values: Sequence[str], knowledge: Knowledge
) -> Gesture:
    part = part_at(plain(query), at)
    if not (editor := editor_of(part, knowledge)):
        raise InputError(f'"{part.label}" cannot be edited. Say in words what you want instead.')
    operator, element = operator or editor.operator, part.role.element
    if isinstance(element, Ordering):
        edited = part.replaced(_directed(element, operator, part.query))
        label = part_at(edited, at).label
        return Gesture(edited, f"{label[0].upper()}{label[1:]}")
    if part.clause in ("limit", "offset"):
        edited = replace(part.query, **{part.clause: as_count(" ".join(values))})
        return Gesture(edited, part_at(edited, at).label.capitalize())
    own = _inner(part) or part
    test = _test_of(own, knowledge)
    assert test
    conditions = conditions_for(test, operator, values, knowledge)
    edited = own.replaced(*conditions)
    if own is not part:
        edited = part.replaced(rewrite(element, lambda node: edited if node == own.query else node))
    return Gesture(edited, f"Where {describe_part(AllOf(conditions), first_block(own.query))}")


def _directed(ordering: Ordering, direction: str, query: Query) -> Ordering:
    if direction not in _DIRECTIONS:
        raise InputError("An order is either ascending or descending. Choose one of those.")
    descending = direction == "descending"
    if descending == ordering.descending:
        return ordering
    # A row with no price is not the cheapest.
    is_ranking = query.limit is not None and not descending
    return Ordering(ordering.expression, descending, False if is_ranking else None)


def _test_of(part: Part, knowledge: Knowledge) -> Test | None:
    if part.clause not in ("filters", "group_filters") or not isinstance(part.query, Block):
        return None
    return as_test(part.role.element, part.query, knowledge)


def _inner(part: Part) -> Part | None:
    """A filter on a table that would multiply the rows stands in a nested query.

    So does the one that says where a path starts.
    """
    match part.role.element:
        case (
            Comparison(_, "in", (Nested(Block() as inner),)) | Reachable(origins=Block() as inner)
        ) if part.clause == "filters":
            own = [each for each in parts_of(inner) if each.clause == "filters"]
            return (_inner(own[0]) or own[0]) if len(own) == 1 else None
    return None


def _stored(column: Column | None, knowledge: Knowledge) -> list[str]:
    """The commonest values, in alphabetical order."""
    if not column:
        return []
    texts = (as_text(value) for value in column.choices or knowledge.values.of(column))
    short = (text for text in texts if 0 < len(text) <= _LONGEST_SUGGESTION)
    return sorted(islice(short, _MOST_SUGGESTIONS), key=str.casefold)
