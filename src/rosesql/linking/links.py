"""A question's mentions, in order, and ways to look around them."""

from dataclasses import dataclass
from typing import TypeVar

from rosesql.linking.lexicon import UNITS
from rosesql.linking.mentions import Cue, Loose, Mention, Name
from rosesql.linking.words import Question

M = TypeVar("M", bound=Mention)
_ASKING = frozenset("what whats how show list give tell find display return".split())


@dataclass(frozen=True)
class Links:
    question: Question
    mentions: tuple[Mention, ...]
    request: frozenset[int]
    """The positions of the words that say what is wanted."""
    relevant: tuple[str, ...] = ()
    """In a wide database, the tables that the words fit best, best first."""

    @property
    def is_fragment(self) -> bool:
        """Whether it lacks any word that asks: "and in Canada?", "active ones"."""
        said = [word.folded for word in self.question.words]
        asks = not _ASKING.isdisjoint(said) or any(
            word.opens_sentence and said[i : i + 2] == ["name", "the"]
            for i, word in enumerate(self.question.words)
        )
        first = next((name.start for name in self.all(Name)), len(said))
        leading = [cue for cue in self.cues("which", "who", "when", "where") if cue.start < first]
        return not (asks or leading or self.cues("count"))

    @property
    def unknown(self) -> list[Loose]:
        """The nouns and adjectives that lead to nothing in the data."""
        return [m for m in self.all(Loose) if not (m.alike or m.is_verb or m.noun in UNITS)]

    def within(self, start: int, end: int) -> list[Mention]:
        return [m for m in self.mentions if m.start < end and start < m.end]

    def is_requested(self, mention: Mention) -> bool:
        return mention.start in self.request

    def all(self, kind: type[M]) -> list[M]:
        return [mention for mention in self.mentions if isinstance(mention, kind)]

    def cues(self, *meanings: str) -> list[Cue]:
        return [cue for cue in self.all(Cue) if cue.means(*meanings)]

    def before(self, mention: Mention, reach: int | None = None) -> list[Mention]:
        """The mentions of the same sentence that precede this one, nearest first."""
        return [m for m in reversed(self._sentence(mention)) if m.end <= mention.start][:reach]

    def after(self, mention: Mention, reach: int | None = None) -> list[Mention]:
        return [m for m in self._sentence(mention) if m.start >= mention.end][:reach]

    def cue_before(self, mention: Mention, *meanings: str, reach: int | None = 1) -> Cue | None:
        nearby = self.before(mention, reach)
        return next((m for m in nearby if isinstance(m, Cue) and m.means(*meanings)), None)

    def next_of(self, kind: type[M], mention: Mention, *skipping: str) -> M | None:
        """The next mention, if it is of this kind. Cues with these meanings are passed over."""
        for later in self.after(mention):
            if not (isinstance(later, Cue) and later.means(*skipping)):
                return later if isinstance(later, kind) else None
        return None

    def touch(self, one: Mention, other: Mention) -> bool:
        """Whether they stand side by side, with no comma between."""
        first, second = sorted((one, other), key=lambda mention: mention.start)
        return first.end == second.start and "," not in self.question.words[second.start].gap

    def word_before(self, mention: Mention) -> str:
        opens = self.question.words[mention.start].opens_sentence
        return "" if opens else self.question.folded(mention.start - 1)

    def words_between(self, first: Mention, second: Mention) -> list[str]:
        return self.question.folded(first.end, second.start).split()

    def _sentence(self, mention: Mention) -> list[Mention]:
        words = self.question.words
        return [
            m for m in self.mentions if words[m.start].sentence == words[mention.start].sentence
        ]
