"""What the data lacks is declined, though the model took something near it."""

import pytest
from scripted import ScriptedModel

import rosesql
from rosesql.models.base import Scored

WEATHER = """
CREATE TABLE regions (id INTEGER PRIMARY KEY, name TEXT);
CREATE TABLE storms (id INTEGER PRIMARY KEY, region_id INTEGER REFERENCES regions, days INTEGER);
CREATE TABLE governors (id INTEGER PRIMARY KEY, region_id UNIQUE REFERENCES regions, age INTEGER);
CREATE TABLE ships (id INTEGER PRIMARY KEY, flag TEXT);
INSERT INTO regions VALUES (1, 'Norte'), (2, 'Sur');
INSERT INTO storms VALUES (1, 1, 3), (2, 1, 5), (3, 2, 10);
INSERT INTO governors VALUES (1, 2, 61);
INSERT INTO ships VALUES (1, 'Malta'), (2, 'Panama');
"""
LASTING = "SELECT avg(days) FROM storms"


@pytest.fixture
def ask(make_database):
    def ask(question, *replies):
        with rosesql.connect(make_database(WEATHER), ScriptedModel(*replies)) as database:
            return database.conversation().ask(question)

    return ask


@pytest.mark.parametrize(
    ("question", "written", "words"),
    [
        ("What are the names of all the storms?", "SELECT storms.name FROM storms", "name"),
        ("What are the names of the storms?", "SELECT regions.name FROM storms", "names of the"),
        ("What is the age of the storms?", "SELECT storms.age FROM storms", "age of the storms"),
        ("List the ship names", "SELECT name FROM ships", "name"),
        ("List the ship names", "SELECT flag FROM ships", "ship names"),
        (
            'How many storms did "El Faro" have?',
            "SELECT count(*) FROM storms WHERE region_id = 'El Faro'",
            "El Faro",
        ),
    ],
)
def test_nothing_near_stands_in(ask, question, written, words):
    reply = ask(question, *[written] * 3)
    assert (reply.kind, f'for "{words}' in reply.message) == ("unanswerable", True)


def test_a_row_that_stands_for_another_has_its_name(ask):
    reply = ask("What are the names of the governors?", "SELECT governors.name FROM governors")
    assert reply.rows == [["Sur"]]


@pytest.mark.parametrize(
    ("alone", "rows"),
    [(Scored("MISS", [0.6]), []), (Scored("MISS", [0.4]), [[6]]), (Scored("SELECT", [0.6]), [[6]])],
    ids=["declined", "undecided", "a synonym"],
)
def test_a_figure_of_a_guessed_column_stands_if_the_model_places_the_word_alone(ask, alone, rows):
    reply = ask("What is the average ferocity of the storms?", Scored(LASTING, [0.9]), alone)
    assert (reply.rows, '"ferocity"' in reply.message or bool(rows)) == (rows, True)


def test_the_rules_do_not_stand_in_by_passing_over_a_value(ask):
    written = Scored("SELECT count(*) FROM ships WHERE flag = 'Thompson'", [0.01])
    assert ask("How many ships has Thompson?", written, written).rows == [[0]]


def test_a_reply_that_was_held_to_a_form_may_still_be_declined(ask):
    forced = Scored("SELECT median(days) FROM storms", [0.001])
    reply = ask("What is the median ferocity by region?", forced, Scored("MISS", [0.8]))
    assert (reply.kind, "ferocity" in reply.message) == ("unanswerable", True)
