"""The tables as the model sees them: names, keys, and what each column holds."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property

from rosesql.catalog.names import singular, words
from rosesql.catalog.schema import Column, Holds, Part, Table
from rosesql.indexing import Knowledge
from rosesql.linking.mentions import Loose, Name, Term, Text
from rosesql.linking.relevance import WIDE
from rosesql.short_sql.handles import Handles
from rosesql.short_sql.periods import is_date
from rosesql.state.tree import sources_used
from rosesql.turns.context import Context

# About 1,800 tokens.
ROOM = 5_500
# What a conversation's tables may grow to, before they are chosen anew.
_ROOM_TO_GROW = 7_000
_NEEDED_BY_A_FOLLOW_UP = 6
_MOST_COLUMNS = 50
_MOST_LISTED = 8
_LONGEST_VALUE = 24
_DESCRIPTION_WORDS = 14

Shown = Mapping[str, Sequence[Column]]


class SchemaText:
    def __init__(self, knowledge: Knowledge, handles: Handles) -> None:
        self._knowledge = knowledge
        self._handles = handles

    @cached_property
    def whole(self) -> str:
        """Empty where the question has to choose among the tables."""
        return self._text(self._all_that_fit)

    @cached_property
    def _all_that_fit(self) -> Sequence[Table]:
        catalog = self._knowledge.catalog
        for tables in (catalog.tables, catalog.stored):
            is_small = len(tables) <= WIDE and all(len(t.askable) <= _MOST_COLUMNS for t in tables)
            if is_small and len(self._text(tables)) <= ROOM:
                return tables
        return ()

    def _text(self, tables: Iterable[Table]) -> str:
        return "\n".join(self._line(table, table.askable) for table in tables)

    def text(self, shown: Shown) -> str:
        more = list(shown.items())[len(self._all_that_fit) :]
        lines = [self._line(self._knowledge.catalog[name], columns) for name, columns in more]
        return "\n".join(filter(None, [self.whole, *lines]))

    def shown(self, context: Context) -> Shown:
        """The last turn's tables stay in their place, since the runtime still holds their text."""
        chosen = needed = self._chosen(context)
        if self._all_that_fit or not (held := self._held(context)):
            return chosen
        if context.base is context.history[-1]:
            first = tables_in_focus(context)[:_NEEDED_BY_A_FOLLOW_UP]
            needed = {name: chosen[name] for name in first if name in chosen}
        new = {t: c for t, c in needed.items() if not {*c} <= {*held.get(t, ())}}
        grown = {t: c for t, c in held.items() if t not in new} | new
        return grown if len(self.text(grown)) <= _ROOM_TO_GROW else chosen

    def standing(self, context: Context) -> Shown:
        """Those that are likely to be shown, however the question ends."""
        return self._chosen(context) if self._all_that_fit else self._held(context)

    def _held(self, context: Context) -> Shown:
        prompted = context.history[-1].prompted if context.history else None
        return {
            name: [column for column in table.askable if column.name in columns]
            for name, columns in (prompted.tables if prompted else ())
            if (table := self._knowledge.catalog.table(name))
        }

    def _chosen(self, context: Context) -> Shown:
        """Where not all fit, those that the words and the earlier turn touch come first."""
        catalog, focus = self._knowledge.catalog, tables_in_focus(context)
        if self._all_that_fit:
            views = (catalog[name] for name in focus[:2] if catalog[name].is_view)
            more = {view.name: _columns_in_focus(view, context) for view in views}
            return {table.name: table.askable for table in self._all_that_fit} | more
        beside = (step.end for table in focus for step in self._knowledge.graph.steps_from(table))
        others = (table.name for table in catalog.stored[:WIDE])
        chosen, room = dict[str, Sequence[Column]](), ROOM
        for name in list(dict.fromkeys([*focus, *beside, *others]))[:WIDE]:
            columns = _columns_in_focus(catalog[name], context)
            if (size := len(self._line(catalog[name], columns))) <= room or not chosen:
                chosen[name], room = columns, room - size
        return dict(sorted(chosen.items()))

    def _line(self, table: Table, columns: Sequence[Column]) -> str:
        about = self._about(table.name, None, table.comment)
        listed = ", ".join(self._column(column) for column in columns)
        return f"{self._handles.table(table.name)}({listed}){about}"

    def _column(self, column: Column) -> str:
        handle = self._handles.column(column.table, column.name)
        about = self._about(column.table, column.name, column.comment)
        if key := self._knowledge.catalog.key_from(column):
            target = self._handles.table(key.target)
            is_obvious = handle == f"{singular(target)}_id" or key.columns == key.target_columns
            return f"{handle}{'' if is_obvious else f' REFERENCES {target}'}{about}"
        return f"{handle}{self._holds(column, handle)}{about}"

    def _holds(self, column: Column, handle: str) -> str:
        profile, stored = column.profile, self._knowledge.values.of(column)
        if is_date(column):
            if profile.missing or self._knowledge.values.may_be_null(column):
                return " date|NULL"
            return "" if "date" in handle.split("_") else " date"
        if profile.true:
            return " 0|1"
        if profile.codes and len(profile.codes) <= _MOST_LISTED:
            pairs = (f"{_shown(code, column)} ({_plain(m)})" for code, m in profile.codes.items())
            return " " + "|".join(pairs)
        if profile.unit and handle.rpartition("_")[2][0:1] != profile.unit.value[0]:
            return f" in {profile.unit.value}"
        texts = [str(v) for v in column.choices or stored if 0 < len(str(v)) <= _LONGEST_VALUE]
        if column.holds is not Holds.TEXT or not texts or handle.rpartition("_")[2] == "id":
            return ""
        is_a_look_up = (
            len(self._knowledge.catalog[column.table].columns) == 2 and column.part is not Part.KEY
        )
        is_a_category = (
            column.repeats or column.choices or column.part is Part.LABEL or is_a_look_up
        )
        if is_a_category and len(column.choices or stored) <= _MOST_LISTED:
            return " " + "|".join(_shown(text, column) for text in texts)
        return f" e.g. {_shown(texts[0], column)}"

    def _about(self, table: str, column: str | None, comment: str) -> str:
        glossary = self._knowledge.glossary
        synonyms = glossary.synonyms.get((table, column), ())
        said = [*synonyms, glossary.descriptions.get((table, column), comment)]
        text = "; ".join(filter(None, map(_plain, said)))
        return f" [{text}]" if text else ""


def tables_in_focus(context: Context) -> tuple[str, ...]:
    links, earlier = context.links, context.dependency.turn
    names = sorted(links.all(Name), key=lambda name: -name.score)
    every: Iterable[str] = (
        *(name.table for name in names if name.table),
        *(table for term in links.all(Term) for table in sources_used(term.expression)),
        *(sorted(earlier.tables) if earlier else ()),
        *(a if isinstance(a, str) else a.table for word in links.all(Loose) for a in word.alike),
        *links.relevant[:6],
        *(column.table for text in links.all(Text) for column in list(text.places)[:3]),
        *(column.table for name in names for column in _likeliest(name)),
        *links.relevant,
    )
    return tuple(name for name in dict.fromkeys(every) if context.knowledge.catalog.table(name))


def _likeliest(name: Name) -> list[Column]:
    return sorted(name.columns, key=lambda column: -name.columns[column])[:3]


def _columns_in_focus(table: Table, context: Context) -> Sequence[Column]:
    links, earlier = context.links, context.dependency.turn

    def ranked() -> Iterator[Column]:
        used = {field.column for field in earlier.fields} if earlier else set()
        yield from (column for column in table.askable if column.name in used)
        yield from (column for text in links.all(Text) for column in text.places)
        named = [(-s, c.name, c) for n in links.all(Name) for c, s in n.columns.items()]
        yield from (column for *_, column in sorted(named, key=lambda each: each[:2]))
        yield from (c for c in table.askable if c.part in (Part.KEY, Part.LABEL, Part.TIME))
        yield from table.askable

    own = list(dict.fromkeys(column for column in ranked() if column.table == table.name))
    kept = set(own[:_MOST_COLUMNS])
    return [column for column in table.askable if column in kept]


def _shown(value: str, column: Column) -> str:
    text = " ".join(value.split())
    return text if column.holds is Holds.NUMBER else "'" + text.replace("'", "''") + "'"


def _plain(text: str) -> str:
    """Only words, so that a comment cannot pass for a part of the prompt."""
    return " ".join(words(text)[:_DESCRIPTION_WORDS])
