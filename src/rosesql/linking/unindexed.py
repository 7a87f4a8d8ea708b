"""Finds the words that read like a value, and that the index does not hold as they stand."""

from collections.abc import Callable, Iterator
from itertools import groupby

from rosesql.indexing.values import ValueIndex
from rosesql.linking.links import Links
from rosesql.linking.mentions import Loose, Mention, Name, Text

_BEFORE_A_VALUE = frozenset("about and at by called for from in is named of to with".split())


def unindexed_texts(links: Links, index: ValueIndex) -> Iterator[str]:
    """A near match counts too: the value itself may be among those that were not indexed."""
    question = links.question
    doubtful = [mention for mention in links.mentions if _is_doubtful(mention, links, index)]
    quotations = {start: text for start, _, text in question.quotations()}
    yield from (quotations[m.start] for m in doubtful if m.start in quotations)

    def is_glued(index: int) -> bool:
        """As the parts of AB-1234 and ann@example.org are."""
        return not any(map(str.isspace, question.words[index].gap))

    def continues_a_name(index: int) -> bool:
        pair = (index - 1, index)
        return is_glued(index) or all(map(question.is_capitalised, pair))

    spans = [(m.start, m.end) for m in doubtful if m.start not in quotations]
    for start, end in (*spans, *_loose_runs(links)):
        for joins in (continues_a_name, is_glued):
            yield question.written(*_widened(start, end, len(question.words), joins))
        yield question.written(start, end)


def _is_doubtful(mention: Mention, links: Links, index: ValueIndex) -> bool:
    if not isinstance(mention, Text):
        return False
    is_another_form = not index.exactly(mention.text)
    if is_another_form and any(map(index.lacks_text_of, mention.places)):
        return True
    # Anna and Berg may both be indexed, and Anna Berg not.
    beside = any(isinstance(m, Text) and m.start == mention.end for m in links.after(mention, 1))
    in_one_name = beside and links.question.is_capitalised(mention.end)
    return not (mention.exact and mention.places) or in_one_name


def _loose_runs(links: Links) -> Iterator[tuple[int, int]]:
    """Words in lower case, where a value would stand: "the orders of zelda quirk"."""
    for is_free, group in groupby(links.mentions, key=lambda m: isinstance(m, Loose | Text)):
        run = list(group)
        if not is_free or not any(isinstance(m, Loose) and not m.is_verb for m in run):
            continue
        after_a_name = any(isinstance(m, Name) for m in links.before(run[0], 1))
        if after_a_name or links.word_before(run[0]) in _BEFORE_A_VALUE:
            yield run[0].start, run[-1].end


def _widened(start: int, end: int, size: int, joins: Callable[[int], bool]) -> tuple[int, int]:
    while start > 0 and joins(start):
        start -= 1
    while end < size and joins(end):
        end += 1
    return start, end
