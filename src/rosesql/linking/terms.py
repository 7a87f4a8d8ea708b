"""Links words to what the glossary defines. Its meaning wins over any other."""

from collections.abc import Iterator, Sequence

from rosesql.catalog.names import singular
from rosesql.indexing.glossary import Glossary
from rosesql.linking.lexicon import CUES
from rosesql.linking.mentions import Cue, Inclusion, Mention, Name, Term
from rosesql.linking.names import STRONG
from rosesql.linking.words import Question


def find_terms(question: Question, glossary: Glossary, names: Sequence[Mention]) -> list[Cue]:
    kinds = {
        "money": glossary.metrics,
        "condition": glossary.filters,
        "dimension": glossary.dimensions,
    }
    found: list[Cue] = [
        Term(*at, question.written(*at), frozenset({meaning}), expression=meant, phrase=phrase)
        for meaning, defined in kinds.items()
        for phrase, meant in defined.items()
        for at in _places(question, phrase, names if meaning == "condition" else ())
    ]
    found += [
        Inclusion(*at, question.written(*at), frozenset(), phrase=phrase)
        for phrase in glossary.exclusions
        for place in _places(question, phrase, ())
        if (at := _including(question, *place))
    ]
    kept: list[Cue] = []
    for term in sorted(found, key=lambda term: -term.length):
        if all(term.end <= other.start or other.end <= term.start for other in kept):
            kept.append(term)
    return kept


def _including(question: Question, start: int, end: int) -> tuple[int, int] | None:
    """ "Including test accounts", "test accounts too"; not "orders that include test products"."""

    def means(meaning: str, first: int, last: int | None = None) -> bool:
        return meaning in CUES.get(question.folded(first, last), ())

    start -= question.folded(start - 1) == "the"
    end += question.folded(end) in ("one", "ones")
    if any(means("not", at) for at in range(start - 3, start)):
        return None
    if means("also", start - 1) and not any(
        means(m, start - 2) for m in ("pointer", "which", "who")
    ):
        return start - 1, end
    closing = len(question.words)
    is_added = means("also", end, closing) or question.folded(end, closing) == "included"
    return (start, closing) if is_added else None


def _places(question: Question, phrase: str, names: Sequence[Mention]) -> Iterator[tuple[int, int]]:
    """In "active customers" the last word still names its table."""
    wanted = [singular(word.folded) for word in Question(phrase).words]
    said = [singular(word.folded) for word in question.words]
    tables = [n for n in names if isinstance(n, Name) and n.tables and n.score >= STRONG]
    for start in range(len(said)):
        end = start + len(wanted)
        if wanted and said[start:end] == wanted:
            yield (
                start,
                min((n.start for n in tables if start < n.start and n.end == end), default=end),
            )
        elif (
            len(wanted) > 1
            and said[start : end - 1] == wanted[:-1]
            and said[end - 1 : end] in ([], ["one"])
        ):
            yield start, end - 1  # "Only the active ones".
