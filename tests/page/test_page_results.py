"""Tables and files."""

from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect
from scripted import ScriptedModel

MARKUP = "<img src=x onerror=alert(1)><b>"
DROP = """([name, text]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], name));
    document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}));
}"""
OVERFLOWING = """() => [document.documentElement, ...document.querySelectorAll("#scroller, dialog")]
    .filter(box => box.scrollWidth > box.clientWidth).map(box => box.tagName)"""
READINGS = """CREATE TABLE readings (place TEXT, day DATE, amount REAL, total INTEGER);
    INSERT INTO readings VALUES ('', '2025-01-01', -2.5, 9007199254740993),
        (NULL, '2025-01-02', NULL, 9007199254740992), ('Oslo', '2025-01-03', 10, NULL),
        ('Bern', '2025-01-09', 9, 70);"""


@pytest.fixture
def readings(visit, make_database):
    user = visit(make_database(READINGS), ScriptedModel("SELECT count(*) FROM readings"))
    user.ask("how many readings")
    return user


def test_numbers_keep_their_digits_and_sort_as_numbers(readings):
    readings.run_sql("SELECT place, total FROM readings")
    readings.show("Table")
    readings.press("total", readings.turn)
    assert readings.rows() == [
        ["Bern", "70"],
        ["NULL", "9,007,199,254,740,992"],
        ["", "9,007,199,254,740,993"],
        ["Oslo", "NULL"],
    ]
    expect(readings.turn.get_by_role("cell", name="70")).to_have_css("text-align", "right")


def test_a_cut_result_says_so_and_is_paged_and_exported_whole(visit):
    token = "a+b/" * 8
    user = visit(tokens=[token], fragment=f"#token={token}", max_rows=15)
    user.ask("How many orders are there?")
    assert "token" not in user.page.url
    user.run_sql("SELECT id FROM order_items ORDER BY id")
    expect(user.turn).to_contain_text("Only the first 15 rows")
    user.press("Next page")
    assert user.rows() == [["13"], ["14"], ["15"]]
    assert user.download("Export", "CSV").split()[15:17] == [b"15", b"16"]


def test_markup_stays_text_everywhere(visit):
    user = visit(model=ScriptedModel(f"SELECT count(*) FROM notes WHERE kind = '{MARKUP}'"))
    expect(user.question).to_be_editable()
    user.page.evaluate(DROP, ["notes.csv", f"kind,{MARKUP}\n{MARKUP},1\n{MARKUP},2\nplain,3\n"])
    expect(user.dialog.get_by_role("cell", name=MARKUP)).to_have_count(3)
    user.use_files("notes.csv")
    user.ask(f"how many notes where kind is '{MARKUP}'")
    expect(user.page.get_by_role("link")).to_contain_text("<img")
    expect(user.turn.get_by_role("heading")).to_contain_text(MARKUP)
    user.run_sql(f'SELECT kind, COUNT(*) AS "{MARKUP}" FROM notes GROUP BY kind ORDER BY kind')
    assert user.marks() == [f"{MARKUP}: 2", "plain: 1"]
    assert MARKUP in ElementTree.fromstring(user.download("Save image", "SVG")).itertext()
    assert user.rows()[0] == [MARKUP, "2"]
    expect(user.turn.get_by_role("columnheader")).to_have_text(["kind", MARKUP])
    user.press("Schema")
    expect(user.dialog).to_contain_text("onerror")
    expect(user.page.locator("img[onerror], b:empty")).to_have_count(0)


def test_a_phone_never_scrolls_sideways(visit):
    user = visit(width=360)
    user.ask("revenue by month and category")
    user.run_sql(f"SELECT *, '{'x' * 200}' AS {'y' * 60} FROM employees")
    user.show("Table")
    assert user.page.evaluate(OVERFLOWING) == []
    expect(user.page.locator("#source-name")).to_be_in_viewport(ratio=1)
    user.press("Schema")
    expect(user.dialog).to_contain_text("departments")
    assert user.page.evaluate(OVERFLOWING) == []
    user.press("Close")

    user.press("Timeline")
    expect(user.page.get_by_role("complementary")).to_be_visible()
    user.page.keyboard.press("Escape")
    user.press("Conversations")
    user.press("New conversation")
    expect(user.page.get_by_role("navigation")).to_be_hidden()
    expect(user.page.get_by_role("button", name="List the products")).to_be_visible()
    assert user.page.evaluate(OVERFLOWING) == []
