"""Reads two names that belong together as one: "rating stars", "the names of the directors"."""

from dataclasses import replace

from rosesql.catalog.schema import Column, Holds, Part
from rosesql.linking.lexicon import HEADS
from rosesql.linking.mentions import Mention, Name
from rosesql.linking.names import STRONG
from rosesql.linking.words import Question

_CLEAR = 0.68
_AFTER_A_VERB = frozenset("the more most less least over under".split())
_DETERMINERS = frozenset("the all a an those these that this".split())


def join_compounds(question: Question, mentions: list[Mention]) -> list[Mention]:
    joined: list[Mention] = []
    tables_at = {m.start for m in mentions if isinstance(m, Name) and m.tables and m.is_plural}
    for mention in mentions:
        first = joined[-1] if joined else None
        # "The names of active airlines" are those of airlines.
        describes = first and first.end < mention.start and mention.end in tables_at
        if not isinstance(first, Name) or describes:
            joined.append(mention)
        elif isinstance(mention, Name) and (meant := _meant(question, first, mention)):
            text = question.written(first.start, mention.end)
            joined[-1] = replace(meant, start=first.start, end=mention.end, text=text)
        elif not _is_its_number(first, mention):
            joined.append(mention)
    return joined


def _is_its_number(first: Name, second: Mention) -> bool:
    """ "The phone number of" and "the follower count" ask for no count."""
    if second.start != first.end or first.is_plural or first.is_verb or first.tables:
        return False
    if second.text.lower() in ("count", "counts"):
        return all(column.part is Part.MEASURE for column in _likeliest(first.columns))
    return second.text.lower() in ("number of", "numbers of") and _holds_names(first)


def _meant(question: Question, first: Name, second: Name) -> Name | None:
    if first.guessed or second.guessed:
        return None
    if any(word.gap.strip(" -_") for word in question.words[first.end : second.start + 1]):
        return None
    between = question.folded(first.end, second.start).split()
    if between:
        is_of = between[0] == "of" and set(between[1:]) <= _DETERMINERS
        is_name = first.length == 1 and first.noun == "name"
        return second if is_of and is_name and _holds_names(second) else None
    if second.is_verb or first.is_verb or question.folded(second.end) in _AFTER_A_VERB:
        return None
    if first.tables and not (second.noun == "name" and _holds_names(first, beside_a_table=True)):
        return _of_a_table(first, second)
    if second.length == 1 and second.noun in HEADS and first.score >= _CLEAR:
        shared = {c: s for c, s in first.columns.items() if c in second.columns}
        if second.noun != "name" or _holds_names(first, beside_a_table=True):
            return replace(first, tables={}, columns=shared or first.columns)
    keys = {c: score for c, score in first.columns.items() if c.part is Part.KEY}
    if (
        second.tables
        and keys
        and len(keys) == len(first.columns)
        and first.noun not in ("id", "code")
    ):
        return replace(second, columns=keys)  # "Home matches" are matches, joined by that key.
    if second.tables or first.is_plural:
        return None
    weaker, stronger = sorted((second, first), key=lambda name: name.score)
    apart = {c.table for c in first.columns}.isdisjoint(c.table for c in second.columns)
    return stronger if weaker.score < STRONG or apart else None


def _of_a_table(first: Name, second: Name) -> Name | None:
    owned = {c: s for c, s in second.columns.items() if c.table in first.tables and s >= _CLEAR}
    is_a_verb = second.score < STRONG and all(column.part is Part.KEY for column in owned)
    if second.noun == "name" or (owned and is_a_verb):
        return None  # A row's name may be several columns, and "staff report to" is no compound.
    if owned and max(second.tables.values(), default=0) < STRONG:
        return replace(
            second, tables={}, columns=dict.fromkeys(_likeliest(owned), 1.0), owner=first.table
        )
    both_tables = bool(second.tables) and not first.is_plural and second.score >= STRONG
    is_a_kind = first.noun.endswith("ing")  # A checking account is a row of checking.
    return (first if is_a_kind else second) if both_tables else None


def _likeliest(scores: dict[Column, float]) -> list[Column]:
    return [column for column, score in scores.items() if score >= max(scores.values()) - 0.03]


def _holds_names(name: Name, beside_a_table: bool = False) -> bool:
    """Whether the words name a column whose cells are the names, and not rows that have one."""
    if name.tables and not (beside_a_table and max(name.tables.values()) < STRONG):
        return False
    best = _likeliest(name.columns)
    is_text = all(c.holds is Holds.TEXT and c.part is not Part.KEY for c in best)
    return bool(best) and is_text and name.score >= _CLEAR
