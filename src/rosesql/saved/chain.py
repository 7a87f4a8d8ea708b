"""A list stored as links, each of which names its item and the link before it."""

from collections.abc import Callable, Sequence
from itertools import compress, count
from operator import is_not
from typing import Generic, TypeVar

T = TypeVar("T")


class Chain(Generic[T]):
    """It keeps the list that it last read, so that the next costs only what differs."""

    def __init__(self) -> None:
        self._items: list[T] = []
        self._positions: dict[str, int] = {}
        """Of each link, by its digest."""
        self._links: list[str] = []

    def read(
        self, end: str, link_at: Callable[[str], tuple[str, str]], item_at: Callable[[str], T]
    ) -> tuple[T, ...]:
        unread = []
        while end and end not in self._positions:
            item, before = link_at(end)
            unread.append((end, item))
            end = before
        kept = self._positions[end] + 1 if end else 0
        for link in self._links[kept:]:
            del self._positions[link]
        del self._items[kept:], self._links[kept:]
        # The oldest first, so that each turn finds its context read, and nothing recurses.
        for link, item in reversed(unread):
            self._items.append(item_at(item))
            self._positions[link] = len(self._links)
            self._links.append(link)
        return tuple(self._items)

    def write(self, items: Sequence[T], put_link: Callable[[T, str], str]) -> str:
        """The digest of the last link."""
        differing = compress(count(), map(is_not, items, self._items))
        kept = next(differing, min(len(items), len(self._items)))
        end = self._links[kept - 1] if kept else ""
        for item in items[kept:]:
            end = put_link(item, end)
        return end
