"""Asks the model whether a word that links to nothing is another word for something stored.

A small model will always pick something, so its pick is then put to it again as a yes or a no,
both ways round.
"""

import json
from collections import defaultdict
from collections.abc import Iterable

from rosesql.catalog.names import singular, words
from rosesql.catalog.parts import own_words
from rosesql.catalog.schema import Column, Part
from rosesql.errors import UnfinishedError
from rosesql.linking.lexicon import HEADS, SCALES, SYNONYMS
from rosesql.linking.mentions import Name
from rosesql.linking.names import STRONG
from rosesql.models.base import Message, Model, Request
from rosesql.rules.evidence import Evidence
from rosesql.rules.gaps.gap import Gap

_MOST_TERMS = 48
_KNOWN = {word for scales in SCALES.values() for scale in scales for word in scale.words} | set(
    SYNONYMS
)
_NONE = "none"
_PICK = "Pick the word from the list that is a synonym. If none is, say none."
_PICKED = (
    ("bottle, label, vintage, price, winery", "vineyard", "winery"),
    ("keeper, name, wage, coast", "phone", _NONE),
    ("bridge, name, span, toll, built", "width", _NONE),
    ("lorry, plate, load, depot", "trucks", "lorry"),
)
_VERIFY = "Say whether two terms can refer to the same thing. Answer yes or no."
_VERIFIED = (
    ("trucks", "lorry", "yes"),
    ("width", "length", "no"),
    ("phone", "address", "no"),
    ("wage", "pay", "yes"),
    ("wheels", "lorry", "no"),
    ("billing date", "shipping date", "no"),
    ("keeper name", "toll", "no"),
    ("kids", "child", "yes"),
)


def _listed(terms: str, word: str) -> str:
    return f'List: {terms}\nSynonym of "{word}"?'


def _front(task: str, shots: Iterable[tuple[str, str]]) -> tuple[Message, ...]:
    messages = [Message(role="system", content=task)]
    for asked, answered in shots:
        messages += [
            Message(role="user", content=asked),
            Message(role="assistant", content=answered),
        ]
    return tuple(messages)


_PICK_FRONT = _front(_PICK, ((_listed(listed, word), pick) for listed, word, pick in _PICKED))
_VERIFY_FRONT = _front(_VERIFY, ((f'"{a}" and "{b}"', verdict) for a, b, verdict in _VERIFIED))
FRONTS = (_PICK_FRONT, _VERIFY_FRONT)


def find_synonym(gap: Gap, evidence: Evidence, model: Model) -> Name | None:
    said, terms = " ".join(words(gap.text)), _terms(evidence)
    pick = _ask(model, _PICK_FRONT, _listed(", ".join(terms), said), [*terms, _NONE])
    tables = {target: STRONG for target in terms.get(pick, ()) if isinstance(target, str)}
    columns = {target: STRONG for target in terms.get(pick, ()) if isinstance(target, Column)}
    if not (tables or columns) or not said or _are_known_apart(said, pick, bool(tables)):
        return None
    for pair in (f'"{said}" and "{pick}"', f'"{pick}" and "{said}"'):
        if _ask(model, _VERIFY_FRONT, pair, ["yes", "no"]) != "yes":
            return None
    return Name(gap.start, gap.end, gap.text, tables, {} if tables else columns, guessed=True)


def _are_known_apart(said: str, pick: str, is_table: bool) -> bool:
    """What the word table can tell is not left to the model."""
    one, other = [singular(word) for word in said.split()], pick.split()
    if is_table:
        return one[-1] in HEADS
    # Gross weight is not net weight, and "number" is a word for too much.
    if pick in HEADS or (min(len(one), len(other)) > 1 and one[-1] == other[-1]):
        return True
    both_known = len(one + other) == 2 and {*one, *other} <= _KNOWN
    return both_known and pick not in SYNONYMS.get(one[0], ())


def _terms(evidence: Evidence) -> dict[str, list[str | Column]]:
    """What the word might mean, nearest first. Only letters and digits reach the prompt.

    What cannot be meant stays in the list with no target, to draw a pick that is wrong anyway.
    """
    catalog, graph, links = evidence.knowledge.catalog, evidence.knowledge.graph, evidence.links
    beside = [step.end for table in evidence.tables for step in graph.steps_from(table)]
    near = list(dict.fromkeys([*evidence.tables, *beside]))[:_MOST_TERMS]
    others = [*links.relevant, *(table.name for table in catalog.stored[:_MOST_TERMS])]
    # After "it" or "they", the word is something that those rows have, and not the rows again.
    base = evidence.dependency.base
    spoken_of = base.tables if base and links.cues("pronoun", "possessive") else frozenset()
    clear = (name for name in links.all(Name) if name.score >= STRONG)
    taken = {column for name in clear for column in evidence.focus.columns(name)[:1]}
    terms: dict[str, list[str | Column]] = defaultdict(list)
    for table in list(dict.fromkeys(near + others))[: _MOST_TERMS // 3]:
        terms[" ".join(map(singular, words(table)))] += [] if table in spoken_of else [table]
    for column in (column for table in near for column in catalog[table].columns):
        if column.part is not Part.KEY:
            term = " ".join(own_words(column) or words(column.name))
            terms[term] += [] if column in taken else [column]
    return {term: terms[term] for term in list(filter(None, terms))[:_MOST_TERMS]}


def _ask(model: Model, front: tuple[Message, ...], question: str, answers: list[str]) -> str:
    messages = (*front, Message(role="user", content=question))
    choices = " | ".join(json.dumps(answer, ensure_ascii=False) for answer in answers)
    grammar = f"root ::= ({choices})\n" if model.takes_grammar else None
    try:
        reply = model.complete(Request(messages, "", grammar, 32, fixed_messages=len(front)))
    except UnfinishedError:
        return _NONE
    return " ".join(words(reply))
