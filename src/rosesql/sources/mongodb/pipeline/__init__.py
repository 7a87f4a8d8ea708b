"""Compiles a role state to an aggregation pipeline that gives the rows which SQLite would."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import count

from rosesql.sources.mongodb.kinds import Kind
from rosesql.sources.mongodb.layout import Layout
from rosesql.sources.mongodb.pipeline.conversions import as_plain
from rosesql.sources.mongodb.pipeline.groups import word_for
from rosesql.sources.mongodb.pipeline.queries import select
from rosesql.sources.mongodb.pipeline.scope import Context, Relation, field_names
from rosesql.state.query import Query
from rosesql.state.tree import first_block


def compile_pipeline(query: Query, tables: Mapping[str, Layout]) -> Relation:
    """`tables` go by their lower-case names. The last stage projects the result's columns."""
    rows = select(query, Context(tables, count(1)))
    terms = [as_plain(term) if Kind.DAY in term.kinds else term for term in rows.terms]
    names = [item.label or word_for(item.expression) for item in first_block(query).shown]
    return replace(rows, terms=terms).projected(field_names(names))
