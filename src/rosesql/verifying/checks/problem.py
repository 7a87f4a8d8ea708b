"""What a check reports."""

from dataclasses import dataclass

from rosesql.linking.mentions import Mention
from rosesql.state.query import Query


@dataclass(frozen=True)
class Problem:
    message: str
    """One sentence, for the model on a retry and for the user if it remains."""
    mended: Query | None = None
    """What should stand in place of the checked block, where code can tell."""
    is_a_guess: bool = False
    """Whether the mend settles what was meant. The model is then asked as well."""
    is_grave: bool = True
    """Whether the answer would be to another question. Otherwise it only may be."""
    is_a_fault: bool = True
    """Otherwise it is only a doubt. A small model that is told of one gives way, right or not."""
    left_out: Mention | None = None
    """The value or period that the query should have used."""
