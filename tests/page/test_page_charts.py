"""Charts as they are drawn, clicked and saved."""

import struct
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect
from scripted import ScriptedModel

# Twelve countries over five years. The later its letter, the more a country sells.
# Nothing is sold in June 2021, and A sells at a loss.
SALES = """CREATE TABLE sales (sold_on DATE, country TEXT, amount REAL);
    WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 719)
    INSERT INTO sales SELECT date('2021-01-01', (i / 12) || ' months'),
        char(65 + i % 12) || 'land', (i % 12) * 10 - 2.5 FROM n WHERE i / 12 != 5;"""
BY_COUNTRY = "SELECT country, sum(amount) FROM sales {where} GROUP BY country"
REPLIES = {
    "total amount by country": BY_COUNTRY,
    "only 2023": BY_COUNTRY.format(where="WHERE during(sold_on, '2023')"),
    "total amount by month": "SELECT month(sold_on), sum(amount) FROM sales GROUP BY 1",
    "total amount by month and country": (
        "SELECT month(sold_on), country, sum(amount) FROM sales GROUP BY month(sold_on), country"
    ),
    "share of total amount by country": (
        "SELECT country, sum(amount), share(sum(amount)) FROM sales GROUP BY country"
    ),
    "retention of countries by month": "SELECT retention(country, month(sold_on)) FROM sales",
    "why did the total amount change in July 2021, by country?": (
        "SELECT country, why(sum(amount)) FROM sales "
        "WHERE during(sold_on, '2021-07') GROUP BY country"
    ),
}
# In one step, because a chart is drawn again when its width settles.
BOXES = """turn => Object.fromEntries([...turn.querySelectorAll(".mark")]
    .map(mark => [mark.ariaLabel, mark.getBoundingClientRect().toJSON()]))"""
CLICK_EACH = """turn => [...turn.querySelectorAll(".mark")].map(mark => {
    const {x, y, width, height} = mark.getBoundingClientRect();
    const at = {clientX: x + width / 2, clientY: y + height / 2, detail: 1, bubbles: true};
    document.elementFromPoint(at.clientX, at.clientY).dispatchEvent(new PointerEvent("click", at));
    return [...document.querySelectorAll(".menu")].at(-1).ariaLabel;
})"""


@pytest.fixture
def sales(visit, make_database):
    return visit(make_database(SALES), ScriptedModel(table=REPLIES))


def boxes(user):
    user.marks()
    return user.turn.evaluate(BOXES)


def change_chart(user, kind):
    user.press("Change chart", user.turn)
    user.dialog.get_by_label("Kind").select_option(kind)
    user.press("Apply")
    expect(user.page.get_by_role("dialog")).to_have_count(0)


def test_months_are_in_order_with_the_largest_countries_and_the_rest(sales):
    sales.ask("total amount by month and country")
    legend = ["Lland", "Kland", "Jland", "Iland", "Hland", "Gland", "Other (6)"]
    expect(sales.turn.locator(".role-legend-label")).to_have_text(legend)
    other = {name: box["x"] for name, box in boxes(sales).items() if "Other" in name}
    assert sorted(other, key=other.get) == sorted(other)
    assert (len(other), min(other)) == (59, "2021-01, Other (6): 135.0")
    fills = sales.turn.locator(".mark").evaluate_all("all => all.map(m => m.getAttribute('fill'))")
    assert len(set(fills)) == 7
    for year in range(2021, 2026):
        expect(sales.turn.locator(".role-axis-label").first).to_contain_text(f"{year}-01")


def test_bars_are_sorted_by_size_and_a_share_shows_percentages(sales):
    sales.ask("total amount by country")
    bars = boxes(sales)
    assert [name[0] for name in sorted(bars, key=lambda name: bars[name]["y"])] == [*"LKJIHGFEDCBA"]
    loss, gain = bars["Aland: -147.5"], bars["Bland: 442.5"]
    assert loss["right"] == pytest.approx(gain["left"], abs=0.1)
    assert gain["width"] == pytest.approx(3 * loss["width"], rel=0.02)

    sales.ask("share of total amount by country")
    assert sales.marks()[0].startswith("Lland: 17.06")
    expect(sales.turn.locator(".chart")).to_contain_text("17.1%")


def test_a_click_picks_its_own_point_and_a_line_breaks_where_a_month_is_missing(sales):
    sales.page.set_viewport_size({"width": 375, "height": 1200})
    sales.ask("total amount by month")
    months = [mark.partition(":")[0] for mark in sales.marks()]
    assert sales.turn.evaluate(CLICK_EACH) == months
    sales.page.keyboard.press("Escape")
    assert "2021-06: 0" in sales.marks()

    sales.run_sql("SELECT strftime('%Y-%m', sold_on), sum(amount) FROM sales GROUP BY 1")
    assert len(sales.marks()) == 59
    expect(sales.turn.locator(".mark-line path")).to_have_count(2)


def test_the_keyboard_reaches_each_bar(sales):
    sales.ask("total amount by country")
    sales.marks()
    sales.turn.locator(".mark[tabindex='0']").focus()
    sales.page.keyboard.press("ArrowDown")
    expect(sales.turn.locator(".readout")).to_have_text("Kland: 5,752.5")
    sales.page.keyboard.press("Enter")
    with sales.new_turn():
        sales.choose("Only this")
    assert sales.rows() == [["Kland", "5,752.5"]]


def test_a_conversation_opens_with_its_last_chart_in_view(user):
    for _ in range(3):
        user.ask("how many customers per country")
    user.page.reload()
    expect(user.page.locator(".chart:not([aria-busy])")).to_have_count(3)
    expect(user.turn.get_by_role("button", name="Save image")).to_be_in_viewport(ratio=1)


def test_a_changed_chart_outlasts_a_follow_up_and_a_reload(sales):
    sales.ask("total amount by country")
    change_chart(sales, "Waterfall")
    sales.ask("only 2023")
    sales.page.reload()
    expect(sales.page.get_by_role("group", name="Waterfall")).to_have_count(2)
    parts = boxes(sales)
    assert parts["Kland: 1,170"]["left"] == pytest.approx(parts["Lland: 1,290"]["right"], abs=0.1)
    whole = parts["Sum of the parts: 7,560"]
    assert whole["right"] == pytest.approx(parts["Aland: -30"]["left"], abs=0.1)


def test_a_change_is_a_waterfall_and_cohorts_are_a_grid(sales):
    sales.ask("why did the total amount change in July 2021, by country?")
    assert sales.marks()[-1] == "Sum of the parts: 630.0"
    expect(sales.turn.get_by_role("group", name="Waterfall")).to_be_visible()
    expect(sales.turn.get_by_role("group", name="Look closer")).to_contain_text("Lland")

    sales.ask("retention of countries by month")
    cells = boxes(sales)
    third, fourth, sixth = (cells[f"{months}, 2021-01: 100%"]["x"] for months in (3, 4, 6))
    assert "5, 2021-01: 0%" in cells
    assert sixth - fourth == pytest.approx(2 * (fourth - third), abs=0.1)
    expect(sales.turn.get_by_role("group", name="Grid")).to_contain_text("the first 24 of 60")


def test_a_saved_image_is_a_slide_that_says_what_it_shows(sales):
    sales.ask("total amount by month")
    image = ElementTree.fromstring(sales.download("Save image", "SVG"))
    assert "There are no rows in 2021-06." in " ".join(image.itertext())

    sales.ask("total amount by country")
    sales.ask("only 2023")
    wide = sales.download("Save image", "SVG")
    text = " ".join(ElementTree.fromstring(wide).itertext())
    assert "Total amount by country" in text
    assert "2023" in text

    sales.page.evaluate("document.documentElement.style.colorScheme = 'dark'")
    sales.page.set_viewport_size({"width": 360, "height": 700})
    assert sales.download("Save image", "SVG") == wide
    assert struct.unpack(">II", sales.download("Save image", "PNG")[16:24]) == (1920, 1080)
