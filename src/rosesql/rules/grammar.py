"""The grammar of one turn: only what its evidence permits, and only what is still undecided."""

import json
from collections import Counter
from collections.abc import Iterable
from itertools import product

from rosesql.reading.handles import Handles
from rosesql.rules.evidence import Evidence
from rosesql.rules.evidence.choices import Choice, Clause, Option
from rosesql.state.query import Field
from rosesql.state.tree import aggregates, find

START = "SELECT"
# Each open condition may stand in WHERE, in HAVING or nowhere, and the grammar lists the mixes.
_MOST_OPEN_CONDITIONS = 3


def is_open(choice: Choice) -> bool:
    return len(choice.options) > 1 or not choice.required


class Grammar:
    def __init__(self, evidence: Evidence, handles: Handles) -> None:
        self._evidence = evidence
        self._handles = handles
        self._conditions = list(filter(is_open, evidence.of(Clause.FILTER)))[:_MOST_OPEN_CONDITIONS]
        self._orders = list(filter(is_open, evidence.of(Clause.ORDER)))[:1]
        shown = evidence.of(Clause.SHOW)
        self._items = [*(o for choice in shown for o in choice.options), *evidence.defaults]
        self._most_items = max(1, len(shown) + (len(evidence.defaults) > 0 < len(shown) - 1))
        self.asked = [*shown, *self._conditions, *self._orders]
        """The choices that are put to the model."""
        options = [*self._items, *(o for c in self._conditions + self._orders for o in c.options)]
        fields = dict.fromkeys(find(Field, (o.written for o in options), nested=True))
        uses = Counter(handles.column(f.source, f.column) for f in fields)
        self.bare = {h: f for f in fields if uses[h := handles.column(f.source, f.column)] == 1}
        """The columns that need no qualifier, by their handles."""

    @property
    def leaves_a_choice(self) -> bool:
        evidence = self._evidence
        return any(map(is_open, self.asked)) or len(evidence.defaults) > 1 or not evidence.subject

    def gbnf(self) -> str:
        further = ' (", " item)?' * (self._most_items - 1)
        rules = {
            "root": f'" " item{further} " FROM"{self._tail()}',
            "item": self._alternatives(self._items),
        }
        return "".join(f"{name} ::= {body}\n" for name, body in rules.items())

    def finish(self, reply: str) -> str:
        """The grammar stops as soon as the rest is settled."""
        subject = self._evidence.tables[0]
        return f"{reply} {self._handles.table(subject)}" if reply.endswith(" FROM") else reply

    def _tail(self) -> str:
        evidence = self._evidence
        if evidence.subject and not self._conditions and not self._orders:
            return ""
        tables = [evidence.subject] if evidence.subject else evidence.tables
        tail = f" ({_either(f' {self._handles.table(table)}' for table in tables)})"
        mixes = product(*(_placements(choice) for choice in self._conditions))
        return f"{tail} ({' | '.join(map(self._clauses, mixes))})"

    def _clauses(self, mix: tuple[tuple[str, list[Option]], ...]) -> str:
        parts = []
        for keyword in ("WHERE", "HAVING"):
            slots = [f"({self._alternatives(options)})" for at, options in mix if at == keyword]
            grouped_order = any(aggregates(o.written) for c in self._orders for o in c.options)
            if keyword == "HAVING" and (slots or grouped_order):
                parts.append(self._group_by())
            if slots:
                parts.append(f'" {keyword} " ' + ' " AND " '.join(slots))
        parts += (f'" ORDER BY " ({self._alternatives(c.options)})' for c in self._orders)
        return " ".join(parts) or '""'

    def _group_by(self) -> str:
        """The code derives the groups, but a model reaches HAVING only by way of GROUP BY."""
        keys = [o for o in self._items if isinstance(o.written, Field)]
        return f'(" GROUP BY " ({self._alternatives(keys)}))?' if keys else '""'

    def _alternatives(self, options: Iterable[Option]) -> str:
        return _either(self._handles.phrase(option.written, self.bare) for option in options)


def _placements(choice: Choice) -> list[tuple[str, list[Option]]]:
    having = [option for option in choice.options if aggregates(option.written)]
    where = [option for option in choice.options if option not in having]
    placed = [(at, options) for at, options in (("WHERE", where), ("HAVING", having)) if options]
    return placed if choice.required else [*placed, ("", [])]


def _either(texts: Iterable[str]) -> str:
    return " | ".join(json.dumps(text, ensure_ascii=False) for text in dict.fromkeys(texts))
