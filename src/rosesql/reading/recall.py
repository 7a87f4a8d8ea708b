"""The earlier turns in a prompt. They stand as the model saw them, since the runtime still holds
that text: a follow-up then costs only its own words."""

import hashlib
from collections.abc import Sequence

from rosesql.indexing.glossary import Glossary
from rosesql.reading.prompt import LAST_QUERY
from rosesql.turns.history import Exchange, Turn

# Past either, the prompt starts again from the state alone. To drop only the oldest exchange
# would have the others read anew on every turn.
_MOST_EXCHANGES = 4
_MOST_CHARACTERS = 1_500


def digest_of(background: Sequence[str], glossary: Glossary) -> str:
    """An earlier hint may give a value that is hidden now, in a table that is not shown."""
    hidden = sorted(map(repr, glossary.hidden))
    return hashlib.sha256(repr((list(background), hidden)).encode()).hexdigest()[:16]


def recalled(turn: Turn | None, state: str, background: str) -> tuple[Exchange, ...]:
    """They end with `state`, which is that of `turn`, whatever the model replied then."""
    if turn and turn.prompted and turn.prompted.background == background:
        exchanges = (*turn.prompted.exchanges, (turn.prompted.asked, state))
        size = sum(len(asked + reply) for asked, reply in exchanges)
        if len(exchanges) <= _MOST_EXCHANGES and size <= _MOST_CHARACTERS:
            return exchanges
    return state_alone(state)


def state_alone(state: str) -> tuple[Exchange, ...]:
    """A chat model keeps more of a query that stands as its own last reply."""
    return ((LAST_QUERY, state),) if state else ()
