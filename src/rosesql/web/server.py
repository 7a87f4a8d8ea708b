"""Listens on an address, and serves one database until it is told to stop."""

import errno
import os
import socket
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict
from datetime import date
from pathlib import Path
from typing import Any

import uvicorn

from rosesql.database import Database, connect
from rosesql.errors import InputError
from rosesql.home import home
from rosesql.sources.reading_options import ReadingOptions
from rosesql.web.app import create_app
from rosesql.web.failures import Discretion
from rosesql.web.gate import is_loopback
from rosesql.web.limits import Limits
from rosesql.web.site import Site
from rosesql.web.tokens import Tokens

_GRACE_SECONDS = 3


def listen(host: str, port: int, tokens: Tokens) -> socket.socket:
    if not is_loopback(host) and not tokens:
        raise InputError(
            f"Other machines could reach {host or 'every address'}. Pass --tokens FILE, or leave "
            "--host out."
        )
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except (OSError, TypeError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise InputError(f"Port {port} is in use. Choose another with --port.") from error
        raise InputError(f"Cannot listen there ({error}). Check --host and --port.") from error
    # asyncio sets this only on sockets of its own. Without it, each reply waits for a delayed ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


@contextmanager
def open_site(
    database: Database,
    settings: dict[str, Any],
    tokens: Tokens,
    limits: Limits,
    *,
    clarify: bool = True,
    today: date | None = None,
    private: tuple[str | None, ...] = (),
) -> Iterator[Site]:
    """`settings` are those of `connect`, for uploads. `private` are paths to keep from clients."""

    def open_file(path: Path, reading: ReadingOptions) -> Database:
        return connect(path, **settings, **asdict(reading))

    files = [Path(os.path.expanduser(path)) for path in (*private, database._source.path) if path]
    folders = [home(), Path.home(), Path(tempfile.gettempdir()), *(file.parent for file in files)]
    discretion = Discretion(folders if tokens else ())
    with closing(Site(database, open_file, tokens, discretion, limits, clarify, today)) as site:
        yield site


class Server(uvicorn.Server):
    def __init__(self, site: Site) -> None:
        config = uvicorn.Config(
            create_app(site),
            ws="none",
            lifespan="off",
            log_level="warning",
            access_log=False,
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=_GRACE_SECONDS,
        )
        super().__init__(config)
        self._site = site

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """Turns are stopped first, so that their clients are told and Ctrl-C is prompt."""
        for server in self.servers:
            server.close()
        await self._site.work.stop_all()
        await super().shutdown(sockets)
