"""What a stretch of a question refers to."""

import re
from dataclasses import dataclass, field
from datetime import date

from rosesql.catalog.names import singular, words
from rosesql.catalog.schema import Column
from rosesql.linking.lexicon import Scale
from rosesql.state.query import Expression

_PARTICIPLE = re.compile(r"\w{2,}[^e]ed|\w{3,}ing|\w+[ao]ught|built|paid")


@dataclass(frozen=True, eq=False)
class Mention:
    start: int
    end: int
    text: str

    @property
    def length(self) -> int:
        return self.end - self.start

    @property
    def noun(self) -> str:
        """The last word, in the singular."""
        return singular(self.text.lower().rpartition(" ")[2])

    @property
    def is_plural(self) -> bool:
        return self.noun != self.text.lower().rpartition(" ")[2]

    @property
    def is_verb(self) -> bool:
        return self.length == 1 and bool(_PARTICIPLE.fullmatch(self.text.lower()))


@dataclass(frozen=True, eq=False)
class Cue(Mention):
    meanings: frozenset[str]
    scales: tuple[Scale, ...] = ()

    def means(self, *meanings: str) -> bool:
        return not self.meanings.isdisjoint(meanings)


@dataclass(frozen=True, eq=False)
class Term(Cue):
    """A phrase that the glossary defines: a metric, a named filter or a dimension."""

    expression: Expression = field(kw_only=True)
    phrase: str = field(default="", kw_only=True)


@dataclass(frozen=True, eq=False)
class Inclusion(Cue):
    """Words that ask to count the rows which the glossary excludes under this phrase."""

    phrase: str = field(kw_only=True)


@dataclass(frozen=True, eq=False)
class Name(Mention):
    """Tables and columns that the words may name, each with a score up to 1."""

    tables: dict[str, float]
    columns: dict[Column, float]
    owner: str | None = None
    """The table that is named along with the column, as in "rating stars"."""
    guessed: bool = False
    """Whether only a comment vouches for it."""

    @property
    def score(self) -> float:
        return max([*self.tables.values(), *self.columns.values()])

    @property
    def is_verb(self) -> bool:
        """A rating is a thing, and so is "billed" where amount_billed is stored."""
        if not super().is_verb or (self.text.lower().endswith("ing") and self.score == 1):
            return False
        best = [column for column, score in self.columns.items() if score == self.score]
        return not any({"amount", self.text.lower()} == set(words(c.name)) for c in best)

    @property
    def table(self) -> str | None:
        return max(self.tables, key=lambda name: self.tables[name], default=None)


@dataclass(frozen=True, eq=False)
class Text(Mention):
    """A value. Without `places`, it reads like one but is not known to be stored."""

    places: dict[Column, list[str]]
    certain: bool
    exact: bool = True


@dataclass(frozen=True, eq=False)
class Number(Mention):
    value: int | float
    counts_times: bool = False


@dataclass(frozen=True, eq=False)
class Period(Mention):
    first: date
    after: date
    year_is_guessed: bool = False
    clock: str = ""
    """The time of day, where one is given."""


@dataclass(frozen=True, eq=False)
class Loose(Mention):
    """A content word that is spelled like no name or value."""

    alike: tuple[str | Column, ...] = ()
    """The tables and columns whose names mean nearly the same."""
