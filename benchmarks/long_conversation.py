"""Whether a turn takes longer late in a conversation. It is rosesql's own time on the demo.

python benchmarks/long_conversation.py [MODEL]
"""

import sys
import time
from itertools import cycle, islice
from statistics import median

import rosesql

QUESTIONS = (
    "How many customers are in Germany?",
    "And in France?",
    "What are their names?",
    "Which products are Hardware?",
    "Only those with a price above 400",
    "What is their average cost?",
    "How many orders are there?",
    "Per status?",
    "Which has the most?",
    "What are the cities of those customers?",
)
TURNS = 200


def main(model: str | None = None) -> None:
    seconds = []
    with rosesql.connect(None, model) as database:
        database.load_model()
        chat = database.conversation(clarify=False)
        for question in islice(cycle(QUESTIONS), TURNS):
            began = time.perf_counter()
            reply = chat.ask(question)
            seconds.append(time.perf_counter() - began)
            if reply.kind != "answer":
                sys.exit(f"{question} got {reply.kind}: {reply.message}")
    for first in (10, TURNS - 20):
        span = seconds[first : first + 20]
        print(f"turns {first + 1} to {first + 20}: median {1000 * median(span):.1f} ms")


if __name__ == "__main__":
    main(*sys.argv[1:])
