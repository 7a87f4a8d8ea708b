"""The side of a peer that runs in its own environment: JSON lines, the model and the database."""

import json
import os
import sqlite3
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, Protocol

import openai

# llama-server answers with the model it has loaded, whatever the name.
MODEL = "local"
REPLY_TOKENS = 256
QUERY_SECONDS = 30


class Peer(Protocol):
    def start(self) -> None:
        """Forget the conversation so far."""

    def ask(self, question: str) -> tuple[str, str | None]:
        """The kind of reply, and its SQL."""


def serve(open_peer: Callable[[Path, openai.OpenAI], Peer]) -> None:
    """Reply to each line of input. The first names the database and the server."""
    replies = os.fdopen(os.dup(1), "w")
    # The descriptor itself is replaced, to silence native code too.
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    opening = json.loads(sys.stdin.readline())
    peer = open_peer(Path(opening["database"]), _client(opening["url"], opening["key"]))
    print("{}", file=replies, flush=True)
    for request in map(json.loads, sys.stdin):
        if "question" in request:
            reply = _turn(peer, request["question"])
        else:
            peer.start()
            reply = {}
        print(json.dumps(reply), file=replies, flush=True)


@contextmanager
def reading(database: Path) -> Iterator[sqlite3.Connection]:
    deadline = time.monotonic() + QUERY_SECONDS
    with closing(sqlite3.connect(f"{database.as_uri()}?mode=ro", uri=True)) as connection:
        # ATTACH and VACUUM INTO create files, even on a read-only connection.
        connection.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
        connection.set_progress_handler(lambda: time.monotonic() > deadline, 100_000)
        # Some SParC databases hold text that is not UTF-8.
        connection.text_factory = lambda text: text.decode(errors="replace")
        yield connection


def _turn(peer: Peer, question: str) -> dict[str, str | None]:
    try:
        kind, sql = peer.ask(question)
    except Exception as error:
        print(f"The peer failed on {question!r}: {error!r}", file=sys.stderr)
        kind, sql = "error", None
    return {"kind": kind, "sql": sql}


def _client(url: str, key: str) -> openai.OpenAI:
    client = openai.OpenAI(base_url=url, api_key=key or "none", max_retries=0)
    create = client.chat.completions.create

    def create_greedily(**request: Any) -> Any:
        try:
            return create(**request | {"temperature": 0, "max_tokens": REPLY_TOKENS})
        except openai.APIError as error:
            # llama-server's answers to a prompt that is too long, or a reply it cannot parse.
            if getattr(error, "status_code", None) in (400, 500):
                print(f"The server refused the peer's request: {error}", file=sys.stderr)
                raise
            # Vanna swallows an Exception, and a dead server must not count against it.
            raise SystemExit(f"Cannot use the model at {url}: {error}") from error

    client.chat.completions.create = create_greedily
    return client
