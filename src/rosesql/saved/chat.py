"""One saved conversation. Each action starts from what is on disk, and ends there."""

import threading
from collections.abc import Callable
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from datetime import date
from typing import Any

from msgspec.structs import replace

from rosesql.charts.choice import Chart, carried_over, read_chart
from rosesql.charts.result import Result
from rosesql.deciding import fit
from rosesql.deciding.fit import Outline, Place
from rosesql.deciding.memory import Memory
from rosesql.editing.message import checked
from rosesql.editing.pointing import Gesture
from rosesql.editing.pointing.blocks import plain
from rosesql.editing.pointing.cells import Seen, point_at
from rosesql.editing.pointing.editing import edit
from rosesql.editing.pointing.removing import remove
from rosesql.editing.pointing.sorting import sorted_by
from rosesql.errors import InputError, RoseSQLError
from rosesql.pipeline import Pipeline
from rosesql.reply import Option, Reply
from rosesql.reports.file import Report
from rosesql.saved import actions
from rosesql.saved.pieces import Pieces
from rosesql.saved.records import Record
from rosesql.saved.redact import redacted
from rosesql.saved.resumed import Resumed
from rosesql.saved.store import Store, Summary, now
from rosesql.saved.turns import SavedTurn
from rosesql.sources import base
from rosesql.state.roles import from_json, to_json
from rosesql.turn_control import check_stopped, controlled, holding

Approve = Callable[[str], bool]
Open = Callable[[dict[str, Any]], tuple[Pipeline, dict[str, Any]]]
"""From the settings that were saved to the database as it is now, and the settings in force."""
Reports = Callable[[str], Report]


@dataclass(frozen=True)
class _View:
    """The database at one moment."""

    built: Pipeline
    outline: Outline
    settings: dict[str, Any]


@dataclass(frozen=True)
class _Start:
    """The conversation as it stood after one turn."""

    number: int | None
    record: Record | None
    conversation: Resumed
    pieces: Pieces
    view: _View


class SavedChat:
    """Get one from a `Library`."""

    def __init__(self, id: str, store: Store, opened: Open, reports: Reports) -> None:
        self.id = id
        self._store = store
        self._open = opened
        self._reports = reports
        self._acting = threading.Lock()
        self._seen: _View | None = None
        self._latest: tuple[str, _Start] | None = None
        """The digest of the memory that the last turn left, and what that turn started from."""
        self._idle: Resumed | None = None
        """The conversation as it stands, so that not every typed word reads it from the disk."""

    def summary(self) -> Summary:
        return self._store.head(self.id).summary

    def turns(self) -> list[SavedTurn]:
        records, view = self._store.records(self.id), self._view()
        return [_shown(number, record, view) for number, record in enumerate(records)]

    def misfits(self) -> list[str]:
        records = self._store.records(self.id)
        return fit.misfits((r.uses for r in records), self._view().outline) if records else []

    def act(
        self,
        action: dict[str, Any],
        progress: Callable[[str], None] | None = None,
        stop: threading.Event | None = None,
        key: str = "",
    ) -> SavedTurn:
        """Setting `stop` ends this turn alone, with `CancelledError`, and saves nothing.

        An action that is sent again with its `key` gives the turn that it made the first time.
        """
        number = self._store.turn_with_key(self.id, key, action.get("after", -1)) if key else None
        with controlled(progress, stop) if progress or stop else nullcontext():
            if number is not None:
                return _shown(number, self._store.record(self.id, number), self._view())
            return self._act(action, None, key)[0]

    def ask(self, question: str, approve: Approve | None = None) -> Reply:
        """For the terminal, which shows and exports the cells as the database gave them."""
        return self._act({"type": "ask", "text": question}, approve)[1]

    def expect(self, typed: str) -> None:
        with suppress(RoseSQLError):  # It is for the turn to say what is wrong.
            self._idle = self._idle or self._start(None).conversation
            self._idle.expect(typed)

    def reply(self, number: int) -> Reply:
        record = self._answer(number)
        conversation = self._start(number, today=date.fromisoformat(record.today)).conversation
        if record.stands:
            return conversation.again(record.question)
        return conversation.use_state(record.reply["state"])

    def rows_behind(
        self,
        number: int,
        row: int | None = None,
        column: int | None = None,
        order: tuple[int, bool] | None = None,
    ) -> Reply:
        if not (record := self._answer(number)).stands:
            raise InputError("This answer lists rows already. Ask for a figure first.")
        seen = base.Result(*(record.reply[part] for part in ("columns", "rows", "truncated")))
        if row is not None:
            Seen(seen.rows, row)  # A row that was never there is the caller's mistake.
        return self._start(number).conversation.rows_behind_seen(seen, row, column, order)

    def confirm(self, number: int | None = None) -> str:
        """The question to which it now belongs. Without `number`, the answer that stands."""
        if number is None:
            start = self._start(None)
            if saved := start.conversation.commands.confirm():
                self._mark_confirmed(self._standing(start))
            return saved
        record = self._store.record(self.id, number)
        if not record.stands or fit.missing(record.uses, self._view().outline):
            return ""
        if saved := self._start(number).conversation.commands.confirm():
            self._mark_confirmed(number)
        return saved

    def set_chart(self, number: int, chart: dict[str, Any]) -> SavedTurn:
        record, view = self._store.record(self.id, number), self._view()
        result = Result(redacted(record, view.outline).reply, view.built.knowledge.catalog)
        record = replace(record, chart=read_chart(chart, result))
        self._store.revise(self.id, number, record)
        return _shown(number, record, view)

    def _mark_confirmed(self, number: int | None) -> None:
        if number is not None:
            record = self._store.record(self.id, number)
            self._store.revise(self.id, number, replace(record, confirmed=True))

    def _standing(self, start: _Start) -> int | None:
        """The turn whose answer stood at the start, which need not be the last thing said."""
        number, undone = start.number, set[int | None]()
        while number is not None:
            record = self._store.record(self.id, number)
            if record.stands and number not in undone:
                break
            # Going back repeats an answer, so to undo the one is to undo the other.
            is_repeat = number in undone and record.action["type"] == "revisit"
            undone.add(record.parent if is_repeat else record.undoes)
            number = record.parent
        return number

    def _view(self, more: dict[str, Any] | None = None) -> _View:
        built, settings = self._open((more or {}) | self._store.settings(self.id))
        if (seen := self._seen) and seen.built.knowledge is built.knowledge:
            return seen
        self._seen = view = _View(built, fit.outline_of(built.knowledge), settings)
        self._store.note_outline(view.outline)
        return view

    def _answer(self, number: int) -> Record:
        record = _fitting(self._store.record(self.id, number), self._view())
        if record.reply["kind"] != "answer":
            raise InputError("This turn has no result. Choose one that is an answer.")
        return record

    def _start(
        self,
        number: int | None,
        approve: Approve | None = None,
        today: date | None = None,
        latest: tuple[str, _Start] | None = None,
        report: Report | None = None,
    ) -> _Start:
        """A turn that goes on from the `latest` reads and checks none of the history again."""
        head, view = self._store.head(self.id), self._view()
        view = self._view(report.settings_for(view.built.source.location)) if report else view
        if number is None and head.summary.turns:
            number = head.summary.turns - 1
        record = None if number is None else self._store.record(self.id, number)
        conversation = Resumed(lambda: view.built, head.clarify, today or head.today, approve)
        digest, before = latest if latest and latest[1].view is view else (None, None)
        if before and record and record.memory in before.pieces:
            pieces = before.pieces
        else:
            pieces = Pieces(self._store.pieces(self.id))
        with self._store.reading():
            memory = pieces.read(record.memory) if record else Memory()
        is_checked = bool(record and record.memory == digest)
        conversation.responder.memory = memory if is_checked else fit.fitted(memory, view.outline)
        conversation.responder.use(view.built.verifier)
        return _Start(number, record, conversation, pieces, view)

    def _act(
        self, sent: dict[str, Any], approve: Approve | None, key: str = ""
    ) -> tuple[SavedTurn, Reply]:
        action = actions.read_action(sent)
        if isinstance(action, actions.Ask):
            checked(action.text)
        with holding(self._acting):
            latest, self._latest = self._latest, None
            report = self._reports(action.name) if isinstance(action, actions.Report) else None
            start = self._start(action.after, approve, latest=latest, report=report)
            responder = start.conversation.responder
            answers = len(responder.memory.turns)
            reply, said = self._perform(action, start)
            record = replace(
                self._record(sent, said, reply, start),
                key=key,
                confirms=self._standing(start) if responder.has_confirmed else None,
                undoes=self._standing(start) if len(responder.memory.turns) < answers else None,
            )
            record = replace(record, question=report.question) if report else record
            if isinstance(action, actions.Revisit) and start.record:
                chart = start.record.chart if record.stands else None
                record = replace(record, question=start.record.question, chart=chart)
            else:
                record = replace(record, chart=self._chart_kept(record, start))
            check_stopped()
            number = self._store.append(self.id, record, start.pieces.new)
            start.pieces.mark_stored()
            self._mark_confirmed(record.confirms)
            self._latest, self._idle = (record.memory, start), start.conversation
        return _shown(number, record, start.view), reply

    def _chart_kept(self, new: Record, start: _Start) -> Chart | None:
        if not (before := new.before and plain(new.before)):
            return None
        old, catalog = start.record, start.view.built.knowledge.catalog
        while old and not (old.stands and plain(from_json(old.reply["state"]).query) == before):
            old = None if old.parent is None else self._store.record(self.id, old.parent)
        if not old or not old.chart:
            return None
        return carried_over(old.chart, Result(old.reply, catalog), Result(new.reply, catalog))

    def _perform(self, action: actions.Action, start: _Start) -> tuple[Reply, str]:
        conversation, built = start.conversation, start.view.built
        match action:
            case actions.Ask(text=text):
                return conversation.ask(text), text.strip()
            case actions.Sql(sql=sql):
                return conversation.use_sql(sql), sql.strip()
            case actions.Choose(option=option):
                return conversation.choose(option)
            case actions.Report(name=name):
                reply = conversation.run_report(self._reports(name), action.values)
                return reply, f"Report “{name}” on {built.source.name}"
            case actions.Revisit(after=int(after)) if start.record:
                return self._revisit(start.record, start), f"Back to turn {after + 1}"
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
            case actions.Sort(column=column, descending=descending):
                query = sorted_by(query, column, descending, built.knowledge.catalog)
                way = "highest" if descending else "lowest"
                said = f"Sorted by {record.reply['columns'][column]}, {way} first"
                return conversation.point(Gesture(query, said), corrects=False), said
        corrects = not (isinstance(action, actions.Point) and action.keep)
        return conversation.point(gesture, corrects), gesture.said

    def _revisit(self, record: Record, start: _Start) -> Reply:
        if _fitting(record, start.view).stands:
            return start.conversation.again(record.question)
        if record.reply["kind"] == "answer":
            raise InputError("Those are the rows behind an answer. Go back to that answer.")
        options = [Option(**option) for option in record.reply["options"]]
        return Reply(record.reply["kind"], record.reply["message"], options=options)

    def _pointed_at(self, start: _Start) -> Record:
        """The answer that stood, which need not be the last thing that was said."""
        if start.record:
            _fitting(start.record, start.view)
        state = _without_gaps(to_json(start.conversation.last_turn().state))
        record = start.record
        while record:
            if record.stands and _without_gaps(record.reply["state"]) == state:
                return _fitting(record, start.view)
            if record is start.record and record.reply["kind"] == "answer":
                break
            record = None if record.parent is None else self._store.record(self.id, record.parent)
        raise InputError("This result cannot be changed. Choose the answer that it belongs to.")

    def _record(self, sent: dict[str, Any], said: str, reply: Reply, start: _Start) -> Record:
        conversation = start.conversation
        memory, stands = conversation.responder.memory, conversation.stands(reply)
        return Record(
            parent=start.number,
            action=sent,
            said=said,
            created=now(),
            reply=reply.to_dict(),
            memory=start.pieces.write(memory),
            today=(self._store.head(self.id).today or date.today()).isoformat(),
            question=said if sent["type"] in ("ask", "choose") else "",
            doubt=memory.last.doubt if stands and memory.last else "",
            notes=conversation.notes(reply),
            stands=stands,
            before=conversation.before() if stands else None,
            uses=tuple(sorted(self._uses(reply, memory, start.view.outline))),
            hidden=start.view.outline.hidden,
            settings=start.view.settings,
        )

    def _uses(self, reply: Reply, memory: Memory, outline: Outline) -> set[Place]:
        own = fit.places_in(from_json(reply.state).query, outline) if reply.state else set()
        # "Why?" and "undo" quote the answer that stands.
        quoted = memory.turns[-1:] if reply.kind == "chat" else ()
        offered = [option.candidate.turn for option in memory.options] if reply.options else []
        return own | {
            place for turn in (*quoted, *offered) for place in fit.places_in(turn.state.query)
        }


def _shown(number: int, record: Record, view: _View) -> SavedTurn:
    return SavedTurn(number, record, view.built.knowledge, view.outline, view.built.teaching)


def _fitting(record: Record, view: _View) -> Record:
    if gone := fit.missing(record.uses, view.outline):
        reason = fit.say_gone(gone[0], view.outline)
        raise InputError(f"{reason}, and that turn used it. Ask a new question.")
    return record


def _without_gaps(state: dict[str, Any]) -> dict[str, Any]:
    return {**state["query"], "empty_periods": None}
