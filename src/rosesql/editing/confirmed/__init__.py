"""What has been taught about one database: confirmed answers and choices, and the team's file."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace as with_fields

from rosesql.deciding.fit import places_in
from rosesql.editing.confirmed import team_file
from rosesql.editing.confirmed.corrections import still_answers
from rosesql.editing.confirmed.store import ConfirmedAnswers
from rosesql.editing.given_sql import turn_of_sql
from rosesql.errors import InputError, NotFoundError, RefusedError, StateError
from rosesql.indexing import Knowledge
from rosesql.linking import Linker
from rosesql.linking.links import Links
from rosesql.linking.mentions import Name, Term
from rosesql.sources.base import Source
from rosesql.sources.guard import check_read_only
from rosesql.state.describe import describe, listing
from rosesql.state.operations.unresolved import unfilled
from rosesql.state.query import Block, Comparison, Query
from rosesql.state.tree import find
from rosesql.turns.history import Choice, Example, Turn
from rosesql.turns.preferences import Preferences
from rosesql.verifying.exclusions import reaches
from rosesql.verifying.spelling import compared_texts


def subject_of(links: Links) -> frozenset[str]:
    return frozenset(name.table for name in links.all(Name) if name.table)


@dataclass(frozen=True)
class Teaching:
    own: ConfirmedAnswers
    source: Source
    knowledge: Knowledge
    linker: Linker
    may_edit_shared: bool = True
    _lifted: dict[str, Turn] = field(default_factory=dict)

    def examples(self) -> list[Example]:
        """The last counts most, so the team's answer overrules a mere choice, but not one's own."""
        own = self.own.recent()
        choices, confirmed = ([e for e in own if bool(e.choice) == c] for c in (True, False))
        return [*choices, *self._shared(), *confirmed]

    def link(self, question: str, day: date | None) -> Links:
        return self.linker.link(question, day or date.today())

    def confirm(self, turn: Turn, question: str = "", today: date | None = None) -> str:
        """Returns the question to which the answer now belongs."""
        asked, before = turn.asked, None
        day = today or (asked.day if asked else None)
        if not question and asked and asked.question:
            links = self.link(asked.question, asked.day)
            if asked.question == turn.question or still_answers(
                links, asked.first, turn.state.query
            ):
                question, before, day = asked.question, asked.before, asked.day
        if not question:
            is_sql = any(
                (t.evidence.basis, t.turn) == ("sql", turn.number) for t in turn.state.roles
            )
            is_typed = not is_sql or turn.before
            question, before = (
                turn.question if is_typed else describe(turn.state.query),
                turn.before,
            )
        self.own.add(self._example(question, before, day, turn))
        return question

    def holds(self, query: Query, question: str) -> bool:
        """Whether an answer that was confirmed has been neither withdrawn nor replaced."""
        with suppress(InputError):
            return any(
                each.query == unfilled(query)
                or (each.question == question and (each.is_shared or not each.state))
                for each in self.examples()
                if not each.choice
            )
        return False

    def choose(self, turn: Turn, old: Preferences, new: Preferences) -> None:
        # How a column is stored goes into the glossary instead.
        if (asked := turn.asked) and asked.question == turn.question and old.forms == new.forms:
            meanings: Any = tuple(each for each in new.meanings[:1] if each not in old.meanings)
            subject = subject_of(self.link(asked.question, asked.day))
            choice = Choice(subject, meanings, new.avoided_keys - old.avoided_keys)
            example = self._example(asked.question, turn.before, asked.day, turn)
            # The answer stands even where nothing can be saved.
            with suppress(InputError):
                self.own.add(replace(example, choice=choice))

    def unchoose(self, turn: Turn) -> None:
        self.own.remove(lambda each: bool(each.choice) and each.plan == turn.plan)

    def fault(self, example: Example, links: Links | None = None) -> str:
        """Why it is no longer served."""
        if not example.fits(self.knowledge.catalog):
            return "It uses a table or column that is gone or hidden."
        now = self._definitions(links or self.link(example.question, example.day), example.query)
        then = now if example.glossary is None else example.glossary
        changed = sorted({f'"{phrase}"' for phrase, _ in now.items() ^ then.items()})
        return f"The glossary has changed {listing(changed)} since." if changed else ""

    def stored_values(self, query: Query) -> tuple[str, ...]:
        """Those that it tests for and that the data holds."""
        tests = ((c, b) for b in find(Block, query, nested=True) for c in find(Comparison, b))
        compared = filter(None, (compared_texts(c, b, self.knowledge) for c, b in tests))
        values = self.knowledge.values
        return tuple(
            f"{column.table}.{column.name} = {text!r}"
            for column, texts in compared
            for text in texts
            if values.lacks_text_of(column) or text in values.of(column)
        )

    def listing(self) -> list[dict[str, Any]]:
        def described(example: Example) -> dict[str, Any]:
            fits, before = example.fits(self.knowledge.catalog), example.before
            return {
                "id": example.id,
                "question": example.question,
                "after": describe(before) if before and fits else None,
                "reading": describe(example.query) if fits else None,
                "kind": "shared" if example.is_shared else "choice" if example.choice else "own",
                "fault": self.fault(example) or None,
            }

        return [described(each) for each in {e.id: e for e in reversed(self.examples())}.values()]

    def withdraw(self, id: str) -> str:
        """Returns its question."""
        example = next((each for each in self.examples() if each.id == id), None)
        if not example:
            raise NotFoundError(f"There is no confirmed answer {id}. Take an id from their list.")
        if not example.is_shared:
            self.own.remove(lambda each: each.id == id)
        elif not self.may_edit_shared:
            raise InputError("Others share this answer, so ask whoever runs the server.")
        else:
            with team_file.editing(self.shared_path) as entries:
                _drop(entries, lambda question: question == example.question)
        return example.question

    def share(self) -> Path:
        """Move one's own answers to the team's file. A follow-up means nothing there."""
        own = [e for e in self.own.recent() if e.state and not (e.before or e.choice)]
        own = [example for example in own if not self.fault(example)]
        if not own:
            raise InputError("There is nothing to share. Confirm the answer to a question first.")
        self._shared()  # A file with a mistake is left as it is.
        with team_file.editing(self.shared_path) as entries:
            _drop(entries, lambda question: any(question == each.question for each in own))
            for each in own:
                sql = self.source.compile(each.query, self.knowledge.catalog)
                entry = team_file.Entry(each.question, sql, asked=each.day, glossary=each.glossary)
                entries.append(team_file.table_of(with_fields(entry, values=each.values)))
        self.own.remove(own.__contains__)
        return self.shared_path

    @property
    def shared_path(self) -> Path:
        """Beside the glossary, so that the two go under version control together."""
        assert self.knowledge.glossary.path
        return self.knowledge.glossary.path.with_suffix(".answers.toml")

    def _shared(self) -> list[Example]:
        path, examples = self.shared_path, []
        entries = team_file.read_entries(path) if path.exists() else []
        for entry in (each for each in entries if each.sql and not each.follows):
            if entry.sql not in self._lifted:
                try:
                    check_read_only(entry.sql, self.source.dialect)
                    self._lifted[entry.sql] = turn_of_sql(entry.sql, "", 0, self.knowledge)
                except (StateError, RefusedError):
                    continue  # It costs only its own answer, and `rosesql check` reports it.
            turn = self._lifted[entry.sql]
            facts = (turn.state.query, entry.asked, entry.glossary, entry.values)
            examples.append(Example(entry.question, None, turn.plan, *facts, is_shared=True))
        return examples

    def _example(
        self, question: str, before: Query | None, day: date | None, turn: Turn
    ) -> Example:
        query = unfilled(turn.state.query)
        glossary = self._definitions(self.link(question, day), query)
        return Example(question, before, turn.plan, query, day, glossary, self.stored_values(query))

    def _definitions(self, links: Links, query: Query) -> dict[str, str]:
        """A digest of each of the glossary's definitions that bears on it."""
        glossary, graph = self.knowledge.glossary, self.knowledge.graph
        terms, said = glossary.terms, [term.phrase for term in links.all(Term)]
        said += [p for p in glossary.exclusions if reaches(query, terms[p], graph)]
        meant: dict[str, object] = {
            p: (terms[p], glossary.dated.get(p), p in glossary.exclusions) for p in said
        }
        for table, name in places_in(query):
            if (table, name or None) in glossary.stored:
                meant[f"{table}.{name}".rstrip(".")] = glossary.stored[table, name or None]
        return {p: hashlib.sha256(msgspec.json.encode(m)).hexdigest()[:8] for p, m in meant.items()}


def _drop(entries: list[Any], is_unwanted: Callable[[str], bool]) -> None:
    """With the follow-ups that go on from it."""
    unwanted, is_dropped = [], False
    for at, entry in enumerate(entries):
        is_dropped = is_dropped if entry.get("follows") else is_unwanted(entry["question"])
        unwanted += [at] * is_dropped
    for at in reversed(unwanted):
        del entries[at]
