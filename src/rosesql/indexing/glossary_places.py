"""Where a source's glossary is, and which others speak of the same data under another name."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from itertools import product
from pathlib import Path
from urllib.parse import parse_qsl, unquote

from rosesql.home import home
from rosesql.sources.files.listing import is_data_file, list_files

_ADDRESS = re.compile(
    r"(?P<scheme>[^:]+)://((?P<user>[^/?]*)@)?(?P<host>[^/?]*?)(:(?P<port>\d+))?"
    r"(?P<rest>(/(?P<database>[^?]*))?(\?(?P<query>.*))?)",
    re.S,
)
# The schemes that reach one engine, and its usual port.
_ENGINES = {
    ("postgresql", "postgres"): "5432",
    ("mysql", "mariadb"): "3306",
    ("mongodb", "mongodb+srv"): "27017",
    ("trino",): "8080",
}
_THIS_MACHINE = ("localhost", "127.0.0.1", "[::1]", "")


@dataclass(frozen=True)
class Related:
    """A glossary whose `hide` lines hold for this source too."""

    path: Path
    covers_more: bool
    """Whether it may name tables that this source does not have."""
    prefix: str
    """The file's or the schema's name, which stands before a table's among namesakes."""


def own_glossary(location: str, path: Path | None) -> Path:
    """Where it is, or would be. Opening a database through a link must not shed it."""
    if path:
        return next(filter(os.path.lexists, _beside(path)), _beside(path)[0])
    if not (address := _ADDRESS.fullmatch(location)):
        return _filed(_digest(location, 24))
    own = _filed("-".join(_name_of(address)))
    # Version 0.1 filed a glossary under the address as it was spelt.
    spelt = (_filed(_digest(each, 24)) for each in (location, *_spellings(address)))
    if not (old := next(filter(os.path.lexists, spelt), None)):
        if own.is_symlink() and not own.exists() and own.readlink().parent == Path():
            own.unlink(missing_ok=True)  # The link below, to a file that has been deleted.
        return own
    if not os.path.lexists(own):
        with suppress(OSError):  # The link lets other addresses of the database find it.
            own.symlink_to(old.name)
    return old


def related_glossaries(location: str, path: Path | None) -> list[Related]:
    address = _ADDRESS.fullmatch(location)
    found = _around(path) if path else _namesakes(address) if address else ()
    related = {os.path.realpath(each.path): each for each in found if os.path.exists(each.path)}
    related.pop(os.path.realpath(own_glossary(location, path)), None)
    return list(related.values())


def is_same_place(one: str, other: str) -> bool:
    """Each is a path or an address. As in `_namesakes`, a database's name decides."""

    def place(target: str) -> str:
        target = re.sub(r"^(sqlite|duckdb)[^:]*:///", "", target, flags=re.I)
        if address := _ADDRESS.fullmatch(target):
            return _name_of(address)[0]
        return os.path.realpath(os.path.expanduser(target))

    return place(one) == place(other)


def _around(path: Path) -> Iterator[Related]:
    """A folder's files may have glossaries, and so may a data file's folder."""
    yield from (Related(place, False, "") for place in _beside(path))
    for file in list_files(path).files if is_data_file(path) else ():
        yield from (Related(place, False, file.stem) for place in _beside(file))
        for folder in (file.absolute().parent, file.resolve().parent):
            yield from (Related(place, True, file.stem) for place in _beside(folder))


def _namesakes(address: re.Match[str]) -> Iterator[Related]:
    """An alias, a tunnel or a replica cannot be told from another server, so the name decides."""
    pattern = _filed(f"{_name_of(address)[0]}-*")
    old = (_filed(_digest(each, 24)) for each in _spellings(address))
    schema = (address["database"] or "").partition("/")[2]
    for place in (*sorted(pattern.parent.glob(pattern.name)), *old):
        yield Related(place, True, schema)


def _beside(path: Path) -> list[Path]:
    return [Path(f"{each}.glossary") for each in (path, path.resolve())]


def _name_of(address: re.Match[str]) -> list[str]:
    """The engine and the database, then the server and the account."""
    schemes, usual_port = _engine_of(address)
    query = dict(parse_qsl(address["query"] or ""))
    named = query.pop("dbname", "") or query.pop("database", "") or address["database"] or ""
    user = query.pop("user", "") or unquote(address["user"] or "")
    # PostgreSQL takes the account's name for a database that is not named.
    database, _, schema = (unquote(named) or user).partition("/")
    host = query.pop("host", address["host"]).lower()
    port = query.pop("port", address["port"]) or usual_port
    server = ("" if host in _THIS_MACHINE else host, port, user, schema, sorted(query.items()))
    parts = (schemes[0], database.lower()), (database, server)
    return [_digest(ascii(part), 12) for part in parts]


def _spellings(address: re.Match[str]) -> Iterator[str]:
    schemes, usual_port = _engine_of(address)
    user = f"{address['user']}@" if address["user"] else ""
    hosts = _THIS_MACHINE if address["host"].lower() in _THIS_MACHINE else [address["host"]]
    port = address["port"] or usual_port
    ports = ["", f":{port}"] if port == usual_port else [f":{port}"]
    for scheme, host, ending in product(schemes, hosts, ports):
        yield f"{scheme}://{user}{host}{ending}{address['rest']}"


def _engine_of(address: re.Match[str]) -> tuple[tuple[str, ...], str]:
    scheme = address["scheme"].lower()
    return next((each for each in _ENGINES.items() if scheme in each[0]), ((scheme,), ""))


def _filed(name: str) -> Path:
    return home() / "glossaries" / f"{name}.glossary"


def _digest(text: str, length: int) -> str:
    return sha256(text.encode()).hexdigest()[:length]
