"""Whether 20 clients can talk to one server at once, and the page stay responsive meanwhile.

python benchmarks/many_clients.py [--model MODEL] [--model-name NAME]

Each client asks about a city of its own, so every expected result is distinct. The model may
misread a question, which is counted but is no loss. Exits with 1 if a turn is lost or mixed up.
"""

import argparse
import json
import os
import re
import sqlite3
import subprocess
import sys
import threading
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import httpx

CITIES = (
    "Aarhus Bergen Cadiz Dijon Essen Faro Ghent Haarlem Izmir Jena "
    "Kassel Leeds Malmo Nantes Oslo Porto Riga Siena Turin Utrecht"
).split()
IN_CITY = "FROM employees WHERE city = :city"
DIALOGUE = {
    "List the names of the employees in {city}": f"SELECT name {IN_CITY}",
    "Only those with a salary above 42500": f"SELECT name {IN_CITY} AND salary > 42500",
    "How many are there?": f"SELECT COUNT(*) {IN_CITY} AND salary > 42500",
    "What is their highest stipend?": f"SELECT MAX(salary) {IN_CITY}",
    "What is the total salary of all employees in {city}?": f"SELECT SUM(salary) {IN_CITY}",
}
READS = {"page": "/", "list": "/api/v1/conversations"}
SECONDS_BETWEEN_READS = 0.1


def make_database(path: Path) -> None:
    rows = [
        (f"Person {100 * place + number}", city, 40_000 + 1000 * number + place)
        for place, city in enumerate(CITIES)
        for number in range(5 + place)
    ]
    with closing(sqlite3.connect(path)) as database, database:
        database.execute(
            "CREATE TABLE employees (id INTEGER PRIMARY KEY, name TEXT, city TEXT, salary INTEGER)"
        )
        database.executemany("INSERT INTO employees (name, city, salary) VALUES (?, ?, ?)", rows)


@contextmanager
def server(database: Path, options: list[str]):
    """Under a token of its own, so that its conversations stay apart from the user's."""
    token = os.urandom(16).hex()
    command = [sys.executable, "-m", "rosesql", "serve", "--db", str(database), "--port", "0"]
    environment = os.environ | {"ROSESQL_TOKENS": token}
    with subprocess.Popen(
        [*command, *options], stdout=subprocess.PIPE, text=True, env=environment
    ) as process:
        try:
            if not (address := re.search(r"http://\S+", process.stdout.readline())):
                sys.exit("The server did not start.")
            headers = {"Authorization": f"Bearer {token}"}
            with httpx.Client(
                base_url=address[0], headers=headers, timeout=3600, trust_env=False
            ) as client:
                yield client
        finally:
            process.terminate()


def ask(client: httpx.Client, conversation: str, text: str) -> dict:
    """As the page does. A turn that did not arrive is given as an error."""
    try:
        events = client.post(
            f"{conversation}/turns",
            json={"type": "ask", "text": text},
            headers={"Accept": "text/event-stream"},
        ).text
    except httpx.HTTPError as error:
        events = repr(error)
    turn = re.search(r"^event: turn\ndata: (.*)", events, re.M)
    return json.loads(turn[1]) if turn else {"kind": "error", "message": events}


def talk(client: httpx.Client, path: Path, city: str) -> list[tuple[str, float]]:
    """For each turn: its verdict and its seconds."""
    started = client.post("/api/v1/conversations", json={}).raise_for_status().json()
    conversation, taken = f"/api/v1/conversations/{started['id']}", []
    for question in DIALOGUE:
        began = time.perf_counter()
        turn = ask(client, conversation, question.format(city=city))
        taken.append((question, turn, time.perf_counter() - began))
    saved = client.get(conversation).raise_for_status().json()["turns"]
    client.delete(conversation)
    results = []
    with closing(sqlite3.connect(path)) as database:
        for number, (question, turn, seconds) in enumerate(taken):
            expected = database.execute(DIALOGUE[question], {"city": city}).fetchall()
            if turn not in saved:
                verdict = "lost"
            elif (turn["number"], turn["said"]) != (number, question.format(city=city)) or any(
                other in (turn["sql"] or "") for other in CITIES if other != city
            ):
                verdict = "mixed up"
            else:
                is_right = sorted(map(tuple, turn["rows"])) == sorted(expected)
                verdict = "right" if is_right else "misread"
            if verdict != "right":
                sys.stderr.write(f"{city}, {question!r}, {verdict}: {turn['message']}\n")
            results.append((verdict, seconds))
    return results


def watch(client: httpx.Client, done: threading.Event) -> dict[str, list[float]]:
    seconds = defaultdict(list)
    while not done.is_set():
        for name, path in READS.items():
            began = time.perf_counter()
            client.get(path).raise_for_status()
            seconds[name].append(time.perf_counter() - began)
        done.wait(SECONDS_BETWEEN_READS)
    return seconds


def spread(seconds: list[float]) -> str:
    ordered = sorted(1000 * each for each in seconds)
    return (
        f"{len(ordered)}, median {median(ordered):,.0f} ms, "
        f"95th percentile {ordered[len(ordered) * 95 // 100]:,.0f} ms, most {ordered[-1]:,.0f} ms"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--model")
    parser.add_argument("--model-name")
    given = vars(parser.parse_args())
    options = [f"--{name.replace('_', '-')}={value}" for name, value in given.items() if value]
    with TemporaryDirectory() as folder:
        make_database(path := Path(folder) / "staff.sqlite")
        with server(path, options) as client, ThreadPoolExecutor(len(CITIES) + 1) as pool:
            client.get("/").raise_for_status()
            done, began = threading.Event(), time.perf_counter()
            watching = pool.submit(watch, client, done)
            try:
                talks = pool.map(lambda city: talk(client, path, city), CITIES)
                turns = [turn for each in talks for turn in each]
            finally:
                done.set()
            elapsed, reads = time.perf_counter() - began, watching.result()
    verdicts = Counter(verdict for verdict, _ in turns)
    print(f"{len(CITIES)} clients, {len(turns)} turns in {elapsed:.0f} s")
    print(", ".join(f"{verdicts[v]} {v}" for v in ("right", "misread", "lost", "mixed up")))
    print("turns:", spread([seconds for _, seconds in turns]))
    for name, seconds in reads.items():
        print(f"{name} requests meanwhile:", spread(seconds))
    sys.exit(1 if verdicts["lost"] or verdicts["mixed up"] else 0)


if __name__ == "__main__":
    main()
