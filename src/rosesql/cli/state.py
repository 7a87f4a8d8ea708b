"""`rosesql state`: SQL to a role state, and back."""

import json
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace

from rosesql.catalog.schema import Catalog
from rosesql.cli.option_groups import Target
from rosesql.errors import StateError
from rosesql.indexing.glossary_file import apply_glossary
from rosesql.reply import Reply
from rosesql.sources.base import Source
from rosesql.state.compiling import compile_query
from rosesql.state.describe import describe, describe_role
from rosesql.state.lift import lift
from rosesql.state.paths import without_paths
from rosesql.state.roles import RoleState, from_json, roles, state_of_sql, to_json
from rosesql.state.verbatim import without_verbatim


@contextmanager
def opened(target: Target, glossary: str | None) -> Iterator[Source]:
    """Without the hidden columns. It need not read rows."""
    with closing(target.open()) as source:
        apply_glossary(source, glossary)
        yield source


def lift_query(source: Source, catalog: Catalog, sql: str) -> Reply:
    return _reply(state_of_sql(lift(sql, catalog)), source, catalog)


def render_state(source: Source, catalog: Catalog, text: str) -> Reply:
    try:
        data = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise StateError("This is not JSON. Pass the `state` of a reply, on one line.") from error
    # A whole reply will do, so that one command can be piped into the next.
    state = from_json(data.get("state", data) if isinstance(data, dict) else data)
    # JSON can name anything. Lifting binds every name to this database, or says which is unknown.
    lift(compile_query(without_paths(without_verbatim(state.query)), catalog), catalog)
    return _reply(state, source, catalog)


def roles_table(reply: Reply) -> Reply:
    """For a person, who would rather read a row for each role than the state's JSON."""
    if reply.state is None:
        return reply
    query = from_json(reply.state).query
    rows = [[role.kind, describe_role(role, query), role.at] for role in roles(query)]
    return replace(reply, kind="chat", columns=["role", "reading", "at"], rows=rows)


def _reply(state: RoleState, source: Source, catalog: Catalog) -> Reply:
    sql = source.compile(state.query, catalog)
    language, query = source.native_query(sql)
    reading = describe(state.query)
    return Reply("answer", reading, sql, state=to_json(state), query=query, language=language)
