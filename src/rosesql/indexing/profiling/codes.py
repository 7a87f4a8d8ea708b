"""Finds what a column's codes mean, in its comment, its check or a look-up table."""

import re
from contextlib import suppress

from sqlglot import exp, parse_one
from sqlglot.errors import SqlglotError

from rosesql.catalog.names import singular, words
from rosesql.catalog.profile import Plain
from rosesql.catalog.schema import Catalog, Column, Holds, Part, Table
from rosesql.indexing.reading import Reader, cell, whole_table
from rosesql.indexing.samples import Sample, Samples
from rosesql.state.query import Block, Shown

Codes = tuple[dict[str, str], str]
"""Each code's meaning, and where it was found."""

_CODE = r"""['"]?(-?\w{1,8})['"]? *(?:=>?|:| - |->) *"""
_PAIR = re.compile(
    rf"""(?<![\w-]){_CODE}['"]?(\w[^,;|=:()'"\n]*?)['"]? *(?=[,;|()\n]|/ |\.?$| {_CODE})"""
)
_BARE_PAIR = re.compile(r"(?:^|[,;:(/] ?)([A-Z\d]{1,4}) \(?([a-zA-Z][\w -]*\w)")
_CODE_WORDS = frozenset("code cd status sts stat type typ reason rsn category cat".split())
_MEANINGS = frozenset("name nm desc descr dsc description label meaning text txt title".split())
# PostgreSQL stores IN as = ANY (ARRAY[...]).
_IN_A_LIST = (
    *(exp.Column, exp.Identifier, exp.Literal, exp.Introducer, exp.Paren, exp.Cast, exp.DataType),
    *(exp.In, exp.EQ, exp.Any, exp.Array, exp.Or, exp.Is, exp.Null),
)
_MOST_CODES = 60
_MOST_SHARED_CODES = 2000


def listed_codes(text: str) -> dict[str, str]:
    """From "1 = open, 2 = closed"."""
    return {found[1]: found[2] for found in _PAIR.finditer(text)}


def allowed_values(column: Column, dialect: str) -> dict[Plain, str]:
    """Those that its check lists, each with the remark that follows it there, if any."""
    with suppress(SqlglotError, ValueError):
        check = parse_one(column.check, read=dialect)
        if all(isinstance(part, _IN_A_LIST) for part in check.walk()):
            remarks = " ".join(remark for part in check.walk() for remark in part.comments or ())
            listed = listed_codes(remarks)
            return {
                v.name if v.is_string else int(v.name): listed.get(v.name)
                or ("" if listed else "".join(v.comments or ()).strip())
                for v in check.find_all(exp.Literal, bfs=False)
            }
    return {}


def declared_codes(column: Column, sample: Sample, allowed: dict[Plain, str]) -> Codes | None:
    if len(allowed) > 1 and all(allowed.values()):
        return {str(code): text for code, text in allowed.items()}, "its check lists the codes"
    codes, bare = listed_codes(column.comment), dict(_BARE_PAIR.findall(column.comment))
    if not codes and bare and sample.values and bare.keys() >= set(map(str, sample.values)):
        codes = bare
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
                (*map(singular, words(column.table)), *own),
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
        others = [c for c in table.columns if c != meaning and words(c.name)[-1:] != ("id",)][:2]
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
    named = [c for c in texts if _MEANINGS.intersection(words(c.name)[-1:])]
    named = [column for column in named if column.unique] or named
    return (
        named[-1] if len(table.columns) < 5 and named else next(iter(named or table.labels), None)
    )
