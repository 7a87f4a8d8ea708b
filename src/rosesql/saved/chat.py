"""One saved conversation. Each action starts from what is on disk, and ends there."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Any

from msgspec.structs import replace

from rosesql.conversation import checked
from rosesql.database import Workings
from rosesql.deciding.memory import Memory
from rosesql.editing.pointing.cells import Seen, point_at
from rosesql.editing.pointing.editing import edit
from rosesql.editing.pointing.removing import remove
from rosesql.errors import InputError
from rosesql.reply import Option, Reply
from rosesql.saved import actions, fit
from rosesql.saved.charts import read_chart
from rosesql.saved.pieces import Pieces
from rosesql.saved.records import Outline, Place, Record
from rosesql.saved.redact import redacted
from rosesql.saved.resumed import Resumed
from rosesql.saved.store import Store, Summary, now
from rosesql.saved.turns import SavedTurn
from rosesql.state.roles import from_json, to_json
from rosesql.turn_control import check_stopped, controlled, holding

Approve = Callable[[str], bool]


@dataclass(frozen=True)
class _Start:
    """The conversation as it stood after one turn."""

    number: int | None
    record: Record | None
    conversation: Resumed
    pieces: Pieces


class SavedChat:
    """Get one from a `Library`."""

    def __init__(self, id: str, store: Store, workings: Callable[[], Workings]) -> None:
        self.id = id
        self._store = store
        self._workings = workings
        self._acting = threading.Lock()

    def summary(self) -> Summary:
        return self._store.head(self.id).summary

    def turns(self) -> list[SavedTurn]:
        return [self._shown(*each) for each in enumerate(self._store.records(self.id))]

    def misfits(self) -> list[str]:
        records = self._store.records(self.id)
        return fit.misfits(records, self._outline) if records else []

    def act(
        self,
        action: dict[str, Any],
        progress: Callable[[str], None] | None = None,
        stop: threading.Event | None = None,
    ) -> SavedTurn:
        """Setting `stop` ends this turn alone, with `CancelledError`, and saves nothing."""
        with controlled(progress, stop):
            return self._act(action, None)[0]

    def ask(self, question: str, approve: Approve | None = None) -> Reply:
        """For the terminal, which shows and exports the cells as the database gave them."""
        return self._act({"type": "ask", "text": question}, approve)[1]

    def reply(self, number: int) -> Reply:
        record = self._answer(number)
        conversation = self._start(number, today=date.fromisoformat(record.today)).conversation
        if record.stands:
            return conversation.again(record.question)
        return conversation.use_state(record.reply["state"])

    def rows_behind(self, number: int, row: int | None = None) -> Reply:
        if not (record := self._answer(number)).stands:
            raise InputError("This answer lists rows already. Ask for a figure first.")
        seen = None if row is None else Seen(record.reply["rows"], row)
        return self._start(number).conversation.rows_behind_seen(seen)

    def confirm(self, number: int | None = None) -> bool:
        """Without `number`, the answer that the conversation stands at."""
        if number is None:
            return self._start(None).conversation.confirm()
        record = self._store.record(self.id, number)
        if not record.stands or fit.missing(record.uses, self._outline):
            return False
        if saved := self._start(number).conversation.confirm():
            self._store.revise(self.id, number, replace(record, confirmed=True))
        return saved

    def set_chart(self, number: int, chart: dict[str, Any]) -> SavedTurn:
        record = self._store.record(self.id, number)
        record = replace(record, chart=read_chart(chart, redacted(record, self._outline).reply))
        self._store.revise(self.id, number, record)
        return self._shown(number, record)

    @property
    def _built(self) -> Workings:
        return self._workings()

    @cached_property
    def _outline(self) -> Outline:
        outline = fit.outline_of(self._built.knowledge)
        self._store.note_outline(outline)
        return outline

    def _shown(self, number: int, record: Record) -> SavedTurn:
        return SavedTurn(number, record, self._built.knowledge, self._outline)

    def _answer(self, number: int) -> Record:
        record = self._fitting(self._store.record(self.id, number))
        if record.reply["kind"] != "answer":
            raise InputError("This turn has no result. Choose one that is an answer.")
        return record

    def _fitting(self, record: Record) -> Record:
        if gone := fit.missing(record.uses, self._outline):
            reason = fit.say_gone(gone[0], self._outline)
            raise InputError(f"{reason}, and that turn used it. Ask a new question.")
        return record

    def _start(
        self, number: int | None, approve: Approve | None = None, today: date | None = None
    ) -> _Start:
        head = self._store.head(self.id)
        if number is None and head.summary.turns:
            number = head.summary.turns - 1
        record = None if number is None else self._store.record(self.id, number)
        conversation = Resumed(self._built, head.clarify, today or head.today, approve)
        pieces = Pieces(self._store.pieces(self.id), conversation.blank())
        with self._store.reading():
            memory = pieces.read(record.memory) if record else Memory()
        conversation.restore(fit.fitted(memory, self._outline))
        return _Start(number, record, conversation, pieces)

    def _act(self, sent: dict[str, Any], approve: Approve | None) -> tuple[SavedTurn, Reply]:
        action = actions.read_action(sent)
        if isinstance(action, actions.Ask):
            checked(action.text)
        with holding(self._acting):
            start = self._start(action.after, approve)
            reply, said = self._perform(action, start)
            record = self._record(sent, said, reply, start)
            if isinstance(action, actions.Revisit) and start.record:
                chart = start.record.chart if record.stands else None
                record = replace(record, question=start.record.question, chart=chart)
            check_stopped()
            number = self._store.append(self.id, record, start.pieces.new)
        return self._shown(number, record), reply

    def _perform(self, action: actions.Action, start: _Start) -> tuple[Reply, str]:
        conversation, built = start.conversation, self._built
        match action:
            case actions.Ask(text=text):
                return conversation.ask(text), text.strip()
            case actions.Sql(sql=sql):
                return conversation.use_sql(sql), sql.strip()
            case actions.Choose(option=option):
                return conversation.choose(option)
            case actions.Revisit(after=int(after)) if start.record:
                return self._revisit(start.record, conversation), f"Back to turn {after + 1}"
        record = self._pointed_at(start)
        query = from_json(record.reply["state"]).query
        match action:
            case actions.Remove(at=at):
                gesture = remove(query, at, built.knowledge)
            case actions.Edit(at=at, operator=operator, values=values):
                gesture = edit(query, at, operator, list(map(str, values)), built.knowledge)
            case actions.Point(row=row, column=column, keep=keep):
                seen = Seen(record.reply["rows"], row)
                gesture = point_at(query, seen, column, keep, built.source, built.knowledge)
        return conversation.point(gesture), gesture.said

    def _revisit(self, record: Record, conversation: Resumed) -> Reply:
        if self._fitting(record).stands:
            return conversation.again(record.question)
        if record.reply["kind"] == "answer":
            raise InputError("Those are the rows behind an answer. Go back to that answer.")
        options = [Option(**option) for option in record.reply["options"]]
        return Reply(record.reply["kind"], record.reply["message"], options=options)

    def _pointed_at(self, start: _Start) -> Record:
        """The answer that stood, which need not be the last thing that was said."""
        if start.record:
            self._fitting(start.record)
        state = _without_gaps(to_json(start.conversation.last_turn().state))
        record = start.record
        while record:
            if record.stands and _without_gaps(record.reply["state"]) == state:
                return self._fitting(record)
            if record is start.record and record.reply["kind"] == "answer":
                break
            record = None if record.parent is None else self._store.record(self.id, record.parent)
        raise InputError("This result cannot be changed. Choose the answer that it belongs to.")

    def _record(self, sent: dict[str, Any], said: str, reply: Reply, start: _Start) -> Record:
        conversation = start.conversation
        memory, stands = conversation.memory(), conversation.stands(reply)
        return Record(
            parent=start.number,
            action=sent,
            said=said,
            created=now(),
            reply=reply.to_dict(),
            memory=start.pieces.write(memory),
            today=(self._store.head(self.id).today or date.today()).isoformat(),
            question=said if sent["type"] in ("ask", "choose") else "",
            notes=conversation.notes(reply),
            stands=stands,
            before=conversation.before() if stands else None,
            uses=tuple(sorted(self._uses(reply, memory))),
            hidden=self._outline.hidden,
        )

    def _uses(self, reply: Reply, memory: Memory) -> set[Place]:
        if reply.state:
            return fit.places_in(from_json(reply.state).query, self._outline)
        # "Why?" and "undo" quote the answer that stands.
        quoted = memory.turns[-1:] if reply.kind == "chat" else ()
        offered = [option.candidate.turn for option in memory.options] if reply.options else []
        return {place for turn in (*quoted, *offered) for place in fit.places_in(turn.state.query)}


def _without_gaps(state: dict[str, Any]) -> dict[str, Any]:
    return {**state["query"], "empty_periods": None}
