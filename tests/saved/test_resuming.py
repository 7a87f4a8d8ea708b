import json
import sqlite3
from contextlib import closing

from hypothesis import example, given, settings
from hypothesis import strategies as st
from saved_support import TODAY, Plain, ask, opened

from rosesql.errors import ModelError
from rosesql.home import home
from rosesql.saved import Library

LINES = [
    "How many customers are in Germany?",
    "And in Japan?",
    "list them",
    "Who are the top customers?",
    "Which products are the worst?",
    "revenue by month in 2024",
    "as a running total",
    "drop the date filter",
    "margin is price minus cost",
    "Which product has the highest margin?",
    "What is the average price?",
    "Which employee has the highest salary?",
    "How heavy is the laptop?",
    "what is its price?",
    "show the rows behind that",
    "1",
    "2, but only in Germany",
    "no",
    "No, I meant France",
    "undo",
    "why?",
    "thanks",
]


class Unhelpful(Plain):
    def complete(self, request):
        try:
            return super().complete(request)
        except AssertionError:
            raise ModelError("No model.") from None


def test_a_conversation_reopened_at_every_turn_is_one_that_was_never_closed():
    model = Unhelpful()

    @settings(max_examples=40)
    @given(st.lists(st.sampled_from(LINES), min_size=4, max_size=10), st.booleans())
    @example(["Who are the top customers?", "1", "no", "1", "Who are the top customers?"], True)
    @example(["Who are the top customers?", "no", "1", "why?"], False)
    @example(["margin is price minus cost", "undo", "Which product has the highest margin?"], True)
    def compare(lines, clarify):
        database = library._database
        live, id = database.conversation(clarify, TODAY), library.create(clarify, TODAY).id
        for line in lines:
            model.requests = []
            expected = json.loads(json.dumps(live.ask(line).to_dict()))
            prompts, model.requests = model.requests, []
            with closing(Library(database)) as reopened:
                turn = ask(reopened.open(id), line)
            assert {name: turn[name] for name in expected} == expected | {
                "seconds": turn["seconds"]
            }
            assert model.requests == prompts

    with opened(model=model) as library:
        compare()


def test_each_turn_takes_the_same_room_however_many_came_before(library):
    def stored():
        with closing(sqlite3.connect(home() / "conversations.sqlite")) as raw:
            return raw.execute(
                "SELECT (SELECT sum(length(body)) FROM pieces) + sum(length(record)) FROM turns"
            ).fetchone()[0]

    chat, sizes = library.create(), []
    for _ in range(5):
        # A role's own list of changes starts again with a new topic.
        ask(chat, "List the products")
        ask(chat, "How many customers are in Germany?")
        for country in ("Japan", "Germany") * 10:
            ask(chat, f"And in {country}?")
        sizes.append(stored())
    assert sizes[4] - sizes[3] < 1.1 * (sizes[1] - sizes[0])
