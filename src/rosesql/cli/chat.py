"""`rosesql chat`: a conversation in the terminal. `COMMANDS` holds all that is not a question."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from rosesql.cli.failures import attempt
from rosesql.cli.option_groups import exported
from rosesql.cli.output import Output
from rosesql.cli.prompt import typed_lines
from rosesql.cli.streams import stdin_lines
from rosesql.database import Database, expect_typing, outline
from rosesql.errors import InputError
from rosesql.reply import Reply

_ROWS_AT_FIRST = 20


class Partner(Protocol):
    """A conversation, saved or not."""

    def ask(self, question: str) -> Reply: ...

    def expect(self, typed: str) -> None: ...


class Chat:
    def __init__(self, database: Database, first: Partner, start: Callable[[], Partner]) -> None:
        self._database = database
        self._start = start
        self._conversation = first
        self._last_answer: Reply | None = None
        self._recalled: Callable[[], Reply] | None = None
        self._is_over = False
        self._at_terminal = False

    def go_on_from(self, answer: Callable[[], Reply] | None) -> None:
        """The last answer of a resumed conversation is run again only if a command needs it."""
        self._recalled = answer

    def run(self, output: Output, at_terminal: bool, keep_history: bool) -> None:
        self._at_terminal = at_terminal
        lines = stdin_lines()
        if at_terminal:
            expect_typing(self._database)
            self._expect("")
            lines = typed_lines(self._words(), keep_history, self._expect)
        for line in lines:
            if not line.strip():
                continue
            if not at_terminal:
                output.question(line)
            try:
                self._turn(line.strip(), output)
            except KeyboardInterrupt:
                # Behind a pipe nobody is there to type /quit.
                if not at_terminal:
                    raise
                output.note("Cancelled.")
            if self._is_over:
                return
            output.gap()

    def _expect(self, typed: str) -> None:
        if not typed.startswith("/"):
            self._conversation.expect(typed)

    def _turn(self, line: str, output: Output) -> None:
        with output.working("Working"):
            reply = attempt(self._respond, line)
        is_new_answer = reply.kind == "answer" and reply is not self._last_answer
        if is_new_answer:
            self._last_answer = reply
        output.reply(reply, _ROWS_AT_FIRST if is_new_answer and self._at_terminal else None)

    def _respond(self, line: str) -> Reply:
        word, *rest = line.split(maxsplit=1)
        for command in COMMANDS:
            if word.lower() == command.name or line.lower() in command.aliases:
                if bool(rest) != bool(command.argument):
                    raise InputError(f"Type it as: {command.usage}")
                return command.run(self, *rest)
        if line.startswith("/"):
            raise InputError("There is no such command. /help lists them.")
        return self._conversation.ask(line)

    def _result(self) -> Reply | None:
        if self._recalled and not self._last_answer:
            self._last_answer = self._recalled()
        return self._last_answer

    def _words(self) -> list[str]:
        tables = outline(self._database)[1].tables
        names = [*(t.name for t in tables), *(c.name for t in tables for c in t.columns)]
        return [*(command.name for command in COMMANDS), *filter(str.isprintable, names)]

    def undo(self) -> Reply:
        self._last_answer = self._recalled = None
        return self._conversation.ask("undo")

    def why(self) -> Reply:
        return self._conversation.ask("why?")

    def confirm(self) -> Reply:
        return self._conversation.ask("confirm")

    def new(self) -> Reply:
        self._conversation = self._start()
        self._expect("")
        self._last_answer = self._recalled = None
        return Reply("chat", "This is a new conversation.")

    def all_rows(self) -> Reply:
        return self._result() or Reply("chat", "There is no result to show. Ask a question.")

    def export(self, path: str) -> Reply:
        if not (answer := self._result()):
            return Reply("chat", "There is no result to export. Ask a question first.")
        return Reply("chat", exported(answer.export(path.strip("'\"")), path))

    def save(self, name: str) -> Reply:
        if not (answer := self._result()):
            return Reply("chat", "There is no answer to save. Ask a question first.")
        path = self._database.save_report(answer, name.strip("'\""))
        return Reply("chat", f"Saved the report as {path}.")

    def tables(self) -> Reply:
        tables = outline(self._database)[1].tables
        rows = [[t.name, ", ".join(c.name for c in t.columns)] for t in tables]
        return Reply("chat", "", columns=["table", "columns"], rows=rows)

    def sql(self, query: str) -> Reply:
        return self._database.sql(query)

    def help(self) -> Reply:
        return Reply(
            "chat",
            "Ask in plain English, then follow up: each question may build on the ones before. "
            "Tab completes names, Up recalls questions, and Ctrl-C cancels a turn.",
            columns=["command", "does"],
            rows=[[command.usage, command.does] for command in COMMANDS],
        )

    def quit(self) -> Reply:
        self._is_over = True
        return Reply("chat", "Goodbye.")


@dataclass(frozen=True)
class Command:
    name: str
    does: str
    run: Callable[..., Reply]
    argument: str = ""
    aliases: tuple[str, ...] = ()
    """Whole lines that mean the same."""

    @property
    def usage(self) -> str:
        return f"{self.name} {self.argument}".strip()


COMMANDS = (
    Command("/undo", "Forget the last answer.", Chat.undo),
    Command("/why", "Explain the last answer.", Chat.why),
    Command("/confirm", "Remember the last answer for its question.", Chat.confirm),
    Command("/new", "Start a new conversation.", Chat.new, aliases=("new",)),
    Command("/all", "Show every row of the last result.", Chat.all_rows),
    Command("/export", "Write the whole last result to a file.", Chat.export, "FILE"),
    Command("/save", "Save the last answer as a report.", Chat.save, "NAME"),
    Command("/tables", "List the tables and their columns.", Chat.tables, aliases=("/schema",)),
    Command("/sql", "Run your own query, outside the conversation.", Chat.sql, "QUERY"),
    Command("/help", "Show this list.", Chat.help, aliases=("help", "?")),
    Command("/quit", "Leave. So does Ctrl-D.", Chat.quit, aliases=("quit", "exit", "/exit", "/q")),
)
