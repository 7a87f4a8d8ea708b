"""Holds a reply to this database's names and to the question's values.

Told of a fault in words, a small model mostly makes it again. Under this grammar it cannot.
"""

import json
import re
from collections.abc import Iterable, Iterator, Sequence

from rosesql.catalog.parts import TIME_WORDS, has_word
from rosesql.catalog.schema import Column, Holds, Part
from rosesql.linking.mentions import Mention, Number, Period, Text
from rosesql.linking.period_words import read_period, write_period
from rosesql.reading.forms import syntax
from rosesql.reading.task import Task
from rosesql.short_sql.periods import is_date

_MOST_VALUES = 12
_LITERAL = re.compile(r"'((?:[^']|'')*)'")
_NUMBER = re.compile(r"\b\d+(?:\.\d+)?\b")
_PLAIN_NUMBERS = ("0", "1")


class Grammar:
    def __init__(self, task: Task) -> None:
        self._context, self._columns, self._form = task.context, task.columns, task.lesson.form
        self._vocabulary, self._previous = task.previous.vocabulary, task.previous.sql

    def text(self, needed: Sequence[Mention]) -> str:
        """A reply must have the lesson's form, and a condition for each needed value or period."""
        rules = syntax().rules | self._names() | self._values()
        if tests := [test for mention in needed if (test := self._test_of(mention))]:
            each = ' " AND " '.join(f'(test " AND "){{0,2}} ({test})' for test in tests)
            rules["where"] = f'" WHERE " {each} more'
        if self._vocabulary.terms:
            rules["term"] = _one_of(self._vocabulary.terms)
            rules |= {name: f"{rules[name]} | term" for name in ("group", "aggregate", "test")}
        rules |= self._form.rules if self._form else {}
        return "".join(f"{name} ::= {rule}\n" for name, rule in rules.items())

    def _names(self) -> dict[str, str]:
        every = self._columns
        dates = [c for c in every if is_date(c)] or [c for c in every if has_word(c, TIME_WORDS)]
        kinds = {
            "column": every,
            "key": [c for c in every if c.part is Part.KEY],
            "owner": [c for c in every if c.part is Part.KEY and not c.unique],
            "measure": [c for c in every if c.is_numeric and c.part is not Part.KEY],
            "date": dates,
        }
        tables = _one_of(self._vocabulary.handles.table(column.table) for column in every)
        return {"table": tables} | {k: self._named(found or every) for k, found in kinds.items()}

    def _values(self) -> dict[str, str]:
        links = self._context.links
        said = [f"{n.value / scale:.12g}" for n in links.all(Number) for scale in (1, 100)]
        said += _NUMBER.findall(f"{self._context.question} {_LITERAL.sub('', self._previous)}")
        texts = {column: found for column in self._columns if (found := self._texts_of(column))}
        tests = [self._value_test([column], found) for column, found in texts.items()]
        tests += [f'column " NOT"? " LIKE " {like}' for like in self._patterns()]
        return {
            "number": _one_of([*said, *_PLAIN_NUMBERS]),
            "period": self._periods(),
            "literal": _one_of([text for found in texts.values() for text in found] or ["''"]),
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
        codes = [code if column.is_numeric else _quoted(code) for code in column.profile.codes]
        return [*map(_quoted, few), *codes, *(_PLAIN_NUMBERS if column.profile.true else ())]

    def _patterns(self) -> Iterator[str]:
        for text in self._context.links.all(Text):
            if not (text.places and text.exact):
                yield f"""\"'" "%"? {_one_of([text.text.replace("'", "''")])} "%"? "'\""""

    def _periods(self) -> str:
        links, today = self._context.links, self._context.today
        said = [text for period in links.all(Period) for text in self._spellings(period)]
        said += [text for text in _LITERAL.findall(self._previous) if read_period(text, today)]
        known = _one_of(map(_quoted, [*said, "today"]))
        return f"{known} | any-period" if said or links.all(Number) else known

    def _spellings(self, period: Period) -> list[str]:
        words, span = period.text.lower(), (period.first, period.after)
        return [write_period(*span), *[words] * (read_period(words, self._context.today) == span)]

    def _test_of(self, mention: Mention) -> str:
        match mention:
            case Period():
                period = _one_of(map(_quoted, self._spellings(mention)))
                return f'"during(" (date | active) ", " {period} ")" | date compare {period}'
            case Text(places=places):
                tests = (self._value_test([c], map(_quoted, texts)) for c, texts in places.items())
                return " | ".join(tests)
            case Number(value=value):
                return f"amount compare {_one_of([f'{value:.12g}'])}"
        return ""

    def _value_test(self, columns: Sequence[Column], texts: Iterable[str]) -> str:
        value = _one_of(texts)
        listed = f'" NOT"? " IN (" {value} (", " {value}){{0,4}} ")"'
        return f'{self._named(columns)} ((" = " | " != ") {value} | {listed})'

    def _named(self, columns: Sequence[Column]) -> str:
        handles = self._vocabulary.handles
        bare = {column: handles.column(column.table, column.name) for column in columns}
        return _one_of(
            [*bare.values(), *(f"{handles.table(c.table)}.{h}" for c, h in bare.items())]
        )


def _one_of(texts: Iterable[str]) -> str:
    return f"({' | '.join(json.dumps(text, ensure_ascii=False) for text in dict.fromkeys(texts))})"


def _quoted(text: str) -> str:
    return "'" + " ".join(text.split()).replace("'", "''") + "'"
