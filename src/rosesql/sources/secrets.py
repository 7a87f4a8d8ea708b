"""Keeps an address's password out of what a driver says."""

import re
from collections.abc import Iterable
from urllib.parse import quote, quote_plus, unquote, unquote_plus


def scrub(text: str, secrets: Iterable[str | None]) -> str:
    """One line, without a final stop or any of the secrets, however a URL spells them."""
    spellings = (str, unquote, unquote_plus, quote, quote_plus, lambda s: quote(s, safe=""))
    spelt = {spell(secret) for secret in filter(None, secrets) for spell in spellings}
    for secret in sorted(spelt, key=len, reverse=True):
        text = re.sub(rf"(?<![^\W_]){re.escape(secret)}(?![^\W_])", "***", text)
    return " ".join(text.split()).rstrip(".")
