"""Tells when two questions surely ask the same, apart from their values.

Any word that is not known to be idle counts, in its place: orders from Oslo are not orders to it.
"""

import re
from collections.abc import Hashable, Iterator

from rosesql.linking.links import Links
from rosesql.linking.mentions import Mention, Name, Number, Period, Term, Text

Slot = Text | Number | Period

_SYMBOLS = re.compile(r"!=|\.(?=\d)|[-+*/=$€£¥%&()]")
_ALIKE = {
    r"^(please |(can|could) you )*((show|tell|give)( me| us)?|list|find|what (is|are|s))\b": "",
    r"\b(please|the|(are|is) there|there (are|is)|do we have|we have|our)\b": "",
    r"^ *(total )?(number of|count of|count)\b": "how many",
    r"\b(avg|mean)\b": "average",
    # A period says when, so the tense does not.
    r"^what (was|were)\b(?=.* <period>)": "",
    r"\b(were there|did we have)\b(?=.* <period>)": "",
    r"\b(in|during|for) +<period>": "<period>",
}


def slots(links: Links) -> list[Slot]:
    return [mention for mention in links.mentions if isinstance(mention, Slot)]


def is_a_year(slot: Mention) -> bool:
    return isinstance(slot, Number) and bool(re.fullmatch(r"(19|20)\d\d", slot.text))


def outline(links: Links) -> list[str]:
    """Its words, with a mark for each value, and each exact name as what it names."""
    text = " ".join(_parts(links))
    for pattern, replacement in _ALIKE.items():
        text = re.sub(pattern, replacement, text)
    return text.split()


def _parts(links: Links) -> Iterator[str]:
    question, end = links.question, 0
    known = {m.start: (m, mark) for m in links.mentions if (mark := _mark(m))}
    for at, word in enumerate(question.words):
        if at >= end:
            mention, part = known.get(at, (None, word.folded))
            end = mention.end if mention else at + 1
            yield from (*_SYMBOLS.findall(word.gap + word.text[0]), part)
    last = question.words[-1]
    yield from _SYMBOLS.findall(question.text[last.offset + len(last.text) :])


def _mark(mention: Mention) -> str:
    meant: Hashable
    match mention:
        case Period() | Number() | Text():
            return "<period>" if is_a_year(mention) else f"<{type(mention).__name__.lower()}>"
        case Term():
            meant = (mention.phrase, mention.expression)
        case Name(score=1, guessed=False) if not mention.is_verb:
            scores = [*mention.tables.items(), *mention.columns.items()]
            meant = frozenset(name for name, score in scores if score == 1)
        case _:
            return ""
    return f"<{hash((meant, mention.is_plural))}>"
