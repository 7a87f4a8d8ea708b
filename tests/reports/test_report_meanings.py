"""A report keeps its warnings, and follows the glossary."""

import pytest
from scripted import ScriptedModel

import rosesql

SHOP = """
CREATE TABLE shops (id INTEGER PRIMARY KEY, rent INT);
CREATE TABLE sales (
    id INTEGER PRIMARY KEY, shop_id INT REFERENCES shops, state TEXT,
    price INT, units INT, cost INT);
INSERT INTO shops VALUES (1, 7);
INSERT INTO sales VALUES (1, 1, 'paid', 10, 2, 3), (2, 1, 'sent', 100, 1, 40);
"""
GROSS, NET = "SUM(price * units)", "SUM(price * units - cost)"
REVENUE = f"metric revenue = {GROSS}"
PROFIT = f"\nmetric profit = {GROSS} - SUM(cost)"


@pytest.fixture
def rerun(make_database):
    def rerun(sql, before, after):
        path = make_database(SHOP)
        (glossary := path.with_suffix(".sqlite.glossary")).write_text(before)
        with rosesql.connect(path) as database:
            database.save_report(database.conversation().use_sql(sql), "saved")
        glossary.write_text(after)
        with rosesql.connect(path) as database:
            return database.run_report("saved")

    return rerun


@pytest.mark.parametrize(
    ("shown", "before", "after", "value", "has_changed"),
    [
        (GROSS, REVENUE, REVENUE, 120, False),
        (GROSS, REVENUE, f"metric revenue = {NET}", 77, True),
        (GROSS, REVENUE, f"metric Revenues = {NET}", 77, True),
        (GROSS, REVENUE, "", 120, False),
        (f"{GROSS} / 10", REVENUE, f"metric revenue = {NET}", 7, True),
        ("SUM(price) AS sold", "metric sold = SUM(price)", "metric sold = SUM(units)", 3, True),
        ("SUM(price)", "metric sold = SUM(price)", "metric sold = SUM(units)", 110, False),
        (f"{GROSS} - SUM(cost)", REVENUE + PROFIT, f"metric revenue = {NET}{PROFIT}", 77, False),
    ],
)
def test_a_metric_is_read_as_it_is_now(rerun, shown, before, after, value, has_changed):
    reply = rerun(f"SELECT {shown} FROM sales", before, after)
    assert (reply.rows, "as the glossary has it now" in reply.message) == ([[value]], has_changed)


def test_a_filter_is_read_as_it_is_now(rerun):
    sql = "SELECT COUNT(*) AS closed FROM sales WHERE state = 'paid'"
    before, after = "filter closed = state = 'paid'", "filter closed = state IN ('paid', 'sent')"
    assert rerun(sql, before, after).rows == [[2]]


@pytest.mark.parametrize(
    ("shown", "now"),
    [
        (GROSS, f"{GROSS} - SUM(shops.rent)"),
        (f"{GROSS}, SUM(CASE WHEN state = 'paid' THEN price * units END)", NET),
    ],
)
def test_a_change_that_cannot_be_followed_gives_no_number(rerun, shown, now):
    with pytest.raises(rosesql.RoseSQLError, match='changed "revenue"'):
        rerun(f"SELECT {shown} FROM sales", REVENUE, f"metric revenue = {now}")


SENT, PAID = (f"exclude odd sales = sales.state = '{state}'" for state in ("sent", "paid"))
TOTAL = "What is the total price of sales?"


@pytest.mark.parametrize(
    ("question", "before", "after", "value", "is_noted"),
    [
        (TOTAL, "", SENT, 10, True),
        (TOTAL, SENT, SENT, 10, False),
        (TOTAL, SENT, PAID, 100, True),
        (TOTAL, SENT, "", 10, False),
        ("What is the total price of sales, including odd sales?", SENT, SENT, 110, False),
    ],
)
def test_an_exclusion_is_read_as_it_is_now(make_database, question, before, after, value, is_noted):
    path, model = make_database(SHOP), ScriptedModel("SELECT sum(price) FROM sales")
    (glossary := path.with_suffix(".sqlite.glossary")).write_text(before)
    with rosesql.connect(path, model) as database:
        database.save_report(database.conversation().ask(question), "saved")
    glossary.write_text(after)
    with rosesql.connect(path) as database:
        reply = database.run_report("saved")
    assert (reply.rows, "has changed" in reply.message) == ([[value]], is_noted)


def test_given_sql_runs_as_written_and_says_which_excluded_rows_it_counts(rerun):
    reply = rerun("SELECT SUM(price) FROM sales", "", SENT)
    assert (reply.rows, "This report counts odd sales" in reply.message) == ([[110]], True)


def test_a_warning_about_the_question_is_kept(make_database):
    model = ScriptedModel(*["SELECT count(*) FROM sales WHERE state = 'lost'"] * 2)
    with rosesql.connect(make_database(SHOP), model) as database:
        database.save_report(database.conversation().ask("How many sales are lost?"), "saved")
        database.save_report(reply := database.run_report("saved"), "again")
        assert "'lost'" in reply.message.partition("When it was saved: ")[2]
        assert database.run_report("again").message == reply.message
