"""Holds a reply to this database's names and to the question's values.

Told of a fault in words, a small model mostly makes it again. Under this grammar it cannot.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import starmap

from rosesql.catalog.parts import TIME_WORDS, has_word
from rosesql.catalog.schema import Column, Holds, Part
from rosesql.linking.mentions import Mention, Name, Number, Period, Term, Text
from rosesql.reading.companions import events, in_question, lifetimes, milestones, owners
from rosesql.reading.forms import syntax
from rosesql.reading.gbnf import one_of, quoted
from rosesql.reading.period_rules import names_a_whole_period, period_rules, spellings
from rosesql.reading.task import Task
from rosesql.short_sql.periods import is_date

_MOST_VALUES = 12
_LITERAL = re.compile(r"'((?:[^']|'')*)'")
_NUMBER = re.compile(r"\b\d+(?:\.\d+)?\b")
_PICKS = re.compile(r" (!?=|IN|LIKE) ")
_PLAIN_NUMBERS = ("0", "1")


class Grammar:
    def __init__(self, task: Task) -> None:
        self._context, self._columns, self._form = task.context, task.columns, task.lesson.form
        self._vocabulary, self._previous = task.previous.vocabulary, task.previous.sql
        self._timed = in_question(task.columns, task.context) if self._form else task.columns

    def text(self, needed: Sequence[Mention]) -> str:
        """A reply must have the lesson's form, and a condition for each needed value or period."""
        rules = syntax().rules | self._names() | self._values() | self._companions()
        rules |= period_rules(self._context, _LITERAL.findall(self._previous), bool(self._form))
        if tests := [test for mention in needed if (test := self._test_of(mention))]:
            each = ' " AND " '.join(f'(test " AND "){{0,2}} ({test})' for test in tests)
            rules["where"] = f'" WHERE " {each} more'
        if self._vocabulary.terms:
            rules["term"] = one_of(self._vocabulary.terms)
            parts = ("group", "aggregate", "total", "value-test")
            rules |= {name: f"{rules[name]} | term" for name in parts}
        if self._form:
            rules |= syntax().dated if names_a_whole_period(self._context) else {}
            rules |= ({} if self._may_pick() else syntax().unpicked) | self._form.rules
        return "".join(f"{name} ::= {rule}\n" for name, rule in rules.items())

    def _may_pick(self) -> bool:
        links = self._context.links
        named = (column.profile for name in links.all(Name) for column in name.columns)
        is_said = any(isinstance(mention, Text | Term) for mention in links.mentions)
        return (
            is_said or any(p.true or p.codes for p in named) or bool(_PICKS.search(self._previous))
        )

    def _names(self) -> dict[str, str]:
        every = self._columns
        dates = [c for c in self._timed if is_date(c)] or [
            c for c in every if has_word(c, TIME_WORDS)
        ]
        kinds = {
            "column": every,
            "key": [c for c in every if c.part is Part.KEY],
            "owner": owners(self._timed),
            "measure": [c for c in every if c.is_numeric and c.part is not Part.KEY],
            "date": dates,
        }
        tables = one_of(self._vocabulary.handles.table(column.table) for column in every)
        return {"table": tables} | {k: self._named(found or every) for k, found in kinds.items()}

    def _companions(self) -> dict[str, str]:
        """Where the data has none that fit, any will do, and the checks will say so."""

        def listed(*columns: Column) -> str:
            return ' ", " '.join(self._named([column]) for column in columns)

        every, values = self._timed, self._context.knowledge.values
        pairs = events(every)
        steps = [
            f'{listed(*event, column)} (", " {one_of(texts)}){{2,8}}'
            for event in pairs
            for column in every
            if column.table == event[0].table and column not in event
            if len(texts := self._texts_of(column)) > 1
        ]
        stages = [
            f'{self._named(own)} (", " {self._named(own)}){{1,8}}' for own in milestones(every)
        ]
        return {
            "event": " | ".join(starmap(listed, pairs)) or 'owner ", " date',
            "lifetime": " | ".join(starmap(listed, lifetimes(every, values))) or "event",
            "steps": " | ".join([*steps, *stages]) or 'date (", " date){1,8}',
        }

    def _values(self) -> dict[str, str]:
        links = self._context.links
        said = [f"{n.value / scale:.12g}" for n in links.all(Number) for scale in (1, 100)]
        said += _NUMBER.findall(f"{self._context.question} {_LITERAL.sub('', self._previous)}")
        texts = {column: found for column in self._columns if (found := self._texts_of(column))}
        tests = [self._value_test([column], found) for column, found in texts.items()]
        tests += [f'column " NOT"? " LIKE " {like}' for like in self._patterns()]
        return {
            "number": one_of([*said, *_PLAIN_NUMBERS]),
            "value-test": " | ".join(tests) or 'column " IS NULL"',
        }

    def _texts_of(self, column: Column) -> list[str]:
        """As SQL: those of a category, and those that the words or the last query give."""
        stored = column.choices or self._context.knowledge.values.of(column)
        is_a_category = column.holds is Holds.TEXT and not (is_date(column) or column.profile.true)
        is_listed = is_a_category and column.part is not Part.KEY and len(stored) <= _MOST_VALUES
        few = [*map(str, stored)] if is_listed else []
        for text in self._context.links.all(Text):
            few += text.places.get(column, ()) if text.places else [text.text] * is_a_category
        handle = self._vocabulary.handles.column(column.table, column.name)
        if is_a_category and re.search(rf"\b{handle} (!?=|(NOT )?IN) ", self._previous):
            few += [text.replace("''", "'") for text in _LITERAL.findall(self._previous)]
        codes = [code if column.is_numeric else quoted(code) for code in column.profile.codes]
        return [*map(quoted, few), *codes, *(_PLAIN_NUMBERS if column.profile.true else ())]

    def _patterns(self) -> Iterator[str]:
        for text in self._context.links.all(Text):
            if not (text.places and text.exact):
                yield f"""\"'" "%"? {one_of([text.text.replace("'", "''")])} "%"? "'\""""

    def _test_of(self, mention: Mention) -> str:
        match mention:
            case Period():
                period = one_of(spellings(mention, self._context))
                return f'"during(" (date | active) ", " {period} ")" | date compare {period}'
            case Text(places=places):
                tests = (self._value_test([c], map(quoted, texts)) for c, texts in places.items())
                return " | ".join(tests)
            case Number(value=value):
                return f"amount compare {one_of([f'{value:.12g}'])}"
        return ""

    def _value_test(self, columns: Sequence[Column], texts: Iterable[str]) -> str:
        value = one_of(texts)
        listed = f'" NOT"? " IN (" {value} (", " {value}){{0,4}} ")"'
        return f'{self._named(columns)} ((" = " | " != ") {value} | {listed})'

    def _named(self, columns: Sequence[Column]) -> str:
        handles = self._vocabulary.handles
        bare = {column: handles.column(column.table, column.name) for column in columns}
        return one_of([*bare.values(), *(f"{handles.table(c.table)}.{h}" for c, h in bare.items())])
