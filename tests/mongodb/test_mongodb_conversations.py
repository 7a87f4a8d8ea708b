import os
from pathlib import Path

from mongo_shop import hold_the_conversation, shop_url
from scripted import ScriptedModel
from servers import PASSWORD

import rosesql


def test_a_conversation_holds_over_embedded_items():
    hold_the_conversation()


def test_what_a_pipeline_cannot_say_is_declined_in_the_conversation():
    with rosesql.connect(shop_url(), ScriptedModel()) as database:
        reply = database.conversation().use_sql("SELECT PRINTF('%5s', name) FROM customers")
    assert reply.kind == "unanswerable"
    assert "PRINTF" in reply.message


def test_an_exclusion_reaches_what_belongs_to_its_rows(tmp_path):
    (glossary := tmp_path / "own.glossary").write_text("exclude staff = customers.name = 'Bo'")
    with rosesql.connect(shop_url(), ScriptedModel(), glossary=glossary) as database:
        questions = ("How many orders are there?", "How many customers are there?")
        assert [database.conversation().ask(q).rows for q in questions] == [[[3]], [[2]]]


def test_no_saved_file_holds_the_password():
    with rosesql.connect(shop_url(), ScriptedModel()) as database:
        chat = database.conversation()
        database.save_report(chat.ask("How many orders are there?"), "orders")
        chat.confirm()
    saved = [path for path in Path(os.environ["ROSESQL_HOME"]).rglob("*") if path.is_file()]
    assert saved
    assert not any(PASSWORD.encode() in path.read_bytes() for path in saved)
