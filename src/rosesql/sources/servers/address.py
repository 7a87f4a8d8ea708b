"""Where a server is, how to connect to it, and how to speak of it without its password."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

from sqlalchemy import URL, Engine, make_url
from sqlalchemy.exc import ArgumentError, NoSuchModuleError

from rosesql.errors import SourceError
from rosesql.sources.secrets import scrub

_SECRET_PARAMETER = re.compile("pass|pwd|token|secret|credential|key|header|odbc_connect", re.I)
_PARAMETERS_THAT_LOCATE = frozenset(
    "host port user dbname database schema service options unix_socket".split()
)
_UNREADABLE = (
    "The address cannot be read. Write scheme://user:password@host:port/database, "
    "with each @ in the password as %40."
)


class Address:
    def __init__(
        self, target: str | Engine, driver: str | None, create_engine: Callable[[URL], Engine]
    ) -> None:
        url = _parse(target) if isinstance(target, str) else target.url
        secrets = [url.password or ""]
        for key, values in url.normalized_query.items():
            secrets += values if _SECRET_PARAMETER.search(key) else ()
        self.scrub = partial(scrub, secrets=secrets)
        query = {key: value for key, value in url.query.items() if key in _PARAMETERS_THAT_LOCATE}
        public = URL.create(
            url.get_backend_name(), url.username, None, url.host, url.port, url.database, query
        )
        self.location = str(public).replace("%2F", "/")
        self.name = url.database or url.host or url.get_backend_name()
        if isinstance(target, str):
            target = self._create_engine(
                url.set(drivername=driver or url.drivername), create_engine
            )
        self.engine = target

    def connect(self) -> Any:
        """A new connection, made as the engine makes its own, that no pool will see again."""
        connection = self.engine.pool.recreate().connect()
        connection.detach()
        return connection.dbapi_connection

    def _create_engine(self, url: URL, create: Callable[[URL], Engine]) -> Engine:
        try:
            return create(url)
        except (ImportError, NoSuchModuleError) as error:
            missing = getattr(error, "name", None) or "its SQLAlchemy dialect"
            problem = f"Cannot open {url.drivername}:// without {missing}. Install that package."
        except Exception as error:
            problem = f"Cannot use {self.location} ({self.scrub(str(error))}). Check the address."
        raise SourceError(problem)


def _parse(text: str) -> URL:
    try:
        url = make_url(text)
    except (ArgumentError, ValueError):
        raise SourceError(_UNREADABLE) from None
    # After a bare @ in a password, the rest of it would be taken for the host, and shown.
    after_password = text.partition("://")[2].partition(":")[2].partition("@")[2]
    if url.password is not None and re.match(r"[^?]*(\?[^=]*)?@", after_password):
        raise SourceError(_UNREADABLE)
    return url
