"""Lets through one Cypher statement that only reads the graph."""

import re

from rosesql.errors import RefusedError
from rosesql.sources.graph.syntax import QUOTED

_TOKEN = re.compile(rf"""{QUOTED}|\.[A-Za-z]\w*|\w+|//|/\*|[;$'"`]""", re.DOTALL)
_OPENINGS = ("MATCH", "OPTIONAL", "UNWIND", "WITH", "RETURN")
_REFUSED = frozenset(
    """ALTER ATTACH CALL CHECKPOINT COPY CREATE DELETE DETACH DROP EXPORT FOREACH IMPORT INSTALL
    LOAD MERGE NEXTVAL REMOVE SET UNINSTALL UPDATE USE ; $ // /* ' " `""".split()
)


def check_reading(text: str) -> None:
    """A translation quotes every name that is a keyword, so any bare one is a clause."""
    tokens = [token.upper() for token in _TOKEN.findall(text)] or [""]
    refused = next((token for token in tokens if token in _REFUSED), None)
    if refused or tokens[0] not in _OPENINGS:
        found = refused or tokens[0] or "nothing"
        raise RefusedError(f"rosesql only reads, and found {found}. Send one MATCH ... RETURN.")
