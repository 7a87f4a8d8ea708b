import os
import re
import signal
import sys
from pathlib import Path

import pexpect
import pytest
from model_server import HELD

COUNT = "How many customers are there?"
SQL = "SELECT COUNT(*) AS customer_count FROM customers"
UP, TAB = "\x1b[A", "\t"
# The line editor switches bracketed paste on when it starts to read, and off when it is done.
READING, DONE_READING = "\x1b[?2004h", "\x1b[?2004l"


class Terminal:
    def __init__(self, flags):
        self.process = pexpect.spawn(
            sys.executable,
            ["-m", "rosesql", "chat", *flags],
            env=os.environ | {"TERM": "xterm", "NO_COLOR": "1", "PROMPT_TOOLKIT_NO_CPR": "1"},
            encoding="utf-8",
            dimensions=(40, 120),
            timeout=60,
            # A test run in the background would pass on its deafness to Ctrl-C.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        self.banner = self.until_prompt()

    def until_prompt(self):
        self.process.expect_exact(READING)
        return self.process.before.rpartition(DONE_READING)[2]

    def press(self, keys):
        self.process.send(keys)
        return self.until_prompt()

    def enter(self, line):
        return self.press(f"{line}\r")

    def leave(self, keys):
        self.process.send(keys)
        self.process.expect(pexpect.EOF)
        return self.process.wait()


@pytest.fixture
def open_chat(model):
    if sys.platform == "win32":
        pytest.skip("Windows has no pseudo-terminal")
    opened = []

    def start(*flags):
        opened.append(Terminal(flags))
        return opened[-1]

    yield start
    for terminal in opened:
        terminal.process.close(force=True)


def test_a_conversation(open_chat, model):
    chat = open_chat()
    assert "Model: stand-in" in chat.banner
    assert "country = 'Germany'" in chat.enter("How many customers are in Germany?")
    assert "changed" in chat.enter("And in Japan?")
    assert "Japan" in chat.enter("/why")
    assert "Saved" in chat.enter("/confirm")
    assert "Undone" in chat.enter("/undo")
    assert "new conversation" in chat.enter("/new")
    assert "no answer yet" in chat.enter("/undo")
    assert chat.leave("/quit\r") == 0


def test_ctrl_c_cancels_the_turn_and_not_the_program(open_chat, model):
    chat = open_chat()
    chat.process.send(f"{HELD}\r")
    model.wait_until_asked()
    assert "Cancelled" in chat.press("\x03")
    assert "no answer yet" in chat.enter("/undo")
    assert "Ctrl-D" in chat.press("\x03")
    assert SQL in chat.enter(COUNT)
    assert chat.leave("\x04") == 0


def test_history_outlasts_the_program(open_chat):
    first = open_chat()
    first.enter("/sql SELECT 6 * 7")
    first.leave("\x04")
    second = open_chat()
    second.process.expect_exact(">")
    second.process.send(UP)
    second.process.expect_exact("6 * 7")
    assert "42" in second.enter("")


def test_no_save_adds_nothing_to_the_history(open_chat):
    history = Path(os.environ["ROSESQL_HOME"], "history")
    history.write_text("+/sql SELECT 6 * 7\n")
    chat = open_chat("--no-save")
    chat.process.expect_exact(">")
    chat.process.send(UP)
    chat.process.expect_exact("6 * 7")
    assert "43" in chat.enter(" + 1")
    chat.leave("\x04")
    assert history.read_text() == "+/sql SELECT 6 * 7\n"


def test_tab_completes_a_name(open_chat):
    chat = open_chat()
    chat.process.send(f"/sql SELECT COUNT(*) FROM order_it{TAB}")
    chat.process.expect_exact("ems")
    assert "17" in chat.enter("")


def test_a_long_result_is_shown_in_part_until_asked_for(open_chat):
    chat = open_chat()
    shown = chat.enter("/sql SELECT 'cell' FROM customers, products")
    assert (shown.count("cell "), "/all" in shown) == (20, True)
    assert chat.enter("/all").count("cell ") == 64


@pytest.mark.parametrize(
    ("line", "kind", "words"),
    [
        (b"/help", "chat", "/undo"),
        (b"/tables", "chat", "hire_date"),
        (b"/why", "chat", "no answer yet"),
        (b"/confirm", "chat", "no answer yet"),
        (b"/all", "chat", "no result"),
        (b"/sql DELETE FROM orders", "refused", "only reads"),
        (b"/sql", "error", "/sql QUERY"),
        (b"/dance", "error", "/help"),
        (b"customers in K\xf6ln", "error", "UTF-8"),
    ],
)
def test_piped_lines_get_one_object_each(rosesql, model, line, kind, words):
    stdin = b"\n".join([line, b"", COUNT.encode(), b"quit", b"never read"])
    run = rosesql("chat", "--json", stdin=stdin)
    assert [reply["kind"] for reply in run.objects] == [kind, "answer", "chat"]
    assert words in run.out.splitlines()[0]
    assert "stand-in" in run.err
    assert run.status == 0


def test_a_piped_chat_reads_as_a_transcript(rosesql, model):
    run = rosesql("chat", stdin=f"Unheard of\n{COUNT}\n")
    assert re.findall("(?m)^> (.*)", run.out) == ["Unheard of", COUNT]
    assert SQL in run.out
    assert "No reply is scripted" in run.err
    assert "\x1b" not in run.out + run.err
