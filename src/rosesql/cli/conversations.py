"""`rosesql conversations`: saved conversations. Neither a database nor a model is opened."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict, fields
from datetime import datetime
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Typer

from rosesql.cli import options
from rosesql.cli.output import Output
from rosesql.cli.session import open_output
from rosesql.cli.streams import decoded
from rosesql.reply import Option, Reply

if TYPE_CHECKING:
    from rosesql.saved.store import Head, Store

conversations_app = Typer(
    rich_markup_mode=None, help="List, show, rename or delete conversations. Loads no model."
)

Id = Annotated[str, Argument(metavar="ID", help="As `rosesql conversations list` gives it.")]


@conversations_app.command("list")
def list_conversations(as_json: options.Json = False) -> None:
    """List the saved conversations, the latest first."""
    with _opened(as_json) as (store, output):
        found = list(map(_summary, store.heads()))
        columns = ["id", "title", "turns", "updated", "database"]
        shown = [each | {"updated": _local(each["updated"])} for each in found]
        rows = [[each[name] for name in columns] for each in shown]
        message = "" if rows else "There are no saved conversations. Start one with: rosesql chat"
        table = Reply("chat", message, columns=columns, rows=rows)
        output.report({"kind": "answer", "conversations": found}, [table])


@conversations_app.command()
def show(id: Id, as_json: options.Json = False) -> None:
    """Show a conversation as it was saved."""
    from rosesql.deciding.fit import misfits
    from rosesql.saved.redact import redacted, under_todays_glossary
    from rosesql.saved.turns import transcript

    with _opened(as_json) as (store, output):
        head, records = store.head(id), store.records(id)
        last_seen = store.outline(head.location)
        outline = under_todays_glossary(last_seen, head.location) if last_seen else None
        unfit = misfits((record.uses for record in records), outline) if outline else []
        shown = (redacted(record, outline) if outline else record for record in records)
        turns = [transcript(number, record) for number, record in enumerate(shown)]
        if as_json:
            data = {"kind": "answer", **_summary(head), "turns": turns, "misfits": unfit}
            output.report(data, [])
            return
        for line in (f"{head.summary.title} ({head.location})", *unfit):
            output.note(line)
        for turn in turns:
            output.gap()
            if turn["parent"] not in (None, turn["number"] - 1):
                output.note(f"Going on from turn {turn['parent'] + 1}:")
            output.question(turn["said"])
            output.reply(reply_of(turn))


@conversations_app.command()
def rename(
    id: Id, title: Annotated[str, Argument(metavar="TITLE")], as_json: options.Json = False
) -> None:
    """Give a conversation another title."""
    with _opened(as_json) as (store, output):
        store.rename(id, decoded(title))
        output.reply(Reply("chat", f'It is now called "{store.head(id).summary.title}".'))


@conversations_app.command()
def delete(id: Id, as_json: options.Json = False) -> None:
    """Delete a conversation."""
    with _opened(as_json) as (store, output):
        title = store.head(id).summary.title
        store.delete(id)
        output.reply(Reply("chat", f'Deleted "{title}".'))


def reply_of(turn: dict[str, Any]) -> Reply:
    """A turn that failed long ago is no failure of this command."""
    own = {field.name: turn[field.name] for field in fields(Reply)}
    own["options"] = [Option(**option) for option in turn["options"]]
    own["kind"] = "refused" if turn["kind"] == "error" else turn["kind"]
    return Reply(**own)


@contextmanager
def _opened(as_json: bool) -> Iterator[tuple["Store", Output]]:
    from rosesql.saved.store import Store

    with open_output(as_json) as output, closing(Store()) as store:
        yield store, output


def _summary(head: "Head") -> dict[str, Any]:
    return asdict(head.summary) | {"database": head.location}


def _local(time: str) -> str:
    return f"{datetime.fromisoformat(time).astimezone():%Y-%m-%d %H:%M}"
