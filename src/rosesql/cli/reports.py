"""`rosesql report`: saved reports."""

import json
from dataclasses import replace
from typing import Annotated

from typer import Argument, Option, Typer

from rosesql.cli import options
from rosesql.cli.option_groups import Destination, Target, with_groups
from rosesql.cli.session import open_output
from rosesql.cli.streams import decoded
from rosesql.errors import InputError
from rosesql.reply import Reply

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
    from rosesql.reports.shelf import locate, read

    with open_output(as_json) as output:
        destination.check()
        values, saved = _values(settings or []), read(locate(name))
        if not (target.db or saved.database):
            raise InputError("This report names no database. Pass one with --db.")
        opened_with = saved.settings_for(target.db)
        target = replace(target, db=target.db or saved.database).completed(opened_with)
        glossary = glossary or opened_with.get("glossary")
        with target.connect(glossary=glossary, max_rows=max_rows) as database:
            reply = database.run_report(name, today, **values)
            output.reply(reply)
            destination.write(reply, output)


@report_app.command()
def delete(name: Name, as_json: options.Json = False) -> None:
    """Delete a report."""
    from rosesql.reports import shelf

    with open_output(as_json) as output:
        shelf.delete(path := shelf.locate(name))
        output.reply(Reply("chat", f"Deleted {path}."))


def _values(settings: list[str]) -> dict[str, list[str]]:
    values: dict[str, list[str]] = {}
    for setting in settings:
        name, equals, value = (part.strip() for part in decoded(setting).partition("="))
        if not equals or name == "today":
            raise InputError("Write --set NAME=VALUE, with a name from: rosesql report show")
        values.setdefault(name, []).append(value)
    return values
