"""What reading ahead saves, with time to type before each turn and with none.

    python benchmarks/reading_ahead.py FILE DATABASES [--model M] [--model-name NAME] [--sample N]

The same dialogues are played without reading ahead, and then twice with it. The prompt's fixed
prefix is on disk before the first pass. Run it on a quiet machine.
"""

import argparse
import os
import random
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from statistics import median

from rosesql import Reply, connect
from rosesql.evaluation.dataset import Dialogue, read_dialogues
from rosesql.models import find_file
from rosesql.models.base import Model
from rosesql.models.embedded import Embedded
from rosesql.models.reading_ahead import reading_ahead

TYPING_SECONDS = 8


def play(model: Model, dialogues: list[Dialogue], typing_seconds: float) -> Iterator[Reply]:
    with tempfile.TemporaryDirectory() as os.environ["ROSESQL_HOME"], closing(model):
        for dialogue in dialogues:
            with connect(dialogue.database, model) as database:
                chat = database.conversation(clarify=False)
                for turn in dialogue.turns:
                    time.sleep(typing_seconds)
                    yield chat.ask(turn.utterance)


def report(label: str, played: list[Reply], first: list[Reply]) -> None:
    seconds = [reply.seconds for reply in played]
    same = sum(one.sql == other.sql for one, other in zip(played, first, strict=True))
    print(
        f"{label}: total {sum(seconds):.1f} s, median {median(seconds):.2f} s, "
        f"longest {max(seconds):.1f} s; {same} of {len(played)} queries the same",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("databases", type=Path)
    parser.add_argument("--model", default="")
    parser.add_argument("--model-name")
    parser.add_argument("--sample", type=int, default=5)
    options = parser.parse_args()
    path, own_name = find_file(options.model)
    name = options.model_name or own_name
    every = read_dialogues(options.file, options.databases, None, 1)
    dialogues = random.Random(1).sample(every, min(options.sample, len(every)))
    with closing(Embedded(path, name)) as model, connect(None, model) as demo:
        demo.conversation().ask("How many customers are there?")
    first = list(play(Embedded(path, name), dialogues, 0))
    report("not reading ahead", first, first)
    for seconds in (TYPING_SECONDS, 0):
        played = list(play(reading_ahead(Embedded(path, name)), dialogues, seconds))
        report(f"{seconds} s to type", played, first)


if __name__ == "__main__":
    main()
