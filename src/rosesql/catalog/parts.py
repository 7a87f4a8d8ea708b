"""Step 1, initialise: which part each column can play."""

from collections.abc import Collection
from dataclasses import replace

from rosesql.catalog.names import is_family_name, singular, words
from rosesql.catalog.schema import Catalog, Column, Holds, Part, Table

TIME_WORDS = frozenset({"date", "year", "time", "datetime", "timestamp"})
_GRAINS = frozenset({"year", "quarter", "month", "week", "day"})
_SURROGATES = frozenset({"key", "sk"})
_ONLY_END_IN_ID = ("paid", "valid", "_bid", "acid", "liquid")
_NAMES = frozenset({"name", "title", "label", "fullname"})
_GIVEN_NAMES = frozenset({"firstname", "fname", "forename", "givenname", "personalname", "fstnm"})
_DESCRIPTIONS = frozenset({"description", "detail", "desc", "subject", "headline"})


def assign_parts(catalog: Catalog) -> Catalog:
    tables = []
    for table in catalog.tables:
        foreign = {column for key in catalog.keys_of(table.name) for column in key.columns}
        labels = _labels(table, foreign)
        columns = tuple(
            replace(column, part=Part.LABEL if column in labels else _part(column, table, foreign))
            for column in table.columns
        )
        tables.append(replace(table, columns=columns))
    return replace(catalog, tables=tuple(tables))


def own_words(column: Column) -> list[str]:
    """A column's name without the words that only repeat its table's."""
    table = [singular(word) for word in words(column.table)]
    return [
        singular(word)
        for word in words(column.name)
        if not any(
            own == singular(word) or (len(word) > 2 and own.startswith(word)) for own in table
        )
    ]


def has_word(column: Column, wanted: Collection[str]) -> bool:
    return any(singular(word) in wanted for word in words(column.name))


def holds_names(label: Column) -> bool:
    """Whether a label says so itself, and is not just the first text that tells rows apart."""
    is_named = "".join(words(label.name)).endswith((*_NAMES, *_GIVEN_NAMES, "nm"))
    return (
        is_named
        or not own_words(label)
        or has_word(label, _DESCRIPTIONS)
        or is_family_name(label.name)
    )


def is_calendar(table: Table) -> bool:
    """A warehouse's table of days, each with its month or quarter spelled out."""
    has_days = any(column.holds is Holds.DATE for column in table.columns)
    return has_days and sum(column.name.lower() in _GRAINS for column in table.columns) > 1


def _part(column: Column, table: Table, foreign: set[str]) -> Part:
    name = words(column.name)
    is_id = name[-1:] == ("id",) or (column.unique and column.name.lower().endswith("id"))
    is_id = is_id and not column.name.lower().endswith(_ONLY_END_IN_ID)
    is_id = is_id or (len(name) > 1 and name[-1] in _SURROGATES and column.is_numeric)
    if column.name in foreign or table.primary_key == (column.name,) or is_id:
        return Part.KEY
    if column.holds is Holds.DATE or column.part is Part.TIME or TIME_WORDS & set(name):
        return Part.TIME
    if is_calendar(table) and column.name.lower() in _GRAINS:
        return Part.TIME
    if column.is_numeric:
        return Part.MEASURE
    return Part.CATEGORY if column.repeats else Part.DETAIL


def _labels(table: Table, foreign: set[str]) -> list[Column]:
    """The first of these that the table has: a person's names, a name, a description, any text."""
    texts = [
        column
        for column in table.columns
        if column.holds in (Holds.TEXT, Holds.NUMERIC_TEXT) and column.name not in foreign
    ]

    def named(names: frozenset[str]) -> list[Column]:
        return [c for c in texts if "".join(own_words(c)) in names][:1]

    def ending(names: frozenset[str]) -> list[Column]:
        return [c for c in texts if "".join(words(c.name)).endswith(tuple(names))][:1]

    distinct = [c for c in texts if c.unique and c.holds is Holds.TEXT]
    candidates = (
        named(frozenset({"name", "fullname"})),
        ending(_GIVEN_NAMES) + [c for c in texts if is_family_name(c.name)][:1],
        named(_NAMES),
        [c for c in named(frozenset({""})) if not has_word(c, {"code"})],
        [c for c in ending(_NAMES) if not c.repeats],
        named(_DESCRIPTIONS),
        [
            c
            for c in distinct
            if c.name not in table.primary_key and len(own_words(c)) == len(words(c.name)) - 1
        ][:1],
        [c for c in distinct if c.name not in table.primary_key and not foreign][:1],
        [c for c in distinct if not foreign][:1],
    )
    return next((columns for columns in candidates if columns), [])
