"""Writes texts as parts of a GBNF rule."""

import json
from collections.abc import Iterable


def one_of(texts: Iterable[str]) -> str:
    return f"({' | '.join(json.dumps(text, ensure_ascii=False) for text in dict.fromkeys(texts))})"


def quoted(text: str) -> str:
    """As SQL, on one line."""
    return "'" + " ".join(text.split()).replace("'", "''") + "'"
