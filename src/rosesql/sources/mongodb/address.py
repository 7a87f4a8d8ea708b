"""Where a MongoDB database is, and how to speak of it without its password."""

import re
from functools import partial
from urllib.parse import unquote

from rosesql.errors import SourceError
from rosesql.sources.secrets import scrub

_URL = re.compile(
    r"(?P<scheme>mongodb(\+srv)?)://((?P<user>[^:@/]*)(:(?P<password>[^@/]*))?@)?"
    r"(?P<hosts>[^@/?:,\[]*(\[[^\]@/]*\])?(:\d+)?(,[^@/?]+)?)(/(?P<database>[^@/?]*))?"
    r"(\?(?P<options>[^@=]*(=.*)?))?",
    re.IGNORECASE | re.DOTALL,
)
_SECRET_OPTION = re.compile("pass|secret|token|authMechanismProperties", re.IGNORECASE)


class Address:
    def __init__(self, url: str) -> None:
        # After a bare @ or / in a password, the rest of it would be taken for a name, and shown.
        if not (parts := _URL.fullmatch(url)) or not parts["hosts"]:
            raise SourceError(
                "The address cannot be read. Write mongodb://user:password@host:port/database, "
                "with each @ in the password as %40, and each / as %2F."
            )
        if not parts["database"]:
            raise SourceError("That address names no database. Write mongodb://host/DATABASE.")
        scheme, user = parts["scheme"].lower(), f"{parts['user']}@" if parts["user"] else ""
        self.url = scheme + url[len(scheme) :]
        self.database = unquote(parts["database"])
        self.location = f"{scheme}://{user}{parts['hosts']}/{parts['database']}"
        options = [option.partition("=") for option in re.split("[&;]", parts["options"] or "")]
        self.options = {name.lower() for name, _, _ in options}
        written = [parts["password"], *(v for name, _, v in options if _SECRET_OPTION.search(name))]
        self.scrub = partial(scrub, secrets=written)
