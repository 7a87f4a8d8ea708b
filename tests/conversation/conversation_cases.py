"""Plays the conversations in `cases/`. They are model-written and model-labelled.

A case has `setup` (SQL; else the file's, else the demo), perhaps a `glossary`, and `turns`. A turn
holds when the reply has its `kind` ("answer" if left out) and exactly the rows of its `sql`, under
any order of the columns. `says` and `never_says` are looked for in the message and the options.
`model` scripts the replies that the turn needs; otherwise the model knows no synonym, and may be
asked nothing else.
"""

import sqlite3
import tomllib
from collections import Counter
from contextlib import closing
from datetime import date
from pathlib import Path

from scripted import ScriptedModel

import rosesql
from rosesql.demo import demo_path

TODAY = date(2025, 3, 30)
FOLDER = Path(__file__).with_name("cases")


def read_cases(path):
    shared = tomllib.loads(path.read_text(encoding="utf-8"))
    return [shared | case for case in shared.pop("case")]


class NoSynonyms(ScriptedModel):
    def complete(self, request):
        if not self.replies and "Synonym of" in request.messages[-1]["content"]:
            return "none"
        return super().complete(request)


def play(case, make_database, model=None):
    path = make_database(case["setup"]) if "setup" in case else demo_path()
    if "glossary" in case:
        path.with_name(f"{path.name}.glossary").write_text(case["glossary"])
    scripted = NoSynonyms()
    with (
        rosesql.connect(path, model or scripted) as database,
        closing(sqlite3.connect(path)) as raw,
    ):
        chat = database.conversation(clarify=case.get("clarify", True), today=TODAY)
        for turn in case["turns"]:
            scripted.replies = list(turn.get("model", ()))
            reply = chat.ask(turn["ask"])
            seen = f"{turn['ask']!r} got {reply.kind}: {reply.message} {reply.sql}"
            assert reply.kind == turn.get("kind", "answer"), seen
            assert model or not scripted.replies, seen
            if "sql" in turn:
                expected = raw.execute(turn["sql"]).fetchall()
                assert _same(reply.rows, expected, "ORDER BY" in turn["sql"]), seen
            text = " ".join([reply.message, *(option.label for option in reply.options)]).lower()
            assert all(words.lower() in text for words in turn.get("says", ())), text
            assert not any(words.lower() in text for words in turn.get("never_says", ())), text
            for option in reply.options:
                raw.execute(option.sql).fetchall()
            if reply.kind == "clarify":
                assert 1 <= len(reply.options) <= 4


def _same(rows, expected, in_order):
    got, wanted = ([frozenset(Counter(row).items()) for row in side] for side in (rows, expected))
    return got == wanted if in_order else Counter(got) == Counter(wanted)
