"""What the user has chosen so far. A choice holds for the rest of the conversation."""

from dataclasses import dataclass, replace

from rosesql.catalog.schema import ForeignKey
from rosesql.rules.evidence.choices import Choice, Option
from rosesql.rules.evidence.ranking import is_vague
from rosesql.state.query import Expression, Field, Node, Ordering
from rosesql.state.tree import find


@dataclass(frozen=True)
class Preferences:
    meanings: tuple[tuple[str, Node], ...] = ()
    """Words, each with what it was said to mean; the latest first."""
    avoided_keys: frozenset[ForeignKey] = frozenset()
    metrics: tuple[tuple[str, Expression], ...] = ()
    """Those defined in this conversation; the latest first."""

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
    return "top" if is_vague(mention) else mention.noun


def _meaning(option: Option) -> Node:
    """What is measured, whichever way it is sorted, compared or added up."""
    fields = find(Field, option.meant)
    if len(fields) == 1:
        return fields[0]
    return option.meant[0].expression if isinstance(option.meant[0], Ordering) else option.written
