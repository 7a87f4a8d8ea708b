"""Finds what a column's codes mean, in its comment or in a look-up table."""

import re

from rosesql.catalog.names import words
from rosesql.catalog.schema import Catalog, Column, Holds, Part, Table
from rosesql.indexing.reading import Reader, cell, whole_table
from rosesql.indexing.samples import Sample, Samples
from rosesql.state.query import Block, Shown

Codes = tuple[dict[str, str], str]
"""Each code's meaning, and where it was found."""

_CODE = r"""['"]?(-?\w{1,8})['"]? *(?:=>?|:| - |->) *"""
_PAIR = re.compile(
    rf"""(?<![\w-]){_CODE}['"]?(\w[^,;|=:()'"\n]*?)['"]? *(?=[,;|()\n]|\.?$| {_CODE})"""
)
_CODE_WORDS = frozenset("code cd status sts stat type typ reason rsn category cat".split())
_MEANINGS = frozenset("name nm desc descr dsc description label meaning text txt title".split())
_MOST_CODES = 60
_MOST_SHARED_CODES = 2000


def listed_codes(text: str) -> dict[str, str]:
    """From "1 = open, 2 = closed"."""
    return {found[1]: found[2] for found in _PAIR.finditer(text)}


def codes_in_comment(column: Column, sample: Sample) -> Codes | None:
    codes = listed_codes(column.comment)
    is_used = not sample.values or not codes.keys().isdisjoint(map(str, sample.values))
    return (codes, "its comment lists the codes") if len(codes) > 1 and is_used else None


class Lookups:
    def __init__(self, catalog: Catalog, samples: Samples, reader: Reader) -> None:
        self._catalog = catalog
        self._samples = samples
        self._reader = reader
        self._read: dict[tuple[Column, ...], list[list[str]]] = {}
        self._shared: dict[tuple[str, ...], Codes] = {}
        for table in catalog.stored:
            self._shared |= self._sets_of_codes(table)

    def codes(self, column: Column) -> Codes | None:
        key = self._catalog.key_from(column)
        if not key:
            own = words(column.name)
            names = (
                words(column.table) + own,
                own,
                own[:-1] if own[-1:] in [("cd",), ("code",)] else own,
            )
            found = next(filter(None, map(self._shared.get, names)), None)
            values = map(str, self._sample(column).values)
            return found if found and not found[0].keys().isdisjoint(values) else None
        table = self._catalog[key.target]
        code, meaning = table.column(key.target_columns[0]), _meaning(table)
        is_coded = column.holds is Holds.TEXT or not _CODE_WORDS.isdisjoint(words(column.name))
        if not (
            code and meaning and is_coded and code != meaning and self._fits(code, _MOST_CODES)
        ):
            return None
        codes = {row[0]: row[1] for row in self._rows((code, meaning))}
        return (codes, f"{table.name} lists the codes") if codes else None

    def _sets_of_codes(self, table: Table) -> dict[tuple[str, ...], Codes]:
        """One table may hold the codes of many columns, as rows of a set, a code and a meaning."""
        is_named = {"code", "codes", "cd", "lookup", "lookups", "lkp", "ref"} & set(
            words(table.name)
        )
        meaning = _meaning(table) if is_named else None
        others = [c for c in table.columns if c != meaning and words(c.name) != ("id",)][:2]
        if not meaning or len(others) < 2 or not self._fits(meaning, _MOST_SHARED_CODES):
            return {}
        sets: dict[tuple[str, ...], Codes] = {}
        for name, code, text in self._rows((*others, meaning)) if not others[0].unique else ():
            sets.setdefault(words(name), ({}, f"{table.name} lists the codes"))[0][code] = text
        return sets

    def _sample(self, column: Column) -> Sample:
        return self._samples.get((column.table, column.name), Sample())

    def _fits(self, column: Column, most: int) -> bool:
        return self._sample(column).whole and self._sample(column).rows <= most

    def _rows(self, columns: tuple[Column, ...]) -> list[list[str]]:
        if columns not in self._read:
            query = Block(tuple(Shown(cell(c)) for c in columns), whole_table(columns[0].table))
            result = self._reader.read(query, _MOST_SHARED_CODES)
            rows = result.rows if result else []
            self._read[columns] = [list(map(str, row)) for row in rows if None not in row]
        return self._read[columns]


def _meaning(table: Table) -> Column | None:
    texts = [c for c in table.columns if c.holds is Holds.TEXT and c.part is not Part.KEY]
    named = [column for column in texts if _MEANINGS.intersection(words(column.name)[-1:])]
    return (
        named[-1] if len(table.columns) < 5 and named else next(iter(named or table.labels), None)
    )
