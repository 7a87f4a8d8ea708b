"""Has the model spell out cryptic or foreign names, once: `cst_typ_cd` is "customer type code".

Some readings are wrong. So a column's reading only links the words that match it, and the model
goes on seeing the name itself.
"""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress

from rosesql.catalog.names import singular, words
from rosesql.catalog.schema import Table
from rosesql.errors import UnfinishedError
from rosesql.indexing import Knowledge
from rosesql.indexing.cache import remembered
from rosesql.indexing.glossary import Subject
from rosesql.models.embedder import load_embedder
from rosesql.short_sql.handles import Handles
from rosesql.turn_control import announce

Ask = Callable[[str, str], str]
"""Takes a request, and the grammar of its reply."""

_MOST_NAMES = 32
_READING = re.compile(r"^\W*(\w+)\W*: *([a-z]+(?: [a-z]+){0,4}) *$", re.MULTILINE)


class PlainNames:
    def __init__(self, knowledge: Knowledge, handles: Handles, place: str | None) -> None:
        """With the database's `place`, the readings are kept on disk."""
        self._knowledge = knowledge
        self._handles = handles
        self._place = place
        self._known: dict[str, dict[str, str]] = {}

    def of_tables(self, tables: Sequence[Table], ask: Ask) -> dict[Subject, str]:
        cryptic = [t for t in tables if _is_cryptic(t) and _is_unknown(t.name)]
        subjects: dict[str, Subject] = {
            self._handles.table(t.name): (t.name, None) for t in cryptic
        }
        return self._spelled_out(subjects, "tables", ask)

    def of_columns(self, table: Table, ask: Ask) -> dict[Subject, str]:
        if not _is_cryptic(table):
            return {}
        names = [column.name for column in table.columns if _is_unknown(column.name)]
        subjects: dict[str, Subject] = {
            self._handles.column(table.name, name): (table.name, name) for name in names
        }
        return self._spelled_out(subjects, f"columns of {self._handles.table(table.name)}", ask)

    def _spelled_out(self, subjects: dict[str, Subject], kind: str, ask: Ask) -> dict[Subject, str]:
        glossary = self._knowledge.glossary
        described = {*glossary.synonyms, *glossary.descriptions}
        names = [name for name, subject in subjects.items() if subject not in described]
        names = [name for name in names if name.isascii()][:_MOST_NAMES]
        request = (
            f"No query now. Spell out these {kind} in plain English words, a line each, "
            f'as in "pst_dt: posting date": {", ".join(names)}'
        )

        def read() -> dict[str, str]:
            announce("Spelling out the names, which happens once")
            lines = ' "\\n" '.join(f'"{name}: " words' for name in names)
            grammar = f'root ::= ({lines})\nwords ::= [a-z]{{1,16}} (" " [a-z]{{1,16}}){{0,3}}\n'
            with suppress(UnfinishedError):
                return dict(_READING.findall(ask(request, grammar).lower()))
            return {}

        if names and request not in self._known:
            place = f"plain names:{self._place}:{kind}:{names[0]}"
            self._known[request] = (
                remembered(place, request, dict[str, str], read) if self._place else read()
            )
        known = self._known.get(request, {})
        return {subjects[name]: known[name] for name in names if name in known}


def _is_cryptic(table: Table) -> bool:
    """Most of its names are."""
    names = [table.name, *(column.name for column in table.columns)]
    return 2 * sum(map(_is_unknown, names)) > len(names)


def _is_unknown(name: str) -> bool:
    return not all(word.isdigit() or load_embedder().knows(singular(word)) for word in words(name))
