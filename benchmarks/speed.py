"""rosesql beside the plain prompt, in one run, on one model, with no cache of completions.

    python benchmarks/speed.py FILE DATABASES [--model M] [--sample N] [--peers FOLDER]

The methods take turns, a database at a time, so that a slow spell of the machine falls on all of
them. Each reads each schema once. rosesql has its prompt's fixed prefix loaded, as after a start.
It plays twice: with no pause between turns, and reading ahead while each question is typed.
It then plays 40 turns on the demo, to see whether late ones cost more.
With --peers, Vanna is installed under FOLDER, and plays the first dialogues
too. Run it on a quiet Linux machine.
"""

import argparse
import os
import random
import resource
import secrets
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from itertools import accumulate, cycle, groupby, islice
from pathlib import Path
from statistics import mean, median, quantiles
from typing import Any

import gguf
import peers
import xllamacpp

from rosesql import connect
from rosesql.evaluation.dataset import Dialogue, read_dialogues
from rosesql.evaluation.methods import Full, Plain
from rosesql.evaluation.runner import Ask, Method, Said
from rosesql.evaluation.verdict import is_correct
from rosesql.models import embedded, find_file
from rosesql.models.base import Request
from rosesql.models.reading_ahead import reading_ahead
from rosesql.reading import prompt
from rosesql.sources import open_source
from rosesql.turns.settings import Settings

THINKING_SECONDS = 3
# 60 words a minute.
SECONDS_A_KEY = 0.2
PEER_TURNS = 6
PEER_CONTEXT_TOKENS = 8192
MB = 2**20
OPENING = "How many customers are in Japan?"
FOLLOW_UPS = ("And in France?", "What are their names?", "And in Germany?", "How many are there?")


@dataclass(frozen=True)
class Played:
    correct: bool
    seconds: float
    sql: str | None
    spent: Counter[str]
    """The model's seconds, and the tokens that it read and wrote."""


class Timed(embedded.Embedded):
    def __init__(self, path: Path, name: str) -> None:
        super().__init__(path, name)
        self.spent, post = Counter[str](), self._endpoint.post

        def counted(path: str, body: dict[str, Any]) -> dict[str, Any]:
            reply = post(path, body)
            if path == "/completion":
                timings = reply["timings"]
                # The first token comes with the prompt.
                self.spent.update(read=timings["prompt_n"], written=timings["predicted_n"] - 1)
                self.spent.update(reading=timings["prompt_ms"], writing=timings["predicted_ms"])
            return reply

        self._endpoint.post = counted
        self.has_read = threading.Event()

    def complete(self, request: Request) -> str:
        began = time.perf_counter()
        try:
            return super().complete(request)
        finally:
            self.spent.update(seconds=time.perf_counter() - began)

    def read(self, opening: Request) -> None:
        super().read(opening)
        self.has_read.set()

    def start_afresh(self) -> None:
        """Holding the fixed prefix, and no schema."""
        self.read(
            Request(prompt.messages_of([], (), ""), fixed_messages=len(prompt.fixed_prefix()))
        )
        self.has_read.clear()


class InAChat:
    """As in the terminal. A pause ends once all is read, which only shortens the run."""

    def __init__(self, model: Timed) -> None:
        self._model = model

    @contextmanager
    def __call__(self, database: Path) -> Iterator[Callable[[], Ask]]:
        with connect(database, reading_ahead(self._model)) as opened:

            def start() -> Ask:
                self._chat = chat = opened.conversation(clarify=False)
                return lambda text: Said((reply := chat.ask(text)).kind, reply.sql)

            yield start
            self._model.has_read.wait(THINKING_SECONDS)

    def type(self, question: str) -> None:
        self._model.has_read.wait(THINKING_SECONDS)
        typed, *words = question.split(" ")
        for word in words:
            self._model.has_read.clear()
            self._chat.expect(typed)
            self._model.has_read.wait((len(word) + 1) * SECONDS_A_KEY)
            typed += f" {word}"
        self._model.has_read.clear()


def draw(file: Path, databases: Path, sample: int) -> list[list[Dialogue]]:
    """The dialogues of each database."""
    drawn = random.Random(1).sample(read_dialogues(file, databases, None, 1), sample)
    order = [each.database for each in drawn]
    drawn.sort(key=lambda each: order.index(each.database))
    return [list(own) for _, own in groupby(drawn, lambda each: each.database)]


def play(method: Method, dialogues: list[Dialogue], model: Timed) -> Iterator[Played]:
    """The dialogues are over one database."""
    database = dialogues[0].database
    print(f"{database.stem:40}", end="\r", file=sys.stderr, flush=True)
    if isinstance(method, Full | InAChat):
        model.start_afresh()
    with method(database) as start, closing(open_source(database, 60)) as judge:
        for dialogue in dialogues:
            ask = start()
            for turn in dialogue.turns:
                if isinstance(method, InAChat):
                    method.type(turn.utterance)
                model.spent, began = Counter(), time.perf_counter()
                kind, sql, _ = ask(turn.utterance)
                seconds, spent = time.perf_counter() - began, model.spent.copy()
                yield Played(is_correct(judge, turn, kind, sql), seconds, sql, spent)


def total(played: list[Played]) -> float:
    return sum(turn.seconds for turn in played)


def right(played: list[Played]) -> str:
    return f"{sum(turn.correct for turn in played)} of {len(played)} right"


def report(name: str, played: list[Played]) -> None:
    seconds = [turn.seconds for turn in played]
    slow = quantiles(seconds, n=20, method="inclusive")[-1]
    times = f"total {sum(seconds):.1f} s, median {median(seconds):.3f} s, p95 {slow:.2f} s"
    print(f"{name}: {right(played)}; {times}", flush=True)
    spent = sum((turn.spent for turn in played), Counter[str]())
    for tokens, time_taken in (("read", "reading"), ("written", "writing")) if spent else ():
        each = spent[time_taken] / spent[tokens]
        print(f"  {spent[tokens] / len(played):.1f} tokens {tokens} a turn, at {each:.0f} ms each")


def compare(full: list[Played], ahead: list[Played], plain: list[Played]) -> None:
    print(f"full / plain: {total(full) / total(plain):.3f}")
    same = sum(one.sql == other.sql for one, other in zip(full, ahead, strict=True))
    print(f"reading ahead / plain: {total(ahead) / total(plain):.3f}; {same} queries as in full")
    own = [1000 * (turn.seconds - turn.spent["seconds"]) for turn in full]
    print(f"own code and queries: median {median(own):.0f} ms, mean {mean(own):.0f} ms")


def play_long(model: Timed) -> None:
    """Turns 4 and 40 ask the same."""
    with connect(None, model) as demo:
        chat = demo.conversation(clarify=False)
        for number, question in enumerate([OPENING, *islice(cycle(FOLLOW_UPS), 39)], 1):
            model.spent = spent = Counter()
            reply = chat.ask(question)
            if number in (4, 5, 6, 7, 37, 38, 39, 40):
                tokens = f"{spent['read']} tokens read, {spent['written']} written"
                print(f"turn {number}: {reply.kind} in {reply.seconds:.2f} s, {tokens}", flush=True)


def context_bytes(path: Path) -> int:
    """Keys and values of two bytes each, for every layer and token."""
    fields = gguf.GGUFReader(path).fields
    family = fields["general.architecture"].contents()

    def number(name: str, default: int = 0) -> int:
        return fields[key].contents() if (key := f"{family}.{name}") in fields else default

    usual = number("embedding_length") // number("attention.head_count")
    width = number("attention.head_count_kv") * number("attention.key_length", usual)
    return 2 * 2 * width * number("block_count") * embedded.CONTEXT_TOKENS


def runtime_for_peers(path: Path, key: str) -> xllamacpp.Server:
    """Vanna's prompts are long and take turns, so it gets llama-server's own batches and cache."""
    params, usual = embedded.runtime_params(path, None, key, 1, None), xllamacpp.CommonParams()
    params.n_batch, params.n_ubatch = usual.n_batch, usual.n_ubatch
    params.cache_ram_mib, params.n_ctx = usual.cache_ram_mib, PEER_CONTEXT_TOKENS
    return xllamacpp.Server(params)


def seconds_for_help() -> float:
    began = time.perf_counter()
    subprocess.run([sys.executable, "-m", "rosesql", "--help"], check=True, capture_output=True)
    return time.perf_counter() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("databases", type=Path)
    parser.add_argument("--model", default="")
    parser.add_argument("--sample", type=int, default=100)
    parser.add_argument("--peers", type=Path)
    options = parser.parse_args()
    drawn = draw(options.file, options.databases, options.sample)
    path, name = find_file(options.model)
    print(f"rosesql --help: median {median(seconds_for_help() for _ in range(9)):.2f} s")
    with closing(Timed(path, name)) as model:
        methods = {
            "full": Full(model, Settings(), clarify=False),
            "reading ahead": InAChat(model),
            "plain": Plain(model),
        }
        played: dict[str, list[Played]] = {label: [] for label in methods}
        for dialogues in drawn:
            for label, method in methods.items():
                played[label] += play(method, dialogues, model)
        for label, turns in played.items():
            report(label, turns)
        compare(*played.values())
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
        play_long(model)
    weights, context = path.stat().st_size, context_bytes(path)
    rest = (
        f"model {weights // MB}, context {context // MB}, rest {(peak - weights - context) // MB}"
    )
    print(f"peak memory: {peak // MB} MB ({rest})")
    if options.peers:
        counts = accumulate(len(each.turns) for each in drawn[0])
        few = drawn[0][: 1 + sum(count < PEER_TURNS for count in counts)]
        for label, turns in played.items():
            report(f"few, {label}", turns[: sum(len(each.turns) for each in few)])
        key = secrets.token_urlsafe()
        runtime = runtime_for_peers(path, key)
        vanna = peers.vanna(runtime.listening_address, key, options.peers)
        report("few, Vanna", list(play(vanna, few, model)))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["ROSESQL_HOME"]:
        main()
