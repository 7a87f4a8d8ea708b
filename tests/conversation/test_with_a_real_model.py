import pytest
from conversation_cases import play
from real_models import SMALL, model_or_skip

POLICE = """
CREATE TABLE counties (id INTEGER PRIMARY KEY, name TEXT, population INTEGER, police_officers INTEGER);
INSERT INTO counties VALUES (1,'Ayr',900,4),(2,'Bute',300,7),(3,'Cork',500,5);
"""  # noqa: E501
CASES = {
    "a word that only the model knows": {
        "setup": POLICE,
        "turns": [
            {"ask": "Which county has the most cops?", "sql": "SELECT 'Bute'"},
            {"ask": "What is its population?", "sql": "SELECT 300"},
            {"ask": "What is the average rainfall of the counties?", "kind": "unanswerable"},
        ],
    },
    "a choice under the grammar": {
        "setup": POLICE,
        "clarify": False,
        "turns": [
            {"ask": "Which counties have more than 400 people?", "sql": "VALUES ('Ayr'), ('Cork')"}
        ],
    },
    "the demo": {
        "turns": [
            {"ask": "Show me the top employees", "kind": "clarify", "says": ["salary", "tenure"]},
            {"ask": "By salary, in Engineering", "says": ["Engineering", "salary"]},
            {"ask": "Which customer spent the most?", "sql": "SELECT 'Corvane Health'"},
            {"ask": "What's the customer satisfaction score?", "kind": "unanswerable"},
        ]
    },
}


@pytest.mark.parametrize("name", CASES)
def test_a_conversation_holds_with_the_real_model(name, make_database):
    play(CASES[name], make_database, model_or_skip(SMALL))
