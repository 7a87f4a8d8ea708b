import pytest
from scripted import ScriptedModel

from rosesql.database import Database
from rosesql.errors import ModelError, UnfinishedError
from rosesql.evaluation.methods import Full, Plain
from rosesql.turns.settings import Settings

FREE = Settings(decoding="free", effort="low")


@pytest.fixture
def shop(databases):
    return databases / "shop" / "shop.sqlite"


def test_plain_sees_the_tables_and_its_own_earlier_replies(shop):
    model = ScriptedModel("SELECT nothing FROM orders", "SELECT 2;", UnfinishedError("cut"))
    with Plain(model)(shop) as start:
        ask = start()
        assert ask("First?") == ("error", "SELECT nothing FROM orders", None)
        assert ask("Second?") == ("answer", "SELECT 2", None)
        assert start()("Anew?") == ("error", None, None)
    _, second, anew = model.requests
    assert (second.start, second.grammar, second.thinking_tokens) == ("SELECT", None, 0)
    assert [message["content"] for message in second.messages] == [
        "Answer each question with one SQLite query over this database, and nothing else.\n\n"
        "CREATE TABLE customers (id INTEGER, name TEXT, city TEXT, PRIMARY KEY (id));\n"
        "CREATE TABLE orders (id INTEGER, customer_id INTEGER, total REAL, PRIMARY KEY (id), "
        "FOREIGN KEY (customer_id) REFERENCES customers(id));",
        "First?",
        "SELECT nothing FROM orders",
        "Second?",
    ]
    assert len(anew.messages) == 2


@pytest.mark.parametrize("clarify", [True, False])
def test_full_asks_as_a_user_does(shop, monkeypatch, clarify):
    started, conversation = [], Database.conversation

    def spy(database, **options):
        started.append(options)
        return conversation(database, **options)

    monkeypatch.setattr(Database, "conversation", spy)
    with Full(ScriptedModel("SELECT COUNT(*) FROM orders"), FREE, clarify)(shop) as start:
        counted = "SELECT COUNT(*) AS order_count FROM orders"
        assert start()("How many orders are there?") == ("answer", counted, "high")
    assert started == [{"clarify": clarify}]


def test_a_model_that_is_down_stops_the_run_but_a_long_reply_is_only_wrong(shop):
    model = ScriptedModel(UnfinishedError("cut"), ModelError("down"))
    with Full(model, FREE, clarify=False)(shop) as start:
        assert start()("How many orders are there?") == ("error", None, None)
        with pytest.raises(ModelError, match="down"):
            start()("How many orders are there?")


def test_a_label_names_whatever_changes_the_results():
    model = ScriptedModel(name="tiny")
    settings = Settings("free", "high", frozenset({"repair", "checks"}))
    assert Plain(model).label == "tiny, plain"
    assert Full(model, Settings(), False).label == "tiny, full"
    assert (
        Full(model, settings, False).label
        == "tiny, full, decoding free, effort high, without checks, without repair"
    )
