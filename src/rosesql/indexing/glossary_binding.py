"""Holds a glossary's entries against one database, and gathers every mistake."""

import re
from calendar import month_name
from collections.abc import Callable, Hashable, Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from rosesql.catalog.glossary import (
    Calendar,
    Description,
    Entry,
    Hiding,
    Link,
    Mistake,
    Name,
    Stored,
    Synonyms,
    Term,
    Values,
    is_key,
    parse_glossary,
    written,
)
from rosesql.catalog.joins import JoinGraph
from rosesql.catalog.names import fold, spoken
from rosesql.catalog.schema import Catalog, ForeignKey, Holds, Table
from rosesql.errors import InputError, QueryError, RefusedError, StateError
from rosesql.indexing import Knowledge, recall, study
from rosesql.indexing.glossary import Glossary, Subject
from rosesql.indexing.glossary_facts import overruled, with_column_facts, with_table_facts
from rosesql.indexing.glossary_names import Names
from rosesql.indexing.glossary_terms import Lifted, Terms, try_out
from rosesql.sources.base import Source
from rosesql.state.converting.zones import zone_named
from rosesql.state.query import Comparison, Expression, Formula, Value
from rosesql.state.tree import sources_used

E = TypeVar("E", bound=Entry)


class Binding:
    """Hides columns in `source` as it goes. If there are `mistakes`, close the source unused."""

    def __init__(
        self,
        source: Source,
        text: str,
        path: Path | None = None,
        also_hidden: Callable[[Catalog], set[tuple[str, str]]] | None = None,
    ) -> None:
        self._path = path
        self._source = source
        self.entries, self.mistakes = parse_glossary(text)
        self._whole = source.catalog()
        self._names = Names(self._whole)
        self._first_lines: dict[Hashable, int] = {}
        self.hidden: set[tuple[str, str]] = set()
        self._joins: list[ForeignKey] = []
        self._descriptions: dict[Subject, str] = {}
        self._synonyms: dict[Subject, tuple[str, ...]] = {}
        self._defined: dict[Term, Lifted] = {}
        self._facts: dict[Subject, str] = {}
        self._zone, self._fiscal_start = "", 0
        # Each kind relies on those before it, wherever its lines stand in the file.
        self._each(Hiding, self._hide)
        self.hidden |= also_hidden(self._whole) if also_hidden else set()
        self.hidden |= _computed_from(self.hidden, self._whole)
        if self.hidden:
            source.hide(self.hidden)
            self._names.visible = source.catalog()
        self._each(Values, self._list_values)
        self._each(Link, self._join)
        self._each(Description, self._describe)
        self._each(Synonyms, self._name)
        self._each(Stored, self._state)
        self._each(Calendar, self._set_calendar)
        self._terms = Terms((e for e in self.entries.values() if isinstance(e, Term)), self._names)
        self._each(Term, self._define)
        self.mistakes.sort()

    @property
    def visible(self) -> Catalog:
        return self._names.visible

    def knowledge(self) -> Knowledge:
        """Reads samples of the rows, if checking did not have to."""
        whole, visible = (
            {(table.name, column.name) for table in catalog.tables for column in table.columns}
            for catalog in (self._whole, self._names.visible)
        )
        hidden = frozenset(whole - visible)
        dimensions = self._meanings("dimension")
        glossary = Glossary(
            self._descriptions,
            self._synonyms,
            self._meanings("metric"),
            dict(_named_groups(dimensions)) | self._meanings("filter") | self._meanings("exclude"),
            hidden,
            self._path,
            self._zone,
            self._fiscal_start,
            dimensions,
            tuple(self._meanings("exclude")),
            {term.phrase: each.dated for term, each in self._defined.items() if each.dated},
            {term.phrase: term.unit for term in self._defined if term.unit},
            self._facts,
        )
        return replace(overruled(self._studied, self._facts, self._source), glossary=glossary)

    def _meanings(self, keyword: str) -> dict[str, Expression]:
        return {
            t.phrase: each.expression for t, each in self._defined.items() if t.keyword == keyword
        }

    @cached_property
    def _studied(self) -> Knowledge:
        # A line that is wrong may have been meant to hide a column, and a draft hides none yet.
        if self.mistakes or not self._path:
            return study(self._source, self._joins)
        return recall(self._source, self._names.visible, self._joins)

    @cached_property
    def _stated_graph(self) -> JoinGraph:
        keys = (*self._whole.foreign_keys, *self._joins)
        return JoinGraph(replace(self._names.visible, foreign_keys=keys))

    def _each(self, kind: type[E], bind: Callable[[E, int], None]) -> None:
        for line, entry in self.entries.items():
            try:
                if isinstance(entry, kind):
                    bind(entry, line)
            except (InputError, StateError, QueryError, RefusedError) as error:
                self.mistakes.append(Mistake(line, str(error)))

    def _claim(self, key: Hashable, line: int, does: str) -> None:
        if (first := self._first_lines.setdefault(key, line)) != line:
            raise InputError(f"Line {first} already {does}. Keep one of the two lines.")

    def _hide(self, entry: Hiding, line: int) -> None:
        column = self._names.subject(entry.subject)
        if isinstance(column, Table):
            raise InputError(f"{written(column.name)} is a table. Hide a column, as TABLE.COLUMN.")
        table, place = self._whole[column.table], (column.table, column.name)
        self._claim((Hiding, place), line, f"hides {written(*place)}")
        computed = _computed_from({place}, self._whole)
        if any(is_key(c, self._whole) for c in table.columns if (c.table, c.name) in computed):
            raise InputError(f"{written(*place)} is a key, which joins need. Leave it visible.")
        if all(c is column or (c.table, c.name) in self.hidden for c in table.columns):
            raise InputError(f"This hides every column of {table.name}. Leave one visible.")
        self.hidden.add(place)

    def _join(self, entry: Link, line: int) -> None:
        pairs = [(self._names.column(own), self._names.column(other)) for own, other in entry.pairs]
        table, target = pairs[0][0].table, pairs[0][1].table
        pairs = [pair if pair[0].table == table else pair[::-1] for pair in pairs]
        if any((own.table, other.table) != (table, target) for own, other in pairs):
            raise InputError("A join links two tables. Give each further table a line of its own.")
        if any(own == other for own, other in pairs):
            raise InputError("This joins a column to itself. Name the column that it points at.")
        self._claim((Link, frozenset(map(frozenset, pairs))), line, "has this join")
        columns, targets = (tuple(c.name for c in side) for side in zip(*pairs, strict=True))
        self._joins.append(ForeignKey(table, columns, target, targets))

    def _describe(self, entry: Description, line: int) -> None:
        self._descriptions[self._subject(entry.subject, line, "describes")] = entry.text

    def _name(self, entry: Synonyms, line: int) -> None:
        self._synonyms[self._subject(entry.subject, line, "gives synonyms for")] = entry.words

    def _list_values(self, entry: Values, line: int) -> None:
        """They are indexed like an enum's, so a value is known even while no row has it."""
        named, catalog = self._names.column(entry.subject), self._names.visible
        self._subject((named.table, named.name), line, "lists the values of")
        if named.holds is Holds.NUMBER:
            raise InputError(f"{named.name} holds numbers. Say what each means, with: stored")
        own = catalog[named.table]
        columns = (replace(c, choices=entry.values) if c == named else c for c in own.columns)
        listed = replace(own, columns=tuple(columns))
        tables = tuple(listed if table is own else table for table in catalog.tables)
        self._names.visible = replace(catalog, tables=tables)

    def _state(self, entry: Stored, line: int) -> None:
        found = self._names.subject(entry.subject)
        # Only to find mistakes: the facts are applied once the rows have been read.
        if isinstance(found, Table):
            with_table_facts(self._names.visible[found.name], entry.facts)
        else:
            with_column_facts(found, entry.facts)
        self._facts[self._subject(entry.subject, line, "gives the form of")] = entry.facts

    def _set_calendar(self, entry: Calendar, line: int) -> None:
        self._claim(entry.keyword, line, f"starts with {entry.keyword}")
        if entry.keyword == "zone":
            self._zone = zone_named(entry.value).key
        elif entry.value.title() in month_name:
            self._fiscal_start = list(month_name).index(entry.value.title())
        else:
            raise InputError(f"{entry.value} is no month. Name the fiscal year's first, as April.")

    def _subject(self, name: Name, line: int, does: str) -> Subject:
        found = self._names.subject(name)
        subject = (found.name, None) if isinstance(found, Table) else (found.table, found.name)
        self._claim((does, subject), line, f"{does} {written(*name)}")
        return subject

    def _define(self, term: Term, line: int) -> None:
        self._claim((Term, fold(term.phrase)), line, f"defines {term.phrase}")
        lifted = self._terms.lift(term)
        try_out(term, lifted, self._names, self._source)
        first, *others = lifted.tables
        for other in others:
            # Inferring keys reads rows, so it is the last resort.
            if not (
                self._stated_graph.path([first], other) or self._studied.graph.path([first], other)
            ):
                raise InputError(
                    f"Nothing joins {first} to {other}. Add `join TABLE.COLUMN = TABLE.COLUMN`."
                )
        self._defined[term] = lifted


def _computed_from(places: set[tuple[str, str]], catalog: Catalog) -> set[tuple[str, str]]:
    """These columns, and the generated ones that would give them away."""
    columns = (c for table in {table for table, _ in places} for c in catalog[table].columns)
    more = {(c.table, c.name) for c in columns for n in c.computed_from if (c.table, n) in places}
    return places if more <= places else _computed_from(places | more, catalog)


def _named_groups(dimensions: dict[str, Expression]) -> Iterator[tuple[str, Expression]]:
    """A size of 'large' gives the filter "large accounts". The word alone is too common."""
    for dimension in (each for each in dimensions.values() if isinstance(each, Formula)):
        owner = spoken(sources_used(dimension, nested=True)[0])
        for name in re.findall(r"(?:THEN|ELSE) '([^']*\w[^']*)'", dimension.template):
            yield f"{name} {owner}", Comparison(dimension, "=", (Value(name),))
