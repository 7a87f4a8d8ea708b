"""Finds the worked trajectory that starts from the same shape and evolves in the same way."""

import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from rosesql.catalog.schema import Catalog, Column, Table
from rosesql.reasoning.linking.links import Links
from rosesql.reasoning.linking.mentions import Cue, Text
from rosesql.state.lift import lift
from rosesql.state.query import Query
from rosesql.state.shape import isomorphic, resemblance

# An example that fits less well than this misleads more than it guides.
_LEAST_FIT = 1.0


@dataclass(frozen=True)
class Step:
    kind: str
    cues: frozenset[str]
    before: Query
    text: str


def worked_step(base: Query, links: Links) -> Step | None:
    cues = {meaning for cue in links.all(Cue) for meaning in cue.meanings}
    cues |= {"value"} if links.all(Text) else set()

    def fit(step: Step) -> float:
        likeness = 1.0 if isomorphic(base, step.before) else 0.8 * resemblance(base, step.before)
        return likeness / 2 + len(step.cues & cues) / len(step.cues) * 0.9

    best = max(library(), key=fit)
    return best if fit(best) >= _LEAST_FIT else None


@cache
def library() -> tuple[Step, ...]:
    data = tomllib.loads(files(__package__).joinpath("trajectories.toml").read_text("utf-8"))
    tables = (
        Table(t, tuple(Column(t, c) for c in columns)) for t, columns in data["tables"].items()
    )
    catalog = Catalog(tuple(tables))
    return tuple(
        Step(
            step["kind"],
            frozenset(step["cues"]),
            lift(step["before"], catalog),
            f'Elsewhere, "{step["question"]}" turned {step["before"]} into {step["after"]}',
        )
        for step in data["step"]
    )
