"""Tells a question about the data from small talk and from a request to change it."""

from typing import Literal

from rosesql.linking.lexicon import OPENINGS
from rosesql.linking.links import Links
from rosesql.linking.mentions import Cue, Loose, Mention, Name, Number, Period, Term, Text
from rosesql.rules.writing import asks_to_write

Intent = Literal["question", "chat", "write", "unrelated"]

_CLEAR = 0.7
_WEAK_CUES = ("pleasantry", "pointer", "pronoun", "possessive", "all", "everything", "who", "write")
_INVERTED = frozenset("is are was were do does did have has can could".split())
_SPEAKERS = frozenset("i you your yourself my".split())


def classify(links: Links, has_history: bool) -> Intent:
    if asks_to_write(links, has_history):
        return "write"
    content = [m for m in links.mentions if not (isinstance(m, Cue) and m.means("pleasantry"))]
    is_linked = any(_is_clearly_linked(mention) for mention in content)
    asks = not links.is_fragment or "?" in links.question.text or _said(links)[0] in _INVERTED
    asks = asks or bool(
        links.cues("also", "high", "low", "sort", "sum", "average", "each", "narrow", "remove")
    )
    is_social = bool(links.cues("pleasantry")) or not _SPEAKERS.isdisjoint(_said(links))
    if is_linked or (asks and links.all(Name) and not links.all(Loose)):
        is_remark = _is_a_statement(links) or (
            links.cues("pleasantry") and not has_content(links, 2)
        )
        linked = sum(map(_is_clearly_linked, content)) + len(links.all(Number))
        is_remark = is_remark or len(links.all(Loose)) > linked
        return "chat" if is_remark and not asks else "question"
    edits = any(isinstance(m, Number | Period | Name | Text) for m in content) or any(
        isinstance(m, Cue) and not m.means(*_WEAK_CUES) for m in content
    )
    unknown = links.all(Loose)
    edits = edits or bool(unknown and links.cues("possessive") and asks)
    if not unknown:
        refers = links.cues("pronoun", "pointer", "who", "which", "when", "where") and asks
        if has_history and (edits or refers) and not (is_social and not asks):
            return "question"
        return "unrelated" if edits and not is_social else "chat"
    if _is_a_statement(links) or (not asks and (is_social or not edits or len(unknown) > 1)):
        return "chat"
    return "chat" if is_social and not edits and not _is_a_request(links) else "question"


def has_content(links: Links, least: int = 1) -> bool:
    """Whether enough of the words could change a query."""
    counted = (m for m in links.mentions if not isinstance(m, Loose))
    return sum(not (isinstance(m, Cue) and m.means(*_WEAK_CUES, "not")) for m in counted) >= least


def _said(links: Links) -> list[str]:
    return [word.folded for word in links.question.words]


def _is_clearly_linked(mention: Mention) -> bool:
    if isinstance(mention, Text):
        return bool(mention.places) and mention.certain
    return isinstance(mention, Term) or (isinstance(mention, Name) and mention.score >= _CLEAR)


def _is_a_request(links: Links) -> bool:
    return not {"show", "list", "give", "tell", "find", "know"}.isdisjoint(_said(links))


def _is_a_statement(links: Links) -> bool:
    """ "That is a lot of orders!" asks for nothing."""
    words = links.question.words
    openers = [
        " ".join(_said(links)[i : i + 2])
        for i, w in enumerate(words)
        if (w.opens_sentence or "," in w.gap) and i not in links.spent
    ]
    wants = not {"want", "need", "like", "wonder", "wondering", "meant", "mean"}.isdisjoint(
        _said(links)
    )
    return (
        "?" not in links.question.text
        and not set(OPENINGS["statement"]).isdisjoint(openers)
        and not wants
        and not _is_a_request(links)
    )
