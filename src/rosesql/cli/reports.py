"""`rosesql report`: saved reports."""

import json
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from rosesql.cli import options
from rosesql.cli.option_groups import Destination, Target, exported, with_groups
from rosesql.cli.output import Output
from rosesql.cli.session import open_output
from rosesql.cli.streams import decoded
from rosesql.errors import InputError
from rosesql.reply import Reply

if TYPE_CHECKING:
    from rosesql.database import Database

report_app = Typer(rich_markup_mode=None, help="List, run or delete reports. Loads no model.")

Name = Annotated[str, Argument(metavar="NAME", help="A report's name, or a path ending in .toml.")]
Settings = Annotated[
    list[str] | None,
    Option("--set", metavar="NAME=VALUE", help="Change a parameter. Repeat a name for a list."),
]


@report_app.command("list")
def list_reports(as_json: options.Json = False) -> None:
    """List the reports that were saved by name."""
    from rosesql.reports.shelf import listing

    with open_output(as_json) as output:
        found = listing()
        rows = [[each["name"], each.get("error") or each["reading"]] for each in found]
        message = "" if rows else "There are no reports. Save one with: ask --save-report NAME"
        table = Reply("chat", message, columns=["name", "reading"], rows=rows)
        output.report({"kind": "answer", "reports": found}, [table])


@report_app.command()
def show(name: Name, as_json: options.Json = False) -> None:
    """Show a report's reading and its parameters."""
    from rosesql.reports.shelf import locate, summary

    with open_output(as_json) as output:
        path = locate(name)
        found = summary(path)
        rows = [[key, json.dumps(v, ensure_ascii=False)] for key, v in found["parameters"].items()]
        sections = [
            Reply("chat", found["reading"], columns=["parameter", "value"], rows=rows),
            Reply("chat", f"In {path}, for {found['database'] or 'data frames'}."),
        ]
        output.report({"kind": "answer", **found, "path": str(path)}, sections)


@report_app.command()
@with_groups
def run(
    name: Name,
    target: Target,
    destination: Destination,
    settings: Settings = None,
    today: options.Today = None,
    glossary: options.Glossary = None,
    as_json: options.Json = False,
    max_rows: options.MaxRows = options.MAX_ROWS,
) -> None:
    """Run a report again. Without --db, on the data that it was saved from."""
    from rosesql.reports.shelf import locate

    with open_output(as_json) as output, ExitStack() as stack:
        destination.check()
        values, path = _values(settings or []), locate(name)
        database = _opener(stack, target, glossary, max_rows)(path)
        _show(reply := database.run_report(path, today, **values), output)
        destination.write(reply, output)


@report_app.command("review")
@with_groups
def run_review(
    names: Annotated[list[str], Argument(metavar="NAME...", help="Reports, by name or path.")],
    target: Target,
    destination: Destination,
    settings: Settings = None,
    today: options.Today = None,
    glossary: options.Glossary = None,
    as_json: options.Json = False,
    max_rows: options.MaxRows = options.MAX_ROWS,
) -> None:
    """Run several reports as one review. --export writes one workbook, with a sheet for each."""
    from rosesql.export import check_workbook, export_together
    from rosesql.reports.review import review
    from rosesql.reports.shelf import locate

    with open_output(as_json) as output, ExitStack() as stack:
        if workbook := destination.export and destination.export.expanduser():
            check_workbook(workbook, destination.overwrite)
        values, opened = _values(settings or []), _opener(stack, target, glossary, max_rows)
        paths = [locate(name) for name in names]
        replies = review(paths, values, lambda p, own: opened(p).run_report(p, today, **own))
        for name, reply in replies.items():
            output.question(name)
            _show(reply, output)
            output.gap()
        if workbook:
            rows = export_together(replies, workbook, destination.overwrite)
            output.note(exported(rows, workbook))


@report_app.command()
def delete(name: Name, as_json: options.Json = False) -> None:
    """Delete a report."""
    from rosesql.reports import shelf

    with open_output(as_json) as output:
        shelf.delete(path := shelf.locate(name))
        output.reply(Reply("chat", f"Deleted {path}."))


def _opener(
    stack: ExitStack, target: Target, glossary: str | Path | None, max_rows: int
) -> Callable[[Path], "Database"]:
    """Gives each report its database. Reports on the same data share one."""
    from rosesql.reports.shelf import read

    @cache
    def connected(own: Target, glossary: str | Path | None) -> "Database":
        return stack.enter_context(own.connect(glossary=glossary, max_rows=max_rows))

    def opened(path: Path) -> "Database":
        if not ((saved := read(path)).database or target.db):
            raise InputError("This report names no database. Pass one with --db.")
        opened_with = saved.settings_for(target.db)
        own = replace(target, db=target.db or saved.database).completed(opened_with)
        return connected(own, glossary or opened_with.get("glossary"))

    return opened


def _show(reply: Reply, output: Output) -> None:
    from rosesql.export import origin_of

    output.reply(reply)
    if reply.kind == "answer":
        output.note(f"From {origin_of(reply).source.name}.")


def _values(settings: list[str]) -> dict[str, list[str]]:
    values: dict[str, list[str]] = {}
    for setting in settings:
        name, equals, value = (part.strip() for part in decoded(setting).partition("="))
        if not equals or name == "today":
            raise InputError("Write --set NAME=VALUE, with a name from: rosesql report show")
        values.setdefault(name, []).append(value)
    return values
