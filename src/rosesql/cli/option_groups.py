"""Options that travel together. A command takes a group as one parameter."""

import inspect
from collections.abc import Callable
from dataclasses import asdict, dataclass, fields, is_dataclass, replace
from functools import wraps
from typing import TYPE_CHECKING, Any, Self

import rosesql
from rosesql.cli import options
from rosesql.cli.output import Output
from rosesql.errors import InputError
from rosesql.reply import Reply

if TYPE_CHECKING:
    from rosesql.conversation import Conversation
    from rosesql.database import Database
    from rosesql.sources.base import Source


@dataclass(frozen=True)
class Target:
    db: options.Db = None
    timeout: options.Timeout = options.TIMEOUT
    date_order: options.DateOrder = None
    decimal: options.Decimal = None
    encoding: options.Encoding = None
    separator: options.Separator = None
    header_row: options.HeaderRow = None
    total_rows: options.TotalRows = None
    blank_labels: options.BlankLabels = None
    include_hidden: options.IncludeHidden = False

    def connect(self, **settings: Any) -> "Database":
        return rosesql.connect(self.db, timeout=self.timeout, **self._reading(), **settings)

    def completed(self, saved: dict[str, Any]) -> Self:
        """With the reading options of a report or a conversation, where no flag says otherwise."""
        unset = [field.name for field in fields(self) if getattr(self, field.name) == field.default]
        return replace(self, **{name: saved[name] for name in unset if name in saved})

    def open(self) -> "Source":
        from rosesql.database import open_target
        from rosesql.sources.reading_options import ReadingOptions

        return open_target(self.db, self.timeout, ReadingOptions(**self._reading()))

    def _reading(self) -> dict[str, Any]:
        return {name: v for name, v in asdict(self).items() if name not in ("db", "timeout")}


@dataclass(frozen=True)
class Talk:
    glossary: options.Glossary = None
    trajectories: options.Trajectories = None
    no_clarify: options.NoClarify = False
    today: options.Today = None
    max_rows: options.MaxRows = options.MAX_ROWS
    model: options.Model = None
    model_name: options.ModelName = None
    decoding: options.Decoding = "auto"
    effort: options.Effort = "normal"

    def connect(self, target: Target) -> "Database":
        settings = {n: v for n, v in asdict(self).items() if n not in ("no_clarify", "today")}
        return target.connect(**settings)

    def start(self, database: "Database", approve: Callable[[str], bool] | None) -> "Conversation":
        return database.conversation(not self.no_clarify, self.today, approve=approve)


@dataclass(frozen=True)
class Destination:
    export: options.Export = None
    overwrite: options.Overwrite = False

    def check(self) -> None:
        """Before the work, which may be long."""
        from rosesql.export import check_destination

        if self.export:
            check_destination(self.export.expanduser(), self.overwrite)

    def write(self, reply: Reply | None, output: Output) -> None:
        if not self.export or (reply and reply.kind == "error"):
            return
        if not reply or reply.kind != "answer":
            raise InputError(f"The last reply is no answer, so {self.export} was not written.")
        output.note(exported(reply.export(self.export, self.overwrite), self.export))


def exported(rows: int, path: object) -> str:
    return f"Wrote {rows:,} {'row' if rows == 1 else 'rows'} to {path}."


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer each group's fields, in place of the group."""
    parameters = inspect.signature(command).parameters
    groups: dict[str, Any] = {
        name: p.annotation for name, p in parameters.items() if is_dataclass(p.annotation)
    }

    @wraps(command)
    def flat(**given: Any) -> None:
        for name, group in groups.items():
            given[name] = group(**{field.name: given.pop(field.name) for field in fields(group)})
        command(**given)

    members = [
        member.replace(kind=inspect.Parameter.KEYWORD_ONLY)
        for name, own in parameters.items()
        for member in (
            inspect.signature(groups[name]).parameters.values() if name in groups else [own]
        )
    ]
    vars(flat)["__signature__"] = inspect.Signature(members)
    flat.__annotations__ = {member.name: member.annotation for member in members}
    return flat
