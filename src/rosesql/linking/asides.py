"""Words around a question that ask for nothing: "For the board:", "Q1 can stay blank"."""

import re
from collections.abc import Iterator

from rosesql.linking.lexicon import ASIDES, CURRENCIES, OPENINGS, TRADING
from rosesql.linking.links import Links
from rosesql.linking.mentions import Loose, Mention, Name, Number, Period, Term, Text
from rosesql.linking.names import STRONG

_MAY_BE_BLANK = re.compile(
    r"\b((can|may|will|should) (stay|be|remain)|left"
    r"|with \w+|leav(e|ing)( \w+){1,4}) (blank|empty)$"
)
_NO_FILTER = re.compile(r"(count(ing)? |of )?(all|any) (status|statuses|kinds?|types?)")
_LONGEST_PHRASE = 3


def without_asides(links: Links) -> Links:
    spans = [*_clauses(links), *_phrases(links)]
    rest = links.without(*spans)
    return rest if rest.mentions else links


def _clauses(links: Links) -> Iterator[tuple[int, int]]:
    words, said = links.question.words, links.question.folded
    starts = [at for at, w in enumerate(words) if w.opens_sentence or set(w.gap) & set(":;,")]
    for start, end in zip(starts, [*starts[1:], len(words)], strict=False):
        mentions = links.within(start, end)
        is_a_heading = end < len(words) and ":" in words[end].gap and said(start) == "for"
        is_a_remark = end < len(words) and said(start, start + 2) in OPENINGS["statement"]
        is_a_remark = is_a_remark and words[end].opens_sentence
        is_idle = (is_a_heading or is_a_remark) and not any(map(_is_about_the_data, mentions))
        is_idle = is_idle or bool(start and _NO_FILTER.fullmatch(said(start, end)))
        if is_idle or (start and _MAY_BE_BLANK.search(said(start, end))):
            yield start, end


def _phrases(links: Links) -> Iterator[tuple[int, int]]:
    for start, end in links.question.spans(_LONGEST_PHRASE):
        if links.question.folded(start, end) in ASIDES:
            inside = links.within(start, end)
            if not any(m.length >= end - start and _is_about_the_data(m) for m in inside):
                yield start, end
    for word in links.mentions:
        if (
            isinstance(word, Loose)
            and word.noun in CURRENCIES - {"pound"}
            and _follows_a_number(word, links)
        ):
            yield word.start, word.end
        is_an_order = word.noun == "report" and links.word_before(word) in ("", "please", "you")
        follows = links.question.folded(word.end) in ("the", "on", "our", "how")
        is_trading = word.noun in TRADING and any(
            n.start == word.end and n.tables for n in links.all(Name)
        )
        is_idle = (is_trading and links.cues("money", "each", "compute")) or (
            is_an_order and follows
        )
        if is_idle and isinstance(word, Loose | Name):
            yield word.start, word.end


def _follows_a_number(word: Mention, links: Links) -> bool:
    return any(number.end == word.start for number in links.all(Number))


def _is_about_the_data(mention: Mention) -> bool:
    if isinstance(mention, Name):
        return mention.score >= STRONG
    return isinstance(mention, Term | Number | Period) or (
        isinstance(mention, Text) and bool(mention.places) and mention.certain
    )
