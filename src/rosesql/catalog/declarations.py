"""What a table's checks and formulas say about its columns."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from rosesql.catalog.schema import Table

_TEXT_OR_COMMENT = re.compile(r"'[^']*'|--.*|/\*(?s:.*?)\*/")


def mentions(sql: str, name: str) -> bool:
    return bool(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", sql, re.IGNORECASE))


def with_declarations(table: Table, checks: Sequence[str], formulas: Mapping[str, str]) -> Table:
    """A check of several columns is dropped, as it could outlast the hiding of one."""
    if not checks and not formulas:
        return table

    def named(sql: str) -> tuple[str, ...]:
        code = _TEXT_OR_COMMENT.sub(" ", sql)
        return tuple(column.name for column in table.columns if mentions(code, column.name))

    own = {named(check): check for check in checks}
    columns = (
        replace(c, check=own.get((c.name,), ""), computed_from=named(formulas.get(c.name, "")))
        for c in table.columns
    )
    return replace(table, columns=tuple(columns))
