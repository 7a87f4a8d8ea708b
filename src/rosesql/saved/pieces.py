"""A conversation's memory as pieces of JSON, each stored once under the digest of its text.

A list is a chain of pieces, so a turn adds only what is new, and any turn's memory can be read.
A change to these types needs a migration in `file.py`.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from hashlib import sha256
from typing import TypeVar, cast

import msgspec
from msgspec.structs import astuple

from rosesql.catalog.schema import ForeignKey
from rosesql.deciding.memory import Memory
from rosesql.deciding.options import Alternative
from rosesql.reply import Confidence
from rosesql.saved.chain import Chain
from rosesql.state.query import Expression, Query
from rosesql.state.roles import RoleState
from rosesql.turns.history import Asked, Plan, Prompted, Turn
from rosesql.turns.preferences import Preferences
from rosesql.verifying.checks.problem import Problem
from rosesql.verifying.verifier import Candidate

T = TypeVar("T")
_DIGEST_LENGTH = 24


class _Piece(msgspec.Struct, omit_defaults=True):
    pass


class _Link(_Piece):
    item: str
    before: str = ""


class _Turn(_Piece):
    number: int
    question: str
    plan: Query
    must_match: tuple[str, ...]
    is_editable: bool
    state: RoleState
    before: Query | None = None
    confidence: Confidence = "given"
    asked: Asked | None = None
    prompted: Prompted | None = None
    context: tuple[str, ...] = ()
    """Only read: release 0.1 named the turns before, in place of `before`."""


class _Meaning(_Piece):
    words: str
    expression: Expression


class _Preferences(_Piece):
    meanings: str
    avoided_keys: list[tuple[str, tuple[str, ...], str, tuple[str, ...], bool]]
    metrics: str
    forms: tuple[tuple[str, str, str], ...] = ()
    fiscal_start: int = 0


class _Candidate(_Piece):
    turn: str
    sql: str
    base: str = ""
    problems: tuple[str, ...] = ()
    unplaced: tuple[str, ...] = ()
    doubt: str = ""


class _Alternative(_Piece):
    label: str
    candidate: _Candidate
    preferences: str


class _Memory(_Piece):
    turns: str
    preferences: str
    metrics: str
    last: _Candidate | None = None
    passed_over: tuple[_Alternative, ...] = ()
    rivals: tuple[tuple[_Alternative, ...], ...] = ()
    """Only read: release 0.1 kept the other readings in sets, the answer among them."""
    options: tuple[_Alternative, ...] = ()
    asked_back: bool = False
    unsettled: str = ""
    pending: Asked | None = None


class Pieces:
    def __init__(self, stored: Mapping[str, str]) -> None:
        self.new: dict[str, str] = {}
        self._stored = dict(stored)
        self._history: Chain[Turn] = Chain()
        self._choices: Chain[Preferences] = Chain()
        self._turns: dict[str, Turn] = {}
        # Each turn is held too, so that no other can take its id.
        self._digests: dict[int, tuple[Turn, str]] = {}

    def __contains__(self, digest: str) -> bool:
        return digest in self._stored

    def mark_stored(self) -> None:
        """The new pieces have been saved."""
        self._stored |= self.new
        self.new = {}

    def write(self, memory: Memory) -> str:
        return self._put(
            _Memory(
                self._put_chain(memory.turns, self._put_turn, self._history),
                self._put_chain(memory.preferences, self._put_preferences, self._choices),
                self._put_meanings(memory.metrics),
                self._plain_candidate(memory.last) if memory.last else None,
                self._plain_options(memory.passed_over),
                (),
                self._plain_options(memory.options),
                memory.asked_back,
                self._put_turn(memory.unsettled),
                memory.pending,
            )
        )

    def read(self, digest: str) -> Memory:
        piece = self._get(digest, _Memory)
        answered = piece.last.sql if piece.last else ""
        rivals = (o for each in piece.rivals[:1] for o in each if o.candidate.sql != answered)
        return Memory(
            turns=self._chain(piece.turns, self._turn, self._history),
            preferences=self._chain(piece.preferences, self._preferences, self._choices),
            last=self._candidate(piece.last) if piece.last else None,
            passed_over=self._options(piece.passed_over or rivals),
            options=self._options(piece.options),
            asked_back=piece.asked_back,
            unsettled=self._turn(piece.unsettled) if piece.unsettled else None,
            metrics=self._meanings(piece.metrics),
            pending=piece.pending,
        )

    def _put(self, piece: _Piece) -> str:
        body = msgspec.json.encode(piece)
        digest = sha256(body).hexdigest()[:_DIGEST_LENGTH]
        if digest not in self._stored:
            self.new[digest] = body.decode()
        return digest

    def _get(self, digest: str, kind: type[T]) -> T:
        return msgspec.json.decode(self._stored[digest], type=kind)

    def _put_chain(self, items: Sequence[T], put: Callable[[T], str], chain: Chain[T]) -> str:
        return chain.write(items, lambda item, before: self._put(_Link(put(item), before)))

    def _chain(self, end: str, read: Callable[[str], T], chain: Chain[T]) -> tuple[T, ...]:
        return chain.read(end, lambda digest: astuple(self._get(digest, _Link)), read)

    def _put_turn(self, turn: Turn | None) -> str:
        if not turn:
            return ""
        if id(turn) not in self._digests:
            plan = turn.plan
            piece = _Turn(
                turn.number,
                turn.question,
                plan.query,
                plan.must_match,
                plan.is_editable,
                turn.state,
                turn.before,
                turn.confidence,
                turn.asked,
                turn.prompted,
            )
            self._digests[id(turn)] = turn, self._put(piece)
        return self._digests[id(turn)][1]

    def _turn(self, digest: str) -> Turn:
        if digest not in self._turns:
            piece = self._get(digest, _Turn)
            plan = Plan(piece.plan, piece.must_match, piece.is_editable)
            before = self._get(piece.context[-1], _Turn).plan if piece.context else piece.before
            rest = (piece.state, before, piece.confidence, piece.asked, piece.prompted)
            turn = Turn(piece.number, piece.question, plan, *rest)
            self._turns[digest], self._digests[id(turn)] = turn, (turn, digest)
        return self._turns[digest]

    def _put_meanings(self, latest_first: tuple[tuple[str, Expression], ...]) -> str:
        return self._put_chain([_Meaning(*m) for m in reversed(latest_first)], self._put, Chain())

    def _meanings(self, end: str) -> tuple[tuple[str, Expression], ...]:
        pieces = self._chain(end, lambda digest: self._get(digest, _Meaning), Chain())
        return tuple((piece.words, piece.expression) for piece in reversed(pieces))

    def _put_preferences(self, chosen: Preferences) -> str:
        keys = sorted(
            (key.table, key.columns, key.target, key.target_columns, key.declared)
            for key in chosen.avoided_keys
        )
        meanings = cast(tuple[tuple[str, Expression], ...], chosen.meanings)
        facts = (self._put_meanings(chosen.metrics), chosen.forms, chosen.fiscal_start)
        return self._put(_Preferences(self._put_meanings(meanings), keys, *facts))

    def _preferences(self, digest: str) -> Preferences:
        piece = self._get(digest, _Preferences)
        keys = frozenset(ForeignKey(*key) for key in piece.avoided_keys)
        meanings, metrics = self._meanings(piece.meanings), self._meanings(piece.metrics)
        return Preferences(meanings, keys, piece.forms, metrics, piece.fiscal_start)

    def _plain_candidate(self, candidate: Candidate) -> _Candidate:
        return _Candidate(
            self._put_turn(candidate.turn),
            candidate.sql,
            self._put_turn(candidate.base),
            tuple(problem.message for problem in candidate.problems),
            candidate.unused,
            candidate.doubt,
        )

    def _candidate(self, piece: _Candidate) -> Candidate:
        base, problems = (
            self._turn(piece.base) if piece.base else None,
            map(Problem, piece.problems),
        )
        turn = self._turn(piece.turn)
        return Candidate(turn, piece.sql, base, None, tuple(problems), piece.unplaced, piece.doubt)

    def _plain_options(self, options: Iterable[Alternative]) -> tuple[_Alternative, ...]:
        return tuple(
            _Alternative(
                o.label, self._plain_candidate(o.candidate), self._put_preferences(o.preferences)
            )
            for o in options
        )

    def _options(self, pieces: Iterable[_Alternative]) -> tuple[Alternative, ...]:
        return tuple(
            Alternative(p.label, self._candidate(p.candidate), self._preferences(p.preferences))
            for p in pieces
        )
