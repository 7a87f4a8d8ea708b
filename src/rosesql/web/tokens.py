"""Who may use the server. A token is known only by its hash."""

import hashlib
import hmac
import os
import re
from collections.abc import Iterable
from pathlib import Path

from rosesql.errors import InputError

SHORTEST_TOKEN = 24

_TOKEN = re.compile(rf"[A-Za-z0-9._~+/=-]{{{SHORTEST_TOKEN},512}}")
_HOW = 'Make one with: python -c "import secrets; print(secrets.token_urlsafe())"'


class Tokens:
    def __init__(self, tokens: Iterable[str] = ()) -> None:
        self._digests = []
        for number, token in enumerate(tokens, 1):
            if not _TOKEN.fullmatch(token):
                raise InputError(
                    f"Token {number} is not {SHORTEST_TOKEN} to 512 letters, digits and "
                    f". _ ~ + / = -. {_HOW}"
                )
            self._digests.append(_digest(token))

    def __bool__(self) -> bool:
        return bool(self._digests)

    def owner_of(self, authorization: str) -> str | None:
        """None if the header holds no known token. With no tokens, all is the user's own: ""."""
        if not self:
            return ""
        scheme, _, token = authorization.partition(" ")
        given = _digest(token.strip())
        matches = sum(hmac.compare_digest(given, known) for known in self._digests)
        return given[:32] if matches and scheme.lower() == "bearer" else None


def read_tokens(file: Path | None) -> Tokens:
    """From the file, or else from ROSESQL_TOKENS."""
    if not file:
        return Tokens(os.environ.get("ROSESQL_TOKENS", "").replace(",", " ").split())
    try:
        text = file.expanduser().read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        # The name is not repeated, because it may be a token that was passed by mistake.
        advice = "Pass a file with one token a line."
        raise InputError(f"Cannot read the --tokens file ({error.strerror}). {advice}") from error
    lines = (line.partition("#")[0].strip() for line in text.splitlines())
    if not (tokens := Tokens(filter(None, lines))):
        raise InputError(f"{file} holds no token. {_HOW}")
    return tokens


def _digest(token: str) -> str:
    return hashlib.sha256(f"rosesql owner\n{token}".encode()).hexdigest()
