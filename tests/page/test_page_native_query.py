"""The page and the terminal show the native query beside the SQL."""

import subprocess
import sys

import pytest
from graph_data import load
from playwright.sync_api import expect

from rosesql.demo import demo_path


@pytest.fixture
def graph(tmp_path):
    return load(demo_path(), tmp_path)


def test_the_page_has_a_tab_for_it(visit, graph):
    user = visit(graph)
    user.ask("How many customers are in France?")
    user.show("SQL")
    expect(user.turn.locator("pre")).to_contain_text("SELECT")
    user.show("Cypher")
    expect(user.turn.locator("pre")).to_contain_text("MATCH")
    user.press("Copy", user.turn)
    expect(user.page.get_by_text("Copied the query.")).to_be_visible()
    assert "MATCH" in user.pasted()


@pytest.mark.parametrize("command", ["sql", "state"])
def test_the_terminal_prints_it_line_by_line(graph, command):
    call = [sys.executable, "-m", "rosesql", command, "--db", graph, "SELECT name FROM customers"]
    shown = subprocess.run(call, capture_output=True, text=True, check=True).stdout
    assert "MATCH" in shown
    assert "\\n" not in shown
