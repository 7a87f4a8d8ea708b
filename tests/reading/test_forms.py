"""How the model is shown a rare form, and what it may write while it is held to one."""

import pytest
from real_models import TINY, model_or_skip
from scripted import ScriptedModel, is_held

import rosesql
from rosesql.errors import UnfinishedError
from rosesql.models.base import Request, Scored
from rosesql.reading import trajectory_search
from rosesql.reading.forms import syntax

SHOP = """
CREATE TABLE buyers (id INTEGER PRIMARY KEY, name TEXT, town TEXT);
CREATE TABLE sales (id INTEGER PRIMARY KEY, buyer_id REFERENCES buyers, sold DATE, amount REAL);
CREATE TABLE passes (id INTEGER PRIMARY KEY, buyer_id REFERENCES buyers, ended DATE, began DATE);
INSERT INTO buyers VALUES (1, 'Ann', 'Metz'), (2, 'Bob', 'Metz'), (3, 'O''Hare "Zoë"', 'Graz');
INSERT INTO sales VALUES
    (1, 1, '2024-01-05', 10), (2, 1, '2024-02-05', 30), (3, 3, '2024-02-09', 5);
INSERT INTO passes VALUES (1, 1, NULL, '2024-01-02'), (2, 1, '2024-02-10', '2024-01-20');
"""
WHY = "Why did the amount go up in February 2024?"
TOTAL = "SELECT sum(amount) FROM sales WHERE during(sold, '2024-02')"
EXPLAINED = TOTAL.replace("sum(amount)", "why(sum(amount))")
BY_TOWN = TOTAL.replace("SELECT ", "SELECT buyers.town, ")


@pytest.fixture
def talk(make_database):
    def talk(questions, *replies, **options):
        model = ScriptedModel(*replies, **options)
        with rosesql.connect(make_database(SHOP), model) as database:
            chat = database.conversation()
            return [chat.ask(question) for question in questions][-1], model.requests

    return talk


@pytest.fixture
def guess(monkeypatch):
    def guess(form, score=1):
        found = syntax().forms[form], score
        monkeypatch.setattr(trajectory_search, "likeliest_form", lambda *_: found)

    return guess


def drills_in(request):
    return [m for m in request.messages if "In another database:" in m["content"]]


def test_a_likely_form_is_shown_and_required_at_once(talk):
    reply, [request] = talk([WHY], EXPLAINED)
    assert "rose by 25" in reply.message
    assert len(drills_in(request)) == 2
    assert syntax().forms["why"].rules["root"] in request.grammar


def test_a_model_that_takes_no_grammar_is_only_shown_the_form(talk):
    reply, [request] = talk([WHY], EXPLAINED, takes_grammar=False)
    assert ("rose by 25" in reply.message, len(drills_in(request))) == (True, 2)
    assert request.grammar is None


def test_a_form_that_does_not_work_out_is_given_up(talk):
    reply, (_, plain) = talk([f"{WHY} Spooky"], "SELECT why() FROM sales", TOTAL)
    assert (reply.rows, reply.confidence) == ([[35]], "low")
    assert (drills_in(plain), is_held(plain)) == ([], False)


@pytest.mark.parametrize(("willing", "is_explained"), [(0.5, True), (0.001, False)])
def test_a_doubtful_form_comes_second_and_only_if_the_model_is_willing(
    talk, guess, willing, is_explained
):
    guess("why", 0.35)
    reply, (one, two) = talk([WHY], TOTAL, Scored(EXPLAINED, [1, willing]))
    assert (len(drills_in(one)), len(drills_in(two))) == (0, 2)
    assert ("rose by 25" in reply.message) == is_explained


@pytest.mark.parametrize(("willing", "is_explained"), [(0.3, True), (0.05, False)])
def test_a_follow_up_keeps_the_form_unless_the_model_is_against_it(talk, willing, is_explained):
    kept = Scored(BY_TOWN.replace("sum(amount)", "why(sum(amount))"), [1, willing])
    reply, _ = talk([WHY, "and by town?"], EXPLAINED, Scored(BY_TOWN, [0.6]), kept)
    assert ("change" in reply.columns) == is_explained


def rules_for(talk, question):
    _, (held, *_) = talk([question], *["SELECT name FROM buyers"] * 3)
    return dict(line.split(" ::= ") for line in held.grammar.splitlines())


def test_the_periods_of_a_form_are_those_of_the_question(talk, guess):
    guess("active")
    rules = rules_for(talk, "Passes at each month's end from November to February 2024")
    assert rules["span"] == """("'2023-11..2024-02'")"""
    assert rules["while-active"] == syntax().dated["while-active"]
    assert rules["picked"] == '""'


def test_a_period_that_is_only_a_bound_is_not_required_whole(talk, guess):
    guess("median")
    assert rules_for(talk, "Median amount before February 2024")["where"] == syntax().rules["where"]


def test_the_end_of_a_row_is_the_date_that_may_be_missing(talk, guess):
    guess("churn")
    lifetime = rules_for(talk, "Churn of passes by month")["lifetime"]
    assert lifetime == '("began" | "passes.began") ", " ("ended" | "passes.ended")'


def test_the_dates_of_a_form_are_of_the_tables_in_question(talk, guess):
    guess("retention")
    assert rules_for(talk, "Retention by first sale")["date"] == '("sold" | "sales.sold")'


@pytest.mark.parametrize("form", [name for name, form in syntax().forms.items() if form.rules])
@pytest.mark.parametrize("question", ['Folk named O\'Hare "Zoë" in Graz in 2024 over 7', "Folk"])
def test_the_runtime_takes_the_grammar_of_each_form(talk, guess, form, question):
    guess(form)
    _, (held, *_) = talk([question], *["SELECT name FROM buyers"] * 3)
    assert all(rule in held.grammar for rule in syntax().forms[form].rules.values())
    # A grammar that it cannot read is another error.
    with pytest.raises(UnfinishedError):
        model_or_skip(TINY).complete(Request(held.messages[-1:], "", held.grammar, max_tokens=3))
