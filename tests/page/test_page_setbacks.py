"""Turns that take long, and servers that refuse or go away."""

import sqlite3
from contextlib import closing

from model_server import HELD
from playwright.sync_api import expect
from scripted import ScriptedModel

TOKEN = "the-token-of-this-test-only"


def test_stop_gives_the_question_back(held_model, visit):
    user = visit(model=held_model.model)
    user.send(HELD)
    held_model.wait_until_asked()
    user.press("Stop")
    expect(user.page.get_by_text("Nothing was saved")).to_be_visible()
    expect(user.question).to_have_value(HELD)
    expect(user.turns).to_have_count(0)


def test_a_reload_picks_up_the_running_turn(held_model, visit):
    user = visit(model=held_model.model)
    user.send(HELD)
    held_model.wait_until_asked()
    user.page.reload()
    expect(user.page.locator(".working")).to_contain_text(HELD)
    with user.new_turn():
        held_model.free.set()
    assert user.rows() == [["168,000"]]
    expect(user.question).to_have_value("")


def test_an_answer_lands_in_its_own_conversation(held_model, visit):
    user = visit(model=held_model.model)
    user.send(HELD)
    held_model.wait_until_asked()
    user.press("New conversation")
    user.ask("How many orders are there?")
    held_model.free.set()
    answered = user.page.get_by_role("link", name=HELD).filter(has_text="1 step")
    expect(answered).to_be_visible()
    expect(user.turns).to_have_count(1)
    assert user.rows() == [["12"]]
    answered.click()
    expect(user.turns).to_contain_text(["168,000"])


def test_a_full_queue_keeps_the_question_for_another_try(held_model, visit):
    user = visit(model=held_model.model, queue=1)
    user.expected_failures = [429]
    user.send(HELD)
    held_model.wait_until_asked()
    user.press("New conversation")
    user.send("How many orders are there?")
    expect(user.page.get_by_role("alert")).to_contain_text("The server is busy")
    expect(user.question).to_have_value("How many orders are there?")
    held_model.free.set()
    expect(user.page.get_by_role("link", name="1 step")).to_be_visible()
    with user.new_turn():
        user.press("Try again")
    expect(user.question).to_have_value("")


def test_a_file_that_is_too_large_and_a_server_that_is_gone(visit):
    user = visit(upload_bytes=10)
    user.expected_failures = [413, "ERR_CONNECTION_REFUSED"]
    user.ask("How many orders are there?")
    user.pick({"big.csv": "a,b\n" * 9})
    expect(user.dialog).to_contain_text("too large")
    user.press("Close")

    user.end_server()
    user.send("per status")
    expect(user.page.get_by_role("alert")).to_contain_text("cannot be reached")
    expect(user.question).to_have_value("per status")


def test_a_token_is_asked_for_until_it_is_right(visit):
    user = visit(tokens=[TOKEN])
    user.expected_failures = [401]
    user.dialog.get_by_label("Token").fill("wrong")
    user.press("Continue")
    expect(user.dialog).to_contain_text("not accepted")
    user.dialog.get_by_label("Token").fill(TOKEN)
    user.press("Continue")
    user.ask("How many orders are there?")
    assert user.rows() == [["12"]]


def test_an_old_conversation_says_what_no_longer_fits(visit, make_database):
    path = make_database("CREATE TABLE staff (name TEXT, pay INT); INSERT INTO staff VALUES (1, 2)")
    before = visit(path, ScriptedModel("SELECT sum(pay) FROM staff"))
    before.ask("total pay")
    before.end_server()
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("ALTER TABLE staff DROP COLUMN pay")
    after = visit(path, fragment=before.page.url.removeprefix(f"{before.url}/"))
    expect(after.page.locator("#opening .callout")).to_contain_text("pay")
    expect(after.turns).to_have_count(1)
