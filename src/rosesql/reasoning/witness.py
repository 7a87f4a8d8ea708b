"""Asks the model whether a word that links to nothing is another word for something stored.

A small model will always pick something, so its pick is then put to it again as a yes or a no.
"""

import json
from collections import defaultdict
from collections.abc import Iterable

from rosesql.catalog.names import singular, words
from rosesql.catalog.parts import own_words
from rosesql.catalog.schema import Column, Part
from rosesql.errors import UnfinishedError
from rosesql.models.base import Message, Model, Request
from rosesql.reasoning.evidence import Evidence
from rosesql.reasoning.gaps import Gap
from rosesql.reasoning.linking.mentions import Name
from rosesql.reasoning.linking.names import STRONG

_MOST_TERMS = 48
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
    ("billing date", "shipping date", "no"),
    ("kids", "child", "yes"),
)


def find_synonym(gap: Gap, evidence: Evidence, model: Model) -> Name | None:
    said, terms = " ".join(words(gap.text)), _terms(evidence)
    shots = ((_listed(terms_, word), pick) for terms_, word, pick in _PICKED)
    pick = _ask(model, _PICK, shots, _listed(", ".join(terms), said), [*terms, _NONE])
    if pick not in terms:
        return None
    shots = ((f'"{one}" and "{other}"', verdict) for one, other, verdict in _VERIFIED)
    if _ask(model, _VERIFY, shots, f'"{said}" and "{pick}"', ["yes", "no"]) != "yes":
        return None
    tables = {target: STRONG for target in terms[pick] if isinstance(target, str)}
    columns = {target: STRONG for target in terms[pick] if isinstance(target, Column)}
    return Name(gap.start, gap.end, gap.text, tables, {} if tables else columns, guessed=True)


def _terms(evidence: Evidence) -> dict[str, list[str | Column]]:
    """What the word might mean, nearest first. Only letters and digits reach the prompt."""
    catalog, graph = evidence.knowledge.catalog, evidence.knowledge.graph
    beside = [step.end for table in evidence.tables for step in graph.steps_from(table)]
    near = list(dict.fromkeys([*evidence.tables, *beside]))
    others = [table.name for table in catalog.tables if not table.is_view]
    named = {evidence.focus.table(name) for name in evidence.links.all(Name)}
    terms: dict[str, list[str | Column]] = defaultdict(list)
    for table in list(dict.fromkeys(near + others))[: _MOST_TERMS // 3]:
        if table not in named:
            terms[" ".join(map(singular, words(table)))].append(table)
    for column in (column for table in near for column in catalog[table].columns):
        if column.part is not Part.KEY:
            terms[" ".join(own_words(column) or words(column.name))].append(column)
    return {term: terms[term] for term in list(filter(None, terms))[:_MOST_TERMS]}


def _listed(terms: str, word: str) -> str:
    return f'List: {terms}\nSynonym of "{word}"?'


def _ask(
    model: Model, task: str, shots: Iterable[tuple[str, str]], question: str, answers: list[str]
) -> str:
    messages = [Message(role="system", content=task)]
    for asked, answered in shots:
        messages += [
            Message(role="user", content=asked),
            Message(role="assistant", content=answered),
        ]
    messages.append(Message(role="user", content=question))
    choices = " | ".join(json.dumps(answer, ensure_ascii=False) for answer in answers)
    grammar = f"root ::= ({choices})\n" if model.takes_grammar else None
    try:
        reply = model.complete(Request(tuple(messages), grammar=grammar, max_tokens=32))
    except UnfinishedError:
        return _NONE
    return " ".join(words(reply))
