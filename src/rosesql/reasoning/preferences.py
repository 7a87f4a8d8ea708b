"""What the user has chosen so far. A choice holds for the rest of the conversation."""

from dataclasses import dataclass, replace

from rosesql.catalog.schema import ForeignKey
from rosesql.reasoning.evidence.choices import Choice, Option
from rosesql.reasoning.linking.mentions import Cue
from rosesql.state.query import Node, Ordering


@dataclass(frozen=True)
class Preferences:
    meanings: tuple[tuple[str, Node], ...] = ()
    """Words, each with what it was said to mean; the latest first."""
    avoided_keys: frozenset[ForeignKey] = frozenset()

    def choosing(self, choice: Choice, option: Option) -> "Preferences":
        return replace(self, meanings=((_words(choice), _meaning(option)), *self.meanings))

    def narrow(self, choice: Choice) -> Choice:
        chosen = (meaning for words, meaning in self.meanings if words == _words(choice))
        for meaning in chosen if len(choice.options) > 1 else ():
            if options := tuple(o for o in choice.options if _meaning(o) == meaning):
                return replace(choice, options=options, assumed=True)
        return choice


def _words(choice: Choice) -> str:
    """Who has said what "top" means has said it for "worst" too."""
    mention = choice.mention
    return "rank" if isinstance(mention, Cue) and mention.means("high", "low") else mention.noun


def _meaning(option: Option) -> Node:
    return option.written.expression if isinstance(option.written, Ordering) else option.written
