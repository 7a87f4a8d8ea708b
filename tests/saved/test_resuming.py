import json
import sqlite3
from contextlib import closing

from hypothesis import example, given, settings
from hypothesis import strategies as st
from saved_support import TODAY, ask, opened
from scripted import ScriptedModel, question_in

from rosesql.home import home
from rosesql.saved import Library

BY_MONTH = (
    "SELECT month(orders.order_date), {} FROM order_items {} GROUP BY month(orders.order_date)"
).format
REPLIES = {
    "list them": "SELECT name FROM customers {where}",
    "Which products are the worst?": "EITHER SELECT name FROM products ORDER BY price LIMIT 3 "
    "OR SELECT name FROM products ORDER BY stock LIMIT 3",
    "revenue by month in 2024": BY_MONTH(
        "sum(quantity * price)", "WHERE during(orders.order_date, '2024')"
    ),
    "as a running total": BY_MONTH("running(sum(quantity * price))", "{where}"),
    "drop the date filter": BY_MONTH("sum(quantity * price)", ""),
    "margin is price minus cost": "DEFINE margin = products.price - products.cost",
    "Which product has the highest margin?": "SELECT name FROM products ORDER BY margin DESC",
    "How heavy is the laptop?": "MISSING weight",
    "what is its price?": "SELECT price FROM products {where}",
    "but only in Germany": "SELECT name FROM customers WHERE country = 'Germany'",
    "No, I meant France": "SELECT count(*) FROM customers WHERE country = 'France'",
}
LINES = [
    *REPLIES,
    *("How many customers are in Germany?", "And in Japan?", "Who are the top customers?"),
    *("show the rows behind that", "1", "2, but only in Germany", "no", "undo", "why?", "thanks"),
]


class Forgiving(ScriptedModel):
    """A line such as "1" reaches the model where nothing is on offer."""

    def complete(self, request):
        self.table.setdefault(question_in(request.messages), "CHAT")
        return super().complete(request)


def test_a_conversation_reopened_at_every_turn_is_one_that_was_never_closed():
    model = Forgiving(table=REPLIES)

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
        for country in ("Japan", "Germany") * 5:
            ask(chat, f"And in {country}?")
        sizes.append(stored())
    assert sizes[4] - sizes[3] < 1.1 * (sizes[1] - sizes[0])
