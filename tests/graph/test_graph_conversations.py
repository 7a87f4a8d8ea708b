"""Conversations over social.cypher: a question, the model's reply, and the rows in any order."""

import pytest
from row_sets import same_rows
from scripted import STOOD_IN, ScriptedModel

import rosesql

NAMES, COUNT = "SELECT name FROM person", "SELECT count(*) FROM person"
ADA, ELI = (f"(SELECT id FROM person WHERE name = '{name}')" for name in ("Ada", "Eli"))
CONVERSATIONS = {
    "follow-ups along a relationship": [
        (
            "Names of the people who live in Oslo",
            f"{NAMES} WHERE city.name = 'Oslo'",
            [["Ada"], ["Ben"], ["Cleo"]],
        ),
        ("just those with age over 30", f"{NAMES} {{where}} AND age > 30", [["Ada"], ["Ben"]]),
        ("how many are there?", f"{COUNT} {{where}}", [[2]]),
        ("and Lima?", f"{COUNT} WHERE city.name = 'Lima' AND age > 30", [[1]]),
    ],
    "a hierarchy": [
        ("Who reports to Ada?", f"{NAMES} WHERE reports_to IN {ADA}", [["Ben"]]),
        (
            "directly or not",
            f"{NAMES} WHERE below(reports_to, name = 'Ada')",
            [["Ben"], ["Cleo"], ["Dev"]],
        ),
        ("how many are there?", f"{COUNT} {{where}}", [[3]]),
    ],
    "a relationship with a property and a cycle": [
        (
            "Who follows Ada?",
            f"{NAMES} WHERE id IN (SELECT from_person_id FROM follows WHERE to_person_id IN {ADA})",
            [["Cleo"], ["Dev"]],
        ),
        (
            "Who has the most followers?",
            "SELECT person.name FROM follows JOIN person ON person.id = follows.to_person_id "
            "GROUP BY person.id ORDER BY count(*) DESC LIMIT 1",
            [["Ada"]],
        ),
        (
            "Who does Eli follow, directly or not?",
            f"{NAMES} WHERE reachable(id, follows.from_person_id, follows.to_person_id, {ELI})",
            [["Ada"], ["Ben"], ["Cleo"], ["Dev"]],
        ),
    ],
    "dates": [
        ("How many follows are there?", "SELECT count(*) FROM follows", [[5]]),
        ("How many since 2024?", "SELECT count(*) FROM follows WHERE since >= '2024'", [[3]]),
    ],
    "a word that only the model knows": [
        ("What is the average savings of persons?", "SELECT avg(balance) FROM person", [[5.25]])
    ],
}


@pytest.mark.parametrize("name", CONVERSATIONS)
def test_a_conversation_holds_on_a_graph(social, name):
    model = ScriptedModel(table={question: sql for question, sql, _ in CONVERSATIONS[name]})
    with rosesql.connect(social, model) as database:
        chat = database.conversation()
        for question, _, rows in CONVERSATIONS[name]:
            reply = chat.ask(question)
            seen = f"{question!r} got {reply.kind}: {reply.message} {reply.query}"
            assert (reply.kind, reply.language) == ("answer", "cypher"), seen
            assert STOOD_IN not in reply.message, seen
            assert same_rows(reply.rows, rows), seen


def test_an_exclusion_reaches_what_belongs_to_its_rows(social, tmp_path):
    (glossary := tmp_path / "own.glossary").write_text("exclude northern = city.name = 'Oslo'")
    model = ScriptedModel(table={"How many persons are there?": COUNT})
    with rosesql.connect(social, model, glossary=glossary) as database:
        [[everyone]] = database.sql(COUNT).rows
        assert database.conversation().ask("How many persons are there?").rows == [[everyone - 3]]
