"""`rosesql serve` and `rosesql mcp`."""

import os
import signal
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Option, echo

from rosesql.cli.option_groups import Talk, Target, with_groups
from rosesql.extras import require

Host = Annotated[
    str, Option(metavar="ADDRESS", help="Where to listen. Any but loopback needs tokens.")
]
Port = Annotated[int, Option(metavar="N", min=0, max=65535, help="0 takes a free port.")]
TokensFile = Annotated[
    Path | None,
    Option(
        "--tokens",
        metavar="FILE",
        readable=False,
        help="A file with one token a line. ROSESQL_TOKENS, if left out.",
    ),
]


@with_groups
def serve(
    target: Target,
    talk: Talk,
    port: Port = 8765,
    host: Host = "127.0.0.1",
    tokens_file: TokensFile = None,
) -> None:
    """Start the web page and the HTTP API."""
    for module in ("fastapi", "uvicorn", "vl_convert"):
        require(module, "web", "The web page")
    from rosesql.models import load_model
    from rosesql.web.limits import Limits
    from rosesql.web.server import Server, address, listen, open_site
    from rosesql.web.shared_model import SharedModel
    from rosesql.web.tokens import read_tokens

    # As Ctrl-C does, so that the model and the scratch folders are cleaned up.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    tokens = read_tokens(tokens_file)
    model = SharedModel(partial(load_model, talk.model, talk.model_name))
    settings = {
        "model": model,
        "max_rows": talk.max_rows,
        "decoding": talk.decoding,
        "effort": talk.effort,
    }
    with (
        suppress(KeyboardInterrupt),
        listen(host, port, tokens) as listener,
        closing(model),
        target.connect(
            glossary=talk.glossary, trajectories=talk.trajectories, **settings
        ) as database,
        open_site(
            database,
            settings | {"timeout": target.timeout},
            tokens,
            Limits(),
            clarify=not talk.no_clarify,
            today=talk.today,
            private=(
                talk.glossary,
                talk.trajectories,
                talk.model or os.environ.get("ROSESQL_MODEL"),
            ),
        ) as site,
    ):
        server = Server(site)
        echo(f"Open {address(listener)} in a browser. Ctrl-C stops the server.")
        model.load_in_background()
        server.run([listener])


@with_groups
def mcp(target: Target, talk: Talk) -> None:
    """Serve MCP on standard input and output."""
    require("mcp", "mcp", "The MCP server")
    from rosesql.mcp_server import run

    with suppress(KeyboardInterrupt), talk.connect(target) as database:
        run(database, clarify=not talk.no_clarify, today=talk.today)
