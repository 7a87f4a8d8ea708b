from datetime import date
from pathlib import Path

import pytest
from scripted import ScriptedModel

import rosesql

HERE = Path(__file__).parent


@pytest.fixture
def shop_file(make_database):
    path = make_database((HERE / "shop.sql").read_text("utf-8"))
    path.with_suffix(".sqlite.glossary").write_bytes((HERE / "shop.glossary").read_bytes())
    return path


@pytest.fixture
def model():
    return ScriptedModel()


@pytest.fixture
def shop(shop_file, model):
    with rosesql.connect(shop_file, model) as database:
        yield database


@pytest.fixture
def asked(shop, model):
    """Asks a question that the model reads as this short SQL. Gives the chat and its reply."""

    def ask(question, short_sql, database=shop):
        model.table[question] = short_sql
        chat = database.conversation(clarify=False, today=date(2024, 3, 15))
        reply = chat.ask(question)
        assert reply.kind == "answer", reply.message
        return chat, reply

    return ask
