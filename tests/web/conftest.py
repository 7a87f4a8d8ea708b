from contextlib import ExitStack, closing

import pytest
from api_client import Api
from model_server import model_server
from scripted import ScriptedModel
from serving import served

from rosesql.models import load_model


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def start(stack):
    """Starts a server, and gives a client; or one for each token."""

    def start(target=None, model=None, tokens=(), **options):
        url = stack.enter_context(served(target, model or ScriptedModel(), tokens, **options))
        clients = [stack.enter_context(Api(url, token)) for token in tokens or [None]]
        return clients if tokens else clients[0]

    return start


@pytest.fixture
def api(start):
    return start()


@pytest.fixture
def slow(stack, embedder):
    """A stand-in model server. `model` is connected to it."""
    server = stack.enter_context(model_server())
    server.model = stack.enter_context(closing(load_model(server.url)))
    return server
