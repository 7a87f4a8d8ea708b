"""The steps that a message amounts to: a question, a correction, or a pasted exchange.

An exchange is written "question | question back | reply".
"""

from dataclasses import dataclass

from rosesql.linking.lexicon import AGREEMENT, OPENINGS
from rosesql.linking.words import Question

_SEPARATOR = " | "
_ASKS_BACK = frozenset("do did would are what which can could please".split())


@dataclass(frozen=True)
class Step:
    text: str
    restates: bool = False
    """Whether it corrects the step before, and does not follow on from it."""


def steps_of(text: str) -> list[Step]:
    first, *rest = text.split(_SEPARATOR)
    if not rest or len(rest) % 2:
        return [_single(text)]
    steps = [Step(first)]
    for asked_back, reply in zip(rest[::2], rest[1::2], strict=True):
        words = Question(reply)
        is_question = "?" in asked_back or Question(asked_back).folded(0) in _ASKS_BACK
        if is_question and any(words.folded(0, length) in AGREEMENT for length in (1, 3)):
            steps.append(Step(asked_back, restates=True))
        steps.append(Step(reply, restates=is_question))
    return steps


def _single(text: str) -> Step:
    """ "No, I meant Canada" corrects. "No repeats" does not."""
    question = Question(text)
    for phrase in OPENINGS["correction"]:
        length = phrase.count(" ") + 1
        opens = question.folded(0, length) == phrase and length < len(question.words)
        if opens and (length > 1 or question.words[length].gap.strip()):
            last = question.words[length - 1]
            return Step(text[last.offset + len(last.text) :].lstrip(" ,.:;!-"), restates=True)
    return Step(text)
