"""What the model nearly wrote. Most of that only spells the same query in another way."""

import math
import re

from rosesql.models.base import Fork, Scored

# The rest of a rival is seldom more than half likely.
_LEAST_LEAD = 2
_QUALIFIER = re.compile(r"\b\w+\.(?=[a-z_*])")
_LAST_WORD = re.compile(r"\w+$")
_TABLE = re.compile(r"(?:FROM|JOIN) (\w+)|(\w+)\.[a-z_*]")


def probability_of(reply: Scored) -> float:
    """Of this query, however it is spelled."""
    return math.prod(_with_respellings(reply))


def rival_of(reply: Scored) -> tuple[str, float] | None:
    """The start of another query that may prove likelier than this one, and its probability."""
    rivals = (
        f for f in reply.forks if f.start.startswith("SELECT") and not _only_respells(f, reply)
    )
    fork = max(rivals, key=lambda fork: fork.probability, default=None)
    tokens = _with_respellings(reply)
    if not fork or fork.probability < _LEAST_LEAD * math.prod(tokens[fork.at :]):
        return None
    return fork.start, math.prod(tokens[: fork.at]) * fork.probability


def was_forced(reply: str, least_willing: float) -> bool:
    """Whether a grammar made the model write what it had no mind to, once it had begun."""
    return isinstance(reply, Scored) and min(reply.probabilities[1:], default=1) < least_willing


def _with_respellings(reply: Scored) -> list[float]:
    tokens = list(reply.probabilities)
    for fork in reply.forks:
        tokens[fork.at] += fork.probability * _only_respells(fork, reply)
    return tokens


def _only_respells(fork: Fork, reply: str) -> bool:
    """In another case, or with or without a table before a column."""
    if fork.start.endswith(("\n", ";")):
        return _plain(fork.start) == _plain(reply)
    if _plain(reply).startswith(_plain(fork.start)):
        return True
    word = _LAST_WORD.search(fork.start)
    if not word or fork.start[: word.start()].endswith(("FROM ", ".")):
        return False
    stands_for_a_column = re.match(r"[a-z_0-9]+\b(?![.(])", reply[word.start() :])
    tables = ("".join(found) for found in _TABLE.findall(reply))
    return bool(stands_for_a_column) and any(table.startswith(word[0]) for table in tables)


def _plain(sql: str) -> str:
    return _QUALIFIER.sub("", sql.lower()).rstrip("\n;")
