"""Asking, and correcting by words and by pointing."""

import re

from playwright.sync_api import expect
from scripted import Noting, text_of

GERMANS = [["Alderwick Logistics"], ["Fennimore Labs"]]


def test_a_starter_is_answered_and_confirmed_and_survives_a_reload(user):
    with user.new_turn():
        user.press("How many customers are there?")
    user.ask("only those in Germany")
    user.press("Confirm", user.turn)
    expect(user.turn).to_contain_text("Confirmed")
    user.question.fill("half a thought")

    user.page.reload()
    expect(user.turns).to_have_count(2)
    expect(user.turn).to_contain_text("country is 'Germany'")
    expect(user.turn).to_contain_text("Confirmed")
    expect(user.turns.first).not_to_contain_text("Confirmed")
    expect(user.question).to_have_value("half a thought")
    assert user.marks() == ["customer count: 2"]

    user.press("Confirmed answers")
    user.press("Withdraw only those in Germany", user.dialog)
    user.press("Withdraw", user.dialog)
    expect(user.dialog).to_contain_text("Nothing yet")
    expect(user.page.locator(".tools .confirmed")).to_have_count(0)


def test_a_question_is_read_while_it_is_typed(visit):
    user = visit(model=(model := Noting()))
    expect(user.page.get_by_text("How many customers are there?")).to_be_visible()
    for keys, read in (("How ma", "Question: How"), ("only th", "Follow-up: only")):
        with user.page.expect_response("**/typing"):
            user.question.press_sequentially(keys)
        assert text_of(model.ahead).endswith(read)
        user.ask("How many customers are there?")


def test_notes_stand_above_the_result(user):
    user.ask("revenue by country")
    notes = user.turn.get_by_role("list", name="Notes")
    expect(notes).to_contain_text("discount")
    assert notes.bounding_box()["y"] < user.turn.get_by_role("tabpanel").bounding_box()["y"]


def test_a_clarifying_question_is_answered_with_a_button(user):
    user.ask("Who are the top customers?")
    expect(user.turn).to_contain_text("do you mean")
    with user.new_turn():
        user.press("number of orders")
    expect(user.turn.locator(".reading")).to_contain_text(re.compile("orders.*first 3"))


def test_a_typed_question_goes_on_from_an_edited_or_removed_chip(user):
    user.ask("customers in France")
    user.press("Evidence")
    expect(user.turn.get_by_text('You said "France"')).to_be_visible()
    user.press("Edit country is 'France' (new)")
    user.dialog.get_by_label("Value").fill("Germany")
    with user.new_turn():
        user.press("Apply")
    expect(user.turn.locator(".chip.changed")).to_have_text("changed: country is 'Germany'")
    assert user.rows() == GERMANS
    user.ask("how many?")
    assert user.rows() == [["2"]]

    with user.new_turn():
        user.press("Remove country is 'Germany'", user.turn)
    everyone = user.rows()
    user.ask("per country")
    assert [[str(sum(int(count) for _, count in user.rows()))]] == everyone != [["2"]]


def test_a_bar_is_pointed_at_by_mouse_or_keyboard(user):
    user.ask("how many customers per country")
    every_bar = user.marks()
    first = user.turns.first
    first.get_by_role("button", name="Germany: 2").click()
    with user.new_turn():
        user.choose("Only this")
    assert user.rows() == [["Germany", "2"]]

    first.locator(".mark").first.focus()
    with user.new_turn():
        for key in ("ArrowDown", "Enter", "ArrowDown", "Enter"):
            user.page.keyboard.press(key)
    assert user.marks() == every_bar[:1] + every_bar[2:]


def test_a_cell_of_a_sorted_table_stands_for_its_own_row(user):
    user.ask("how many customers per country")
    user.show("Table")
    for _ in range(2):
        user.press("country", user.turn)
    cell = user.turn.get_by_role("cell", name="Germany")
    cell.click()
    user.choose("Rows behind this")
    behind = user.rows(user.dialog)
    assert len(behind) == 2
    assert all("Germany" in row for row in behind)
    user.press("Close")
    cell.click()
    with user.new_turn():
        user.choose("Not this")
    assert "Germany" not in [country for country, _ in user.rows()]


def test_edited_sql_is_lifted_and_a_write_is_refused_but_kept(user):
    user.ask("customers in France")
    user.show("SQL")
    user.press("Copy")
    expect(user.page.get_by_text("Copied the SQL.")).to_be_visible()
    copied = user.pasted()
    assert copied == "SELECT name\nFROM customers\nWHERE country = 'France'"

    user.run_sql(copied.replace("France", "Germany"))
    expect(user.turns.first.locator("pre")).to_contain_text("France")
    user.ask("how many?")
    assert user.rows() == [["2"]]
    user.run_sql("DELETE FROM customers")
    expect(user.turn.get_by_role("alert")).to_contain_text("refused")
    expect(user.turn.locator("pre")).to_contain_text("DELETE")


def test_the_timeline_branches_and_goes_back(user):
    user.ask("customers in Germany")
    user.ask("List the products")
    user.press("Go back or branch from step 1")
    user.choose("Branch from here")
    user.ask("how many?")
    assert user.rows() == [["2"]]
    steps = user.page.get_by_role("complementary").get_by_role("listitem")
    expect(steps).to_contain_text(["Germany", "set aside", "from step 1"])

    user.press("Go back or branch from step 1")
    with user.new_turn():
        user.choose("Go back")
    assert user.rows() == GERMANS


def test_a_conversation_is_renamed_and_deleted(user):
    user.ask("List the products")
    user.press("Rename or delete List the products")
    user.choose("Rename")
    user.dialog.get_by_label("Title").fill("Stock")
    user.press("Rename")
    expect(user.page).to_have_title("Stock · rosesql")
    user.press("Rename or delete Stock")
    user.choose("Delete")
    user.press("Delete")
    expect(user.page.get_by_role("link")).to_have_count(0)

    user.expected_failures = [404]
    user.page.go_back()
    expect(user.page.get_by_role("alert")).to_contain_text("Not found")


def test_the_schema_is_searched(user):
    user.press("Schema")
    user.page.get_by_label("Find a table or a column").fill("manager")
    assert user.rows(user.dialog) == [["manager_id", "integer", "key", "→ employees.id"]]


def test_the_schema_says_what_was_inferred_and_why(visit, make_database):
    user = visit(
        make_database("""
            CREATE TABLE calls (made_at INTEGER, is_deleted INTEGER, details TEXT);
            INSERT INTO calls VALUES (1736000000, 0, '{"device": "Tablet"}');
        """)
    )
    user.press("Schema")
    expect(user.dialog).to_contain_text("Deleted rows, marked by is_deleted, are left out.")
    expect(user.dialog).to_contain_text("unix seconds; utc: its name suggests a date")
    assert user.rows(user.dialog)[-1] == ["device", "", "detail", "field of details"]
