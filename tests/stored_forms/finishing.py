"""Takes a plan, written as SQL, to the state that runs."""

from datetime import date

from rosesql.editing.given_sql import turn_of_query
from rosesql.linking import Linker
from rosesql.state.lift import Lifter
from rosesql.turns.context import Context, Dependency
from rosesql.verifying.finish import finish
from rosesql.verifying.spelling import with_stored_spellings

TODAY = date(2025, 3, 30)


def finished(plan, knowledge, words="", earlier=None):
    query = Lifter(knowledge.catalog, "sqlite").lift(plan) if isinstance(plan, str) else plan
    dependency = Dependency(earlier and turn_of_query(earlier, "", 0, knowledge), follows=True)
    links = Linker(knowledge).link(words, TODAY)
    context = Context(links, knowledge, TODAY, dependency=dependency)
    return finish(with_stored_spellings(query, knowledge), context)
