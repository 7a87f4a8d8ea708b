"""Splits a question into words."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from snowballstemmer.english_stemmer import EnglishStemmer

from rosesql.catalog.names import fold

_WORD = re.compile(r"\d{1,3}(?:,\d{3})+(?:\.\d+)?(?!\d)|\d+\.\d+|[^\W_]+[+#]*|[<>]=?")
_QUOTED = re.compile(
    r"""(?<!\w)(?:"([^"]+)"|'(.+?)'|\u201c([^\u201d]+)\u201d|\u2018(.+?)\u2019)(?!\w)"""
)
_SENTENCE_END = re.compile(r"[.?!|:;]\s")


@dataclass(frozen=True)
class Word:
    text: str
    folded: str
    offset: int
    gap: str
    """What stands between this word and the one before."""
    sentence: int
    opens_sentence: bool


class Question:
    def __init__(self, text: str) -> None:
        self.text = text
        self.words: list[Word] = []
        end = sentence = 0
        for match in _WORD.finditer(text):
            gap = text[end : match.start()]
            opens = not self.words or bool(_SENTENCE_END.search(gap))
            sentence += opens
            self.words.append(Word(match[0], fold(match[0]), match.start(), gap, sentence, opens))
            end = match.end()
        capitals = sum(word.text[0].isupper() for word in self.words)
        self._capitals_mean_names = capitals < 0.85 * len(self.words) or len(self.words) < 4

    def folded(self, start: int, end: int | None = None) -> str:
        """Empty outside the question."""
        stop = start + 1 if end is None else end
        return " ".join(word.folded for word in self.words[max(start, 0) : max(stop, 0)])

    def written(self, start: int, end: int) -> str:
        last = self.words[end - 1]
        return self.text[self.words[start].offset : last.offset + len(last.text)]

    def is_capitalised(self, index: int) -> bool:
        """As a name is, and not because it opens a sentence or the whole question shouts."""
        word = self.words[index]
        inner_capital = word.text[1:] != word.text[1:].lower()
        marked = inner_capital or (word.text[0].isupper() and not word.opens_sentence)
        return marked and self._capitals_mean_names and word.text != "I"

    def is_marked(self, index: int) -> bool:
        """Capitalised or in quotes."""
        return self.is_capitalised(index) or any(q[0] == index for q in self.quotations())

    def spans(self, longest: int) -> Iterator[tuple[int, int]]:
        for start in range(len(self.words)):
            for end in range(start + 1, min(start + longest, len(self.words)) + 1):
                yield start, end

    def covering(self, first: int, last: int) -> tuple[int, int] | None:
        """The words that begin within these character offsets."""
        inside = [i for i, word in enumerate(self.words) if first <= word.offset < last]
        return (inside[0], inside[-1] + 1) if inside else None

    def quotations(self) -> Iterator[tuple[int, int, str]]:
        for match in _QUOTED.finditer(self.text):
            if span := self.covering(*match.span()):
                text = match[0][1:-1].strip()
                # A closing quote may take in the sentence's own full stop.
                yield *span, text.rstrip(".?") if match.end() == len(self.text) else text


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    return str(EnglishStemmer().stemWord(word))
