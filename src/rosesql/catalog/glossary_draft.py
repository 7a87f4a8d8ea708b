"""Writes a glossary to fill in. Every entry is a comment, but those that were learnt."""

from collections.abc import Sequence

from rosesql.catalog.glossary import FORMAT, is_key, plain, written
from rosesql.catalog.names import singular, words
from rosesql.catalog.schema import Catalog, Column, ForeignKey, Table

_SECRETS = frozenset(
    "accesskey apikey cardnumber creditcard cvc cvv iban nationalid otp passcode passphrase "
    "passport passwd password pin privatekey pwd salt secret socialsecurity ssn taxid token".split()
)
_PREFACE = """\
# The glossary of {name}: one entry a line. To use a line, remove its # and complete it.
# Then run: rosesql glossary check
format {format}

# Words for a figure, words for some of the rows, and links that the database does not declare:
#   metric PHRASE = SUM(TABLE.COLUMN); by TABLE.DATE; in UNIT
#   filter PHRASE = TABLE.COLUMN = 'value'
#   exclude PHRASE = TABLE.COLUMN = 'value'
#   join TABLE.COLUMN = TABLE.COLUMN
"""


def draft_glossary(name: str, catalog: Catalog, learnt: Sequence[str] = ()) -> str:
    secrets = [c for table in catalog.tables for c in table.columns if _may_hide(c, catalog)]
    sections = [
        (
            "These names suggest secrets. They stay visible until you remove the #.",
            [f"hide {written(column.table, column.name)}" for column in secrets],
        ),
        (
            "These joins were inferred, and are already in use. To correct one, edit it.",
            [_join(key) for key in catalog.foreign_keys if not key.declared],
        ),
        *((written(table.name), _table_lines(table)) for table in catalog.tables),
    ]
    blocks = [_PREFACE.format(name=plain(name), format=FORMAT)]
    if learnt:
        blocks.append(
            "## Learnt from your files. Those with no # are in use.\n" + "\n".join([*learnt, ""])
        )
    described = {line.partition(":")[0] for line in learnt}
    for title, every in sections:
        if lines := [line for line in every if line.partition(":")[0] not in described]:
            blocks.append(f"## {title}\n" + "".join(f"# {line}\n" for line in lines))
    return "\n".join(blocks)


def _table_lines(table: Table) -> list[str]:
    name = written(table.name)
    columns = (f"describe {written(table.name, column.name)}:" for column in table.columns)
    return [f"describe {name}:", f"synonym {name}:", *columns]


def _join(key: ForeignKey) -> str:
    pairs = zip(key.columns, key.target_columns, strict=True)
    return "join " + " AND ".join(
        f"{written(key.table, own)} = {written(key.target, other)}" for own, other in pairs
    )


def _may_hide(column: Column, catalog: Catalog) -> bool:
    table = catalog[column.table]
    if table.is_view or len(table.columns) == 1 or is_key(column, catalog):
        return False
    name = [singular(word) for word in words(column.name)]
    pairs = map(str.__add__, name, name[1:])
    return not _SECRETS.isdisjoint([*name, *pairs])
