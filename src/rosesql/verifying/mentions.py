"""Whether a part of a query says what some words of the question say."""

import re
from datetime import timedelta

from rosesql.catalog.names import fold, words
from rosesql.catalog.schema import Column, Part
from rosesql.linking.mentions import Cue, Loose, Mention, Name, Number, Period, Term, Text
from rosesql.state.operations import has_operations
from rosesql.state.query import (
    Aggregate,
    Block,
    Bucket,
    Field,
    Formula,
    Node,
    Ordering,
    Source,
    Star,
    Value,
)
from rosesql.state.tree import find, sources_used

_NUMBER = re.compile(r"(?<![_\d])\d+(?:\.\d+)?")  # A formula's own places are _1, _2.


def literals_of(node: Node) -> list[str]:
    literals = [str(value.value) for value in find(Value, node, nested=True)]
    literals += [formula.template for formula in find(Formula, node, nested=True)]
    blocks = find(Block, node, nested=True)
    literals += [str(n) for block in blocks for n in (block.limit, block.offset) if n]
    counts = ("percent", "steps", "at", "within_days")
    numbers = (getattr(part, name, None) for part in find(Node, node, True) for name in counts)
    literals += [
        f"{number:g}" for number in numbers if type(number) in (int, float) and number != 1
    ]
    return [fold(literal) for literal in literals]


def states(mention: Mention, node: Node) -> bool:
    """Whether the mention's value, or what it is defined as, is in the node."""
    literals = literals_of(node)
    if mention.text.isdigit() and any(
        mention.text in words(f.column) for f in find(Field, node, True)
    ):
        return True
    match mention:
        case Loose(alike=alike) if alike and any(_is_used(each, node) for each in alike):
            return True
        case Term(expression=expression):
            return expression in find(type(expression), node, nested=True) or (
                set(find(Field, expression)) <= set(find(Field, node, nested=True))
                and set(literals_of(expression)) <= set(literals)
            )
        case Number(value=value):
            numbers = {float(n) for literal in literals for n in _NUMBER.findall(literal)}
            return abs(value) in numbers or f"{value + 1}-01-01" in literals
        case Period(clock=clock) if clock:
            return any(clock in text for text in literals)
        case Period(first=first, after=after):
            ends = [day.isoformat() for day in (first, after, after - timedelta(days=1))]
            return any(text[:10] in ends or text == str(first.year) for text in literals)
        case Text(places=places):
            spellings = [mention.text, *(value for values in places.values() for value in values)]
            return any(_holds(text, fold(each)) for each in spellings for text in literals)
    is_a_grain = any(bucket.grain == mention.noun for bucket in find(Bucket, node, nested=True))
    return is_a_grain or any(_holds(text, fold(mention.text)) for text in literals)


def meets(cue: Cue, plan: Node) -> bool:
    """Whether the plan has the shape that the cue asks for: a figure, a ranking, a computation."""
    nodes = find(Node, plan, nested=True)
    figures = {node.function for node in nodes if isinstance(node, Aggregate)}
    computes = any(isinstance(node, Formula) for node in nodes) or has_operations(plan)
    if cue.means("compute"):
        return computes
    if cue.means("average"):
        return "avg" in figures or computes
    if cue.means("everything"):
        return any(isinstance(node, Star) for node in nodes)
    if cue.means("sum"):
        return bool(figures)
    if cue.means("high", "low", "superlative"):
        return bool(figures & {"min", "max"}) or any(isinstance(node, Ordering) for node in nodes)
    return True


def names(name: Name, node: Node) -> bool:
    tables = {source.table for source in find(Source, node, nested=True)}
    tables |= set(sources_used(node, nested=True))
    counted = [figure.argument for figure in find(Aggregate, node)]
    shows_all = any(star not in counted for star in find(Star, node))
    # A count of rows may be of "admissions", which names their date, but is no amount of theirs.
    met = (c.table for c in name.columns if shows_all or (counted and c.part is not Part.MEASURE))
    everything = tables.intersection(met) if find(Star, node) else set()
    return bool(tables & set(name.tables) or everything) or names_a_column(name, node)


def names_a_column(name: Name, node: Node) -> bool:
    columns = {field.column for field in find(Field, node, nested=True)}
    return any(column.name in columns for column in name.columns)


def _is_used(subject: str | Column, node: Node) -> bool:
    if isinstance(subject, Column):
        return Field(subject.table, subject.name) in find(Field, node, nested=True)
    return subject in sources_used(node, nested=True)


def _holds(literal: str, text: str) -> bool:
    return bool(re.search(rf"(?<![^\W_]){re.escape(text)}(?![^\W_])", literal))
