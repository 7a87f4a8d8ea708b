"""Finds the words that say what is wanted, as against those that only describe it.

In "the titles of films that have a director", the titles are wanted and the director is not.
"""

from collections.abc import Sequence

from rosesql.linking.lexicon import ENDS_A_REQUEST, OPENS_A_REQUEST
from rosesql.linking.mentions import Cue, Loose, Mention, Name, Text
from rosesql.linking.names import STRONG
from rosesql.linking.words import Question

BEFORE_A_NOUN = frozenset(
    "the their its his her and s what which of all many much each per".split()
)
_LEADING_CONDITION = frozenset("in from within on at with without".split())
_LEADING_PHRASE = _LEADING_CONDITION | {"for", "of", "among", "out", "across"}


def find_request(question: Question, mentions: Sequence[Mention]) -> frozenset[int]:
    starting = {mention.start: mention for mention in mentions}
    inside = {
        index
        for mention in mentions
        for index in range(mention.start + isinstance(mention, Cue | Loose), mention.end)
    }
    request: set[int] = set()
    asking, has_head, leads_in = True, False, False
    for index, word in enumerate(question.words):
        mention = starting.get(index)
        if word.opens_sentence or (leads_in and "," in word.gap):
            leads_in = word.folded in _LEADING_PHRASE
            asking, has_head = word.folded not in _LEADING_CONDITION, False
        turns_to_ask = leads_in and word.folded in ("which", "who")
        if index not in inside and (turns_to_ask or _opens(question, index, starting)):
            asking, has_head, leads_in = True, False, False
        elif has_head:
            ends = index not in inside and word.folded in ENDS_A_REQUEST
            asking = asking and not ends and not (mention and _is_participle(question, mention))
        if asking:
            request.add(index)
        has_head = has_head or (mention is not None and _is_head(question, mention))
    return frozenset(request)


def _opens(question: Question, index: int, starting: dict[int, Mention]) -> bool:
    if any(question.folded(index, index + length) in OPENS_A_REQUEST for length in (1, 2, 3)):
        return True
    # "Products with the price" shows it. "Products with a price" only requires one.
    following = starting.get(index + 1 + (question.folded(index + 1) == "the"))
    is_column = isinstance(following, Name) and not following.tables
    counts = any(
        isinstance(m, Cue) and m.means("count") and m.start < index for m in starting.values()
    )
    return question.folded(index) == "with" and is_column and not counts


def _is_participle(question: Question, mention: Mention) -> bool:
    unsure = isinstance(mention, Loose) or (isinstance(mention, Name) and mention.score < STRONG)
    listed = "," in question.words[mention.start].gap
    describes = listed or question.folded(mention.start - 1) in BEFORE_A_NOUN
    return unsure and mention.is_verb and not describes


def _is_head(question: Question, mention: Mention) -> bool:
    before = question.folded(mention.start - 1)
    if isinstance(mention, Cue):
        after = question.folded(mention.end)
        stands_alone = after in ("have", "has") or (after in ENDS_A_REQUEST and not mention.start)
        is_picked = mention.text.lower() in ("them", "those", "these") and before == "of"
        is_picked = is_picked and question.folded(mention.start - 2) in ("which", "many", "who")
        return (
            is_picked
            or mention.means("everything")
            or (mention.means("which", "count") and stands_alone)
        )
    return isinstance(mention, Name) or (
        isinstance(mention, Loose | Text) and before in BEFORE_A_NOUN
    )
