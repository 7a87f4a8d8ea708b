import shutil
import sqlite3
import tomllib
from contextlib import closing
from datetime import date
from pathlib import Path

import pytest
from scripted import ScriptedModel, text_of

import rosesql
from rosesql.demo import demo_path
from rosesql.saved import Library
from rosesql.saved.checking import check_confirmed, check_file

TODAY = date(2025, 3, 30)
ORDERS = "How many orders are there?"
LIVE = "SELECT count(*) FROM orders WHERE status != 'cancelled'"


def cases(name):
    return tomllib.loads(Path(__file__).with_name(name).read_text(encoding="utf-8"))["case"]


def teach(database, question=ORDERS, sql=LIVE):
    chat = database.conversation(today=TODAY)
    assert chat.use_sql(sql).kind == "answer"
    assert chat.confirm(question)


def is_read_afresh(database, model, question, day=TODAY):
    model.requests.clear()
    model.replies[:] = ["CHAT"]
    return database.conversation(today=day).ask(question).kind == "chat" and model.requests


@pytest.fixture
def path(tmp_path):
    return Path(shutil.copy(demo_path(), tmp_path / "shop.sqlite"))


@pytest.mark.parametrize("case", cases("served.toml"), ids=lambda case: case["question"])
def test_what_an_answer_serves(case):
    day = case.get("day", TODAY)
    with rosesql.connect(None, model := ScriptedModel()) as database:
        teach(database, case["question"], case["sql"])
        replies = {q: database.conversation(today=day).ask(q) for q in case["serves"]}
        assert {question: reply.rows for question, reply in replies.items()} == case["serves"]
        for reply in replies.values():
            assert f'the confirmed answer to "{case["question"]}"' in reply.message
        assert not model.requests
        assert [q for q in case["never"] if not is_read_afresh(database, model, q, day)] == []


@pytest.mark.parametrize("case", cases("corrections.toml"), ids=lambda case: case["name"])
def test_what_a_correction_belongs_to(case):
    model = ScriptedModel(table={s["ask"]: s["model"] for s in case["steps"] if "model" in s})
    question = case["steps"][0]["ask"]
    with rosesql.connect(None, model) as database, closing(Library(database)) as library:
        id = library.create(today=TODAY).id
        for step in case["steps"]:
            with closing(Library(database)) as anew:
                action = {"type": "ask", "text": step["ask"]} if "ask" in step else step
                last = anew.open(id).act(action).to_dict()
        assert last["kind"] == "answer"
        assert (library.open(id).confirm() == question) == ("rows" in case)
        if "rows" in case:
            assert database.conversation().ask(question).rows == case["rows"]
        else:
            assert is_read_afresh(database, model, question)


def test_it_holds_in_the_same_conversation_and_can_be_followed_up():
    table = {
        "only those in Germany": "SELECT count(*) FROM orders {where} "
        "AND customers.country = 'Germany'"
    }
    with rosesql.connect(None, ScriptedModel(table=table)) as database:
        chat = database.conversation()
        assert chat.ask(ORDERS).rows == [[12]]
        chat.use_sql(LIVE.replace("cancelled", "pending"))
        assert chat.ask("confirm").message == f'Saved as the answer to "{ORDERS}".'
        assert chat.ask(ORDERS).rows == [[10]]
        assert chat.ask("only those in Germany").rows == [[4]]


def test_a_question_in_doubt_gets_it_as_an_example_and_says_what_it_took():
    question = "How many orders have come in so far?"
    with rosesql.connect(None, model := ScriptedModel(table={question: LIVE})) as database:
        teach(database)
        reply = database.conversation().ask(question)
    assert "status != 'cancelled'" in text_of(model.requests[0])
    assert (reply.rows, reply.confidence) == ([[11]], "low")


def test_withdrawing_reaches_a_conversation_under_way_and_leaves_no_older_answer():
    with rosesql.connect(None, ScriptedModel()) as one, rosesql.connect() as other:
        teach(one, sql=LIVE.replace("cancelled", "pending"))
        teach(one)
        chat = one.conversation()
        assert chat.ask(ORDERS).rows == [[11]]
        [answer] = other.confirmed_answers()
        assert other.withdraw_answer(answer["id"]) == ORDERS
        assert chat.ask(ORDERS).rows == [[12]]
        with pytest.raises(rosesql.RoseSQLError, match="no confirmed answer"):
            other.withdraw_answer(answer["id"])


def test_a_choice_is_remembered_for_its_subject_until_it_is_rejected():
    by = "SELECT name FROM {} ORDER BY {} DESC LIMIT 1".format
    either = lambda t, a, b: f"EITHER {by(t, a)} OR {by(t, b)}"  # noqa: E731
    table = {
        "Which employee is the best?": either("employees", "hire_date", "salary"),
        "Who is the best employee?": either("employees", "salary", "hire_date"),
        "Which is the best product?": either("products", "price", "stock"),
    }
    with rosesql.connect(None, ScriptedModel(table=table)) as database:
        chat = database.conversation()
        assert chat.ask("Who is the best employee?").kind == "clarify"
        assert chat.ask("1").rows == [["Ingrid Halloway"]]
        assert database.conversation().ask("Which employee is the best?").rows == [
            ["Ingrid Halloway"]
        ]
        assert database.conversation().ask("Which is the best product?").kind == "clarify"
        chat = database.conversation()
        assert "the reading that you chose" in chat.ask("Who is the best employee?").message
        chat.ask("not that")
        assert database.confirmed_answers() == []


def test_a_shared_file_serves_a_colleague_and_keeps_its_comments(path, tmp_path, monkeypatch):
    file = path.with_name("shop.sqlite.answers.toml")
    file.write_text(
        '# Ours.\n[[answer]]\nquestion = "Size?"\nsql = "SELECT count(*) FROM employees"\n'
    )
    with rosesql.connect(path) as database:
        teach(database, "How many orders in March 2025?", f"{LIVE} AND order_date LIKE '2025-03%'")
        assert database.share_answers() == file
    monkeypatch.setenv("ROSESQL_HOME", str(tmp_path / "colleague"))
    with rosesql.connect(path, ScriptedModel()) as database:
        assert database.conversation().ask("number of orders in May 2025").rows == [[2]]
        latest, _ = database.confirmed_answers()
        assert latest["kind"] == "shared"
        database.withdraw_answer(latest["id"])
        assert [each["question"] for each in database.confirmed_answers()] == ["Size?"]
    assert file.read_text().startswith("# Ours.")


def test_an_answer_lapses_when_the_glossary_redefines_its_words(path):
    glossary = path.with_name("shop.sqlite.glossary")
    glossary.write_text("metric payroll = SUM(employees.salary)\n")
    with rosesql.connect(path, model := ScriptedModel()) as database:
        teach(database, "What is the payroll?", "SELECT sum(salary) FROM employees")
        assert [each.fault for each in check_confirmed(database, None)] == [None]
        glossary.write_text("metric payroll = SUM(employees.salary * 1.2)\n")
        assert is_read_afresh(database, model, "What is the payroll?")
        [outcome] = check_confirmed(database, None)
        assert outcome.fault == 'The glossary has changed "payroll" since.'


def test_check_finds_a_value_or_a_column_that_is_gone(make_database):
    path = make_database(
        "CREATE TABLE orders (status TEXT, fee INT);"
        "INSERT INTO orders VALUES ('cancelled', 1), ('open', 2), ('open', 3)"
    )
    with rosesql.connect(path) as database:
        teach(database)
        teach(database, "Fees?", "SELECT sum(fee) FROM orders")
    with closing(sqlite3.connect(path)) as raw:
        raw.executescript(
            "UPDATE orders SET status = 'canceled' WHERE fee = 1;ALTER TABLE orders DROP COLUMN fee"
        )
    with rosesql.connect(path) as database:
        assert [each.fault for each in check_confirmed(database, None)] == [
            "No row has orders.status = 'cancelled' any more.",
            "It uses a table or column that is gone or hidden.",
        ]


def test_check_asks_a_files_questions(tmp_path):
    file = tmp_path / "questions.toml"
    file.write_text(f"""
        [[answer]]
        question = "How many customers are in Germany?"
        rows = [[2]]
        [[answer]]
        question = "What are their names?"
        follows = true
        sql = "SELECT name FROM customers WHERE country = 'Germany'"
        [[answer]]
        question = "{ORDERS}"
        sql = "{LIVE}"
        [[answer]]
        question = "{ORDERS}"
        sql = "DELETE FROM orders"
    """)
    with rosesql.connect(None, ScriptedModel()) as database:
        faults = [each.fault and each.fault[:28] for each in check_file(database, file, None)]
        assert faults[:3] == [None, None, "It gives [[12]], not [[11]]."]
        assert faults[3].startswith("Its sql fails.")
        file.write_text("[[answer]]\nquestoin = 1")
        with pytest.raises(rosesql.RoseSQLError, match="unknown field `questoin`"):
            check_file(database, file, None)
