"""Tells a correction, which still answers the question that was asked, from a new question."""

import re

from rosesql.catalog.names import fold
from rosesql.deciding.fit import places_in
from rosesql.deciding.memory import Memory
from rosesql.editing.confirmed.wording import slots
from rosesql.linking.lexicon import COMMANDS
from rosesql.linking.links import Links
from rosesql.linking.mentions import Name
from rosesql.linking.words import Question
from rosesql.state.query import Aggregate, Comparison, Ordering, Query
from rosesql.state.tree import find, first_block
from rosesql.state.verbatim import as_verbatim
from rosesql.turns.context import Context
from rosesql.verifying.mentions import states

_FORMS = {
    ("count", "sum"): {"count", "sum"},
    ("average",): {"avg"},
    ("high",): {"max", "descending"},
    ("low",): {"min", "ascending"},
    ("above", "at_least"): {">", ">="},
    ("below", "at_most"): {"<", "<="},
}


def is_correction(context: Context, memory: Memory) -> bool:
    """It opens with a rejection, or goes on from a reading that was rejected or asked about."""
    opening = Question(re.split(r"[,.:;!]| - |\bI meant?\b", context.question, flags=re.I)[0])
    said = opening.folded(0, len(opening.words))
    rejects = COMMANDS.get(said) == "reject" or context.links.question.folded(0, 2) == "i meant"
    base = context.dependency.turn if rejects else context.base
    return bool(base and (base is memory.unsettled or (rejects and base is context.history[-1])))


def still_answers(asked: Links, first: Query | None, corrected: Query) -> bool:
    """Whether it keeps all that the words surely say. `first` is how they were read, if at all."""
    verbatim, used = as_verbatim(corrected), places_in(corrected)
    for slot in (s for s in slots(asked) if not first or states(s, first)):
        if not (fold(slot.text) in fold(verbatim.sql) if verbatim else states(slot, corrected)):
            return False
    before = places_in(first) if first else None
    for name in (name for name in asked.all(Name) if name.score == 1 and not name.is_verb):
        named = {(table, "") for table, score in name.tables.items() if score == 1}
        named |= {(c.table, c.name) for c, score in name.columns.items() if score == 1}
        if named.isdisjoint(used) and (before is None or named & before):
            return False
    if not first or not before or verbatim:
        return not before or bool(before & used)
    old, new = _forms(first), _forms(corrected)
    loses_a_form = any(asked.cues(*c) and old & f and not new & f for c, f in _FORMS.items())
    gains_groups = first_block(corrected).groups and not first_block(first).groups
    is_split = gains_groups and not asked.cues("each", "by", "compute", "high", "low", "which")
    return bool(before & used) and not loses_a_form and not is_split


def _forms(query: Query) -> set[str]:
    return {
        *(figure.function for figure in find(Aggregate, query, nested=True)),
        *(test.operator for test in find(Comparison, query, nested=True)),
        *("descending" if o.descending else "ascending" for o in find(Ordering, query, True)),
    }
