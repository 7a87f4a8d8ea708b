"""A real server on loopback, in a thread."""

import threading
from contextlib import contextmanager

import rosesql
from rosesql.web.limits import Limits
from rosesql.web.server import Server, address, listen, open_site
from rosesql.web.tokens import Tokens


@contextmanager
def served(target, model, tokens=(), today=None, max_rows=1000, **limits):
    """Gives the address. `target` is None for the demo, and `limits` are fields of `Limits`."""
    known, settings = Tokens(tokens), {"model": model, "max_rows": max_rows}
    with (
        listen("127.0.0.1", 0, known) as listener,
        rosesql.connect(target, **settings) as database,
        open_site(database, settings, known, limits=Limits(**limits), today=today) as site,
    ):
        server, url = Server(site), address(listener)
        thread = threading.Thread(target=server.run, args=[[listener]], daemon=True)
        thread.start()
        try:
            yield url
        finally:
            server.should_exit = True
            thread.join()
