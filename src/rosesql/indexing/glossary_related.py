"""Carries `hide` lines over from the glossaries of the same data under other names."""

import re
from collections.abc import Mapping, Sequence

from rosesql.catalog.glossary import Entry, Hiding, Mistake, plain, written
from rosesql.indexing.glossary_places import Related

Columns = Mapping[str, Sequence[str]]


def hidden_by(
    related: Related, entries: Mapping[int, Entry], columns: Columns
) -> tuple[set[tuple[str, str]], list[Mistake]]:
    """The columns, and a mistake for each line that is about this data but finds no column."""
    hidden, mistakes = set(), []
    for line, entry in entries.items():
        if not isinstance(entry, Hiding):
            continue
        *owner, name = map(_folded, entry.subject)
        tables = [t for t in columns if not owner or owner[0] in _names(t, related.prefix)]
        found = {(t, column) for t in tables for column in columns[t] if _folded(column) == name}
        hidden |= found
        if not found and (not related.covers_more or set(owner) & set(map(_folded, columns))):
            reason = f"There is no column {written(*entry.subject)} to hide"
            mistakes.append(Mistake(line, f"{reason}. Mend the line, or pass --glossary."))
    return hidden, mistakes


def _names(table: str, prefix: str) -> set[str]:
    """Among namesakes, a table gets a prefix or a number."""
    front = f"{_folded(prefix)}_"
    bare = re.sub(r"_\d$", "", _folded(table).removeprefix(front))
    numbered = (f"{name}_{number}" for name in (bare, front + bare) for number in range(2, 10))
    return {_folded(table), bare, front + bare, *numbered}


def _folded(name: str) -> str:
    return plain(name).casefold()
