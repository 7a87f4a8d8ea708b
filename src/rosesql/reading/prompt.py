"""What the model reads. The front never changes and the rest only grows, to read little twice."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from rosesql.catalog.names import words
from rosesql.catalog.schema import Catalog
from rosesql.linking.mentions import Name
from rosesql.linking.relevance import WIDE
from rosesql.models.base import Message
from rosesql.reading.handles import Handles
from rosesql.rules.evidence import Evidence
from rosesql.rules.evidence.choices import Clause
from rosesql.state.query import Value
from rosesql.state.tree import find
from rosesql.turns.history import Turn

# About 300 tokens of earlier turns, and 1,500 of tables.
_HISTORY_CHARACTERS = 1_000
_SCHEMA_CHARACTERS = 5_000
_DESCRIPTION_CHARACTERS = 400
_COMMENT_WORDS = 12
_MOST_COLUMNS = 60

_INSTRUCTION = "Write one SQLite query for each question. A JOIN along a key needs no ON."
_WORKED_DIALOGUE = (
    (
        "vineyard(id, name, region, hectares)\nbottle(id, vineyard_id, label, vintage, price)\n"
        "Show all the vineyards.",
        "SELECT * FROM vineyard",
    ),
    ("Which ones cover more than 40?", "SELECT name FROM vineyard WHERE hectares > 40"),
    (
        "Which area has the most bottles?",
        "SELECT vineyard.region FROM vineyard JOIN bottle GROUP BY vineyard.region "
        "ORDER BY COUNT(*) DESC LIMIT 1",
    ),
)
FIXED_MESSAGES = 1 + 2 * len(_WORKED_DIALOGUE)


@dataclass(frozen=True)
class Prompt:
    messages: tuple[Message, ...]
    tables: tuple[str, ...]
    context: tuple[Turn, ...]

    def corrected(self, reply: str, faults: Sequence[str]) -> tuple[Message, ...]:
        correction = f"That is wrong. {' '.join(faults)} Write the corrected query."
        return (*self.messages, _said("assistant", reply), _said("user", correction))


def build_prompt(
    evidence: Evidence, handles: Handles, free: bool, example: str = "", schema_first: bool = False
) -> Prompt:
    """A free writer also gets the other tables, the keys, the comments and the stored values.

    With `schema_first`, a schema that fits opens the first question, so that every conversation
    on the database begins alike.
    """
    catalog, context = evidence.knowledge.catalog, _context(evidence.dependency.base, handles)
    messages = [_said("system", _INSTRUCTION)]
    for question, sql in _WORKED_DIALOGUE:
        messages += [_said("user", question), _said("assistant", sql)]
    seen: set[str] = set()

    def introduce(tables: Iterable[str]) -> list[str]:
        new = [table for table in tables if table not in seen]
        seen.update(new)
        return [
            _table_line(table, catalog, handles, free) + _descriptions(table, evidence, handles)
            for table in new
        ]

    schema = _whole_schema(catalog, handles) if schema_first else ()
    for turn in context:
        asked = "\n".join([*introduce(schema), *introduce(turn.tables_shown), turn.question])
        messages += [_said("user", asked), _said("assistant", handles.sketch(turn.plan.query))]
    tables = _all_that_fit(evidence, handles) if free else evidence.tables
    hints = _stored_values(evidence, handles) if free else ""
    comments = _comments(evidence, handles) if free else ""
    question = evidence.links.question.text
    lines = [*introduce(schema), *introduce(tables), comments, example, question, hints]
    messages.append(_said("user", "\n".join(filter(None, lines))))
    return Prompt(tuple(messages), tables, context)


def _said(role: Literal["system", "user", "assistant"], text: str) -> Message:
    # Chat templates mark turns with <|...|>, so that must not arrive in a question or a value.
    return {"role": role, "content": text.replace("<|", "< |")}


def _context(base: Turn | None, handles: Handles) -> tuple[Turn, ...]:
    """The base turn's own line of descent. Past the budget it starts again from the base."""
    if base is None:
        return ()
    turns = (*base.context, base)
    size = sum(len(turn.question) + len(handles.sketch(turn.plan.query)) for turn in turns)
    return turns if size <= _HISTORY_CHARACTERS else (base,)


def _whole_schema(catalog: Catalog, handles: Handles) -> tuple[str, ...]:
    """Nothing, where the question has to choose among the tables."""
    names = tuple(table.name for table in catalog.stored) if len(catalog.tables) <= WIDE else ()
    size = sum(len(_table_line(name, catalog, handles, True)) for name in names)
    return names if size <= _SCHEMA_CHARACTERS else ()


def _all_that_fit(evidence: Evidence, handles: Handles) -> tuple[str, ...]:
    catalog, graph = evidence.knowledge.catalog, evidence.knowledge.graph
    is_wide = len(catalog.tables) > WIDE
    beside = (step.end for table in evidence.tables for step in graph.steps_from(table))
    others = () if is_wide else (table.name for table in catalog.stored)
    candidates = dict.fromkeys([*evidence.tables, *evidence.links.relevant, *beside, *others])
    chosen, room = list[str](), _SCHEMA_CHARACTERS
    for table in list(candidates)[:WIDE]:
        size = len(_table_line(table, catalog, handles, True))
        if size <= room or not chosen:
            chosen.append(table)
            room -= size
    return tuple(chosen if is_wide else (t.name for t in catalog.tables if t.name in chosen))


def _table_line(name: str, catalog: Catalog, handles: Handles, with_keys: bool) -> str:
    columns = []
    for column in catalog[name].columns[:_MOST_COLUMNS]:
        handle = handles.column(name, column.name)
        key = catalog.key_from(column) if with_keys else None
        obvious = not key or handle.startswith(handles.table(key.target).rstrip("s_"))
        columns.append(handle if not key or obvious else f"{handle} -> {handles.table(key.target)}")
    return f"{handles.table(name)}({', '.join(columns)})"


def _descriptions(table: str, evidence: Evidence, handles: Handles) -> str:
    described = evidence.knowledge.glossary.descriptions.items()
    notes = [
        f"{handles.column(table, column) if column else handles.table(table)}: {text}"
        for (owner, column), text in described
        if owner == table
    ]
    return f" -- {'; '.join(notes)[:_DESCRIPTION_CHARACTERS]}" if notes else ""


def _comments(evidence: Evidence, handles: Handles) -> str:
    """What the database says of the tables and columns that are named, as plain words."""
    comments: dict[str, str] = {}
    for name in evidence.links.all(Name):
        if table := evidence.focus.table(name):
            comments[handles.table(table)] = evidence.knowledge.catalog[table].comment
        for column in evidence.focus.columns(name):
            comments[handles.column(column.table, column.name)] = column.comment
    notes = [
        f"{handle}: {' '.join(said[:_COMMENT_WORDS])}"
        for handle, comment in comments.items()
        if (said := words(comment))
    ]
    return f"-- {'; '.join(notes)[:_DESCRIPTION_CHARACTERS]}" if notes else ""


def _stored_values(evidence: Evidence, handles: Handles) -> str:
    """The conditions that the question's values and dates stand for."""
    hints: list[str] = []
    for choice in evidence.of(Clause.FILTER):
        meant = choice.options[0].meant
        if any(isinstance(value.value, str) for value in find(Value, meant)):
            hints += (handles.phrase(part) for part in meant)
    return f"({'; '.join(hints)})" if hints else ""
