"""Finds the words that permit roles."""

import re
from collections.abc import Iterator

from rapidfuzz.distance import OSA

from rosesql.catalog.names import singular
from rosesql.linking.lexicon import CUES, FILLER, ORDINALS, SCALES
from rosesql.linking.mentions import Cue, Mention
from rosesql.linking.words import Question

_LONGEST_CUE = 5
_VAGUE = frozenset("top best worst bottom leading".split())
_FORMS_OF_BE = frozenset("is are was were be been".split())
_OFTEN_MISTYPED = (
    "descending ascending alphabetical average maximum minimum distinct different".split()
)
_ENDS = "highest|largest|most|lowest|smallest|least|fewest"
_RUNS = re.compile(rf"from ({_ENDS}) \w+ to (?:{_ENDS})")
_UNFINISHED = {"more": "high", "higher": "high", "fewer": "low", "less": "low", "lower": "low"}


def find_cues(question: Question) -> Iterator[Cue]:
    for start, end in question.spans(_LONGEST_CUE):
        phrase = question.folded(start, end)
        meanings = CUES.get(phrase, frozenset())
        if phrase == "t" and not question.words[start].gap.endswith(("'", "\u2019")):
            continue
        answers_no = phrase == "no" and question.words[start].opens_sentence
        if answers_no or (meanings and phrase != "t" and _ends_filler_phrase(question, start)):
            continue
        if phrase == "number of" and _is_one_thing(question, end):
            continue
        following = question.folded(end)
        if phrase.startswith(("or ", "and ")) and (following == "than" or following[:1].isdigit()):
            continue
        if phrase == "first" and (not start or question.folded(start - 1) in ("you", "please")):
            continue
        if phrase in _UNFINISHED and _compares_with_nothing(question, end):
            meanings = frozenset({_UNFINISHED[phrase]})
        if (
            phrase == "whose"
            and question.words[start].opens_sentence
            and following not in ("", "the")
        ):
            meanings = frozenset({"who"})
        if (
            phrase == "the other"
            and end + 1 == len(question.words)
            and singular(following) != following
        ):
            meanings = frozenset({"rest"})
        if phrase == "from" and (order := _RUNS.fullmatch(question.folded(start, start + 5))):
            direction = "descending" if order[1] in ("highest", "largest", "most") else "ascending"
            yield Cue(start, start + 2, question.written(start, start + 2), frozenset({direction}))
            yield Cue(
                start + 3, start + 5, question.written(start + 3, start + 5), frozenset({"sort"})
            )
        if phrase == "there" and not following and _follows_a_verb(question, start):
            meanings = frozenset({"pronoun"})
        if end == start + 1 and not meanings:
            meanings = _degree(question, start) or _mistyped(phrase)
        if meanings:
            scales = tuple(SCALES.get(phrase, ()))
            yield Cue(start, end, question.written(start, end), meanings, scales)


def _follows_a_verb(question: Question, index: int) -> bool:
    """ "Who lives there?" points back, and "how many are there?" does not."""
    earlier = question.folded(0, index).split()
    return (
        len(earlier) > 1 and _FORMS_OF_BE.isdisjoint(earlier) and earlier[-1] in FILLER | {"from"}
    )


def _mistyped(word: str) -> frozenset[str]:
    return next((CUES[c] for c in _OFTEN_MISTYPED if OSA.distance(word, c) == 1), frozenset())


def _compares_with_nothing(question: Question, index: int) -> bool:
    """ "Which has more orders?" asks for the most."""
    rest = question.folded(index, len(question.words))
    is_bare = "than" not in rest and "that" not in rest and not any(map(str.isdigit, question.text))
    return is_bare and question.folded(0) in ("which", "who") and question.folded(index - 2) != "or"


def _is_one_thing(question: Question, index: int) -> bool:
    """ "The number of that room" is its number, and no count."""
    noun = question.folded(index + 1)
    ends = question.folded(index + 2) in ("", "with", "that", "which")
    return question.folded(index) in ("the", "that", "this") and singular(noun) == noun and ends


def _ends_filler_phrase(question: Question, index: int) -> bool:
    """ "You mean" asks for no average, and "sort of" for no order."""
    phrases = (question.folded(index - 1, index + 1), question.folded(index, index + 2))
    return any(" " in phrase and phrase in FILLER for phrase in phrases)


def _degree(question: Question, index: int) -> frozenset[str]:
    """Adjectives are known by their form, so that those on no list work too."""
    word, before, after = (question.folded(index + step) for step in (0, -1, 1))
    known = word in SCALES
    if word.endswith("er") and after == "than":
        return frozenset({"comparative"})
    after_article = before in ("the", "s") or before.isdigit()
    if word.endswith("est") and (known or (after_article and len(word) > 5)):
        return frozenset({"superlative"})
    if known and (word not in FILLER or before == "how"):
        return frozenset({"comparative" if word.endswith("er") else "adjective"})
    return frozenset({"ordinal"}) if word in ORDINALS else frozenset()


def is_vague(mention: Mention) -> bool:
    """ "Top" and "best" say that there is a measure, but not which."""
    return mention.text.lower() in _VAGUE
