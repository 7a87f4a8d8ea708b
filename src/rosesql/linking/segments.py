"""Of the readings that compete for the same words, keeps the set that explains the most."""

from collections import defaultdict
from collections.abc import Sequence

from rosesql.catalog.names import words
from rosesql.linking.lexicon import FILLER, GRAMMAR_WORDS
from rosesql.linking.mentions import Cue, Mention, Name, Text
from rosesql.linking.words import Question

# A phrase that is known as a whole is worth more than its words apart.
_PHRASE_BONUS = 1.2
_MAY_BE_A_NAME = frozenset(
    "count sum average high low sort narrow everything first last ordinal".split()
)
_WEAK_CUES = ("superlative", "comparative", "adjective", "write")


def segment(question: Question, candidates: Sequence[Mention]) -> list[Mention]:
    name_starts = {
        mention.start
        for mention in candidates
        if isinstance(mention, Name) or (isinstance(mention, Cue) and mention.means("money"))
    }
    ending: dict[int, list[Mention]] = defaultdict(list)
    for mention in candidates:
        ending[mention.end].append(mention)
    best: list[tuple[float, list[Mention]]] = [(0.0, [])]
    for end in range(1, len(question.words) + 1):
        ways = [
            (best[m.start][0] + _worth(m, question, m.end in name_starts), [*best[m.start][1], m])
            for m in ending[end]
        ]
        best.append(max([best[-1], *ways], key=lambda way: way[0]))
    return best[-1][1]


def _worth(mention: Mention, question: Question, precedes_a_name: bool) -> float:
    said = question.folded(mention.start, mention.end).split()
    content = max(1, sum(word not in GRAMMAR_WORDS for word in said))
    whole = float(content**_PHRASE_BONUS) + 0.01 * mention.length
    match mention:
        case Text() if question.is_capitalised(mention.start):
            return 1.2 * float(mention.length**_PHRASE_BONUS)
        case Text():
            return whole * (1.02 if content > 1 else 0.88 if mention.certain else 0.72)
        case Name():
            spelled = {word for column in mention.columns for word in words(column.name)}
            spelled |= {word for table in mention.tables for word in words(table)}
            loose = [word for word in said[1:-1] if word in FILLER and word not in spelled]
            return mention.score * (0.97 * (len(said) - len(loose)) if loose else whole)
        case Cue() if mention.means("money", "compute"):
            return 0.56 * whole
        case Cue() if said in (["amount", "of"], ["numbers", "of"]):
            return 0.7
        case Cue():
            # In "total price" the first word is a cue, even where a column is called total.
            modifies = precedes_a_name or said[-1] == "of"
            may_be_name = mention.meanings <= _MAY_BE_A_NAME and not modifies and len(said) == 1
            weight = 0.85 if mention.means("adjective") else 0.95
            weight = weight if may_be_name or mention.means(*_WEAK_CUES) else 1.05
            return weight * max(whole, 0.75 * mention.length * (mention.length > 2))
    return 1.3 * float(mention.length**_PHRASE_BONUS)
