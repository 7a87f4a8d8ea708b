"""Shows replies to a person."""

import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

from rich.console import Console
from rich.status import Status
from rich.syntax import Syntax
from rich.table import Table
from rich.text import Text

from rosesql.cli.output import Output
from rosesql.cli.streams import printable
from rosesql.cli.tables import table
from rosesql.reply import Reply
from rosesql.turn_control import controlled

_CHANGE_STYLES = {"kept": "dim", "added": "green", "changed": "yellow", "dropped": "red"}
_MESSAGE_STYLES = {"clarify": "yellow", "unanswerable": "yellow", "refused": "yellow"}
_LEXERS = {"mongodb": "javascript"}
_NEVER_WRAPPED = 100_000
# A line break inside quotes is part of a value. It is shown as an escape, as a CR LF is.
_SQL_LINE = re.compile(r"""(?:'[^']*'|"[^"]*"|`[^`]*`|\r\n|.)+""")


class Screen(Output):
    """Rich is handed only `Text`, so that nothing in the data is read as markup."""

    def __init__(self) -> None:
        self._out = Console()
        self._err = Console(stderr=True)
        self._spinner: Status | None = None
        self._is_unicode = self._out.encoding.startswith("utf")
        if not self._out.is_terminal:
            self._out.width = _NEVER_WRAPPED

    def report(self, data: dict[str, Any], sections: list[Reply]) -> None:
        for number, section in enumerate(sections):
            if number:
                self.gap()
            self.reply(section)

    def note(self, text: str) -> None:
        self._out.print(self._text(text, "dim"))

    def question(self, text: str) -> None:
        self._out.print(self._text(f"> {text}", "bold cyan"))

    def gap(self) -> None:
        self._out.line()

    def working(self, label: str) -> AbstractContextManager[object]:
        return self._spinning(label) if self._err.is_terminal else nullcontext()

    @contextmanager
    def _spinning(self, label: str) -> Iterator[None]:
        def show(step: str) -> None:
            status.update(self._text(f"{step.removesuffix('.')}. Ctrl-C cancels.", "dim"))

        self._spinner = status = self._err.status(
            "", spinner="dots" if self._is_unicode else "line"
        )
        show(label)
        with status, controlled(show, None):
            yield

    def approves(self, query: str) -> bool:
        if self._spinner:
            self._spinner.stop()
        return super().approves(query)

    def _complain(self, reply: Reply) -> None:
        self._err.print(self._text(reply.message, "red"), soft_wrap=True)

    def _show(self, reply: Reply, most_rows: int | None) -> None:
        if reply.confidence == "low":
            self._out.print(self._text("Not sure. Check this reading:", "yellow"))
        # Only rosesql's own talk has lines. In a reading, a line break is part of a value.
        for line in reply.message.split("\n") if reply.kind == "chat" else [reply.message]:
            if line:
                self._out.print(self._text(line, _MESSAGE_STYLES.get(reply.kind, "")))
        self._changes(reply.changes)
        self._options(reply)
        if reply.rows:
            if reply.message:
                self.gap()
            self._out.print(table(reply.columns, reply.rows[:most_rows], self._out))
            if reply.sql:
                self.gap()
        for line in _SQL_LINE.findall(reply.sql or ""):
            self._code(line, "sql")
        if reply.query and reply.language and reply.language != "sql":
            self.gap()
            for line in reply.query.split("\n"):
                self._code(line, _LEXERS.get(reply.language, reply.language))
        if reply.kind == "answer" and reply.columns:
            self.note(_footer(reply, most_rows))

    def _changes(self, changes: dict[str, list[str]]) -> None:
        # A first turn only adds, and the reading has already said what.
        if not any(roles for action, roles in changes.items() if action != "added"):
            return
        grid = Table.grid(padding=(0, 2))
        grid.add_column(no_wrap=True)
        grid.add_column(overflow="fold")
        for action, style in _CHANGE_STYLES.items():
            if roles := changes[action]:
                grid.add_row(Text(f"  {action}", style), self._text("; ".join(roles), "dim"))
        self._out.print(grid)

    def _options(self, reply: Reply) -> None:
        for number, option in enumerate(reply.options, start=1):
            self._out.print(Text.assemble((f"  {number}. ", "bold"), self._text(option.label)))
        if reply.options:
            lead = "For that reading, give its" if reply.kind == "answer" else "Answer with a"
            self.note(f"{lead} number, or ask something else.")

    def _code(self, code: str, lexer: str) -> None:
        text = Syntax("", lexer, theme="ansi_dark").highlight(printable(code, self._out.encoding))
        text.rstrip()
        # The terminal wraps it, so that a copy holds no line break inside a name or a string.
        self._out.print(text, soft_wrap=True)

    def _text(self, text: str, style: str = "") -> Text:
        plain = text if self._is_unicode else text.replace("→", "->")
        return Text(printable(plain, self._out.encoding), style)


def _footer(reply: Reply, most_rows: int | None) -> str:
    count = len(reply.rows)
    footer = f"{count:,} {'row' if count == 1 else 'rows'} in {reply.seconds:.1f} s"
    if most_rows is not None and count > most_rows:
        return f"{footer}. The first {most_rows} are shown, and /all shows them all."
    return footer
