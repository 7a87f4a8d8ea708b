"""Other ways to join a plan's tables: a fixture has a home club and an away club."""

from collections.abc import Iterator
from dataclasses import replace

from rosesql.catalog.names import spoken
from rosesql.catalog.schema import Catalog, ForeignKey
from rosesql.deciding.options import MOST_OPTIONS, Alternative
from rosesql.errors import DeadlineError, QueryError, StateError
from rosesql.state.describe import listing
from rosesql.state.query import Field, Source
from rosesql.state.tree import find, joined_fields
from rosesql.turns.context import Context
from rosesql.verifying.joins import NoJoinError
from rosesql.verifying.verifier import Candidate, Verifier

Keys = frozenset[ForeignKey]


def other_routes(best: Candidate, context: Context, verifier: Verifier) -> Iterator[Alternative]:
    """Those that are as short, and as well supported by the words, as the one taken."""
    catalog, chosen = context.knowledge.catalog, context.preferences
    routes, avoided = {_keys(best, catalog): best}, chosen.avoided_keys
    if any(key.target in best.turn.tables for key in avoided) or not all(routes):
        return
    for _ in range(MOST_OPTIONS - 1):
        avoided = avoided.union(*routes)
        avoiding = replace(context, preferences=replace(chosen, avoided_keys=avoided))
        try:
            other = replace(verifier, holds_back=True).verify(best.turn.plan, avoiding)
            if (keys := _keys(other, catalog)) in routes:
                break
            routes[keys] = other if verifier.holds_back else verifier.release(other)
        except (StateError, QueryError, NoJoinError, DeadlineError):
            break
    every = Keys().union(*routes)
    rivals = every - every.intersection(*routes)
    for keys, route in routes.items():
        label = listing(sorted({_say(key, rivals) for key in keys & rivals}))
        label = label.replace(" and through ", " and ").replace(", through ", ", ")
        others = chosen.avoided_keys | (every - keys)
        yield Alternative(label, route, replace(chosen, avoided_keys=others))


def _say(key: ForeignKey, rivals: Keys) -> str:
    has_twin = any(k != key and (k.table, k.target) == (key.table, key.target) for k in rivals)
    column = spoken(key.columns[0]).removesuffix(" id")
    return f"by {column}" if has_twin else f"through {spoken(key.table)}"


def _keys(candidate: Candidate, catalog: Catalog) -> Keys:
    sources = find(Source, candidate.turn.state.query, nested=True)
    pairs = {frozenset(p) for s in sources for c in s.on if (p := joined_fields(c))}
    return frozenset(
        key
        for table in candidate.turn.tables
        for key in catalog.keys_of(table)
        if {Field(key.table, key.columns[0]), Field(key.target, key.target_columns[0])} in pairs
    )
