"""The working state while a question's mentions are given their roles."""

from collections.abc import Iterable, Sequence

from rosesql.catalog.names import singular, words
from rosesql.catalog.parts import has_word
from rosesql.catalog.schema import Column, Holds, Part, Table
from rosesql.indexing import Knowledge
from rosesql.linking.lexicon import PEOPLE, Scale
from rosesql.linking.links import Links
from rosesql.linking.mentions import Cue, Mention, Name, Number, Text
from rosesql.linking.names import STRONG
from rosesql.rules.dependency import Dependency, Relation, lacks_a_noun
from rosesql.rules.evidence.choices import Choice, Clause, Option
from rosesql.rules.evidence.focus import Focus
from rosesql.state.columns import count_of
from rosesql.state.query import Aggregate, Expression, Field, Star
from rosesql.state.tree import find

_MOST_OPTIONS = 24
_MOST_TABLES_WITHOUT_A_LINK = 12


class Reading:
    def __init__(self, links: Links, knowledge: Knowledge, dependency: Dependency) -> None:
        self.links = links
        self.knowledge = knowledge
        self.catalog = knowledge.catalog
        self.base = dependency.block
        self.base_subject = dependency.subject
        self.varies = dependency.relation is Relation.VARIES and self.base is not None
        self.focus = Focus(links, knowledge, dependency)
        linked = self.focus.tables()
        self.is_linked = bool(linked)
        self.tables = linked or [t.name for t in self.catalog.stored[:_MOST_TABLES_WITHOUT_A_LINK]]
        self.subject = self._subject()
        self.choices: list[Choice] = []
        self.used: set[Mention] = set()
        self.groups: list[Expression] = []
        self.limit: int | None = None
        self.offset: int | None = None

    def offer(
        self,
        clause: Clause,
        mention: Mention,
        options: Iterable[Option],
        required: bool = True,
        assumed: bool = False,
    ) -> bool:
        """Add a choice, if there is any option. A repeated one only marks its mention as used."""
        by_form: dict[object, Option] = {}
        for candidate in options:
            by_form.setdefault(candidate.written, candidate)
        kept = tuple(by_form.values())[:_MOST_OPTIONS]
        if kept and not any(choice.options == kept for choice in self.choices):
            self.choices.append(Choice(clause, mention, kept, required, assumed))
        if kept:
            self.used.add(mention)
        return bool(kept)

    def use(self, *mentions: Mention | None) -> None:
        self.used.update(mention for mention in mentions if mention)

    def free_names(self) -> list[Name]:
        return [name for name in self.links.all(Name) if name not in self.used]

    def free_cues(self, *meanings: str) -> list[Cue]:
        return [cue for cue in self.links.cues(*meanings) if cue not in self.used]

    def columns(self, *parts: Part) -> list[Column]:
        """Of the tables in focus, the subject's first."""
        tables = dict.fromkeys([self.subject, *self.tables])
        every = (column for table in tables for column in self.catalog[table].columns)
        return [column for column in every if not parts or column.part in parts]

    def nearby(self, part: Part) -> list[Column]:
        """Columns in focus that play this part, or else those one key away."""
        return self.columns(part) or [column for column in self.beyond() if column.part is part]

    def beyond(self) -> list[Column]:
        """The columns of the tables that are one key away."""
        steps = (step for table in self.tables for step in self.knowledge.graph.steps_from(table))
        return [column for step in steps for column in self.catalog[step.end].columns]

    def measured_by(self, scales: Sequence[Scale]) -> list[tuple[Column, bool]]:
        """The columns that an adjective is about, each with whether it asks for more."""
        for columns in (self.columns(), self.beyond()):
            for scale in scales:
                ordered = [c for c in columns if c.part in (Part.MEASURE, Part.TIME)]
                named = self._likeliest([c for c in ordered if has_word(c, scale.words)])
                # Cheap is about the price before the cost. Big may be about anything.
                for word in () if scale.part else scale.words:
                    named = [column for column in named if has_word(column, [word])] or named
                if named:
                    return [(column, scale.high) for column in named]
        for scale in scales:
            if scale.part and (found := self.nearby(scale.part)):
                return [(column, scale.high) for column in self._likeliest(found)]
        return []

    def _likeliest(self, columns: list[Column]) -> list[Column]:
        """Those that some word hints at, or else the subject's own."""
        hinted = [c for c in columns if any(c in name.columns for name in self.links.all(Name))]
        return hinted or [column for column in columns if column.table == self.subject] or columns

    def column_of(self, expression: Expression | None) -> Column | None:
        table = self.catalog.table(expression.source) if isinstance(expression, Field) else None
        return table.column(expression.column) if table and isinstance(expression, Field) else None

    def is_many(self, table: str) -> bool:
        return self.knowledge.graph.reaches_many(self.subject, table)

    def earlier_aggregates(self) -> list[Aggregate]:
        base = self.base
        return find(Aggregate, (*base.order, *base.group_filters, *base.shown)) if base else []

    def shows_single_rows(self) -> bool:
        """Whether the last answer listed rows, of which it makes no sense to count each."""
        shown = self.base.shown if self.base else ()
        columns = [column for f in find(Field, shown) if (column := self.column_of(f))]
        is_whole = any(isinstance(item.expression, Star) for item in shown)
        return is_whole or any(c.unique or c.part is Part.LABEL for c in columns)

    def implied_counts(self) -> list[Expression]:
        """What is counted when no word says: the rows that each subject has several of."""
        graph = self.knowledge.graph
        many = [table for table in self.tables if self.is_many(table)]
        children = [step.end for step in graph.steps_from(self.subject) if graph.multiplies(step)]
        asked = [name for name in self.links.all(Name) if self.links.is_requested(name)][:1]
        columns = [column for name in asked for column in self.focus.columns(name)]
        if not asked and self.base:
            columns = [c for f in find(Field, self.base.shown) if (c := self.column_of(f))]
        by_row = not columns or any(c.unique or c.part is Part.LABEL for c in columns)
        tables = many[:1] or (children if by_row else []) or [self.subject]
        return [count_of(table) for table in dict.fromkeys(tables)]

    def _introduces_a_value(self, name: Name) -> bool:
        return any(isinstance(m, Text | Number) for m in self.links.after(name, 1))

    def _subject(self) -> str:
        """The table whose rows the question is about."""
        for mention in self.links.mentions:
            if self.varies and isinstance(mention, Name) and self._introduces_a_value(mention):
                break
            is_described = any(
                isinstance(m, Text) and m.end == mention.start
                for m in self.links.before(mention, 1)
            )
            if self.base and self.links.is_fragment and self.links.cues("narrow") and is_described:
                break
            if isinstance(mention, Cue) and self.base:
                if lacks_a_noun(mention, self.links):
                    break
                if mention.means("each") and not self.links.next_of(Name, mention):
                    break
                name = self.links.next_of(Name, mention)
                modifies = name is not None and name.start == mention.end
                takes_an_object = mention.means("not", "high", "low", "above", "below", "at_least")
                if takes_an_object or (mention.means("pronoun", "pointer") and not modifies):
                    break
            if isinstance(mention, Name) and mention.is_verb and mention.score < STRONG:
                continue
            if table := self.focus.table(mention):
                return table
            if columns := self.focus.columns(mention):
                owner = self.focus.table(self.focus.owner(mention))
                return owner if owner in {c.table for c in columns} else columns[0].table
        return self.base_subject or self.tables[0]


def holds_people(column: Column) -> bool:
    named = [word for word in map(singular, words(column.name)) if word != "name"]
    is_text = column.holds is Holds.TEXT and column.part not in (Part.KEY, Part.LABEL)
    return is_text and bool(PEOPLE.intersection(named[-1:]))


def names_people(table: Table) -> bool:
    is_person = not PEOPLE.isdisjoint(map(singular, words(table.name)))
    return len(table.labels) > 1 or (is_person and bool(table.labels))
