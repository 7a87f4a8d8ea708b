"""What a check reports."""

from dataclasses import dataclass

from rosesql.state.query import Query


@dataclass(frozen=True)
class Problem:
    message: str
    """One sentence, for the model on a retry and for the user if it remains."""
    mended: Query | None = None
    """What should stand in place of the checked block, where code can tell."""
