"""Takes one part out of a state, along with whatever means nothing without it."""

from msgspec.structs import replace

from rosesql.catalog.schema import Catalog
from rosesql.editing.pointing import Gesture
from rosesql.editing.pointing.blocks import is_settled, plain, without_source
from rosesql.editing.pointing.parts import Part, part_at
from rosesql.errors import InputError
from rosesql.indexing import Knowledge
from rosesql.state.columns import column_of
from rosesql.state.query import (
    Block,
    Change,
    Live,
    Moving,
    Node,
    Ordering,
    Output,
    Query,
    Running,
    Share,
    Shown,
    Source,
)
from rosesql.state.tree import aggregates, find, first_block, sources_used
from rosesql.verifying.exclusions import with_rows_of


def remove(query: Query, at: str, knowledge: Knowledge) -> Gesture:
    part = part_at(plain(query), at)
    if not (rest := without(part, knowledge.catalog)):
        raise InputError(f'The answer cannot do without "{part.label}". Ask a new question.')
    return Gesture(rest, f'Remove "{part.label}"')


def without(part: Part, catalog: Catalog) -> Query | None:
    query, element = part.query, part.role.element
    match part.clause:
        case "limit":
            return _unlimited(query)
        case "offset":
            return replace(query, offset=None)
        case "order":
            rest = part.replaced()
            # The first few in no order would be any few.
            return rest if rest.order else _unlimited(rest)
        case "filters" if isinstance(element, Live) and element.phrase:
            return with_rows_of(query, [element.phrase])
        case "filters" | "group_filters" | "limit_within":
            return part.replaced()
    if not isinstance(query, Block) or find(Output, (*query.groups, *query.order)):
        return None
    match part.clause:
        case "distinct":
            return replace(query, distinct=False)
        case "sources" if isinstance(element, Source) and element is not query.sources[0]:
            return without_source(query, element)
        case "shown":
            return _without_column(query, first_block(part.replaced()), element, catalog)
        case "groups":
            return _regrouped(first_block(part.replaced()), catalog)
    return None


def _unlimited(query: Query) -> Query:
    query = replace(query, limit=None, offset=None)
    return replace(query, limit_within=()) if isinstance(query, Block) else query


def _without_column(block: Block, rest: Block, column: Node, catalog: Catalog) -> Block | None:
    """Each group keeps a name, and a summary stays one."""
    if not rest.shown or (not block.groups and aggregates(block.shown) != aggregates(rest.shown)):
        return None

    def names_a_group(shown: Node) -> bool:
        own = column_of(shown, block, catalog)
        return shown in block.groups or bool(own and own in catalog[own.table].labels)

    if block.groups and not aggregates(column):
        others = [item.expression for item in rest.shown if not aggregates(item)]
        owner = sources_used(column)
        alike = [e for e in others if e not in block.groups and sources_used(e) == owner]
        if not others or (names_a_group(column) and not any(map(names_a_group, alike))):
            return None
    if block.distinct:
        kept = {item.expression for item in rest.shown}
        if any(o.expression == column and column not in kept for o in block.order):
            return None
    return rest


def _regrouped(block: Block, catalog: Catalog) -> Block | None:
    def survives(item: Shown | Ordering) -> bool:
        if not aggregates(item):
            return is_settled(item.expression, block.groups, block, catalog)
        along = [n.over for n in find(Node, item) if isinstance(n, Running | Change | Moving)]
        shares = find(Share, item)
        is_whole = any(set(share.within) >= set(block.groups) for share in shares)
        keys = [*along, *(key for share in shares for key in share.within)]
        return not is_whole and all(key in block.groups for key in keys)

    shown, order = tuple(filter(survives, block.shown)), tuple(filter(survives, block.order))
    if not block.groups:
        # "Who spent the most?" shows no figure, but is about one.
        shown = tuple(filter(aggregates, shown)) or tuple(Shown(o.expression) for o in order[:1])
        order, block = (), replace(block, group_filters=())
    if not shown or not all(survives(Shown(condition)) for condition in block.group_filters):
        return None
    block = replace(block, shown=shown, order=order)
    within = block.limit_within
    is_ranked = order and all(is_settled(key, block.groups, block, catalog) for key in within)
    if not is_ranked or (within and set(within) >= set(block.groups)):
        return replace(block, limit=None, offset=None, limit_within=())
    return block
