"""Whether the data lacks what the model says or implies that it lacks."""

from rosesql.catalog.names import words
from rosesql.linking.links import Links
from rosesql.linking.mentions import Loose, Mention, Name, Text
from rosesql.linking.words import stem
from rosesql.short_sql.lifter import MissingNameError

_CLEAR_NAME = 0.8


def may_be_a_gap(fault: Exception | None, links: Links) -> bool:
    """A missing name that the question does not ask for is the model's slip."""
    if not isinstance(fault, MissingNameError) or fault.alike:
        return False
    # Any amount may be the "revenue".
    money = {root for cue in links.cues("money") for root in _roots(cue.text)}
    is_spelled_out = _roots(fault.name) <= _roots(links.question.text) - money
    return is_spelled_out or any(map(_is_unknown, _mentions_of(fault.name, links)))


def is_there(missing: str, links: Links) -> bool:
    """Whether the words that the model found nothing for name a column outright."""
    mentions = _mentions_of(missing, links)
    names = [mention for mention in mentions if isinstance(mention, Name)]
    if any(map(_is_unknown, mentions)) or any(name.score < _CLEAR_NAME for name in names):
        return False
    # A supplier's city is not the "customer city".
    tables = {table for name in links.all(Name) for table in name.tables}
    owners = [{column.table for column in name.columns} for name in names if not name.tables]
    return bool(owners) and all(not tables or tables & each for each in owners)


def _mentions_of(text: str, links: Links) -> list[Mention]:
    return [mention for mention in links.mentions if _roots(mention.text) & _roots(text)]


def _is_unknown(mention: Mention) -> bool:
    is_a_loose_word = isinstance(mention, Loose) and not mention.alike
    return is_a_loose_word or (isinstance(mention, Text) and not mention.places)


def _roots(text: str) -> set[str]:
    return set(map(stem, words(text)))
