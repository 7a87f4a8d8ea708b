"""Plays the conversations in `cases/`. They are model-written and model-labelled.

A case has `setup` (SQL; else the file's, else the demo), perhaps a `glossary`, the parts that it
does `without`, and `turns`. A turn has `ask`, or `given` for the user's own SQL. `model` is what
the model replies, or a list of that and its repairs; without it the model may not be asked.

A turn holds when the reply has its `kind` ("answer" if left out) and exactly the rows of its `sql`,
under any one order of the columns. `says` and `never_says` are looked for in the message and the
options, and `sees` in the previous state that the model was shown.
"""

import sqlite3
import tomllib
from contextlib import closing
from datetime import date
from pathlib import Path

from row_sets import same_rows
from scripted import STOOD_IN, ScriptedModel, previous_in, question_in, reply_to

import rosesql
from rosesql.database import Database
from rosesql.demo import demo_path
from rosesql.sources import open_source
from rosesql.turns.settings import Settings

TODAY = date(2025, 3, 30)
FOLDER = Path(__file__).with_name("cases")


def read_cases(path):
    shared = tomllib.loads(path.read_text(encoding="utf-8"))
    return [shared | case for case in shared.pop("case")]


class _ForOneTurn(ScriptedModel):
    """Its reply does not depend on the words, since a choice among options rewrites them."""

    def complete(self, request):
        self.requests.append(request)
        assert "model" in self.turn, f"The model was asked: {request.messages[-1]}"
        return reply_to(request.messages, {question_in(request.messages): self.turn["model"]})


def play(case, make_database):
    path = make_database(case["setup"]) if "setup" in case else demo_path()
    if "glossary" in case:
        path.with_name(f"{path.name}.glossary").write_text(case["glossary"])
    scripted = _ForOneTurn()
    with _opened(path, scripted, case) as database, closing(sqlite3.connect(path)) as raw:
        chat = database.conversation(clarify=case.get("clarify", True), today=TODAY)
        for turn in case["turns"]:
            scripted.turn, scripted.requests = turn, []
            reply = chat.use_sql(turn["given"]) if "given" in turn else chat.ask(turn["ask"])
            _check(turn, reply, raw)
            assert bool(scripted.requests) == ("model" in turn), turn
            for words in turn.get("sees", ()):
                assert words in previous_in(scripted.requests[0].messages), turn


def _opened(path, model, case):
    if "without" not in case:
        return rosesql.connect(path, model)
    settings = Settings(without=frozenset(case["without"]))
    return Database(open_source(path, 30), model, None, settings, 1000)


def _check(turn, reply, raw):
    seen = f"{turn.get('ask')!r} got {reply.kind}: {reply.message} {reply.sql} {reply.rows[:9]}"
    assert reply.kind == turn.get("kind", "answer"), seen
    assert STOOD_IN not in reply.message, seen
    if "sql" in turn:
        expected = raw.execute(turn["sql"]).fetchall()
        assert same_rows(reply.rows, expected, "ORDER BY" in turn["sql"]), seen
    assert reply.columns == turn.get("columns", reply.columns), seen
    text = " ".join([reply.message, *(option.label for option in reply.options)]).lower()
    assert all(words.lower() in text for words in turn.get("says", ())), text
    assert not any(words.lower() in text for words in turn.get("never_says", ())), text
    for option in reply.options:
        raw.execute(option.sql).fetchall()
    if reply.kind == "clarify":
        assert 1 <= len(reply.options) <= 4
