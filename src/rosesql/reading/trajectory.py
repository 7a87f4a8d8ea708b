"""Finds the worked trajectory that starts from the same shape and evolves in the same way.

The library is the one that ships with rosesql, and the answers that the user has confirmed.
"""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from rosesql.catalog.schema import Catalog, Column, Table
from rosesql.linking.lexicon import GRAMMAR_WORDS
from rosesql.linking.mentions import Cue, Period, Text
from rosesql.linking.words import Question, stem
from rosesql.reading.handles import Handles
from rosesql.rules.evidence import Evidence
from rosesql.state.lift import lift
from rosesql.state.query import Field, Query, Source
from rosesql.state.shape import isomorphic, resemblance
from rosesql.state.tree import find
from rosesql.turns.history import Plan

# An example that fits less well than this misleads more than it guides.
_LEAST_FIT = 1.0


@dataclass(frozen=True)
class Step:
    cues: frozenset[str]
    before: Query
    text: str


@dataclass(frozen=True)
class Example:
    """A confirmed answer: the question, the plan that it followed, if any, and its own."""

    question: str
    before: Query | None
    plan: Plan


def confirmed_plan(evidence: Evidence, examples: Sequence[Example]) -> Plan | None:
    """The plan confirmed for this very question, unless its dates may have moved on."""
    base, said = evidence.dependency.base, _words(evidence.links.question.text)
    for example in reversed(examples) if not evidence.links.all(Period) else ():
        same_start = example.before == (base.plan.query if base else None)
        if same_start and _words(example.question) == said and _still_fits(example, evidence):
            return example.plan
    return None


def worked_step(
    evidence: Evidence, examples: Sequence[Example], handles: Handles, free: bool
) -> str:
    """A line for the prompt. Under a grammar, only this database's own examples can help."""
    base = evidence.dependency.base
    start = base.plan.query if base else None
    said = _roots(evidence.links.question.text)
    cues = {meaning for cue in evidence.links.all(Cue) for meaning in cue.meanings}
    cues |= {"value"} if evidence.links.all(Text) else set()
    fits: list[tuple[float, str]] = []
    for example in (example for example in examples if _still_fits(example, evidence)):
        roots = _roots(example.question)
        fit = _likeness(start, example.before) / 2 + len(said & roots) / max(len(said | roots), 1)
        fits.append(
            (fit, f'Earlier, "{example.question}" was {handles.sketch(example.plan.query)}')
        )
    for step in library() if free and start else ():
        fit = _likeness(start, step.before) / 2 + 0.9 * len(step.cues & cues) / len(step.cues)
        fits.append((fit, step.text))
    fit, text = max(fits, key=lambda found: found[0], default=(0.0, ""))
    return text if fit >= _LEAST_FIT else ""


def _likeness(one: Query | None, other: Query | None) -> float:
    if one is None or other is None:
        return float(one is other)
    return 1.0 if isomorphic(one, other) else 0.8 * resemblance(one, other)


def _words(text: str) -> list[str]:
    return [word.gap.strip(" ,.?!") + word.folded for word in Question(text).words]


def _roots(text: str) -> set[str]:
    return {stem(word.folded) for word in Question(text).words if word.folded not in GRAMMAR_WORDS}


def _still_fits(example: Example, evidence: Evidence) -> bool:
    """A column may have been dropped or hidden since."""
    catalog, query = evidence.knowledge.catalog, example.plan.query
    defined = {definition.name for definition in query.definitions}
    stored = [s for s in find(Source, query, nested=True) if s.table and s.table not in defined]
    tables = {source.name: catalog.table(source.table or "") for source in stored}
    fields = (f for f in find(Field, query, nested=True) if f.source in tables)
    return all(tables.values()) and all(
        (t := tables[f.source]) and t.column(f.column) for f in fields
    )


@cache
def library() -> tuple[Step, ...]:
    data = tomllib.loads(files(__package__).joinpath("trajectories.toml").read_text("utf-8"))
    tables = (
        Table(t, tuple(Column(t, c) for c in columns)) for t, columns in data["tables"].items()
    )
    catalog = Catalog(tuple(tables))
    return tuple(
        Step(
            frozenset(step["cues"]),
            lift(step["before"], catalog),
            f'Elsewhere, "{step["question"]}" turned {step["before"]} into {step["after"]}',
        )
        for step in data["step"]
    )
