"""Saves what is said in `rosesql chat`, and takes a saved conversation up again."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

from rosesql.cli.conversations import reply_of
from rosesql.cli.option_groups import Talk, Target
from rosesql.cli.output import JsonLines, Output
from rosesql.database import Database
from rosesql.demo import demo_path
from rosesql.errors import InputError, NotFoundError, RoseSQLError
from rosesql.indexing.glossary_places import is_same_place
from rosesql.reply import Reply
from rosesql.saved import Library, SavedChat
from rosesql.saved.store import Store

_ROWS_RECALLED = 20


@dataclass
class Saving:
    """The conversation of the moment. It is saved from its first question on."""

    library: Library
    talk: Talk
    approve: Callable[[str], bool] | None
    output: Output
    chat: SavedChat | None = None

    def ask(self, question: str) -> Reply:
        self.chat = self.chat or self.library.create(not self.talk.no_clarify, self.talk.today)
        return self.chat.ask(question, self.approve)

    def expect(self, typed: str) -> None:
        if self.chat:
            self.chat.expect(typed)
        else:
            self.library.expect(typed, self.talk.today)

    def afresh(self) -> Self:
        self.leave()
        return self

    def resume(self, id: str) -> None:
        try:
            self.chat = self.library.open(id)
        except NotFoundError:
            with closing(Store()) as store:
                location = store.head(id).location
            raise InputError(f"That conversation is about {location}. Pass it as --db.") from None

    def recall(self) -> Callable[[], Reply] | None:
        """Show where a resumed conversation left off. Gives a way to run its last answer again."""
        assert self.chat
        summary, output = self.chat.summary(), self.output
        output.note(f'Going on with "{summary.title}", after turn {summary.turns}.')
        for sentence in self.chat.misfits():
            output.note(sentence)
        if not summary.turns:
            return None
        last = self.chat.turns()[-1].to_dict()
        # A script gets one object for each line that it sends, and no more.
        if not isinstance(output, JsonLines):
            output.question(last["said"])
            output.reply(reply_of(last), _ROWS_RECALLED)
            output.gap()
        is_result = last["kind"] == "answer" and not self.approve
        return partial(self.chat.reply, last["number"]) if is_result else None

    def leave(self) -> None:
        chat, self.chat = self.chat, None
        if chat and chat.id in (summary.id for summary in self.library.list()):
            if chat.summary().turns:
                self.output.note(f"Saved. To go on with it, add: --resume {chat.id}")
            else:
                self.library.delete(chat.id)


def connect_as_saved(talk: Talk, target: Target, resume: str | None) -> Database:
    """With the reading options and the glossary of the conversation, where no flag names others."""
    if resume is not None:
        with closing(Store()) as store:
            if is_same_place(target.db or str(demo_path()), store.head(resume).location):
                saved = store.settings(resume)
                target = target.completed(saved)
                talk = replace(talk, glossary=talk.glossary or saved.get("glossary"))
    return talk.connect(target)


@contextmanager
def saving(
    database: Database,
    talk: Talk,
    approve: Callable[[str], bool] | None,
    output: Output,
    resume: str | None,
) -> Iterator[Saving | None]:
    """None where nothing can be saved, since talking does not depend on that."""
    try:
        library = Library(database)
    except RoseSQLError as error:
        if resume is not None:
            raise
        output.note(f"This conversation will not be saved. {error}")
        library = None
    if not library:
        yield None
        return
    with closing(library):
        saved = Saving(library, talk, approve, output)
        if resume is not None:
            saved.resume(resume)
        try:
            yield saved
        finally:
            saved.leave()
