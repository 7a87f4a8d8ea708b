"""Links words to what the glossary defines. Its meaning wins over any other."""

from collections.abc import Iterator, Sequence

from rosesql.catalog.names import singular
from rosesql.indexing.glossary import Glossary
from rosesql.linking.mentions import Mention, Name, Term
from rosesql.linking.names import STRONG
from rosesql.linking.words import Question


def find_terms(question: Question, glossary: Glossary, names: Sequence[Mention]) -> list[Term]:
    found = [
        Term(start, end, question.written(start, end), frozenset({meaning}), expression=expression)
        for meaning, defined in (("money", glossary.metrics), ("condition", glossary.filters))
        for phrase, expression in defined.items()
        for start, end in _places(question, phrase, names if meaning == "condition" else ())
    ]
    kept: list[Term] = []
    for term in sorted(found, key=lambda term: -term.length):
        if all(term.end <= other.start or other.end <= term.start for other in kept):
            kept.append(term)
    return kept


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
