import pytest
from stub_readers import DEMO, TODAY, pipeline_on, turn_of

from rosesql.models.embedder import BagOfWords
from rosesql.reading.dependency_analysis import analyse
from rosesql.turns.preferences import Preferences

HISTORY = {
    "Which customers are premium?": "SELECT name FROM customers WHERE tier = 'premium'",
    "List the Hardware products": "SELECT name FROM products WHERE category = 'Hardware'",
}
CUSTOMERS, PRODUCTS = HISTORY
# Model-written. Each question, and the turn that it goes on from.
CASES = {
    "only those above 400": PRODUCTS,
    "how many are there?": PRODUCTS,
    "sort them by price": PRODUCTS,
    "and Software?": PRODUCTS,
    "what is their average cost?": PRODUCTS,
    "What are the distinct categories of these products?": PRODUCTS,
    "How many orders were placed for this product?": PRODUCTS,
    "How many employees work in Engineering?": None,
    "Which department has the largest budget?": None,
    "List all orders placed last month": None,
}


def dependency_of(question, embedder):
    pipeline = pipeline_on(DEMO)
    history = [turn_of(*turn, pipeline) for turn in HISTORY.items()]
    return analyse(
        pipeline.link(question, TODAY, history, Preferences(), looks_up=True), history, embedder
    )


def turn_followed(question, embedder):
    dependency = dependency_of(question, embedder)
    return dependency.turn.question if dependency.follows else None


@pytest.mark.parametrize("question", ["What are the cities of those customers?", "and enterprise?"])
def test_an_older_turn_has_the_gain_where_only_it_supplies_a_mention(question, embedder):
    assert dependency_of(question, embedder).turn.question == CUSTOMERS


@pytest.mark.parametrize("question", CASES)
def test_a_question_goes_on_from_the_turn_that_it_needs(question, embedder):
    assert turn_followed(question, embedder) == CASES[question]


@pytest.mark.parametrize("question", ["sort them by price", "List all orders placed last month"])
def test_plain_cases_need_no_embedding_model(question):
    assert turn_followed(question, BagOfWords()) == CASES[question]


def test_a_first_question_follows_nothing(embedder):
    links = pipeline_on(DEMO).link("and Software?", TODAY, (), Preferences(), looks_up=True)
    assert analyse(links, (), embedder).turn is None
