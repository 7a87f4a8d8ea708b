import os
import shutil
from contextlib import ExitStack, closing

import pytest
from model_server import model_server
from playwright.sync_api import expect, sync_playwright
from scripted import ScriptedModel
from serving import served
from visitor import Visitor

from rosesql.models import load_model

QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]
PATIENCE_MILLISECONDS = 20_000


# Playwright runs an event loop in this thread, so it must end before another module's tests start.
@pytest.fixture(scope="module")
def browser():
    on_path = shutil.which("chromium") or shutil.which("chromium-browser")
    if not (chromium := os.environ.get("ROSESQL_TEST_CHROMIUM") or on_path):
        give_up = pytest.fail if os.environ.get("ROSESQL_TEST_BROWSER") == "1" else pytest.skip
        give_up("No Chromium. Run .ci/install-browser, or set ROSESQL_TEST_CHROMIUM.")
    expect.set_options(timeout=PATIENCE_MILLISECONDS)
    with (
        sync_playwright() as playwright,
        closing(playwright.chromium.launch(executable_path=chromium, args=QUIET)) as browser,
    ):
        yield browser


@pytest.fixture
def held_model():
    """A stand-in model server that answers nothing until `free` is set."""
    with model_server() as server, closing(load_model(server.url)) as server.model:
        yield server


@pytest.fixture
def visit(browser):
    """Starts a server and opens its page. The test fails if the browser had any complaint."""
    visitors = []

    def visit(target=None, model=None, fragment="", width=1280, **options):
        server = stack.enter_context(ExitStack())
        url = server.enter_context(served(target, model or ScriptedModel(), **options))
        size = {"width": width, "height": 800}
        context = stack.enter_context(browser.new_context(viewport=size, reduced_motion="reduce"))
        context.set_default_timeout(PATIENCE_MILLISECONDS)
        visitors.append(visitor := Visitor(context.new_page(), url, end_server=server.close))
        visitor.page.goto(f"{url}/{fragment}")
        return visitor

    with ExitStack() as stack:
        yield visit
    assert [complaint for visitor in visitors for complaint in visitor.complaints()] == []


@pytest.fixture
def user(visit):
    return visit()
