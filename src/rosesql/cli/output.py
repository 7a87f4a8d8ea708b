"""Where a command's results go: to a person, or to a script as JSON."""

import json
from abc import ABC, abstractmethod
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from typer import echo

from rosesql.cli.streams import printable, stdin_lines
from rosesql.reply import Reply


class Output(ABC):
    failed = False
    """Whether the command ends with status 1."""

    def fail(self, reply: Reply) -> None:
        self.failed = True
        self._complain(reply)

    def reply(self, reply: Reply, most_rows: int | None = None) -> None:
        """A person is shown at most `most_rows` rows. A script always gets them all."""
        if reply.kind == "error":
            self.fail(reply)
        else:
            self._show(reply, most_rows)

    @abstractmethod
    def report(self, data: dict[str, Any], sections: list[Reply]) -> None:
        """Something other than a turn: `data` for a script, `sections` for a person."""

    @abstractmethod
    def note(self, text: str) -> None:
        """A remark that is no result."""

    @abstractmethod
    def question(self, text: str) -> None:
        """Repeat a question that was not typed at a prompt."""

    @abstractmethod
    def gap(self) -> None:
        """Set one turn apart from the next."""

    def approves(self, query: str) -> bool:
        """Asked on standard error, which leaves the output to the results."""
        # Indented, so that no line of a query can pass for the question.
        lines = "\n  ".join(map(printable, query.split("\n")))
        echo(f"{lines}\nRun this query? [y/N] ", err=True, nl=False)
        return next(stdin_lines(), "").strip().lower() in ("y", "yes")

    def working(self, label: str) -> AbstractContextManager[object]:
        return nullcontext()

    @abstractmethod
    def _show(self, reply: Reply, most_rows: int | None) -> None: ...

    @abstractmethod
    def _complain(self, reply: Reply) -> None: ...


class JsonLines(Output):
    def report(self, data: dict[str, Any], sections: list[Reply]) -> None:
        _write(data)

    def note(self, text: str) -> None:
        echo(printable(text), err=True)

    def question(self, text: str) -> None:
        """A script knows what it asked."""

    def gap(self) -> None:
        """An empty line is not JSON."""

    def _show(self, reply: Reply, most_rows: int | None) -> None:
        _write(reply.to_dict())

    def _complain(self, reply: Reply) -> None:
        _write(reply.to_dict())


def _write(data: dict[str, Any]) -> None:
    # Flushed, because the program that reads it may wait for it before it sends the next input.
    print(json.dumps(data), flush=True)
