"""Frees a question of its database, so that two which ask in the same way read alike."""

from collections.abc import Container

from rosesql.catalog.names import singular
from rosesql.linking.lexicon import CUES, FILLER
from rosesql.linking.links import Links
from rosesql.linking.mentions import Name, Text
from rosesql.linking.words import Question

_NAME, _VALUE = "item", "xy"
_CLEAR_NAME = 0.7


def masked(question: Question, names: Container[str], values: Container[str]) -> str:
    """`names` and `values` hold single words, folded and in the singular."""
    said: list[str] = []
    for word in question.words:
        text, root = word.folded, singular(word.folded)
        if text not in FILLER and text not in CUES and not text.isdigit():
            name = _NAME if root == text else f"{_NAME}s"
            text = name if root in names else _VALUE if root in values else text
        if text != _VALUE or said[-1:] != [text]:
            said.append(text)
    return " ".join(said)


def masked_by_links(links: Links) -> str:
    def words(mentions: list[Name] | list[Text]) -> set[str]:
        said = links.question.words
        return {singular(word.folded) for m in mentions for word in said[m.start : m.end]}

    names = [name for name in links.all(Name) if name.score >= _CLEAR_NAME]
    return masked(links.question, words(names), words(links.all(Text)))
