"""What other settings of the built-in runtime would gain, and whether they change the answers.

    python benchmarks/runtime_settings.py FILE DATABASES [--model M] [--sample N] [--beside GGUF]

The same dialogues are played in a new runtime under each setting, and with each file that
--beside names. The prompt's fixed prefix is read before the clock starts.
Run it on a quiet machine.
"""

import argparse
import os
import tempfile
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any
from unittest.mock import patch

import xllamacpp
from speed import Played, Timed, draw, play, report

from rosesql.evaluation.dataset import Dialogue
from rosesql.evaluation.methods import Full
from rosesql.models import embedded, find_file
from rosesql.turns.settings import Settings


def as_it_is(_params: Any) -> None:
    pass


def larger_batches(params: Any) -> None:
    params.n_batch = params.n_ubatch = 512


def drafts(params: Any) -> None:
    """The earlier query is in the prompt, so three tokens that recur predict the next three."""
    kinds = xllamacpp.common_speculative_type
    params.speculative.types = [kinds.COMMON_SPECULATIVE_TYPE_NGRAM_SIMPLE]
    params.speculative.ngram_simple.size_n = params.speculative.ngram_simple.size_m = 3


def one_thread(params: Any) -> None:
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = 1


def keys_in_8_bits(params: Any) -> None:
    params.cache_type_k = xllamacpp.ggml_type.GGML_TYPE_Q8_0


# The last cannot use the prefix that the others keep.
CHANGES = (larger_batches, drafts, one_thread, keys_in_8_bits)


def played(
    path: Path, name: str, change: Callable[[Any], None], drawn: list[list[Dialogue]]
) -> list[Played]:
    usual = embedded.runtime_params

    def params(*arguments: Any) -> Any:
        change(chosen := usual(*arguments))
        return chosen

    with patch.object(embedded, "runtime_params", params), closing(Timed(path, name)) as model:
        full = Full(model, Settings(), clarify=False)
        return [turn for dialogues in drawn for turn in play(full, dialogues, model)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("databases", type=Path)
    parser.add_argument("--model", default="")
    parser.add_argument("--sample", type=int, default=5)
    parser.add_argument("--beside", type=Path, action="append", default=[])
    options = parser.parse_args()
    path, name = find_file(options.model)
    dialogues = draw(options.file, options.databases, options.sample)
    report("as it is", first := played(path, name, as_it_is, dialogues))
    others = [(change.__name__.replace("_", " "), path, change) for change in CHANGES]
    for label, file, change in [*others, *((f.name, f, as_it_is) for f in options.beside)]:
        report(label, turns := played(file, name, change, dialogues))
        same = sum(one.sql == other.sql for one, other in zip(first, turns, strict=True))
        print(f"  {same} of {len(turns)} queries the same", flush=True)


if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as os.environ["ROSESQL_HOME"],
        # The user's own prefix would be replaced by one of another cache type.
        patch.object(embedded, "shared_folder", lambda: Path(os.environ["ROSESQL_HOME"])),
    ):
        main()
