"""Leaves out deleted rows and old versions of rows, unless they are asked for."""

from collections.abc import Iterator
from typing import Literal

from rosesql.catalog.names import words
from rosesql.catalog.profile import Form
from rosesql.catalog.schema import Column
from rosesql.indexing.profiling.rows import VERSION_WORDS
from rosesql.linking.mentions import Name
from rosesql.linking.words import Question
from rosesql.state.operations.scalars import is_missing
from rosesql.state.query import (
    Aggregate,
    AnyOf,
    Block,
    Converted,
    Expression,
    Field,
    Live,
    Node,
    Query,
    Source,
)
from rosesql.state.tree import find, joined_fields, sources_used
from rosesql.turns.context import Context
from rosesql.verifying.exclusions import with_live
from rosesql.verifying.stored_forms.literals import among
from rosesql.verifying.stored_forms.scope import Scope, columns_used, rewrite_in_scope

Dead = Literal["deleted", "outdated"]

_ASKING = {
    "deleted": {"deleted", "deletion", "deletions", "removed", "discarded", "trashed"},
    "outdated": {"history", "historical", "version", "versions", "ever", "changed", "changes"},
}
_REFUSING = frozenset(
    "not non no never without except excluding exclude ignoring ignore skip omit out "
    "aren't isn't haven't weren't don't".split()
)


def leave_out_dead_rows(query: Query, context: Context) -> Query:
    used = columns_used(query, context)
    counted = _counted_before(context)

    def change(node: Node, scope: Scope) -> Node:
        if not isinstance(node, Block):
            return node
        for source, marker, dead in _markers(node, scope):
            asked = _is_asked_for(marker, dead, context)
            is_dated = dead == "outdated" and any(
                c.table == marker.table and VERSION_WORDS.intersection(words(c.name)) for c in used
            )
            if not (marker in used or is_dated or asked or (asked is None and marker in counted)):
                node = with_live(node, source, Live(_is_live(source, marker, dead), dead))
        return node

    return rewrite_in_scope(query, context, change)


def _counted_before(context: Context) -> set[Column]:
    """The markers of the dead rows that the earlier answer counted, as its follow-up must."""
    found = set[Column]()

    def note(node: Node, scope: Scope) -> Node:
        if isinstance(node, Block):
            found.update(marker for _, marker, _ in _markers(node, scope))
        return node

    if context.base:
        rewrite_in_scope(context.base.state.query, context, note)
        found -= columns_used(context.base.state.query, context)
    return found


def _markers(block: Block, scope: Scope) -> Iterator[tuple[Source, Column, Dead]]:
    for source in block.sources:
        if not (table := scope.tables[source.name]):
            continue
        is_parent = _is_looked_up(source, block, scope)
        is_listed = any(
            scope.column(key) in (*table.labels, *table.identity) for key in block.groups
        )
        if (marker := table.column(table.deleted_marker or "")) and (is_listed or not is_parent):
            yield source, marker, "deleted"
        if (marker := table.column(table.current_marker or "")) and not is_parent:
            yield source, marker, "outdated"


def _is_looked_up(source: Source, block: Block, scope: Scope) -> bool:
    """An invoice still counts, by its customer's region, once the customer is deleted."""
    pairs = [p for other in block.sources for c in other.on if (p := joined_fields(c))]
    tables = [table for table in scope.tables.values() if table and table.primary_key]
    identities = {column for table in tables for column in table.identity if column.unique}
    is_parent = any(
        own.source == source.name
        and (key := scope.column(own))
        and key.unique
        and scope.column(other) not in identities
        for pair in pairs
        for own, other in (pair, pair[::-1])
    )
    if figures := find(Aggregate, (*block.shown, *block.order)):
        return is_parent and source.name not in sources_used(figures)
    return (
        is_parent and source is not block.sources[0] and sources_used(block.shown) != [source.name]
    )


def _is_asked_for(marker: Column, dead: Dead, context: Context) -> bool | None:
    """None if the words do not speak of such rows."""
    question = context.links.question
    places = [at for at, word in enumerate(question.words) if word.folded in _ASKING[dead]]
    if dead == "deleted":
        places += [name.start for name in context.links.all(Name) if name.columns.get(marker) == 1]
    leads = [_lead_of(at, question) for at in places]
    return any(map(_REFUSING.isdisjoint, leads)) if leads else None


def _lead_of(at: int, question: Question) -> list[str]:
    """A denial reaches on through a list, but not into a clause that has its own."""
    has_its_own = not _REFUSING.isdisjoint(question.folded(at + 1, at + 3).split())
    is_apart = has_its_own and "," in question.words[at].gap
    return [] if is_apart else question.folded(at - 3, at).split()


def _is_live(source: Source, marker: Column, dead: Dead) -> Expression:
    field, profile = Field(source.name, marker.name), marker.profile
    if profile.form is not Form.FLAG:
        return is_missing(Converted(field, missing=profile.missing) if profile.missing else field)
    if dead == "outdated":
        return among(field, profile.true)
    kept = among(field, profile.true, negated=True)
    return AnyOf((kept, is_missing(field))) if marker.nullable else kept
