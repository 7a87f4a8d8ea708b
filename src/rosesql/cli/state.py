"""`rosesql state`: SQL to a role state, and back."""

import json
from dataclasses import replace

from rosesql.catalog.schema import Catalog
from rosesql.errors import StateError
from rosesql.reply import Reply
from rosesql.state.compiling import compile_query
from rosesql.state.describe import describe, describe_role
from rosesql.state.lift import lift
from rosesql.state.render import render
from rosesql.state.roles import RoleState, from_json, roles, state_of_sql, to_json


def lift_query(catalog: Catalog, sql: str) -> Reply:
    return _reply(state_of_sql(lift(sql, catalog)), catalog)


def render_state(catalog: Catalog, text: str) -> Reply:
    try:
        data = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise StateError("This is not JSON. Pass the `state` of a reply, on one line.") from error
    # A whole reply will do, so that one command can be piped into the next.
    state = from_json(data.get("state", data) if isinstance(data, dict) else data)
    # JSON can name anything. Lifting binds every name to this database, or says which is unknown.
    lift(render(state.query, catalog.dialect), catalog)
    return _reply(state, catalog)


def roles_table(reply: Reply) -> Reply:
    """For a person, who would rather read a row for each role than the state's JSON."""
    if reply.state is None:
        return reply
    query = from_json(reply.state).query
    rows = [[role.kind, describe_role(role, query), role.at] for role in roles(query)]
    return replace(reply, kind="chat", columns=["role", "reading", "at"], rows=rows)


def _reply(state: RoleState, catalog: Catalog) -> Reply:
    sql = compile_query(state.query, catalog)
    return Reply("answer", describe(state.query), sql, state=to_json(state))
