"""Bringing files: joining, correcting, replacing, cancelling and deleting them."""

import re

import pytest
from playwright.sync_api import expect
from scripted import ScriptedModel

TOTAL = "What is the total amount?"
ORDERS = "order_id,customer_id,amount\n1,1,10\n2,2,32\n3,1,5\n"
CUSTOMERS = "customer_id,city\n1,Oslo\n2,Bern\n"
OCTOBER = "day,amount\n2024-10-01,10\n2024-10-02,20\n"
NOVEMBER = "day,amount\n2024-11-01,100\n2024-11-02,200\n2024-11-03,400\n"
MESSY = "Stock list,,\nplace,code,amount\nKöln,007,10\nOslo,12,32\nTest,1,500\nTotal,,542\n"
HOLD_PREVIEWS = """() => {
    const send = fetch;
    const hold = ({signal}) => new Promise((_, reject) => {
        document.body.dataset.preview = "held";
        signal.onabort = () => reject(document.body.dataset.preview = "aborted");
    });
    window.fetch = (url, request) => url.endsWith("/preview") ? hold(request) : send(url, request);
}"""


@pytest.fixture
def user(visit):
    by_city = "SELECT customers.city, sum(amount) FROM orders GROUP BY customers.city"
    return visit(model=ScriptedModel(table={"total amount by city": by_city}))


def settle(user):
    expect(user.dialog.get_by_text("Reading the file…")).to_have_count(0)


def role(user, start):
    choice = user.dialog.get_by_label("Replace or add")
    choice.select_option(label=choice.get_by_role("option", name=start).first.text_content())


def test_files_that_are_dropped_together_are_joined_and_more_can_be_added(user):
    user.pick({"orders.csv": ORDERS, "customers.csv": CUSTOMERS})
    user.use_files("orders.csv and customers.csv")
    expect(user.page.get_by_text("orders is joined to customers by customer_id")).to_be_visible()
    user.ask("total amount by city")
    assert sorted(user.rows()) == [["Bern", "32"], ["Oslo", "15"]]

    user.pick({"sales.csv": OCTOBER})
    user.use_files("orders.csv and 2 more files")
    user.run_sql("SELECT (SELECT count(*) FROM sales) + count(*) FROM orders")
    assert user.rows() == [["5"]]


def test_a_reading_is_previewed_and_corrected_then_and_later(user):
    user.pick({"sales.csv": MESSY.encode("mac_roman")})
    left_out = user.dialog.locator(".left-out")
    expect(left_out).to_contain_text(["Above the table", "The total of other rows"])
    user.dialog.get_by_label("Encoding").select_option("mac_roman")
    user.dialog.get_by_label("Type of code").select_option("number")
    settle(user)
    user.dialog.get_by_label("Keep row 5").uncheck()
    expect(user.dialog.locator(".record").first).to_have_text(re.compile("3Köln710"))
    user.use_files("2 rows")
    user.ask(TOTAL)
    assert user.rows() == [["42"]]

    user.press("Files")
    user.dialog.get_by_label("Keep row 6").check()
    user.use_files("3 rows")
    expect(user.turn).to_contain_text("The files were changed")
    user.run_sql("SELECT sum(amount), sum(code) FROM sales")
    assert user.rows() == [["584", "19"]]

    user.press("Files")
    user.dialog.get_by_label("Header row").fill("3")
    user.dialog.get_by_label("Header row").press("Enter")
    expect(user.dialog.get_by_label("Type of Köln")).to_be_visible()
    user.press("Cancel")
    user.run_sql("SELECT count(amount) FROM sales")
    assert user.rows() == [["3"]]


def test_each_question_about_a_file_keeps_its_field(user):
    user.expected_failures = [400]
    user.pick({"sales.csv": 'day,amount\n03/04/2024,"1,250"\n05/04/2024,"2,500"\n'})
    expect(user.dialog.get_by_role("alert")).to_contain_text("the day or the month first")
    expect(user.dialog).not_to_contain_text("--")
    user.dialog.get_by_label("Date order").select_option("dmy")
    user.dialog.get_by_label("Decimal mark").locator("visible=true").select_option("comma")
    expect(user.dialog.get_by_label("Date order")).to_be_visible()
    expect(user.dialog.locator(".record")).to_contain_text(["2024-04-031.250", "2024-04-052.500"])


def test_a_pdf_or_an_empty_file_is_refused_with_no_question(user):
    user.expected_failures = [400]
    user.pick({"a.pdf": "%PDF-1.7", "b.csv": "%PDF-1.7", "c.csv": ""})
    problems = ["not a data file", "not CSV inside", "is empty. Choose a file"]
    expect(user.dialog.get_by_role("alert")).to_contain_text(problems)
    expect(user.dialog.locator("select, details")).to_have_count(0)


def test_next_months_file_is_added_or_replaces_and_a_report_follows(user):
    def reported():
        return user.page.request.post(f"{user.url}/api/v1/reports/total/run", data=run).json()

    user.pick({"sales.csv": OCTOBER})
    user.use_files("2 rows")
    user.ask(TOTAL)
    user.press("Save report")
    user.dialog.get_by_label("Name", exact=True).fill("total")
    user.press("Save")
    expect(user.dialog).to_be_hidden()
    run = {"source": user.page.request.get(f"{user.url}/api/v1/reports").json()[0]["source"]}

    user.pick({"sales.csv": NOVEMBER})
    expect(user.dialog.locator(".file-head")).to_contain_text(["2 rows", "3 rows"])
    expect(user.dialog.get_by_label("Replace or add")).to_have_value("")
    role(user, "Replace")
    user.use_files("3 rows")
    assert reported()["rows"] == [[700]]

    user.pick({"sales.csv": OCTOBER})
    expect(user.dialog.locator(".preview")).to_be_visible()
    role(user, "Add its rows")
    user.use_files("5 rows")
    assert reported()["rows"] == [[730]]

    user.pick({"sales.csv": OCTOBER})
    user.dialog.get_by_label("Put them in").select_option("")
    user.use_files("2 rows")
    labels = [re.compile(rf"sales\.csv · .*\d.* · {rows} rows") for rows in (5, 2)]
    expect(user.page.locator(".data-choice option")).to_contain_text(labels)


def test_closing_the_dialog_cancels_the_reading(user):
    user.page.evaluate(HOLD_PREVIEWS)
    user.pick({"sales.csv": OCTOBER})
    expect(user.page.locator("body")).to_have_attribute("data-preview", "held")
    expect(user.dialog).to_contain_text("Reading the file…")
    user.press("Use these files")
    with user.page.expect_response(lambda response: response.request.method == "DELETE"):
        user.press("Close")
    expect(user.page.locator("body")).to_have_attribute("data-preview", "aborted")
    user.ask("How many orders are there?")
    assert user.rows() == [["12"]]
    assert len(user.page.request.get(f"{user.url}/api/v1/sources").json()) == 1


def test_deleting_names_the_conversations_keeps_their_answers_and_ends_links(user):
    user.pick({"sales.csv": OCTOBER})
    user.use_files("sales.csv")
    link = user.page.url
    user.ask(TOTAL)
    user.press("New conversation")
    user.press("Delete sales.csv")
    expect(user.dialog.get_by_role("listitem")).to_have_text([f"{TOTAL} (1 step)"])
    user.press("Delete")
    user.page.get_by_role("link", name="sales.csv (deleted)").click()
    assert user.rows() == [["30"]]
    expect(user.question).to_be_hidden()
    expect(user.turn.get_by_role("button", name="Export")).to_be_hidden()

    user.page.goto(link)
    expect(user.page.get_by_role("alert")).to_contain_text("deleted")
    expect(user.question).not_to_be_editable()
