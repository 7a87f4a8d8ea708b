"""Starting and answering on a wide database and on a long one. It is rosesql's own time.

python benchmarks/scale.py wide
python benchmarks/scale.py long [sqlite|parquet]
python benchmarks/scale.py against OTHER_CHECKOUT

Each figure comes from a fresh process. The model's replies are prepared, so none is loaded.
The embedder is loaded between the start and the first turn, and counts only towards the memory.
"""

import json
import os
import random
import resource
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path
from statistics import mean

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

ROWS = 10_000_000
ROUNDS = 5
SHOP = """
CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT, country TEXT, created_at DATE);
CREATE TABLE products (id INTEGER PRIMARY KEY, name TEXT, category TEXT, price REAL);
CREATE TABLE orders (
    id INTEGER PRIMARY KEY, customer_id INTEGER REFERENCES customers,
    product_id INTEGER REFERENCES products, status TEXT, amount REAL
);
"""
# Indexing's deadlines count CPU time here, so that a busy machine does not cut the work short.
OPENING = """
import sys, time
time.monotonic = time.process_time
import rosesql
reply = rosesql.connect(sys.argv[1]).conversation().use_sql("SELECT 1")
print(time.process_time() if reply.rows else sys.exit(reply.message))
"""
HARDWARE = "SELECT name FROM products WHERE category = 'Hardware'"
REPLIES = {
    "wide": {
        "How many customers are in Peru?": "SELECT count(*) FROM customers WHERE country = 'Peru'",
        "And in France?": "SELECT count(*) FROM customers WHERE country = 'France'",
        "What are their names?": "SELECT name FROM customers WHERE country = 'France'",
        "Which products are Hardware?": HARDWARE,
        "Only those with a price above 400": f"{HARDWARE} AND price > 400",
        "How many orders are there?": "SELECT count(*) FROM orders",
        "Per status?": "SELECT status, count(*) FROM orders GROUP BY status",
        "What is the total amount of orders for each country?": (
            "SELECT customers.country, sum(amount) FROM orders GROUP BY customers.country"
        ),
        "Which customer has the most orders?": (
            "SELECT customers.name FROM orders GROUP BY customers.name "
            "ORDER BY count(*) DESC LIMIT 1"
        ),
    },
    "long": {
        "How many sales are in Region 19?": "SELECT count(*) FROM sales WHERE region = 'Region 19'",
        "What is the amount for buyer B9999990?": (
            "SELECT amount FROM sales WHERE buyer = 'B9999990'"
        ),
    },
}
# Sorted by region, so that its first rows hold only one of them.
SALES = f"""
SELECT i AS id, 'Region ' || CAST((i - i % {ROWS // 20}) / {ROWS // 20} AS INTEGER) AS region,
    CASE i % 3 WHEN 0 THEN 'web' WHEN 1 THEN 'store' ELSE 'phone' END AS channel,
    'B' || i AS buyer, i % 1000 * 0.25 AS amount, i % 7 + 1 AS quantity
"""


def create_wide(path: Path, tables: int) -> None:
    """A shop, and more tables of 12 columns and 200 rows. One in ten points at its customers."""
    chance = random.Random(0)
    syllables = [a + b for a in "bcdfghklmnprstvz" for b in "aeiou"]
    words = ["".join(chance.sample(syllables, 3)) for _ in range(3000)]
    with closing(sqlite3.connect(path)) as connection:

        def fill(table: str, *choices) -> None:
            rows = [(i, *map(chance.choice, choices)) for i in range(200)]
            connection.executemany(f"INSERT INTO {table} VALUES (?{', ?' * len(choices)})", rows)

        connection.executescript(f"BEGIN; {SHOP}")
        names = [f"{chance.choice(words)} {chance.choice(words)}".title() for _ in range(200_000)]
        days, ids = [f"2024-05-{day}" for day in range(10, 31)], range(200)
        states, sums = ("open", "shipped", "cancelled"), [n / 4 for n in range(4000)]
        fill("customers", names, ("Germany", "France", "Peru"), days)
        fill("products", names, ("Hardware", "Software"), sums)
        fill("orders", ids, ids, states, sums)
        made = ["customers"]
        for number in range(tables - 3):
            name, own = f"{words[number]}_{chance.choice(words)}", chance.sample(words, 6)
            parent = "customers" if number % 10 == 0 else chance.choice(made)
            connection.execute(
                f"CREATE TABLE {name} (id INTEGER PRIMARY KEY, name TEXT, status TEXT, "
                f"created_at DATE, amount REAL, {parent}_id INTEGER REFERENCES {parent}, "
                f"{' TEXT, '.join(own[:3])} TEXT, {' REAL, '.join(own[3:])} REAL)"
            )
            kinds = [chance.sample(words, 8) for _ in range(3)]
            fill(name, names, states, days, sums, ids, *kinds, sums, sums, sums)
            made.append(name)
        connection.commit()


def create_long(path: Path) -> None:
    if path.suffix == ".parquet":
        import duckdb

        duckdb.sql(f"{SALES} FROM range({ROWS}) AS n(i)").write_parquet(str(path))
        return
    numbers = f"WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n LIMIT {ROWS})"
    with closing(sqlite3.connect(path)) as connection:
        connection.execute(f"CREATE TABLE sales AS {numbers} {SALES} FROM n")


def converse(path: str, kind: str) -> None:
    """Prints the figures of one process."""
    began, cpu = time.perf_counter(), time.process_time()
    from scripted import ScriptedModel

    import rosesql
    from rosesql.models.embedder import load_embedder
    from rosesql.reading.question_index import bank_index

    with rosesql.connect(path, ScriptedModel(table=REPLIES[kind])) as database:
        chat = database.conversation(clarify=False)
        figures = {"start": time.perf_counter() - began, "start_cpu": time.process_time() - cpu}
        bank_index(load_embedder())
        turns, cpu = [], time.process_time()
        for question in REPLIES[kind]:
            reply = chat.ask(question)
            if reply.kind != "answer" or not reply.rows or not reply.rows[0][0]:
                sys.exit(f"{question} got {reply.kind}: {reply.message}")
            turns.append(reply.seconds)
        figures["turn_cpu"] = (time.process_time() - cpu) / len(turns)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    megabytes = peak / (1e6 if sys.platform == "darwin" else 1e3)
    print(json.dumps(figures | {"turns": turns, "megabytes": megabytes}))


def run(*arguments: object) -> str:
    command = [sys.executable, __file__, *map(str, arguments)]
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def started(figures: dict) -> str:
    return "{start:.2f} s ({start_cpu:.2f} s of CPU), {megabytes:.0f} MB".format(**figures)


def wide(folder: Path) -> None:
    turn = {}
    for tables in (10, 1000):
        create_wide(path := folder / f"wide{tables}.sqlite", tables)
        first, *cached = (json.loads(run("converse", path, "wide")) for _ in range(1 + ROUNDS))
        best = min(cached, key=lambda figures: figures["start"])
        turn[tables] = min(mean(figures["turns"]) for figures in cached)
        cpu = min(figures["turn_cpu"] for figures in cached)
        print(f"{tables} tables: first start {started(first)}; cached start {started(best)}")
        print(f"{tables} tables: mean turn {1000 * turn[tables]:.1f} ms ({1000 * cpu:.1f} of CPU)")
    print(f"a turn takes {turn[1000] / turn[10]:.2f} times as long (best of {ROUNDS} processes)")


def long(folder: Path, suffix: str = "sqlite") -> None:
    run("create", path := folder / f"sales.{suffix}")
    figures = json.loads(run("converse", path, "long"))
    print(f"{ROWS:,} rows in {suffix}: first start {started(figures)}")
    print(
        "first answer {:.1f} s; with a value outside the index {:.1f} s".format(*figures["turns"])
    )


def against(folder: Path, checkout: str) -> None:
    """The CPU time of a first start, import included, beside that of another version."""
    create_wide(folder / "wide.sqlite", 1000)
    run("create", folder / "long.sqlite")
    for name in ("wide", "long"):
        seconds: dict[Path, list[float]] = {Path(__file__).parents[1]: [], Path(checkout): []}
        for root in [*seconds] * 3:
            own = {"PYTHONPATH": str(root / "src"), "ROSESQL_HOME": tempfile.mkdtemp(dir=folder)}
            command = [sys.executable, "-c", OPENING, str(folder / f"{name}.sqlite")]
            seconds[root].append(float(subprocess.check_output(command, env=os.environ | own)))
        ours, theirs = map(min, seconds.values())
        print(f"{name}: {ours:.2f} s of CPU against {theirs:.2f}, {ours / theirs:.2f} times")


def main(task: str, *arguments: str) -> None:
    if task == "converse":
        converse(*arguments)
    elif task == "create":
        create_long(Path(*arguments))
    else:
        with tempfile.TemporaryDirectory() as folder:
            os.environ["ROSESQL_HOME"] = str(Path(folder, "home"))
            {"wide": wide, "long": long, "against": against}[task](Path(folder), *arguments)


if __name__ == "__main__":
    main(*sys.argv[1:])
