"""The `eval` command."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from itertools import zip_longest
from pathlib import Path
from typing import Annotated, Literal, get_args

from typer import Argument, BadParameter, Exit, Option, echo

from rosesql.cli import options
from rosesql.cli.failures import failure
from rosesql.cli.output import JsonLines
from rosesql.cli.streams import printable
from rosesql.errors import RoseSQLError
from rosesql.turns.settings import Settings, Switch

_PARTS: tuple[Switch, ...] = get_args(Switch)
_MOST_JOBS = 64


def evaluate(
    file: Annotated[Path, Argument(metavar="FILE", help="A SParC, CoSQL or MMSQL file.")],
    databases: Annotated[Path, Option(metavar="DIR", help="The folder of <id>/<id>.sqlite.")],
    out: Annotated[
        Path, Option(metavar="FILE", help="Gets a JSON line a turn. A stopped run resumes from it.")
    ],
    method: Annotated[
        Literal["full", "plain", "both"], Option(help="rosesql, a plain prompt, or a comparison.")
    ] = "full",
    sample: Annotated[int | None, Option(min=1, metavar="N", help="Draw N dialogues.")] = None,
    seed: Annotated[int, Option(metavar="S", help="Fixes the sample and the intervals.")] = 0,
    models: Annotated[
        list[str] | None, Option("--model", metavar="MODEL", help="Repeat it to compare models.")
    ] = None,
    names: Annotated[
        list[str] | None,
        Option("--model-name", metavar="NAME", help="One a --model, or several of one server."),
    ] = None,
    without: Annotated[
        list[str] | None, Option(metavar="PART", help=f"Switch off: {', '.join(_PARTS)}.")
    ] = None,
    history: Annotated[
        Literal["own", "gold"],
        Option(help="Whether a turn follows own answers, or the right ones."),
    ] = "own",
    decoding: options.Decoding = "auto",
    effort: options.Effort = "normal",
    jobs: Annotated[
        int, Option(min=1, max=_MOST_JOBS, metavar="N", help="Work on N databases at once.")
    ] = 1,
    cache: Annotated[
        Path | None, Option(metavar="FILE", help="Keep the model's completions for later runs.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Measure accuracy on a multi-turn data set."""
    choices = _model_choices(models or [], names or [])
    settings = Settings(decoding, effort, _parts(without or []))
    if method == "plain" and settings != Settings():
        raise BadParameter("--without, --decoding and --effort only apply to --method full.")
    if history == "gold" and method != "full":
        raise BadParameter("--history gold only applies to --method full.")

    from rosesql.evaluation.benchmark import Benchmark
    from rosesql.evaluation.dataset import read_dialogues
    from rosesql.evaluation.report import lift_lines, summary_lines
    from rosesql.evaluation.summary import Lift

    methods = ["full", "plain"] if method == "both" else [method]
    try:
        dialogues = read_dialogues(file, databases, sample, seed)
        benchmark = Benchmark(
            dialogues, choices, methods, settings, out, seed, jobs, cache, history
        )
        for found in benchmark.run(_progress_bar):
            if isinstance(found, Lift):
                kind, lines = "lift", lift_lines(found)
            else:
                kind, lines = "summary", summary_lines(found)
            text = "\n".join(map(printable, [*lines, ""]))
            echo(json.dumps({"kind": kind, **asdict(found)}) if as_json else text)
    except RoseSQLError as error:
        if not as_json:
            raise
        JsonLines().fail(failure(error))
        raise Exit(1) from error


def _model_choices(models: list[str], names: list[str]) -> list[tuple[str | None, str | None]]:
    if len(models) <= 1 and names:
        return [(models[0] if models else None, name) for name in names]
    if names and len(names) != len(models):
        raise BadParameter("give one --model-name for each --model, or none.")
    return list(zip_longest(models, names)) or [(None, None)]


def _parts(names: list[str]) -> frozenset[Switch]:
    if set(names) - set(_PARTS):
        raise BadParameter(f"choose from {', '.join(_PARTS)}.", param_hint="--without")
    return frozenset(part for part in _PARTS if part in names)


@contextmanager
def _progress_bar(label: str, turns: int, finished: int) -> Iterator[Callable[[int], object]]:
    from tqdm import tqdm

    # A run takes hours and is often sent to a log, which gets the bar too, but seldom.
    interval = 0.1 if sys.stderr.isatty() else 60
    with tqdm(
        desc=label, total=turns, initial=finished, unit="turn", mininterval=interval, smoothing=0
    ) as bar:
        yield bar.update
