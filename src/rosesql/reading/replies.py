"""The forms that the model's reply may take, and what each proposes."""

import re

from rosesql.errors import ModelError, StateError
from rosesql.models.replies import extract_sql
from rosesql.reading.previous_state import PreviousState
from rosesql.short_sql.lifter import lift_short_sql
from rosesql.state.query import Aggregate, Block, Expression, Ratio
from rosesql.state.tree import aggregates, first_block, sources_used
from rosesql.turns.history import Plan
from rosesql.turns.proposal import Intent, Proposal

GRAMMAR = r"""root ::= (query | "MISSING " line | "DEFINE " line | "CHAT" | "ABOUT" | "WRITE")
query ::= ("SELECT " | "EITHER SELECT ") line
line ::= [^\n`;]+
"""
QUERY_OR_MISSING = 'root ::= ("SELECT" | "MISS")'
REST_OF_A_QUERY = r"root ::= [^\n`;]*"
NONSENSE = "The model's reply was no query that I can read. Ask in other words, or give it as SQL."

_KEYWORD = re.compile(
    r"\W*(?:sql\s)?\s*(MISSING|DEFINE|EITHER|CHAT|ABOUT|WRITE)\b:?(.*)", re.DOTALL
)
_OWN_JOIN = re.compile(r"\bJOIN\b|\bFROM \w+,|(?<!NOT )IN \(SELECT|= \(SELECT \w+ FROM")
_SAYS_NOTHING_MORE: dict[str, Intent] = {"CHAT": "chat", "ABOUT": "about", "WRITE": "write"}
_MOST_READINGS = 4
_LONGEST_WORDS = 60


def proposal_of(text: str, previous: PreviousState) -> Proposal:
    keyword, rest = found.groups() if (found := _KEYWORD.match(text)) else ("", text)
    line = rest.strip().partition("\n")[0].strip("` .\"'")
    try:
        if keyword in _SAYS_NOTHING_MORE:
            return Proposal(_SAYS_NOTHING_MORE[keyword], text=text)
        if keyword == "MISSING":
            return Proposal("missing", words=line[:_LONGEST_WORDS].replace("_", " "), text=text)
        if keyword == "DEFINE":
            phrase, _, formula = rest.strip().partition("\n")[0].partition("=")
            name = " ".join(re.findall(r"[^\W_]+", phrase.lower()))[:_LONGEST_WORDS]
            if not name:
                raise StateError("A metric needs a name. Give it one.")
            return Proposal("define", (), name, definition=_figure(formula, previous), text=text)
        written = re.split(r"\s+OR\s+(?=SELECT\b)", rest) if keyword else [rest]
        return Proposal(plans=_plans(written[:_MOST_READINGS], previous), text=text)
    except (StateError, ModelError) as error:
        return Proposal(fault=error, text=text)


def writes_own_joins(text: str) -> bool:
    return bool(_OWN_JOIN.search(text))


def _plans(written: list[str], previous: PreviousState) -> tuple[Plan, ...]:
    plans, faults = [], []
    for sql in map(extract_sql, written):
        if not re.match(r"(?i)(select|with)\b", sql):
            raise ModelError(NONSENSE)
        try:
            plans.append(_plan(sql, previous))
        except StateError as error:
            faults.append(error)
    if not plans:
        raise faults[0]
    return tuple(plans)


def _plan(sql: str, previous: PreviousState) -> Plan:
    query = previous.restored(lift_short_sql(sql, previous.vocabulary))
    if not first_block(query).sources and not sources_used(query, nested=True):
        raise StateError("The query reads no table. Name one after FROM.")
    if not isinstance(query, Block):
        return Plan(query)
    used = sources_used((*query.shown, *query.filters, *query.groups, *query.order))
    partners = tuple(source.name for source in query.sources[1:] if source.name not in used)
    return Plan(query, partners, is_editable=not any(source.on for source in query.sources))


def _figure(formula: str, previous: PreviousState) -> Expression:
    """A quotient divides totals. Any other formula is worked out for each row, and added up."""
    figure = (
        first_block(lift_short_sql(f"SELECT {formula}", previous.vocabulary)).shown[0].expression
    )
    if not sources_used(figure):
        raise StateError("A metric must use a column. Name one.")
    if aggregates(figure):
        return figure
    if isinstance(figure, Ratio):
        return Ratio(Aggregate("sum", figure.numerator), Aggregate("sum", figure.denominator))
    return Aggregate("sum", figure)
