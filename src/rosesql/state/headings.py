"""Heads the columns of a question's result in words: `revenue` or `order_count`, never SQL."""

import re

from msgspec.structs import replace

from rosesql.catalog.names import singular, spoken, table_words
from rosesql.catalog.schema import Catalog
from rosesql.state import wording
from rosesql.state.multiplicity import repeated_sources
from rosesql.state.operations import has_operations
from rosesql.state.operations.labels import FUNCTION_NAMES, free_name
from rosesql.state.periods import as_span
from rosesql.state.query import (
    Aggregate,
    Block,
    Combination,
    Difference,
    Expression,
    Field,
    Formula,
    Nested,
    Query,
    Star,
    Subtotal,
)
from rosesql.state.tree import find, first_block, unconverted

# Engines cut a name after 63 bytes.
_MOST_BYTES = 56
_KEEPS_ITS_MEANING = re.compile(r"(ROUND|ABS|COALESCE|CAST|NULLIF|LOWER|UPPER|TRIM)\(_1\b[^()]*\)")


def headed(query: Query, catalog: Catalog) -> Query:
    """SQL that someone wrote keeps the headings that its engine gives it."""
    if isinstance(query, Combination):
        return replace(query, left=headed(query.left, catalog))
    if query.terms is None:
        return query
    shown, taken = [], [item.label for item in query.shown if item.label]
    for item in query.shown:
        node = item.expression
        if not item.label and not isinstance(node, Star):
            source = node.source if isinstance(node, Field) else ""
            taken.append(name := free_name(Field(source, heading(node, query, catalog)), taken))
            item = item if node == Field(source, name) else replace(item, label=name)
        shown.append(item)
    return replace(query, shown=tuple(shown))


def heading(node: Expression, block: Block, catalog: Catalog) -> str:
    terms = {term.meaning: _joined(term.phrase) for term in block.terms or ()}
    if node in terms:
        return terms[node]
    plain = free_name(node, ())
    match node:
        case Field(source, column):
            earlier = (first_block(s.query) for s in block.sources if s.name == source and s.query)
            named = (
                heading(item.expression, inner, catalog)
                for inner in earlier
                for item in inner.shown
                if inner.terms is not None
                and item.label == column == free_name(item.expression, ())
            )
            return next(named, column)
        case Aggregate("count"):
            return _joined(_counted(node, block, catalog), "count")
        case Aggregate(function, argument) if argument:
            return _joined(FUNCTION_NAMES[function], heading(argument, block, catalog))
        case Nested(inner):
            inner = replace(first_block(inner), terms=block.terms)
            return heading(inner.shown[0].expression, inner, catalog)
        case Formula(template, (first, *_)) if _KEEPS_ITS_MEANING.fullmatch(template):
            return heading(first, block, catalog)
        case Formula(template):
            # Arithmetic may change the unit that a column's name gives, so that name is not used.
            said = re.match(r"([a-z ]+) (from|of) _1", wording.FORMULAS.get(template, ""))
            functions = [FUNCTION_NAMES.get(a.function, "") for a in find(Aggregate, node)]
            return _joined(
                said[1] if said else "".join(functions * (len(functions) == 1)) + " value"
            )
        case Subtotal(figure, condition) if condition in terms:
            return _joined(terms[condition], heading(figure, block, catalog))
        case Subtotal(Aggregate(rows=Star()) as figure, condition) if not as_span(condition):
            return heading(figure, block, catalog)
    base = node.later if isinstance(node, Difference) else node
    while base not in terms and has_operations(base) and hasattr(base, "figure"):
        base = base.figure
    return _joined(terms[base], plain) if base in terms else plain


def _counted(count: Aggregate, block: Block, catalog: Catalog) -> str:
    counted = unconverted(count.argument) if count.argument else count.rows
    if isinstance(counted, Field) and (name := re.sub(r"\bid$", "", spoken(counted.column))):
        return name
    if isinstance(counted, Field | Star) and counted.source:
        names = [counted.source]
    else:
        repeated = repeated_sources(replace(block, groups=()), catalog)
        names = [s.table for s in block.sources if s.table and s.name not in repeated]
    *first, last = (table_words(names[0]) if names and names[0].isascii() else ()) or [""]
    return " ".join([*first, singular(last)])


def _joined(*phrases: str) -> str:
    """A later phrase repeats no word: the total of `total` is `total`."""
    words: list[str] = []
    for phrase in phrases:
        words += [word for word in spoken(phrase).split() if word not in words]
    return "_".join(words).encode()[:_MOST_BYTES].decode(errors="ignore")
