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

ENGINE = os.environ.get("ROSESQL_TEST_ENGINE", "chromium")
PROGRAMS = {"chromium": ("chromium", "chromium-browser"), "firefox": ("firefox", "firefox-esr")}
LAUNCHING = {
    "chromium": {
        "args": [
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-sync",
            "--disable-quic",
            "--no-first-run",
        ]
    },
    # This channel drives an ordinary Firefox, over WebDriver BiDi, and not Playwright's own build.
    "firefox": {
        "channel": "moz-firefox",
        "firefox_user_prefs": {
            "network.captive-portal-service.enabled": False,
            "network.connectivity-service.enabled": False,
            "ui.prefersReducedMotion": 1,
        },
    },
}
PATIENCE_MILLISECONDS = 20_000


@pytest.fixture(scope="module")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


# Playwright runs an event loop in this thread, so it must end before another module's tests start.
@pytest.fixture(scope="module")
def browser(downloads):
    variable = f"ROSESQL_TEST_{ENGINE.upper()}"
    on_path = next(filter(None, map(shutil.which, PROGRAMS[ENGINE])), None)
    if not (program := os.environ.get(variable) or on_path):
        give_up = pytest.fail if os.environ.get("ROSESQL_TEST_BROWSER") == "1" else pytest.skip
        give_up(f"No {ENGINE}. Run .ci/install-browser {ENGINE}, or set {variable}.")
    expect.set_options(timeout=PATIENCE_MILLISECONDS)
    options = {"executable_path": program, "downloads_path": downloads, **LAUNCHING[ENGINE]}
    with sync_playwright() as playwright, closing(playwright[ENGINE].launch(**options)) as browser:
        yield browser


@pytest.fixture
def held_model():
    """A stand-in model server that answers nothing until `free` is set."""
    with model_server() as server, closing(load_model(server.url)) as server.model:
        yield server


@pytest.fixture
def visit(browser, downloads):
    """Starts a server and opens its page. The test fails if the browser had any complaint."""
    visitors = []

    def visit(target=None, model=None, fragment="", width=1280, **options):
        server = stack.enter_context(ExitStack())
        url = server.enter_context(served(target, model or ScriptedModel(), **options))
        size = {"width": width, "height": 800}
        context = stack.enter_context(browser.new_context(viewport=size, reduced_motion="reduce"))
        context.set_default_timeout(PATIENCE_MILLISECONDS)
        visitors.append(visitor := Visitor(context.new_page(), url, server.close, downloads))
        visitor.page.goto(f"{url}/{fragment}")
        return visitor

    with ExitStack() as stack:
        yield visit
    assert [complaint for visitor in visitors for complaint in visitor.complaints()] == []


@pytest.fixture
def user(visit):
    return visit()
