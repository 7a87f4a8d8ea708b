"""Several reports as one review, which is written to one workbook or not at all."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from rosesql.errors import InputError, RoseSQLError
from rosesql.reply import Reply
from rosesql.reports import shelf
from rosesql.reports.parameters import parameters_of

Run = Callable[[Path, dict[str, object]], Reply]


def review(paths: Sequence[Path], values: Mapping[str, object], run: Run) -> dict[str, Reply]:
    """Each answer by its report's name. A value goes to every report that has its parameter."""
    if not paths or len({path.stem.lower() for path in paths}) < len(paths):
        raise InputError("Name one report or more, each with a name of its own.")
    takes = {path: [p.name for p in parameters_of(shelf.read(path).query)] for path in paths}
    known = dict.fromkeys(name for names in takes.values() for name in names)
    if unknown := [name for name in values if name not in known]:
        advice = f"Choose from: {', '.join(known)}." if known else "They have none."
        raise InputError(f"None of the reports has a parameter {unknown[0]!r}. {advice}")
    replies, failures = {}, []
    for path, names in takes.items():
        try:
            reply = run(path, {name: v for name, v in values.items() if name in names})
        except RoseSQLError as error:
            reply = Reply("error", str(error))
        replies[path.stem] = reply
        failures += [f"{path.stem}: {reply.message}"] * (reply.kind != "answer")
    if failures:
        raise InputError(f"The review is not complete. {' '.join(failures)}")
    return replies
