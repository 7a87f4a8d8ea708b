"""Stage 1, gain dependency analysis: which earlier turn a question needs, if it needs one.

A turn's gain is its strength, which is how much of the question it would supply, less its
distance. Whether the question leans on any turn is learnt from the worked turns' questions.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np

from rosesql.linking.links import Links
from rosesql.linking.masking import masked_by_links
from rosesql.linking.mentions import Cue, Mention, Name, Text
from rosesql.models.embedder import Embedder, Vectors
from rosesql.reading.forms import syntax
from rosesql.reading.question_index import bank_index
from rosesql.state.query import Field
from rosesql.turns.context import Dependency
from rosesql.turns.history import Turn

_SURELY_FOLLOWS_FROM = 0.53
_FOLLOWS_FROM = 0.4
_STANDS_ALONE_BELOW = 0.2
_FARTHEST = 12
# An older turn must supply a whole mention more than the last one to be chosen over it.
_NEARNESS = 0.9
_RIDGE = 0.7
_NO_TABLE_NAMED = 0.2
_OTHER_TABLES_NAMED = -0.1
_POINTS_OUTSIDE = 0.2
_POINTS_AT_ITS_ROWS = 0.4


def analyse(links: Links, history: Sequence[Turn], embedder: Embedder) -> Dependency:
    if not history:
        return Dependency()
    turn = _highest_gain(links, history[-_FARTHEST:])
    leaning = leaning_on(turn, links, embedder)
    if leaning < _STANDS_ALONE_BELOW:
        return Dependency()
    return Dependency(turn, leaning >= _FOLLOWS_FROM, leaning >= _SURELY_FOLLOWS_FROM)


def cannot_stand_alone(links: Links, embedder: Embedder) -> bool:
    """Where there is no earlier answer to hold the words against."""
    return links.is_fragment and _leaning_by_wording(links, embedder) >= _FOLLOWS_FROM


def _leaning_by_wording(links: Links, embedder: Embedder) -> float:
    """About 1 for a question that cannot stand alone, and about 0 for one that can."""
    vector = embedder.embed([masked_by_links(links)])[0]
    by_probe = float(np.append(vector, 1) @ _probe(embedder))
    return by_probe + _POINTS_OUTSIDE * _has_no_antecedent(links)


def leaning_on(turn: Turn, links: Links, embedder: Embedder) -> float:
    by_wording = _leaning_by_wording(links, embedder)
    names = (name for name in links.all(Name) if _points_back(name, links))
    by_wording += _POINTS_AT_ITS_ROWS * any(_supplies(turn, name) for name in names)
    tables = [name.tables for name in links.all(Name) if name.table and not name.is_verb]
    if not tables:
        return by_wording + _NO_TABLE_NAMED
    return by_wording + _OTHER_TABLES_NAMED * all(map(turn.tables.isdisjoint, tables))


def _has_no_antecedent(links: Links) -> bool:
    """A pronoun that comes before any word for which it could stand."""
    pointing = links.cues("pronoun", "pointer", "possessive")
    columns = [name for name in links.all(Name) if not name.tables]
    things = [m for m in links.mentions if not isinstance(m, Cue) and m not in columns]
    return bool(pointing) and all(thing.start > pointing[0].start for thing in things)


@cache
def _probe(embedder: Embedder) -> Vectors:
    """Ridge regression from a question's vector to whether it follows."""
    index = bank_index(embedder)
    # Most turns of a rare form open a dialogue, and they are far commoner here than in life.
    rare = [form for form in syntax().forms.values() if form.rules]
    asked = [
        at
        for at, each in enumerate(index.trajectories)
        if ("SELECT" in each.reply or each.follows) and not any(f.is_in(each.reply) for f in rare)
    ]
    inputs = np.column_stack([index.vectors[asked], np.ones(len(asked), np.float32)])
    labels = np.array([index.trajectories[at].follows for at in asked], np.float32)
    penalty = _RIDGE * np.eye(inputs.shape[1], dtype=np.float32)
    return np.linalg.solve(inputs.T @ inputs + penalty, inputs.T @ labels)


def _highest_gain(links: Links, history: Sequence[Turn]) -> Turn:
    goes_back = bool(links.cues("back"))
    anchors = [m for m in links.mentions if goes_back or _points_back(m, links)]

    def gain(distance: int) -> float:
        nearness = -1 if goes_back and not distance else _NEARNESS / (distance + 1)
        return nearness + sum(_supplies(history[-1 - distance], anchor) for anchor in anchors)

    return history[-1 - max(range(len(history)), key=gain)]


def _points_back(mention: Mention, links: Links) -> bool:
    """ "Those customers" does, and so does the lone value of "and for Canada?"."""
    if isinstance(mention, Name):
        pointer = links.cue_before(mention, "pointer")
        if not pointer or pointer.end != mention.start or not mention.tables:
            return False
        # In "ships that sailors like", the word only joins a clause to a thing.
        things = (m for m in links.before(pointer, 1) if isinstance(m, Name) and m.tables)
        return not any(links.touch(thing, pointer) for thing in things)
    return isinstance(mention, Text) and not links.all(Name) and links.is_fragment


def _supplies(turn: Turn, mention: Mention) -> bool:
    if isinstance(mention, Name):
        is_used = any(Field(column.table, column.name) in turn.fields for column in mention.columns)
        return is_used or not turn.tables.isdisjoint(mention.tables)
    return isinstance(mention, Text) and any(c.table in turn.tables for c in mention.places)
