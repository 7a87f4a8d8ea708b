"""The steps of a turn, on a real database, with readers whose short SQL is given."""

import sqlite3
from contextlib import closing
from dataclasses import replace
from datetime import date
from functools import cache
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

from rosesql.database import Database, pipeline_of
from rosesql.reading.previous_state import previous_state
from rosesql.reading.replies import proposal_of
from rosesql.short_sql.handles import Handles
from rosesql.short_sql.vocabulary import Vocabulary
from rosesql.sources import open_source
from rosesql.turns.context import Context, Dependency
from rosesql.turns.preferences import Preferences
from rosesql.turns.settings import Settings

TODAY = date(2025, 3, 30)
DEMO = files("rosesql.demo").joinpath("company.sql").read_text("utf-8")
_FOLDER = TemporaryDirectory()


@cache
def pipeline_on(script):
    """Shared by every test, since nothing in it changes."""
    path = Path(_FOLDER.name, f"data{pipeline_on.cache_info().misses}.sqlite")
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(f"BEGIN; {script}; COMMIT;")
    pipeline = pipeline_of(Database(open_source(path, 30), None, None, Settings(), 1000))
    return replace(pipeline, is_missing=lambda *_: False)


def vocabulary_for(knowledge):
    return Vocabulary(knowledge.catalog, knowledge.graph, Handles(knowledge.catalog), TODAY)


def context_for(question, pipeline, *history, is_sure=False):
    """The question follows the last of `history`."""
    links = pipeline.link(question, TODAY, history, Preferences(), looks_up=True)
    dependency = Dependency(history[-1], True, is_sure) if history else Dependency()
    return Context(links, pipeline.knowledge, TODAY, len(history), history, dependency=dependency)


def proposed(text, context):
    vocabulary = vocabulary_for(context.knowledge)
    return proposal_of(text, previous_state(context.dependency.turn, vocabulary))


def verified(text, context, pipeline):
    proposal = proposed(text, context)
    if proposal.fault:
        raise proposal.fault
    return pipeline.verifier.verify(proposal.plans[0], context)


def turn_of(question, text, pipeline):
    return verified(text, context_for(question, pipeline), pipeline).turn


class StubReader:
    """`written` is its first reply and its repairs. With none, it has no opinion."""

    def __init__(self):
        self.written = []
        self.probability = None

    def read(self, context, rejected=()):
        left = self.written[len(rejected) :]
        return replace(proposed(left[0], context), probability=self.probability) if left else None
