"""What one server holds, and how a route gets at it."""

import threading
from dataclasses import dataclass, field
from datetime import date
from typing import Annotated

from fastapi import Depends, Request

from rosesql.database import Database
from rosesql.web.failures import Discretion
from rosesql.web.limits import Limits
from rosesql.web.tokens import Tokens
from rosesql.web.work import Work
from rosesql.web.workspace import OpenFile, Workspace


@dataclass
class Site:
    database: Database
    open_file: OpenFile
    tokens: Tokens
    discretion: Discretion
    limits: Limits
    clarify: bool
    today: date | None
    work: Work = field(init=False)

    def __post_init__(self) -> None:
        self.work = Work(self.limits)
        self._workspaces: dict[str, Workspace] = {}
        self._lock = threading.Lock()

    def workspace(self, owner: str) -> Workspace:
        with self._lock:
            if owner not in self._workspaces:
                self._workspaces[owner] = Workspace(owner, self.database, self.open_file)
            return self._workspaces[owner]

    def close(self) -> None:
        self.work.close()
        for workspace in self._workspaces.values():
            workspace.close()


async def _site(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


ThisSite = Annotated[Site, Depends(_site)]


def _workspace(request: Request, site: ThisSite) -> Workspace:
    return site.workspace(request.state.owner)


Own = Annotated[Workspace, Depends(_workspace)]
