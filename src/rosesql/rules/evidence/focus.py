"""Narrows each mention to the readings that fit the rest of the question."""

from collections.abc import Iterable

from rosesql.catalog.names import singular, words
from rosesql.catalog.schema import Column, Part
from rosesql.indexing import Knowledge
from rosesql.linking.links import Links
from rosesql.linking.mentions import Loose, Mention, Name, Term, Text
from rosesql.linking.names import STRONG
from rosesql.rules.dependency import Dependency
from rosesql.state.columns import field
from rosesql.state.query import Field
from rosesql.state.tree import aggregates, find

_TIE = 0.035
_CLEAR = 0.68
_MOST_READINGS = 4
_AFTER_AN_OWNER = ("", "s", "with", "with the", "whose")
_ENDS_A_NOUN_PHRASE = frozenset("that who which whose with where have has is are".split())


class Focus:
    def __init__(self, links: Links, knowledge: Knowledge, dependency: Dependency) -> None:
        self._links = links
        self._knowledge = knowledge
        self._dependency = dependency
        self._earlier = dependency.turn.tables if dependency.turn else frozenset()
        self._referred = self._rows_behind_shown_keys()
        self._earlier |= self._referred
        self._tables = {n: t for n in links.all(Name) if (t := self._read_as_table(n))}
        self._named = {*self._tables.values(), *(n.owner for n in links.all(Name) if n.owner)}
        measured = (f.source for term in links.all(Term) for f in find(Field, term.expression))
        self._anchors = self._named | {*measured} | (self._earlier if dependency.base else set())
        self._columns = {
            name: self._read_as_columns(name)
            for name in links.all(Name)
            if name not in self._tables
        }
        self._places = {
            text: self._best({c: self._fit(c, text) + self._hosts(c, text) for c in text.places})
            for text in links.all(Text)
        }

    def table(self, name: Mention | None) -> str | None:
        return self._tables.get(name) if isinstance(name, Name) else None

    def columns(self, name: Mention | None) -> list[Column]:
        return self._columns.get(name, []) if isinstance(name, Name) else []

    def places(self, text: Text) -> list[Column]:
        return self._places[text]

    def tables(self) -> list[str]:
        """Every table that the question or the turn that it continues touches, in their order."""
        found: list[str] = []
        for mention in self._links.mentions:
            columns = self.places(mention) if isinstance(mention, Text) else self.columns(mention)
            table = self.table(mention)
            found += [table] if table else [column.table for column in columns]
            if isinstance(mention, Term):
                found += [part.source for part in find(Field, mention.expression)]
        return list(dict.fromkeys(found + sorted(self._anchors)))

    def distance(self, table: str) -> int:
        """Joins from the nearest table that is named or carried."""
        if not self._anchors:
            return 0
        steps = self._knowledge.graph.path(self._anchors, table)
        return 6 if steps is None else len(steps)

    def owner(self, name: Mention) -> Name | None:
        """The table mention in "singer's name", "singer name" or "name of each singer"."""
        links = self._links
        for earlier in links.before(name, 1):
            if (
                self.table(earlier)
                and links.question.folded(earlier.end, name.start) in _AFTER_AN_OWNER
            ):
                return earlier if isinstance(earlier, Name) else None
        if links.cue_before(name, "possessive", reach=3) and links.is_requested(name):
            first = next((m for m in links.before(name)[::-1] if self.table(m)), None)
            if isinstance(first, Name) and links.cue_before(first, "each"):
                return first
        for later in links.after(name):
            between = set(links.words_between(name, later))
            if between & _ENDS_A_NOUN_PHRASE or (later in links.cues("count") and name.length > 1):
                break
            if isinstance(later, Name) and self.table(later) and not later.is_verb:
                is_verb = name.text.lower() == "name" and not links.word_before(name)
                return later if is_verb or {"of", "for"} & between else None
            is_ranked = later.is_plural and links.question.folded(later.end) == "by"
            if is_ranked and "of" in between:
                break
        return None

    def _rows_behind_shown_keys(self) -> frozenset[str]:
        """A list of customer ids is about customers, whichever table it was read from."""
        block, catalog = self._dependency.block, self._knowledge.catalog
        plain = [item for item in block.shown if not aggregates(item)] if block else []
        columns = (catalog[f.source].column(f.column) for f in find(Field, plain)[:1])
        return frozenset(key.target for c in columns if c and (key := catalog.key_from(c)))

    def _spoken_of(self) -> frozenset[str]:
        """What "they" may stand for: each table whose rows the last answer named."""
        block, catalog = self._dependency.block, self._knowledge.catalog
        shown = (
            catalog[f.source].column(f.column) for f in find(Field, block.shown if block else ())
        )
        named = {column.table for column in shown if column and column.part is Part.LABEL}
        return frozenset(named or self._referred or {self._dependency.subject or ""})

    def _read_as_columns(self, name: Name) -> list[Column]:
        owner = self.table(self.owner(name))
        if name.text.lower() in ("name", "names"):
            refers = self._dependency.block and not self._named and not self._is_of_something(name)
            earlier = next(iter(self._referred), self._dependency.subject)
            rows = owner or (earlier if refers else None)
            if rows and (labels := self._knowledge.catalog[rows].labels):
                return list(labels[:1])
        scores = {c: s for c, s in name.columns.items() if c.table == owner and s >= _CLEAR}
        scores = scores or {
            c: s
            for c, s in name.columns.items()
            if c.table == owner and name.noun == singular(words(c.name)[-1]) != "name"
        }
        if self._is_of_something(name) and not owner and name.noun == "name":
            scores = {c: s for c, s in name.columns.items() if c.table not in self._named}
        return self._best({c: s + self._fit(c, name) for c, s in (scores or name.columns).items()})

    def _is_of_something(self, name: Name) -> bool:
        """Whether the column belongs to a thing that the schema has another word for."""
        return any(
            isinstance(later, Loose) and "of" in self._links.words_between(name, later)
            for later in self._links.after(name, 1)
        )

    def _read_as_table(self, name: Name) -> str | None:
        """A word that names both a table and a column is the column where its table is in play."""
        if not name.tables:
            return None
        others = {t for other in self._links.all(Name) if other is not name for t in other.tables}
        for other in self._links.all(Name):
            homes = {column.table for column in _candidates(other)}
            others |= homes if other is not name and len(homes) == 1 else set()
        in_play = others | (self._earlier if self._dependency.base else set())
        for column in name.columns:
            if column.table in in_play - set(name.tables) and column.part is not Part.KEY:
                return None

        graph = self._knowledge.graph
        is_apart = all(graph.distance(a, b) is None for a in in_play for b in name.tables)
        if is_apart and any(column.table in in_play for column in name.columns):
            return None

        def fit(table: str) -> float:
            near = [self._knowledge.graph.distance(other, table) for other in in_play]
            steps = min((d for d in near if d is not None), default=3)
            return name.tables[table] + self._support(table, name) - 0.01 * steps

        return self._thing_behind(max(name.tables, key=fit), name)

    def _thing_behind(self, table: str, name: Name) -> str:
        """ "Film categories" are categories, though a table of pairs has that name."""
        rows = self._knowledge.catalog[table]
        if rows.labels or len(rows.primary_key) < 2 or "_" in name.text or name.length < 2:
            return table
        parents = (step.end for step in self._knowledge.graph.steps_from(table) if step.upward)
        return next((p for p in parents if singular(words(p)[-1]) == name.noun), table)

    def _fit(self, column: Column, mention: Mention) -> float:
        score = self._support(column.table, mention) - 0.07 * self.distance(column.table)
        is_measured = self._links.cue_before(
            mention, "count", "sum", "average", "high", "low", "by"
        )
        if is_measured and isinstance(mention, Name) and mention.score < STRONG:
            score += 0.3 * (column.part is Part.MEASURE)
        if column.table in self._named:
            score += 0.22
        for earlier in self._links.before(mention, 1):
            is_listed = self._links.words_between(earlier, mention) in ([], ["and"])
            homes = {other.table for other in _candidates(earlier)}
            score += 0.06 * (
                is_listed
                and isinstance(earlier, Name)
                and column.table in homes
                and earlier.length > 1
            )
        if self.table(self.owner(mention)) == column.table:
            score += 0.25
        if base := self._dependency.base:
            score += 0.05 * (field(column) in base.fields)
            score += 0.08 * (column.table in self._spoken_of())
        score += 0.05 * (column.table == next(iter(self._tables.values()), None))
        return score

    def _support(self, table: str, mention: Mention) -> float:
        """From the other mentions that this table could also serve, and from the last turn."""
        votes = sum(
            any(column.table == table for column in _candidates(other))
            * (2 if isinstance(other, Text) and other.certain else 1)
            for other in self._links.mentions
            if other is not mention
        )
        carried = 0.16 if self._dependency.base else 0.05
        return 0.08 * min(votes, 3) + carried * (table in self._earlier)

    def _hosts(self, column: Column, text: Text) -> float:
        """How strongly the words beside a value point at this column."""
        parts = {place.part for place in text.places if place.table == column.table}
        score = 0.04 * (Part.LABEL in parts) - 0.02 * (parts == {Part.DETAIL})
        base = self._dependency.base
        if base and base.plan.block and field(column) in base.fields:
            score += 0.2
        for near in (*self._links.before(text, 1), *self._links.after(text, 1)):
            first, second = sorted((near, text), key=lambda mention: mention.start)
            if isinstance(near, Name) and len(self._links.words_between(first, second)) <= 2:
                targets = {
                    k.target for c in near.columns if (k := self._knowledge.catalog.key_from(c))
                }
                score += 0.5 * (column in near.columns) + 0.3 * (column.table in targets)
                score += 0.1 * (self.table(near) == column.table)
        return score

    def _best(self, scores: dict[Column, float]) -> list[Column]:
        ranked = sorted(scores, key=lambda column: -scores[column])
        kept: list[Column] = []
        for column in ranked[:_MOST_READINGS]:
            same_key = self._referent(column) in map(self._referent, kept)
            if scores[column] >= scores[ranked[0]] - _TIE and not same_key:
                kept.append(column)
        return kept

    def _referent(self, column: Column) -> tuple[str, str, str]:
        """Both ends of a key are one reading, but two keys of one table are two."""
        key = self._knowledge.catalog.key_from(column)
        keys = self._knowledge.catalog.keys_of(column.table)
        if not key:
            return column.table, column.name, ""
        twins = sum(k.target == key.target for k in keys) > 1
        return key.target, key.target_columns[0], column.name if twins else ""


def _candidates(mention: Mention) -> Iterable[Column]:
    if isinstance(mention, Name):
        return [c for c, score in mention.columns.items() if score >= mention.score - 0.1]
    return mention.places if isinstance(mention, Text) else ()
