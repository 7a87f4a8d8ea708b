import pytest
from rich.console import Console

from rosesql.cli.screen import Screen
from rosesql.cli.tables import table
from rosesql.reply import Option, Reply
from rosesql.turn_control import announce


def laid_out(columns, rows, width=80):
    console = Console(width=width, color_system=None)
    with console.capture() as capture:
        console.print(table(columns, rows, console))
    return [line.strip() for line in capture.get().splitlines()]


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("[red]x[/blue] :smile:", "[red]x[/blue] :smile:"),
        ("\x1b]0;title\x07\x9b2J", r"\x1b]0;title\x07\x9b2J"),
        ("one\r\ntwo\u202e", r"one\r\ntwo\u202e"),
        ("Zoë 東京", "Zoë 東京"),
    ],
)
def test_text_is_shown_and_never_acted_on(capsys, text, shown):
    changes = {"kept": [text], "added": [], "changed": [], "dropped": []}
    screen = Screen()
    screen.question(text)
    screen.note(text)
    screen.reply(
        Reply("answer", text, text, [text], [[text]], False, [Option(text, "")], None, changes)
    )
    screen.reply(Reply("error", text))
    out, err = capsys.readouterr()
    assert (out.count(shown), err.count(shown)) == (8, 1)


@pytest.mark.parametrize("kind", ["clarify", "unanswerable"])
def test_options_are_numbered(capsys, kind):
    options = [Option("By salary", "SELECT 1"), Option("By tenure", "SELECT 2")]
    Screen().reply(Reply(kind, "Top in what way?", options=options))
    lines = capsys.readouterr().out.splitlines()
    assert lines[:3] == ["Top in what way?", "  1. By salary", "  2. By tenure"]


@pytest.mark.parametrize(
    ("values", "shown"),
    [
        ([0.1 + 0.2, 1450.0, 79.25], ["0.30", "1450.00", "79.25"]),
        ([2 / 3, 1e-9, 1e300], ["0.666667", "1e-09", "1e+300"]),
        ([2024, None, b"\x00" * 2048], ["2024", "NULL", "(2,048 bytes)"]),
        (["x" * 5000], ["x" * 300 + "... (5,000 characters)"]),
    ],
)
def test_cells(values, shown):
    assert laid_out(["value"], [[value] for value in values], width=400)[2:] == shown


def test_a_result_too_wide_for_a_table_is_shown_as_records():
    lines = laid_out([f"column_{n}" for n in range(20)], [list(range(20))])
    assert [line.split() for line in lines if line] == [[f"column_{n}", str(n)] for n in range(20)]


def test_a_terminal_shows_the_step_that_a_turn_is_on(capsys, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    with Screen().working("Working"):
        announce("Trying: [bold]x\x1b[2J.")
    shown = capsys.readouterr().err
    assert ("Trying: [bold]x" in shown, "\x1b[2J" in shown) == (True, False)
