"""What a reading must say about a join, and what goes without saying."""

from rosesql.catalog.names import singular, words
from rosesql.state.query import Block, Expression, Field, Live, Source
from rosesql.state.tree import find, joined_fields

_KEY_WORDS = ("id", "code", "key")


def unexpected_conditions(source: Source, block: Block) -> tuple[Expression, ...]:
    """A source's `on`, unless a reader would guess all of it from the tables' names."""
    tables = [other.table for other in block.sources]
    # Where a table is in play twice, even a plain key could mean either of the two.
    on = tuple(condition for condition in source.on if not isinstance(condition, Live))
    plain = source.table and len(set(tables)) == len(tables) and all(map(_is_plain_key, on))
    return () if plain else on


def has_unjoined_sources(block: Block) -> bool:
    """Whether no chain of conditions ties all the sources together."""
    parts = [{source.name} for source in block.sources]
    for condition in (*(c for source in block.sources for c in source.on), *block.filters):
        named = {field.source for field in find(Field, condition, nested=True)}
        if tied := {name for part in parts if part & named for name in part}:
            parts = [tied, *(part for part in parts if not part & named)]
    return len(parts) > 1


def _is_plain_key(condition: Expression) -> bool:
    if not (fields := joined_fields(condition)):
        return False
    first, second = (_joined(field.column) for field in fields)
    if first == second:
        return first.endswith(_KEY_WORDS) and first not in _KEY_WORDS
    return first == _full_name(fields[1]) or second == _full_name(fields[0])


def _full_name(field: Field) -> str:
    return singular(_joined(field.source)) + _joined(field.column)


def _joined(name: str) -> str:
    return "".join(words(name))
