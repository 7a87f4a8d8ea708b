"""Links a question's words to the tables, columns and values that they may mean."""

from collections.abc import Iterable
from datetime import date

from rosesql.indexing import Knowledge
from rosesql.reasoning.lexicon import FILLER
from rosesql.reasoning.linking.cues import find_cues
from rosesql.reasoning.linking.dates import find_periods
from rosesql.reasoning.linking.links import Links
from rosesql.reasoning.linking.mentions import Cue, Loose, Mention, Name, Number, Period, Text
from rosesql.reasoning.linking.names import STRONG, NameLinker
from rosesql.reasoning.linking.numbers import find_numbers
from rosesql.reasoning.linking.values import find_inexact, find_quoted, find_stored
from rosesql.reasoning.linking.words import Question

_NAME_OR_CUE = frozenset({"count", "sum", "average", "high", "low", "sort", "compute", "everything", "write", "first", "last", "ordinal"})  # fmt: skip


class Linker:
    def __init__(self, knowledge: Knowledge) -> None:
        self._values = knowledge.values
        self._names = NameLinker(knowledge.catalog)

    def link(self, text: str, today: date) -> Links:
        question = Question(text)
        names = list(self._names.find(question))
        periods = list(find_periods(question, today))
        numbers = list(find_numbers(question))
        # People also quote names, dates and numbers.
        readings = [*(name for name in names if name.score >= STRONG), *periods, *numbers]
        read = {(mention.start, mention.end) for mention in readings}
        quoted = [
            text
            for text in find_quoted(question, self._values)
            if (text.exact and text.places) or (text.start, text.end) not in read
        ]
        candidates = [*names, *periods, *numbers, *find_cues(question)]
        candidates += find_stored(question, self._values)
        candidates.sort(key=lambda mention: _claim(mention, question, names), reverse=True)
        mentions = _without_overlap([*quoted, *candidates])
        mentions += find_inexact(question, self._values, _left_over(question, mentions))
        mentions += (
            Loose(i, i + 1, question.words[i].text) for i in _left_over(question, mentions)
        )
        return Links(question, tuple(sorted(mentions, key=lambda mention: mention.start)))


def _claim(mention: Mention, question: Question, names: list[Name]) -> tuple[float, float]:
    """Of two readings of the same words the longer wins, and then the likelier."""
    match mention:
        case Period() | Number():
            return mention.length, 6
        case Text():
            if question.is_capitalised(mention.start):
                return mention.length, 5
            return mention.length, 2 if mention.certain else 0.8
        case Name() if mention.score >= STRONG:
            return mention.length, 3 + mention.score / 10
        case Name():
            return mention.length - 0.5 * (mention.length > 1), mention.score
        case Cue():
            # In "total price" the first word is a cue, even where a column is called total.
            modifies = any(name.start == mention.end for name in names)
            may_be_name = mention.meanings <= _NAME_OR_CUE and not modifies
            weak = mention.means("superlative", "comparative", "adjective", "write")
            return mention.length, 2.5 if may_be_name or weak else 4
    return 0, 0


def _without_overlap(mentions: Iterable[Mention]) -> list[Mention]:
    kept: list[Mention] = []
    taken: set[int] = set()
    for mention in mentions:
        if taken.isdisjoint(span := range(mention.start, mention.end)):
            kept.append(mention)
            taken.update(span)
    return kept


def _left_over(question: Question, mentions: list[Mention]) -> list[int]:
    taken = {index for mention in mentions for index in range(mention.start, mention.end)}
    for start, end in question.spans(2):
        is_letter = question.is_capitalised(start) and len(question.folded(start, end)) == 1
        if question.folded(start, end) in FILLER and not is_letter:
            taken.update(range(start, end))
    return [index for index in range(len(question.words)) if index not in taken]
