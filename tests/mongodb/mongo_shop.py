"""A shop whose orders embed their items, and a conversation about it."""

from datetime import date, datetime
from decimal import Decimal

from bson import Decimal128, ObjectId
from mongo_data import scratch, url_of
from row_sets import same_rows
from scripted import STOOD_IN, ScriptedModel

import rosesql

ADA, BO, CY = (ObjectId(digit * 24) for digit in "abc")
CUSTOMERS = [
    {"_id": ADA, "name": "Ada", "address": {"city": "Oslo"}},
    {"_id": BO, "name": "Bo", "address": {"city": "Lima"}},
    {"_id": CY, "name": "Cy", "address": {"city": "Oslo"}},
]
PRICES = {"Lamp": "20.00", "Desk": "100.00", "Pen": "2.50"}
ORDERS = [
    (ADA, "2024-01-05 10:00", "shipped", {"Lamp": 2, "Pen": 4}),
    (BO, "2024-01-20 09:30", "shipped", {"Desk": 1}),
    (ADA, "2024-02-11 16:45", "returned", {"Pen": 12}),
    (ADA, "2024-04-02 08:15", "shipped", {"Lamp": 1}),
]
TURNS = [
    ("How many orders are there?", [[4]]),
    ("Only the shipped ones", [[3]]),
    (
        "What is each status's share of the total amount of all orders?",
        [["returned", 30, 15], ["shipped", 170, 85]],
    ),
    (
        "What is the total quantity of order items by product?",
        [["Desk", 1], ["Lamp", 3], ["Pen", 16]],
    ),
    ("Only for customers in Oslo", [["Lamp", 3], ["Pen", 16]]),
    ("Which customers have no orders?", [["Cy"]]),
    ("How many orders by address city?", [["Lima", 1], ["Oslo", 3]]),
    (
        "Show the total amount of orders by month",
        [["2024-01", 150], ["2024-02", 30], ["2024-03", 0], ["2024-04", 20]],
    ),
    (
        "Show the rows behind February",
        [["2024-02", 30, 3, str(ADA), datetime(2024, 2, 11, 16, 45), "returned"]],
    ),
]
REPLIES = [
    "SELECT count(*) FROM orders",
    "SELECT count(*) FROM orders WHERE status = 'shipped'",
    "SELECT status, sum(amount), share(sum(amount)) FROM orders GROUP BY status",
    "SELECT product, sum(quantity) FROM order_items GROUP BY product",
    "SELECT product, sum(quantity) FROM order_items WHERE customers.address_city = 'Oslo'",
    "SELECT name FROM customers WHERE id NOT IN (SELECT customer FROM orders)",
    "SELECT customers.address_city, count(*) FROM orders GROUP BY customers.address_city",
    "SELECT month(placed_at), sum(amount) FROM orders GROUP BY month(placed_at)",
]
"""The model's, for each turn but the last, which needs none."""


def shop_url():
    orders = [
        {
            "_id": number,
            "customer": customer,
            "placed_at": datetime.fromisoformat(placed),
            "status": status,
            "amount": Decimal128(sum(Decimal(PRICES[p]) * n for p, n in items.items())),
            "items": [
                {"product": product, "quantity": quantity, "price": Decimal128(PRICES[product])}
                for product, quantity in items.items()
            ],
        }
        for number, (customer, placed, status, items) in enumerate(ORDERS, 1)
    ]
    return url_of(scratch(customers=CUSTOMERS, orders=orders))


def hold_the_conversation():
    model = ScriptedModel(table=zip(dict(TURNS), REPLIES, strict=False))
    with rosesql.connect(shop_url(), model) as database:
        chat = database.conversation(today=date(2024, 6, 1))
        for question, rows in TURNS:
            reply = chat.ask(question)
            seen = f"{question!r} got {reply.kind}: {reply.message} {reply.sql} {reply.rows}"
            assert reply.kind == "answer", seen
            assert STOOD_IN not in reply.message, seen
            assert same_rows(reply.rows, rows), seen
            assert (reply.language, reply.query[:3]) == ("mongodb", "db."), seen
