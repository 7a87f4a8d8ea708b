"""Some words of a question for which the database has nothing."""

from dataclasses import dataclass

from rosesql.linking.links import Links
from rosesql.linking.mentions import Mention


@dataclass(frozen=True)
class Gap:
    start: int
    end: int
    text: str
    essential: bool = True
    """Otherwise the question is answered without these words, and the reply says so."""
    may_be_synonym: bool = True
    is_unread: bool = False
    """Whether it is rosesql that lacks something, and not the database."""


def spanning(links: Links, first: Mention, last: Mention, **kind: bool) -> Gap:
    return Gap(first.start, last.end, links.question.written(first.start, last.end), **kind)
