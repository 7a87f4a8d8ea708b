"""A table of order lines has more rows than orders, and its price is that of one unit."""

from msgspec.structs import replace

from rosesql.catalog.names import singular, table_words, words
from rosesql.catalog.parts import has_word, own_words
from rosesql.catalog.schema import Column, Part, Table
from rosesql.linking.mentions import Name
from rosesql.state.columns import column_of, field
from rosesql.state.operations.scalars import formula
from rosesql.state.query import Aggregate, Block, Field, Node, Query, Star
from rosesql.state.tree import find, rewrite
from rosesql.turns.context import Context

_IDENTIFYING = ("id", "no", "nbr", "num", "number", "key")
_UNIT_PRICES = (["price"], ["unit", "price"])
_QUANTITIES = (["quantity"], ["qty"])


def with_quantities(plan: Query, context: Context) -> Query:
    """What was "spent" is no sum of unit prices."""
    links, catalog = context.links, context.knowledge.catalog
    if not links.cues("money") or not isinstance(plan, Block):
        return plan

    def value(node: Node) -> Node:
        if not isinstance(node, Aggregate) or node.function != "sum" or not node.argument:
            return node
        used = [c for f in find(Field, node) if (c := column_of(f, plan, catalog))]
        for price in (c for c in used if own_words(c) in _UNIT_PRICES):
            quantities = [c for c in catalog[price.table].columns if own_words(c) in _QUANTITIES]
            if quantities and not any(has_word(column, ("quantity", "qty")) for column in used):
                whole = formula("_1 * _2", field(quantities[0]), node.argument)
                return replace(node, argument=whole)
        return node

    return rewrite(plan, value, nested=False)


def with_named_things_counted(plan: Query, context: Context) -> Query:
    """ "How many orders" counts their numbers."""
    links, catalog = context.links, context.knowledge.catalog
    counted = [name for cue in links.cues("count") for name in links.after(cue, 1)]
    if len(counted) != 1 or not isinstance(counted[0], Name) or not isinstance(plan, Block):
        return plan
    thing = counted[0]

    def count(node: Node) -> Node:
        match node:
            case Aggregate("count", Star(str(rows))) if table := catalog.table(rows):
                if tally := _tally_of(thing, table, plan):
                    return Aggregate("sum", field(tally))
                key = _key_of(thing.noun, table)
                if key and field(key) not in plan.groups:
                    return Aggregate("count", field(key), distinct=True)
        return node

    return rewrite(plan, count, nested=False)


def _tally_of(thing: Name, table: Table, plan: Block) -> Column | None:
    """ "How many beds" adds up the column of that name, where no table holds beds."""
    own = [c for c in thing.columns if c.table == table.name and c.part is Part.MEASURE]
    is_idle = len(own) == 1 and field(own[0]) not in find(Field, plan, nested=True)
    is_named = is_idle and singular(words(own[0].name)[0]) == thing.noun
    return own[0] if is_named and thing.is_plural and not thing.tables else None


def _key_of(thing: str, table: Table) -> Column | None:
    if singular(table_words(table.name)[-1]) == thing:
        return None
    names = [(thing, ending) for ending in _IDENTIFYING]
    return next((c for c in table.columns if words(c.name) in names and not c.unique), None)
