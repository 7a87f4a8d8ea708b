"""Steps, drafts and tokens: what must outlast a reload or a failure, and what must not."""

import ast
import re
from contextlib import closing
from pathlib import Path

from model_server import HELD
from playwright.sync_api import expect
from scripted import ScriptedModel

import rosesql
from rosesql.saved import Library

ANN, BOB = "the-first-token-of-this-test", "the-other-token-of-this-test"
TERMINAL = re.compile(r"(?<![\w-])--[a-z]+|(`|: )rosesql [a-z]+|pip install|ROSESQL_")
IN_PAGE_WORDS = "async (all) => all.map((await import('./static/advice.js')).inPageWords)"
LOSE_NEXT_TURN = """() => {
    const send = fetch;
    window.fetch = async (url, request) => {
        if (!url.endsWith("/turns")) return send(url, request);
        window.fetch = send;
        await (await send(url, request)).text();
        throw new TypeError("The line broke.");
    };
}"""
REWORDED = {
    "The query was stopped after 30 s. Narrow it, or raise --timeout.": (
        "The query was stopped after 30 s. Narrow it."
    ),
    "a.csv: is read as cp1252; if letters look wrong, pass --encoding.": (
        "a.csv: is read as cp1252."
    ),
    "The model does not load (x). Check --model.": (
        "The model does not load (x). Ask whoever runs the server."
    ),
    "No row has '--force', or \"a. Pass --db\".": "No row has '--force', or \"a. Pass --db\".",
}


def steps(user):
    return user.page.get_by_role("complementary").get_by_role("listitem")


def test_a_branch_and_half_edited_sql_outlast_a_reload(user):
    user.ask("customers in Germany")
    user.ask("List the products")
    user.show("SQL")
    user.press("Edit", user.turn)
    editor = user.turn.get_by_role("textbox", name="SQL")
    editor.fill("SELECT half")
    user.press("Go back or branch from step 1")
    user.choose("Branch from here")
    user.question.fill("how many?")

    user.page.reload()
    expect(editor).to_have_value("SELECT half")
    expect(user.page.get_by_text("Branching from step 1")).to_be_visible()
    with user.new_turn():
        user.question.press("Enter")
    assert user.rows() == [["2"]]
    expect(user.turn.locator(".said")).to_contain_text("Step 3 · from step 1")
    expect(user.page.get_by_text("Branching from")).to_be_hidden()


def test_the_timeline_names_each_edit_and_marks_what_was_undone(user):
    user.ask("customers in France")
    user.run_sql("SELECT name FROM customers WHERE country = 'Germany'")
    user.ask("how many?")
    user.ask("undo")
    assert "SQL: country is 'France' → country is 'Germany'" in steps(user).nth(1).inner_text()
    expect(steps(user).filter(has_text="undone")).to_contain_text(["how many?"])
    user.ask("undo")
    expect(steps(user).filter(has_text="undone")).to_contain_text(["SQL", "how many?"])
    expect(steps(user).first).not_to_contain_text("undone")


def test_a_bad_value_stays_in_the_chip_editor(user):
    user.ask("List the names of the products with a price above 1000")
    user.turn.get_by_role("button", name=re.compile("Edit .*1,?000")).click()
    value = user.dialog.get_by_label("Value")
    value.fill("2ooo")
    user.press("Apply")
    expect(user.dialog.get_by_role("alert")).to_contain_text("number")
    expect(value).to_have_value("2ooo")
    value.fill("2000")
    with user.new_turn():
        user.press("Apply")
    expect(user.dialog).to_be_hidden()
    assert len(user.rows()) == 1


def test_trying_again_after_a_lost_reply_saves_one_turn(user):
    user.ask("customers in Germany")
    user.page.evaluate(LOSE_NEXT_TURN)
    user.send("how many?")
    with user.new_turn():
        user.press("Try again")
    assert user.rows() == [["2"]]
    expect(user.page.get_by_role("link")).to_contain_text("2 steps")


def test_confirming_in_words_or_in_the_terminal_is_shown(user):
    confirmed = user.turns.filter(has=user.page.locator(".confirmed"))
    user.ask("customers in Germany")
    user.ask("that's right")
    expect(confirmed).to_contain_text(["Step 1"])
    user.ask("how many?")
    with rosesql.connect(None, ScriptedModel()) as demo, closing(Library(demo)) as library:
        assert library.open(library.list()[0].id).confirm()
    user.page.reload()
    expect(confirmed).to_contain_text(["Step 1", "Step 3"])


def test_a_running_turn_shows_its_step_even_after_a_reload(held_model, visit):
    user = visit(model=held_model.model)
    user.send(HELD)
    expect(user.page.locator(".working")).to_contain_text("Asking the model")
    user.page.reload()
    expect(user.page.locator(".working")).to_contain_text("Asking the model")


def test_another_token_or_signing_out_clears_the_draft(visit):
    user = visit(tokens=[ANN, BOB], fragment=f"#token={ANN}")
    user.expected_failures = [401]
    user.question.fill("a private thought")
    with user.page.expect_event("load"):
        user.page.evaluate(f"location.hash = 'token={BOB}'")
    expect(user.question).to_be_editable()
    expect(user.question).to_have_value("")

    user.question.fill("another")
    user.press("Sign out")
    user.dialog.get_by_label("Token").fill(BOB)
    user.press("Continue")
    expect(user.question).to_be_editable()
    expect(user.question).to_have_value("")


def sentences_in(file):
    """Each whole message in a module, with a stand-in for what is filled in."""
    tree = ast.parse(file.read_text(encoding="utf-8"))
    skipped = {node.value for node in ast.walk(tree) if isinstance(node, ast.Expr)}
    for node in ast.walk(tree):
        if isinstance(node, ast.JoinedStr):
            skipped.update(node.values)
            yield "".join(p.value if isinstance(p, ast.Constant) else "x" for p in node.values)
        elif isinstance(node, ast.Constant) and node not in skipped:
            yield str(node.value)


def test_no_message_names_a_flag_or_a_command(user):
    root = Path(rosesql.__file__).parent
    files = [file for file in root.rglob("*.py") if file.relative_to(root).parts[0] != "cli"]
    named = [file for file in files if TERMINAL.search(file.read_text(encoding="utf-8"))]
    messages = [text for file in named for text in sentences_in(file) if TERMINAL.search(text)]
    assert len(messages) > 30
    assert list(filter(TERMINAL.search, user.page.evaluate(IN_PAGE_WORDS, messages))) == []
    assert user.page.evaluate(IN_PAGE_WORDS, list(REWORDED)) == list(REWORDED.values())

    user.ask("List the products")
    user.run_sql("SELECT zzzz FROM products")
    expect(user.turn.get_by_role("alert")).to_contain_text("See the names under Schema.")
