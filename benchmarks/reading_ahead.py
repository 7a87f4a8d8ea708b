"""What reading ahead saves on the turns that need the model, and what it costs the others.

    python benchmarks/reading_ahead.py FILE DATABASES [--model M] [--model-name NAME] [--turns N]

Dialogues are played until N turns have needed the model. They are then played again with reading
ahead: once with time to type before each of those turns, and once with none. Each pass starts with
an empty home folder. Run it on a quiet machine.
"""

import argparse
import os
import random
import tempfile
import time
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from rosesql import connect
from rosesql.evaluation.dataset import Dialogue, read_dialogues
from rosesql.models import find_file
from rosesql.models.base import Model, Request
from rosesql.models.embedded import Embedded
from rosesql.models.reading_ahead import reading_ahead

TYPING_SECONDS = 8


@dataclass(frozen=True)
class Played:
    question: str
    sql: str | None
    seconds: float


class Counting(Embedded):
    requests = 0

    def complete(self, request: Request) -> str:
        self.requests += 1
        return super().complete(request)


@contextmanager
def new_home() -> Iterator[None]:
    with tempfile.TemporaryDirectory() as os.environ["ROSESQL_HOME"]:
        yield


def play(model: Model, dialogue: Dialogue, typed: Collection[str] = ()) -> Iterator[Played]:
    with connect(dialogue.database, model) as database:
        chat = database.conversation(clarify=False)
        for turn in dialogue.turns:
            time.sleep(TYPING_SECONDS if turn.utterance in typed else 0)
            reply = chat.ask(turn.utterance)
            yield Played(turn.utterance, reply.sql, reply.seconds)


def report(label: str, played: list[Played], asked: Collection[str], first: list[Played]) -> None:
    slow = [turn.seconds for turn in played if turn.question in asked]
    quick = [turn.seconds for turn in played if turn.question not in asked]
    same = sum(one.sql == other.sql for one, other in zip(played, first, strict=True))
    print(
        f"{label}: {len(slow)} turns with the model, total {sum(slow):.1f} s, "
        f"median {median(slow):.2f} s, longest {max(slow):.1f} s; {len(quick)} without, "
        f"median {1000 * median(quick):.0f} ms; {same} of {len(played)} queries the same",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("databases", type=Path)
    parser.add_argument("--model", default="")
    parser.add_argument("--model-name")
    parser.add_argument("--turns", type=int, default=15)
    options = parser.parse_args()
    path, own_name = find_file(options.model)
    name = options.model_name or own_name
    every = read_dialogues(options.file, options.databases, None, 1)
    kept, first, asked = list[Dialogue](), list[Played](), set[str]()
    with new_home(), closing(Counting(path, name)) as counting:
        for dialogue in random.Random(1).sample(every, len(every)):
            played, known = [], len(asked)
            for turn in play(counting, dialogue):
                played.append(turn)
                if counting.requests:
                    asked.add(turn.question)
                counting.requests = 0
            if len(asked) > known:
                kept.append(dialogue)
                first += played
            if len(asked) >= options.turns:
                break
    report("not reading ahead", first, asked, first)
    for label, typed in ((f"{TYPING_SECONDS} s to type", asked), ("no time to type", ())):
        with new_home(), closing(reading_ahead(Embedded(path, name))) as model:
            played = [turn for dialogue in kept for turn in play(model, dialogue, typed)]
        report(label, played, asked, first)


if __name__ == "__main__":
    main()
