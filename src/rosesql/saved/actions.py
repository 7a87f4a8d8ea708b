"""What a client may do to a conversation."""

from textwrap import shorten
from typing import Annotated, Any

import msgspec

from rosesql.errors import InputError

_Index = Annotated[int, msgspec.Meta(ge=0, lt=2**31)]
_Text = Annotated[str, msgspec.Meta(max_length=2_000)]
_LONGEST_REASON = 200


class _Action(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, tag=str.lower):
    after: _Index | None = None


class Ask(_Action, frozen=True):
    text: str


class Choose(_Action, frozen=True):
    option: _Index


class Sql(_Action, frozen=True):
    sql: Annotated[str, msgspec.Meta(max_length=100_000)]


class Remove(_Action, frozen=True):
    at: _Text


class Edit(_Action, frozen=True):
    at: _Text
    operator: _Text | None = None
    values: Annotated[tuple[_Text | int | float, ...], msgspec.Meta(max_length=1_000)] = ()


class Point(_Action, frozen=True):
    row: _Index
    column: _Index
    keep: bool = True


class Sort(_Action, frozen=True):
    column: _Index
    descending: bool = False


class Report(_Action, frozen=True):
    name: _Text
    values: dict[_Text, Any] = {}


class Revisit(_Action, frozen=True):
    pass


Action = Ask | Choose | Sql | Remove | Edit | Point | Sort | Report | Revisit


def read_action(data: Any) -> Action:
    try:
        action: Action = msgspec.convert(data, Action)
        msgspec.json.encode(action)  # Python's json module lets through half a surrogate pair.
    except (msgspec.ValidationError, UnicodeError) as error:
        raise InputError(
            f"This is not an action ({shorten(str(error), _LONGEST_REASON)}). Send one of type "
            "ask, choose, sql, remove, edit, point, sort, report or revisit, with its fields."
        ) from error
    if isinstance(action, Revisit) and action.after is None:
        raise InputError("Say in `after` which turn to go back to.")
    return action
