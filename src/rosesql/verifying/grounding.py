"""No role without evidence: what each part of a query rests on."""

import re
from collections.abc import Iterator

from rapidfuzz import fuzz

from rosesql.catalog.names import words
from rosesql.catalog.schema import Part
from rosesql.linking.lexicon import UNITS, sums_of_money
from rosesql.linking.mentions import Cue, Loose, Mention, Name, Number, Period, Term, Text
from rosesql.linking.names import STRONG
from rosesql.linking.words import stem
from rosesql.linking.zones import words_for_zone
from rosesql.state.columns import column_of
from rosesql.state.describe import describe_role
from rosesql.state.edits import edits, traced
from rosesql.state.operations import analyses_in
from rosesql.state.query import (
    Aggregate,
    Bucket,
    Comparison,
    Field,
    History,
    Live,
    Movement,
    Nested,
    Node,
    Query,
    Retained,
    Value,
)
from rosesql.state.roles import Evidence, Kind, Role, RoleState, Trace
from rosesql.state.tree import find, first_block, sources_used
from rosesql.turns.context import Context
from rosesql.turns.history import Turn
from rosesql.verifying.analyses import mentions_met, word_for_analysis
from rosesql.verifying.mentions import literals_of, meets, names, names_a_column, states
from rosesql.verifying.metric_dates import is_redated
from rosesql.verifying.spelling import compared_texts

_RANKING = ("high", "low", "superlative", "first", "last")
_CUES_FOR = {
    Kind.DISTINCT: ("distinct",),
    Kind.SHOWN: ("count", "everything"),
    Kind.GROUPED: ("each", "by"),
    Kind.ORDERED: ("sort", "ascending", "descending", "alphabetical", *_RANKING),
    Kind.LIMITED: _RANKING,
    Kind.SKIPPED: ("ordinal",),
    Kind.EXCLUDED: ("not", "rest"),
    Kind.COMBINED: ("both", "or", "also"),
}
_CODE = re.compile("[A-Z]{3,5}")
_CONDITIONS = (Kind.FILTERED, Kind.EXCLUDED)


def ground(query: Query, plan: Query, base: Turn | None, context: Context) -> RoleState:
    earlier = base.state if base else None
    return traced(query, earlier, context.number, lambda role: _evidence(role, plan, context))


def described_traces(state: RoleState) -> Iterator[tuple[Trace, str]]:
    for edit, trace in zip(edits(None, state.query), state.roles, strict=True):
        if edit.after:
            yield trace, describe_role(edit.after, state.query)


def spare_mentions(plan: Query, context: Context) -> list[Mention]:
    """Words that no name, value or figure of the plan accounts for."""
    unmet = [cue for cue in context.links.all(Cue) if not meets(cue, plan)]
    spare = unmet + [
        mention
        for mention in context.links.mentions
        if isinstance(mention, Loose | Name | Text)
        and not states(mention, plan)
        and mention.noun not in UNITS
        and mention.text not in words_for_zone(context.question)
        and not (isinstance(mention, Name) and names(mention, plan))
    ]
    meant = mentions_met(plan, context)
    return [m for m in spare if m not in meant and not _is_taken_away(m, context)]


def has_room_for(unused: list[Mention], plan: Query, context: Context) -> bool:
    """ "Deals" may be the table of opportunities. Nothing is left for "vegetarian" customers."""
    earlier, said = context.base, context.links.all(Name)
    tables = set(sources_used(plan, nested=True)) - (earlier.tables if earlier else set())
    fields = set(find(Field, plan, nested=True)) - (earlier.fields if earlier else set())
    block, catalog = first_block(plan), context.knowledge.catalog
    dates = {c for f in fields if (c := column_of(f, block, catalog)) and c.is_date}
    tables.difference_update(*(name.tables for name in said))
    dates.difference_update(*(name.columns for name in said))
    return len({mention.noun for mention in unused}) <= len(tables) + len(dates)


def _is_taken_away(mention: Mention, context: Context) -> bool:
    """The month of "by region rather than by month"."""
    if not context.base or not context.links.cues("remove", "again", "not", "all"):
        return False
    before = context.base.plan.query
    return states(mention, before) or (isinstance(mention, Name) and names(mention, before))


def _evidence(role: Role, plan: Query, context: Context) -> Evidence:
    links, element = context.links, role.element
    fields = find(Field, element, nested=True)
    if isinstance(element, Live) and element.phrase:
        return Evidence("glossary", element.phrase)
    if role.kind in (Kind.SUBJECT, Kind.JOINED, Kind.DEFINED):
        named = (name for name in links.all(Name) if name.tables and names(name, element))
        return next((Evidence("question", name.text) for name in named), Evidence("key"))
    groups = (g.time if isinstance(g, Bucket) else g for g in first_block(plan).groups)
    if element in [Comparison(group, "is not", (Value(None),)) for group in groups]:
        return Evidence("key")
    if said := _said(role, plan, context):
        return said
    if _keeps_live_rows(element, context):
        return Evidence("key")
    if analyses_in(element) or any(element == r.figure for r in find(Retained, plan)):
        loose = (m.text for m in mentions_met(plan, context) if isinstance(m, Loose))
        if word := word_for_analysis(plan, context.question) or next(loose, ""):
            return Evidence("question", word)
    if any(movement.time in find(Node, element) for movement in find(Movement, plan)):
        return Evidence("inference", context.question)  # No period was named.
    if find(History, element) and (ends := links.cues("first", "last")):
        return Evidence("question", ends[0].text)
    cues = links.cues(*_CUES_FOR.get(role.kind, ()))
    if cues and not (fields and role.kind is not Kind.EXCLUDED):
        return Evidence("question", cues[0].text)
    if role.kind is Kind.FILTERED and is_redated(element, context):
        return Evidence("glossary", links.all(Term)[0].text)
    earlier = context.dependency.turn
    values = {value.value for value in find(Value, element, nested=True)} - {None}
    # Keys only lead to the rows that a value picks.
    telling = {f for f in fields if not (values and _is_a_key(f, context))} or set(fields)
    is_restated = values and find(Nested, element)
    if (
        earlier
        and fields
        and (is_restated or telling <= earlier.fields)
        and values <= earlier.values
    ):
        return Evidence("earlier turn")
    is_planned = any(field in find(Field, plan, nested=True) for field in fields)
    if not is_planned or (role.kind not in _CONDITIONS and _identifies(element, plan, context)):
        return Evidence("none" if role.kind is Kind.LIMITED else "key")
    if (
        role.kind not in _CONDITIONS
        and (money := links.cues("money"))
        and _sums_money(element, plan, context)
    ):
        return Evidence("question", money[0].text)
    if taught := _taught(element, context):
        return Evidence("inference", taught.text)
    spare = [*spare_mentions(plan, context), *links.cues("adjective", "compute", "late"), *cues]
    meant = " ".join([*(field.column for field in fields), *literals_of(element)]).lower()
    if any(figure.function in ("min", "max") for figure in find(Aggregate, element, nested=True)):
        spare += links.cues(*_RANKING)
    if _picks_one_row(element, plan, context):
        spare = [mention for mention in spare if isinstance(mention, Loose | Text)]
    closest = max(spare, key=lambda m: fuzz.partial_ratio(m.text.lower(), meant), default=None)
    return Evidence("inference", closest.text) if closest else Evidence("none")


def _taught(element: Node, context: Context) -> Mention | None:
    """A word of a confirmed answer that has this very condition, which no value there asked for."""
    for example in context.confirmed:
        if element in first_block(example.plan.query).filters:
            said = set(words(example.question))
            if not any(said.intersection(words(literal)) for literal in literals_of(element)):
                own = (m for m in context.links.mentions if isinstance(m, Name | Loose))
                if shared := next((m for m in own if said.issuperset(words(m.text))), None):
                    return shared
    return None


def _said(role: Role, plan: Query, context: Context) -> Evidence | None:
    """A value counts before a name, and a period before both: a report looks for its words."""
    links, element = context.links, role.element
    for term in links.all(Term):
        own, defined = (set(find(Field, each, nested=True)) for each in (element, term.expression))
        is_a_part = role.kind in _CONDITIONS and own and own <= defined and states(term, plan)
        if states(term, element) or (
            is_a_part and {*literals_of(element)} <= {*literals_of(term.expression)}
        ):
            return Evidence("glossary", term.text)
    for kind in (Period, Text, Number, Loose):
        for mention in links.all(kind):
            if states(mention, element):
                # Austria is not Australia, though it may be a slip for it.
                is_a_guess = isinstance(mention, Text) and mention.places and not mention.exact
                return Evidence("inference" if is_a_guess else "question", mention.text)
    roots = {stem(word) for literal in literals_of(element) for word in words(literal)}
    for mention in links.mentions if role.kind in _CONDITIONS else ():
        if isinstance(mention, Name | Cue | Loose) and stem(mention.noun) in roots:
            return Evidence("question", mention.text)
    if role.kind in _CONDITIONS and (word := _abbreviated(element, context)):
        return Evidence("question", word)
    # To name a column is not to choose one of its values.
    needs_a_value = role.kind in _CONDITIONS and _picks_a_text(element, plan, context)
    for name in sorted(() if needs_a_value else links.all(Name), key=lambda name: -name.score):
        is_the_rows = name.tables and not find(Field, element) and names(name, element)
        if names_a_column(name, element) or is_the_rows:
            is_sure = name.score >= STRONG or name.is_verb or role.kind not in _CONDITIONS
            return Evidence("question" if is_sure and not name.guessed else "inference", name.text)
    # A number may have been scaled to the column's unit, or counted back from today.
    block, catalog = first_block(plan), context.knowledge.catalog
    columns = (column_of(field, block, catalog) for field in find(Field, element))
    has_unit = any(column and column.profile.unit for column in columns)
    amounts = [n for n in links.all(Number) if has_unit or not states(n, plan)]
    if (
        amounts
        and role.kind in _CONDITIONS
        and any(map(str.isdigit, "".join(literals_of(element))))
    ):
        return Evidence("question", amounts[0].text)
    return None


def _abbreviated(element: Node, context: Context) -> str | None:
    """The word that a stored code shortens, as 'HLD' does "hold"."""
    texts = (value.value for value in find(Value, element) if isinstance(value.value, str))
    codes = [".*".join(text.lower()) for text in texts if _CODE.fullmatch(text)]
    return next((w for w in words(context.question) for code in codes if re.match(code, w)), None)


def _sums_money(element: Node, plan: Query, context: Context) -> bool:
    """ "Sales" is the total of a table that has no other sum of money."""
    catalog = context.knowledge.catalog
    summed = (a.argument for a in find(Aggregate, element) if a.function == "sum")
    columns = filter(None, (column_of(each, first_block(plan), catalog) for each in summed))
    return any(sums_of_money(catalog[column.table]) == [column] for column in columns)


def _keeps_live_rows(element: Node, context: Context) -> bool:
    """Code would have added the same."""
    match element:
        case Comparison(Field(source, column), "is" | "=", (Value(None | 0),)):
            table = context.knowledge.catalog.table(source)
            return table is not None and table.deleted_marker == column
    return False


def _is_a_key(field: Field, context: Context) -> bool:
    table = context.knowledge.catalog.table(field.source)
    column = table.column(field.column) if table else None
    return column is not None and column.part is Part.KEY


def _picks_a_text(element: Node, plan: Query, context: Context) -> bool:
    found = compared_texts(element, first_block(plan), context.knowledge)
    return found is not None and not found[0].profile.codes


def _picks_one_row(element: Node, plan: Query, context: Context) -> bool:
    """By its name, for which the name of a table or a column cannot stand."""
    found = compared_texts(element, first_block(plan), context.knowledge)
    return found is not None and found[0].part is Part.LABEL and not found[0].repeats


def _identifies(element: Node, plan: Query, context: Context) -> bool:
    """Whether it only says which row, or which period, a figure is about."""
    block, catalog = first_block(plan), context.knowledge.catalog
    columns = [column_of(field, block, catalog) for field in find(Field, element)]
    return all(
        not c
        or c.part in (Part.KEY, Part.LABEL)
        or (c.is_date and sum(other.is_date for other in catalog[c.table].columns) == 1)
        for c in columns
    )
