import json
from contextlib import closing, contextmanager
from datetime import date

from scripted import ScriptedModel

import rosesql
from rosesql.saved import Library

TODAY = date(2025, 3, 30)
SHOP = """
CREATE TABLE regions (id INTEGER PRIMARY KEY, name TEXT NOT NULL);
CREATE TABLE customers (
    id INTEGER PRIMARY KEY, name TEXT NOT NULL, country TEXT, email TEXT,
    region_id INTEGER REFERENCES regions);
CREATE TABLE sales (
    id INTEGER PRIMARY KEY, customer_id INTEGER REFERENCES customers, sold_at DATETIME,
    channel TEXT, amount REAL);
INSERT INTO regions VALUES (1, 'North'), (2, 'South');
INSERT INTO customers VALUES
    (1, 'Ann Lee', 'Norway', 'ann@secret.example', 1),
    (2, 'Ann Lee', 'Peru', 'lee@secret.example', 2),
    (3, 'Bo O''Neil', 'Norway', 'bo@secret.example', 1), (4, 'Cy Dunn', NULL, NULL, NULL),
    (5, 'Di Moss', 'Chile', 'di@secret.example', 2), (6, 'Ed Fox', 'Peru', 'ed@secret.example', 2);
INSERT INTO sales VALUES
    (1, 1, '2024-01-05 09:00:00', 'web', 100), (2, 1, '2024-01-31 23:30:00', 'shop', 50),
    (3, 2, '2024-02-10 10:00:00', 'web', 400), (4, 3, '2024-02-29 12:00:00', NULL, 25),
    (5, 4, '2024-04-01 08:00:00', 'shop', 700), (6, 5, '2024-05-20 16:00:00', 'web', 10),
    (7, NULL, '2024-05-31 18:00:00', 'shop', 5), (8, 3, '2023-12-24 11:00:00', 'web', 60);
"""


@contextmanager
def opened(path=None, model=None, owner="", **settings):
    with (
        rosesql.connect(path, model or ScriptedModel(), **settings) as database,
        closing(Library(database, owner)) as library,
    ):
        yield library


def act(chat, type, **fields):
    """The turn as a client gets it."""
    return json.loads(json.dumps(chat.act({"type": type, **fields}).to_dict(), allow_nan=False))


def ask(chat, text, **fields):
    return act(chat, "ask", text=text, **fields)


def chip(turn, words):
    [found] = [each for each in turn["chips"] if words in each["label"]]
    return found


def point(chat, turn, cell, keep=True):
    row = next(at for at, row in enumerate(turn["rows"]) if cell in row)
    column = turn["rows"][row].index(cell)
    return act(chat, "point", row=row, column=column, keep=keep, after=turn["number"])
