"""What is stored of each turn and each database. A change here needs a migration in `file.py`."""

from typing import Any

import msgspec

from rosesql.charts.choice import Chart
from rosesql.deciding.fit import Place
from rosesql.state.query import Query


class Record(msgspec.Struct, frozen=True, omit_defaults=True):
    parent: int | None
    action: dict[str, Any]
    said: str
    created: str
    reply: dict[str, Any]
    """As `Reply.to_dict` gives it."""
    memory: str
    """The digest of the piece that holds all that the conversation knew after this turn."""
    today: str
    question: str = ""
    doubt: str = ""
    """The sentence with which the reply's message begins, if its confidence is low."""
    notes: tuple[str, ...] = ()
    """The sentences with which the reply's message ends."""
    stands: bool = False
    """Whether it is an answer that the conversation goes on from."""
    before: Query | None = None
    """What its roles are kept from."""
    chart: Chart | None = None
    """If the user has chosen one, here or in the answer that this one follows."""
    uses: tuple[Place, ...] = ()
    """Whatever the reply may hold values of."""
    hidden: tuple[Place, ...] = ()
    """What the glossary hid at the time."""
    confirmed: bool = False
    confirms: int | None = None
    """The turn whose answer this one confirmed, in words."""
    undoes: int | None = None
    """The turn whose answer this one took back."""
    key: str = ""
    """The client's name for its request, by which a repeat of it is known."""
    settings: dict[str, Any] = {}
    """The reading options and the glossary that the database was opened with."""

    @property
    def reading(self) -> str:
        message = str(self.reply["message"]).removeprefix(self.doubt).lstrip()
        return message.removesuffix("".join(f" {n}" for n in self.notes))
