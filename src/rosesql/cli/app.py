"""The commands and their arguments. Each imports what it needs, so that `--help` is instant."""

import logging
import sys
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated, NoReturn

from typer import Argument, BadParameter, Exit, Option, Typer, TyperException, echo

from rosesql.cli import confirmed, options
from rosesql.cli.conversations import conversations_app
from rosesql.cli.evaluate import evaluate
from rosesql.cli.failures import attempt, failure
from rosesql.cli.option_groups import Destination, Talk, Target, with_groups
from rosesql.cli.passwords import without_passwords
from rosesql.cli.reports import report_app
from rosesql.cli.serve import mcp, serve
from rosesql.cli.session import open_output
from rosesql.cli.streams import inputs, is_interactive, prepare_streams, printable

app = Typer(
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def main() -> NoReturn:
    prepare_streams()
    log = logging.getLogger("rosesql")
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    try:
        # Windows would otherwise read the * in a query and the ? in a question as file patterns.
        status = app(prog_name="rosesql", standalone_mode=False, windows_expand_args=False)
    except TyperException as error:
        reason = without_passwords(error.format_message())
        echo(printable(f"{reason.rstrip('.')}. See rosesql --help."), err=True)
        status = 2
    except Exception as error:
        echo(printable(failure(error).message), err=True)
        status = 1
    sys.exit(status)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        echo(f"rosesql {version('rosesql')}")
        raise Exit


@app.callback()
def _top(
    version: Annotated[
        bool, Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Talk to your database, on your own machine. Start with: rosesql chat"""


@app.command()
@with_groups
def chat(
    target: Target,
    talk: Talk,
    resume: Annotated[
        str | None, Option(metavar="ID", help="Go on with a saved conversation.")
    ] = None,
    no_save: Annotated[bool, Option("--no-save", help="Do not save the conversation.")] = False,
    approve: options.Approve = False,
    as_json: options.Json = False,
) -> None:
    """Hold a conversation with a database."""
    from rosesql.cli.chat import Chat
    from rosesql.cli.saving import connect_as_saved, saving
    from rosesql.database import outline

    if no_save and resume is not None:
        raise BadParameter("--resume saves what is added, so leave out --no-save")
    with open_output(as_json) as output, ExitStack() as stack:
        database = stack.enter_context(connect_as_saved(talk, target, resume))
        name = outline(database)[0]
        ask_first = output.approves if approve else None
        saver = saving(database, talk, ask_first, output, resume)
        saved = None if no_save else stack.enter_context(saver)
        output.note(f"Database: {name}")
        # With no spinner, which would hide the progress of a download or of indexing.
        output.note(f"Model: {database.load_model()}")
        start = saved.afresh if saved else partial(talk.start, database, ask_first)
        session = Chat(database, saved or start(), start)
        example = "Ask away." if target.db else 'Try "Which employee has the highest salary?"'
        output.note(f"{example} /help lists the commands.")
        output.gap()
        if saved and resume is not None:
            session.go_on_from(saved.recall())
        session.run(output, at_terminal=not as_json and is_interactive(), keep_history=not no_save)
        output.failed = False  # A turn that failed is no failure of the chat.


@app.command()
@with_groups
def ask(
    questions: Annotated[
        list[str], Argument(metavar="QUESTION", help="Each in quotes; - reads standard input.")
    ],
    target: Target,
    talk: Talk,
    destination: Destination,
    save_report: Annotated[
        str | None, Option(metavar="NAME", help="Save the last answer as a report.")
    ] = None,
    approve: options.Approve = False,
    as_json: options.Json = False,
) -> None:
    """Answer questions, as one conversation."""
    from rosesql.reports.shelf import check_free, locate

    with open_output(as_json) as output, talk.connect(target) as database:
        destination.check()
        if save_report is not None:
            check_free(locate(save_report), destination.overwrite)
        conversation = talk.start(database, output.approves if approve else None)
        reply = None
        for number, question in enumerate(inputs(questions)):
            if number:
                output.gap()
            if len(questions) > 1 or questions == ["-"]:
                output.question(question)
            reply = attempt(conversation.ask, question)
            output.reply(reply)
        destination.write(reply, output)
        if save_report is not None and reply and reply.kind != "error":
            path = database.save_report(reply, save_report, destination.overwrite)
            output.note(f"Saved the report as {path}.")


@app.command()
@with_groups
def sql(
    query: Annotated[str, Argument(metavar="SQL", help="One query that only reads.")],
    target: Target,
    destination: Destination,
    glossary: options.Glossary = None,
    as_json: options.Json = False,
    max_rows: options.MaxRows = options.MAX_ROWS,
) -> None:
    """Run your own query, read-only. Loads no model."""
    with (
        open_output(as_json) as output,
        target.connect(glossary=glossary, max_rows=max_rows) as database,
    ):
        destination.check()
        reply = attempt(database.sql, query)
        if reply.kind == "refused":
            output.fail(reply)
        else:
            output.reply(reply if as_json else replace(reply, sql=None))
            destination.write(reply, output)


@app.command()
@with_groups
def state(
    texts: Annotated[
        list[str], Argument(metavar="SQL", help="Each in quotes; - reads standard input.")
    ],
    target: Target,
    glossary: options.Glossary = None,
    as_json: options.Json = False,
    render: Annotated[
        bool, Option("--render", help="Take states as JSON, and compile them to SQL.")
    ] = False,
) -> None:
    """Turn SQL into a role state, and back. Loads no model."""
    from rosesql.cli.state import lift_query, opened, render_state, roles_table

    with open_output(as_json) as output, opened(target, glossary) as source:
        convert = partial(render_state if render else lift_query, source, source.catalog())
        for number, text in enumerate(inputs(texts, skip_blank_lines=True)):
            if number:
                output.gap()
            reply = attempt(convert, text)
            output.reply(reply if as_json else roles_table(reply))


@app.command()
@with_groups
def schema(
    target: Target,
    glossary: options.Glossary = None,
    as_json: options.Json = False,
) -> None:
    """Show what was understood about a database. Loads no model."""
    from rosesql.cli.schema import read_knowledge, show_schema

    with open_output(as_json) as output:
        show_schema(*read_knowledge(target, glossary), output)


@app.command()
@with_groups
def doctor(
    target: Target,
    glossary: options.Glossary = None,
    as_json: options.Json = False,
    model: options.Model = None,
    model_name: options.ModelName = None,
) -> None:
    """Check that the database and the model work."""
    from rosesql.cli.doctor import examine

    with open_output(as_json) as output:
        examine(target, glossary, model, model_name, output)


app.command()(confirmed.check)
app.command()(serve)
app.command()(mcp)
app.command("eval")(evaluate)
app.add_typer(conversations_app, name="conversations")
app.add_typer(confirmed.confirmed_app, name="confirmed")
app.add_typer(report_app, name="report")

glossary_app = Typer(rich_markup_mode=None, help="Draft or check a glossary. Loads no model.")
app.add_typer(glossary_app, name="glossary")


@glossary_app.command()
@with_groups
def draft(
    target: Target,
    out: Annotated[
        str | None, Option(metavar="FILE", help="Where to write. Beside the database, if left out.")
    ] = None,
    files: Annotated[
        list[Path] | None,
        Option("--from", metavar="FILE", help="Learn from dbt's manifest.json, or a file of SQL."),
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Write a glossary to fill in. Never overwrites a file."""
    from rosesql.cli.glossary import write_draft

    with open_output(as_json) as output:
        write_draft(target, out, files or [], output)


@glossary_app.command()
@with_groups
def check(
    target: Target,
    glossary: options.Glossary = None,
    as_json: options.Json = False,
) -> None:
    """List every error in a glossary, by line."""
    from rosesql.cli.glossary import check_glossary

    with open_output(as_json) as output:
        check_glossary(target, glossary, output)
