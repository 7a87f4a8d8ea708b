"""Whether saving a turn takes longer late in a conversation. It loads no model.

python benchmarks/saved_turns.py [TURNS]
"""

import os
import sys
import time
from contextlib import closing
from statistics import median
from tempfile import TemporaryDirectory

import rosesql
from rosesql.saved import Library

SPAN = 20


def main(turns: int = 1000) -> None:
    seconds = []
    with rosesql.connect() as database, closing(Library(database)) as library:
        id = library.create().id
        for number in range(turns):
            sql = f"SELECT name FROM products WHERE price > {number % 400} AND id != {-number}"
            began = time.process_time()
            library.open(id).act({"type": "sql", "sql": sql})
            seconds.append(time.process_time() - began)
    for first in (10, turns // 10, turns - SPAN):
        span = seconds[first : first + SPAN]
        print(f"turns {first + 1} to {first + SPAN}: median {1000 * median(span):.1f} ms of CPU")


if __name__ == "__main__":
    with TemporaryDirectory() as os.environ["ROSESQL_HOME"]:
        main(*map(int, sys.argv[1:]))
