"""Answers questions about the database itself, from the catalog."""

from rosesql.catalog.names import spoken
from rosesql.catalog.schema import Table
from rosesql.indexing import Knowledge
from rosesql.linking.lexicon import OPENINGS
from rosesql.linking.links import Links
from rosesql.linking.mentions import Cue, Loose, Name
from rosesql.state.describe import listing

_MOST_TABLES_NAMED = 12
_ABOUT_A_TABLE = frozenset("describe field fields schema structure contain contains".split())


def answer_about(links: Links, knowledge: Knowledge) -> str | None:
    said = f" {links.question.folded(0, len(links.question.words))} "
    content = [m for m in links.mentions if not isinstance(m, Cue) and m.noun not in _ABOUT_A_TABLE]
    if len(content) == 1 and isinstance(name := content[0], Name) and name.table:
        asks_for_rows = links.cues("high", "low", "superlative", "each", "not", "sum", "average")
        if any(f" {phrase} " in said for phrase in OPENINGS["table"]) and not asks_for_rows:
            return _describe(knowledge.catalog[name.table], knowledge)
    asked = [phrase for phrase in OPENINGS["overview"] if f" {phrase} " in said]
    is_all = said.strip() in asked or (asked and asked != ["help"])
    return overview(knowledge) if is_all and all(isinstance(m, Loose) for m in content) else None


def small_talk(links: Links, knowledge: Knowledge) -> str:
    said = {word.folded for word in links.question.words}
    if said & {"bye", "goodbye"}:
        return "Goodbye."
    if said & {"thanks", "thank", "thx", "cheers"}:
        return "You are welcome. Ask on whenever you like."
    return f"I answer questions about your data. {overview(knowledge)}"


def overview(knowledge: Knowledge) -> str:
    message = f"This database holds {_some([table.name for table in knowledge.catalog.tables])}."
    terms = [*knowledge.glossary.metrics, *knowledge.glossary.filters][:_MOST_TABLES_NAMED]
    return f"{message} The glossary defines {listing(terms)}." if terms else message


def _some(names: list[str]) -> str:
    more = len(names) - _MOST_TABLES_NAMED
    return listing([*names[:_MOST_TABLES_NAMED], f"{more} more"] if more > 0 else names)


def _describe(table: Table, knowledge: Knowledge) -> str:
    descriptions = knowledge.glossary.descriptions

    def described(name: str, column: str | None) -> str:
        text = descriptions.get((table.name, column))
        return f"{name} ({text})" if text else name

    columns = listing(described(column.name, column.name) for column in table.columns)
    linked = dict.fromkeys(spoken(step.end) for step in knowledge.graph.steps_from(table.name))
    message = f"The table {described(table.name, None)} has the columns {columns}."
    return f"{message} It links to {_some(list(linked))}." if linked else message
