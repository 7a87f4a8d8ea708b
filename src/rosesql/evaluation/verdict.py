"""Whether a reply is right."""

from rosesql.evaluation.dataset import Exchange, QuestionType
from rosesql.evaluation.match import execution_match
from rosesql.sources.base import Source

# An error claims no type, so it is wrong whatever was asked.
TYPE_OF_REPLY: dict[str, QuestionType] = {
    "answer": "answerable",
    "clarify": "ambiguous",
    "unanswerable": "unanswerable",
    "chat": "improper",
    "refused": "improper",
}


def is_correct(source: Source, gold: Exchange, kind: str, sql: str | None) -> bool:
    """The right type of reply and, for an answer, the right rows."""
    if TYPE_OF_REPLY.get(kind) != gold.type:
        return False
    queries = dict.fromkeys((gold.query, *gold.alternatives))
    return gold.type != "answerable" or any(execution_match(source, each, sql) for each in queries)
