"""Whether a turn takes longer late in a conversation. It is rosesql's own time on the demo.

python benchmarks/long_conversation.py [CONFIRMED]

The model's replies are prepared, so none is loaded. CONFIRMED answers are saved first.
"""

import os
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path
from statistics import median

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from scripted import ScriptedModel

import rosesql

HARDWARE = "FROM products WHERE category = 'Hardware'"
REPLIES = {
    "How many customers are in Japan?": "SELECT count(*) FROM customers WHERE country = 'Japan'",
    "And in France?": "SELECT count(*) FROM customers WHERE country = 'France'",
    "What are their names?": "SELECT name FROM customers WHERE country = 'France'",
    "Which products are Hardware?": f"SELECT name {HARDWARE}",
    "Only those with a price above 400": f"SELECT name {HARDWARE} AND price > 400",
    "What is their average cost?": f"SELECT avg(cost) {HARDWARE} AND price > 400",
    "How many orders are there?": "SELECT count(*) FROM orders",
    "Per status?": "SELECT status, count(*) FROM orders GROUP BY status",
    "Which has the most?": "SELECT status FROM orders GROUP BY status "
    "ORDER BY count(*) DESC LIMIT 1",
    "The cities of those customers?": "SELECT city FROM customers WHERE country = 'France'",
}
TURNS = 200


def main(confirmed: str = "0") -> None:
    seconds = []
    with rosesql.connect(None, ScriptedModel(table=REPLIES)) as database:
        for price in range(int(confirmed)):
            chat = database.conversation()
            chat.use_sql(f"SELECT name FROM products WHERE price > {price}")
            chat.confirm()
        chat = database.conversation(clarify=False)
        for question in islice(cycle(REPLIES), TURNS):
            began = time.process_time()
            reply = chat.ask(question)
            seconds.append(time.process_time() - began)
            if reply.kind != "answer":
                sys.exit(f"{question} got {reply.kind}: {reply.message}")
    for first in (10, TURNS - 20):
        span = seconds[first : first + 20]
        print(f"turns {first + 1} to {first + 20}: median {1000 * median(span):.1f} ms of CPU")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["ROSESQL_HOME"]:
        main(*sys.argv[1:])
