"""What other settings of the built-in runtime would gain, on the requests that rosesql makes.

    python benchmarks/runtime_settings.py FILE DATABASES [--model M] [--requests N] [--beside M]

Dialogues are played until the model has been asked N times. Those requests are then sent again,
in order, to a new runtime under each setting, and to each model file or server that --beside
names. Run it on a quiet machine.
"""

import argparse
import os
import random
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any
from unittest.mock import patch

import xllamacpp

from rosesql.evaluation.dataset import read_dialogues
from rosesql.evaluation.methods import Full
from rosesql.models import embedded, find_file, load_model
from rosesql.models.base import Model, Request
from rosesql.turns.settings import Settings


def larger_batches(params: Any) -> None:
    params.n_batch = params.n_ubatch = 512


def drafts(params: Any) -> None:
    """The earlier query is in the prompt, so three tokens that recur predict the next eight."""
    kinds = xllamacpp.common_speculative_type
    params.speculative.types = [kinds.COMMON_SPECULATIVE_TYPE_NGRAM_SIMPLE]
    params.speculative.ngram_simple.size_n = 3
    params.speculative.ngram_simple.size_m = 8


def one_thread(params: Any) -> None:
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = 1


def twice_the_threads(params: Any) -> None:
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = 2 * (os.cpu_count() or 1)


CHANGES = (larger_batches, drafts, one_thread, twice_the_threads)


class Recording:
    def __init__(self, model: Model) -> None:
        self.name, self.takes_grammar, self.close = model.name, model.takes_grammar, model.close
        self._model, self.replies, self.seconds = model, list[tuple[Request, str]](), 0.0

    def complete(self, request: Request) -> str:
        began = time.perf_counter()
        self.replies.append((request, reply := self._model.complete(request)))
        self.seconds += time.perf_counter() - began
        return reply


def record(model: Recording, file: Path, databases: Path, wanted: int) -> None:
    dialogues = read_dialogues(file, databases, None, 1)
    for dialogue in random.Random(1).sample(dialogues, len(dialogues)):
        with Full(model, Settings(), clarify=False)(dialogue.database) as start:
            ask = start()
            for turn in dialogue.turns:
                ask(turn.utterance)
        if len(model.replies) >= wanted:
            return


def replay(label: str, model: Model, replies: list[tuple[Request, str]]) -> None:
    with closing(model):
        began = time.perf_counter()
        same = sum(model.complete(request) == reply for request, reply in replies)
        seconds = time.perf_counter() - began
    print(f"{label}: {seconds:.1f} s; {same} of {len(replies)} replies the same", flush=True)


def changed(path: Path, name: str, change: Callable[[Any], None]) -> Model:
    usual = embedded.runtime_params

    def params(*arguments: Any) -> Any:
        change(chosen := usual(*arguments))
        return chosen

    with patch.object(embedded, "runtime_params", params):
        return embedded.Embedded(path, name)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("databases", type=Path)
    parser.add_argument("--model", default="")
    parser.add_argument("--requests", type=int, default=20)
    parser.add_argument("--beside", action="append", default=[])
    options = parser.parse_args()
    path, name = find_file(options.model)
    with closing(Recording(embedded.Embedded(path, name))) as first:
        record(first, options.file, options.databases, options.requests)
    print(f"{len(first.replies)} requests")
    print(f"as it is, first start: {first.seconds:.1f} s", flush=True)
    replay("as it is, a later start", embedded.Embedded(path, name), first.replies)
    for change in CHANGES:
        label = change.__name__.replace("_", " ")
        replay(f"{label}, a later start", changed(path, name, change), first.replies)
    for other in options.beside:
        replay(f"{other}, first start", load_model(other, name), first.replies)


if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as os.environ["ROSESQL_HOME"],
        # So that the first start finds no prefix on disk.
        patch.object(embedded, "shared_folder", lambda: Path(os.environ["ROSESQL_HOME"])),
    ):
        main()
