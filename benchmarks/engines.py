"""How many states give SQLite's rows on the other engines, with Chinook copied into each.

Usage: python benchmarks/engines.py Chinook_Sqlite.sqlite
It needs the servers that the tests use: see tests/servers.py.
"""

import sqlite3
import sys
import tomllib
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from five_engines import copy_of, plain
from scratch import ENGINES

from rosesql.database import Database
from rosesql.errors import RoseSQLError
from rosesql.sources import open_source
from rosesql.state.lift import lift
from rosesql.state.query import Query
from rosesql.state.roles import from_json
from rosesql.turns.settings import Settings


def conversed(path: str, conversations: list[list[str]]) -> Iterator[tuple[str, Query]]:
    """As the rules alone read them, so that no model is needed."""
    settings = Settings(without=frozenset({"reasoning"}))
    with Database(open_source(path, 30), None, None, settings, 1000) as database:
        for questions in conversations:
            chat = database.conversation(clarify=False)
            for question in questions:
                reply = chat.ask(question)
                if reply.kind == "answer" and reply.state:
                    yield question, from_json(reply.state).query
                else:
                    print(f"no state: {question}: {reply.message}", file=sys.stderr)


def main(chinook: Path) -> None:
    cases = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    with closing(sqlite3.connect(f"{chinook.resolve().as_uri()}?mode=ro", uri=True)) as original:
        with copy_of(original, "sqlite") as reference:
            states = {sql: lift(sql, reference.catalog) for sql in cases["queries"]}
            spoken = dict(conversed(reference.url, cases["conversations"]))
            print(f"{len(states)} states from SQL, {len(spoken)} from conversations")
            states |= spoken
            expected = {name: plain(reference.rows(q), q.order) for name, q in states.items()}
        for engine in (engine for engine in ENGINES if engine != "sqlite"):
            same = 0
            with copy_of(original, engine) as loaded:
                for name, query in states.items():
                    try:
                        agrees = plain(loaded.rows(query), query.order) == expected[name]
                    except RoseSQLError as error:
                        print(f"fails on {engine}: {name}: {error}", file=sys.stderr)
                        continue
                    same += agrees
                    if not agrees:
                        print(f"differs on {engine}: {name}", file=sys.stderr)
            print(f"{engine}: {same} of {len(states)} states give SQLite's rows", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
