"""Answers questions about the database itself, from the catalog."""

from rosesql.catalog.names import spoken
from rosesql.catalog.schema import Table
from rosesql.indexing import Knowledge
from rosesql.linking.links import Links
from rosesql.linking.mentions import Name
from rosesql.state.describe import describe_part, listing
from rosesql.state.query import Block, Expression, Shown, Source
from rosesql.state.tree import sources_used

_MOST_TABLES_NAMED = 12


def answer_about(links: Links, knowledge: Knowledge) -> str:
    table = next((name.table for name in links.all(Name) if name.table), None)
    return _describe(knowledge.catalog[table], knowledge) if table else overview(knowledge)


def small_talk(links: Links, knowledge: Knowledge) -> str:
    said = {word.folded for word in links.question.words}
    if said & {"bye", "goodbye"}:
        return "Goodbye."
    if said & {"thanks", "thank", "thx", "cheers"}:
        return "You are welcome. Ask on whenever you like."
    return f"I answer questions about your data. {overview(knowledge)}"


def say_defined(phrase: str, figure: Expression) -> str:
    tables = tuple(Source(table, table) for table in sources_used(figure))
    meaning = describe_part(figure, Block((Shown(figure),), tables))
    return f'From now on "{phrase}" is the {meaning}. To keep it, say: save it to the glossary.'


def overview(knowledge: Knowledge) -> str:
    message = f"This database holds {_some([table.name for table in knowledge.catalog.tables])}."
    terms = [*knowledge.glossary.terms][:_MOST_TABLES_NAMED]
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
