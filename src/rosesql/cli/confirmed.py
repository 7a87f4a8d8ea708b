"""`rosesql confirmed` and `rosesql check`: what has been taught, and whether it still holds."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Typer

from rosesql.cli import options
from rosesql.cli.option_groups import Talk, Target, with_groups
from rosesql.cli.session import open_output
from rosesql.errors import InputError
from rosesql.reply import Reply

confirmed_app = Typer(rich_markup_mode=None, help="Manage confirmed answers. Loads no model.")


@confirmed_app.command("list")
@with_groups
def list_answers(
    target: Target, glossary: options.Glossary = None, as_json: options.Json = False
) -> None:
    """List the confirmed answers and the remembered choices, the latest first."""
    with open_output(as_json) as output, target.connect(glossary=glossary) as database:
        found = database.confirmed_answers()
        rows = [[e["id"], e["kind"], e["question"], e["fault"] or e["reading"]] for e in found]
        message = "" if rows else 'Nothing is confirmed. Say "confirm" after a right answer.'
        table = Reply("chat", message, columns=["id", "kind", "question", "answer"], rows=rows)
        output.report({"kind": "answer", "answers": found}, [table])


@confirmed_app.command()
@with_groups
def add(
    question: str,
    sql: str,
    target: Target,
    today: options.Today = None,
    glossary: options.Glossary = None,
    as_json: options.Json = False,
) -> None:
    """Run a query, and save it as the answer to a question."""
    with open_output(as_json) as output, target.connect(glossary=glossary) as database:
        conversation = database.conversation(today=today)
        reply = conversation.use_sql(sql)
        if reply.kind != "answer":
            raise InputError(reply.message)
        conversation.confirm(question)
        output.reply(reply)
        output.note(f'Saved as the answer to "{question}".')


@confirmed_app.command()
@with_groups
def withdraw(
    id: str, target: Target, glossary: options.Glossary = None, as_json: options.Json = False
) -> None:
    """Stop using one, also in conversations that are under way."""
    with open_output(as_json) as output, target.connect(glossary=glossary) as database:
        output.reply(Reply("chat", f'Withdrew the answer to "{database.withdraw_answer(id)}".'))


@confirmed_app.command()
@with_groups
def share(target: Target, glossary: options.Glossary = None, as_json: options.Json = False) -> None:
    """Move your confirmed answers to the team's file, beside the glossary."""
    with open_output(as_json) as output, target.connect(glossary=glossary) as database:
        path = database.share_answers()
        output.reply(Reply("chat", f"The team's answers are in {path}."))


@with_groups
def check(
    target: Target,
    talk: Talk,
    file: Annotated[
        Path | None, Argument(metavar="[FILE]", help="Questions with their SQL or rows, in TOML.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Replay the confirmed answers, or a file of questions. Exits 1 if one no longer holds."""
    from rosesql.saved.checking import check_confirmed, check_file

    with open_output(as_json) as output, talk.connect(target) as database:
        today = talk.today
        outcomes = [
            *(check_file(database, file, today) if file else check_confirmed(database, today))
        ]
        failed = [[each.question, each.fault] for each in outcomes if each.fault]
        output.failed = bool(failed)
        message = f"{len(outcomes) - len(failed)} of {len(outcomes)} answers hold."
        data = {"kind": "error" if failed else "answer", "message": message}
        table = Reply("chat", message, columns=["question", "fault"] * bool(failed), rows=failed)
        output.report(data | {"answers": list(map(asdict, outcomes))}, [table])
