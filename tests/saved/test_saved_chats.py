from pathlib import Path

import pytest
from saved_support import SHOP, TODAY, act, ask, opened, point
from scripted import previous_in

from rosesql.database import pipeline_of
from rosesql.errors import InputError, NotFoundError
from rosesql.linking.mentions import Loose

GERMANY = "How many customers are in Germany?"


def test_list_rename_and_delete(library):
    first, second = library.create(), library.create()
    ask(first, GERMANY)
    library._store.rename(second.id, " Q3\n<b> ")
    assert [(each.title, each.turns) for each in library.list()] == [(GERMANY, 1), ("Q3 <b>", 0)]
    with pytest.raises(InputError, match="1 to 200"):
        library._store.rename(first.id, " ")
    library.delete(first.id)
    assert [each.id for each in library.list()] == [second.id]
    with pytest.raises(NotFoundError):
        ask(first, GERMANY)


def test_conversations_belong_to_one_owner_and_one_database(library, make_database):
    id = library.create().id
    for elsewhere in (opened(owner="ann"), opened(make_database(SHOP))):
        with elsewhere as other:
            assert other.list() == []
            for use in (other.open, other.delete, lambda id: other._store.rename(id, "Mine")):
                with pytest.raises(NotFoundError):
                    use(id)


def test_an_owner_changes_nothing_that_others_share(make_database, tmp_path):
    path = make_database(SHOP)
    with opened(path, owner="ann") as library:
        chat = library.create()
        ask(chat, "How many sales are there?")
        assert chat.confirm(0)
        assert library._database._confirmed.recent() == []
        ask(chat, "takings means total amount")
        assert ask(chat, "save it to the glossary")["kind"] == "refused"
    assert not Path(f"{path}.glossary").exists()


def test_going_back_and_branching(library):
    chat = library.create()
    ask(chat, GERMANY)
    ask(chat, "List the products")
    branch = ask(chat, "And in Japan?", after=0)
    assert (branch["number"], branch["parent"]) == (2, 0)
    assert "customers" in branch["sql"]
    again = act(chat, "revisit", after=1)
    assert again["rows"] == chat.turns()[1].to_dict()["rows"]
    ask(chat, "how many of them are there?")
    assert previous_in(library._database._choice.requests[-1].messages) == "SELECT * FROM products"


def test_options_stay_open_for_a_branch(library):
    chat = library.create()
    options = ask(chat, "Who are the top customers?")["options"]
    for number, option in enumerate(options[:2]):
        turn = act(chat, "choose", option=number, after=0)
        assert (turn["said"], turn["sql"]) == (option["label"], option["sql"])
    assert act(chat, "revisit", after=0)["options"] == options
    assert act(chat, "choose", option=0)["kind"] == "answer"


@pytest.mark.parametrize(
    "action",
    [
        None,
        {"type": "dance"},
        {"type": "ask"},
        {"type": "ask", "text": " "},
        {"type": "ask", "text": "x" * 2001},
        {"type": "ask", "text": "K\ud800ln"},
        {"type": "ask", "text": GERMANY, "after": 0},
        {"type": "ask", "text": GERMANY, "path": "/"},
        {"type": "choose", "option": 0},
        {"type": "remove", "at": "limit"},
        {"type": "point", "row": -1, "column": 0},
        {"type": "revisit"},
    ],
)
def test_a_bad_action_saves_nothing(library, action):
    chat = library.create()
    with pytest.raises(InputError):
        chat.act(action)
    assert chat.turns() == []


def test_sql_that_fails_is_kept_and_changes_nothing(library):
    chat = library.create()
    ask(chat, GERMANY)
    assert act(chat, "sql", sql="DELETE FROM orders")["kind"] == "refused"
    assert act(chat, "sql", sql="SELECT nothing FROM orders")["said"].startswith("SELECT nothing")
    assert "Japan" in ask(chat, "And in Japan?")["sql"]


def test_notes_stand_apart_from_the_reading(library):
    turn = ask(library.create(), "How many employees are there per year?")
    assert turn["reading"] == "The number of employees, for each year of hire date."
    assert "2015 is partial" in turn["notes"][0]
    assert turn["message"] == " ".join([turn["reading"], *turn["notes"]])


def test_an_old_turn_can_be_exported_opened_up_and_saved_as_a_report(make_database, tmp_path):
    with opened(make_database(SHOP), max_rows=3) as library:
        chat = library.create(today=TODAY)
        turn = ask(chat, "total amount by month in 2024")
        point(chat, turn, "2024-01")
        assert turn["truncated"]
        assert turn["has_rows_behind"]
        assert chat.reply(0).export(tmp_path / "all.csv") == 4
        assert len(chat.rows_behind(0, 1).rows) == 2
        assert library._database.save_report(chat.reply(1), "january").exists()
        assert chat.summary().turns == 2


@pytest.mark.parametrize(
    ("said", "chart"),
    [
        ("How many sales are there?", ("figure", None, [0], None)),
        ("total amount by channel", ("bar", 0, [1], None)),
        ("total amount by month", ("line", 0, [1], None)),
        ("running total of amount by month", ("line", 0, [2], None)),
        ("share of total amount by channel", ("bar", 0, [2], None)),
        ("list the customers", ("table", None, [], None)),
        ("SELECT id, name, count(*) FROM customers GROUP BY id", ("bar", 1, [2], None)),
        (
            "SELECT channel, date(sold_at), sum(amount) FROM sales GROUP BY 1, 2",
            ("line", 1, [2], 0),
        ),
        ("SELECT max(name) FROM customers", ("table", None, [], None)),
    ],
)
def test_the_roles_choose_the_chart(make_database, said, chart):
    with opened(make_database(SHOP)) as library:
        chat = library.create()
        turn = act(chat, "sql", sql=said) if said.startswith("SELECT") else ask(chat, said)
    assert tuple(turn["chart"].values()) == chart


def test_a_chosen_chart_is_checked_and_kept(library):
    chat = library.create()
    ask(chat, "How many orders are there for each status?")
    line = {"kind": "line", "x": 0, "y": [1], "series": None}
    chat.set_chart(0, line)
    for wrong in ({"kind": "pie"}, {"x": 2}, {"x": None}, {"y": [0]}, {"y": []}):
        with pytest.raises(InputError):
            chat.set_chart(0, line | wrong)
    assert library.open(chat.id).turns()[0].to_dict()["chart"] == line


@pytest.mark.parametrize("script", [None, SHOP])
def test_starters_need_no_model_and_name_only_what_is_stored(make_database, script):
    with opened(script and make_database(script), "no-such-model.gguf") as library:
        questions, linker = library.starters(), pipeline_of(library._database).linker
        assert 3 <= len(set(questions)) <= 6
        unknown = {word.text for q in questions for word in linker.link(q, TODAY).all(Loose)}
        assert unknown <= {"year", "month"}
