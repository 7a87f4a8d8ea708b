import pickle
import re
from base64 import b64decode
from decimal import Decimal
from xml.etree.ElementTree import fromstring

import pandas as pd
import pyarrow as pa
import pytest
from scripted import ScriptedModel
from sqlalchemy import create_engine

import rosesql
from rosesql import Option, Reply, RoseSQLError

SALES = pd.DataFrame({"region": ["North", "South", "North"], "amount": [1, 2, 4]})


def test_html_escapes_every_text():
    text = "<img src=x onerror=alert(1)>"
    html = Reply("answer", text, text, [text], [[text]], options=[Option(text, "")])._repr_html_()
    assert "<img" not in html
    assert html.count("&lt;img") == 5


def test_html_is_bounded_and_says_so():
    html = Reply("answer", "", columns=["n"], rows=[["x" * 5000]] * 1000)._repr_html_()
    assert html.count("<td") == 50
    assert "The first 50 of 1,000 rows" in html
    assert len(html) < 30_000


def test_a_frame_holds_the_whole_result_with_its_types():
    numbers, prices = [2**60 + 1, None, 3], [Decimal("0.10"), Decimal("12345678901234567.89"), None]
    with rosesql.connect(pa.table({"n": numbers, "price": prices}), max_rows=1) as db:
        reply = db.sql("SELECT n, price FROM data")
        frame, table = reply.to_pandas(), reply.to_arrow()
        assert db.sql("SELECT n FROM data WHERE n = 0").to_pandas().shape == (0, 1)
    assert reply.truncated
    assert table.to_pydict() == {"n": numbers, "price": prices}
    assert (str(frame.n.dtype), frame.n[0], list(frame.price)) == ("Int64", numbers[0], prices)


def test_a_chart_is_shown_as_a_picture_that_needs_no_script():
    with rosesql.connect(SALES) as db:
        chat = db.conversation()
        reply = chat.use_sql("SELECT region, SUM(amount) AS sales FROM data GROUP BY region")
        assert chat.use_sql("SELECT region FROM data").to_vega_lite() is None
    assert reply.to_vega_lite()["title"]["text"] == ["Sales by region"]
    picture = re.search(r'<img src="data:image/svg\+xml;base64,(.*?)"', reply._repr_html_())[1]
    assert {"Sales by region", "North", "5"} <= set(fromstring(b64decode(picture)).itertext())
    assert pickle.loads(pickle.dumps(reply)) == reply


def test_plain_sql_has_a_chart_too_even_once_the_database_is_closed():
    with rosesql.connect(SALES) as db:
        reply = db.sql("SELECT region, SUM(amount) FROM data WHERE amount > 1 GROUP BY region")
        others = [db.sql(sql) for sql in ("VALUES ('a', 1), ('b', 2)", "SELECT nonsense")]
    chart = reply.to_vega_lite()
    assert [bar["description"] for bar in chart["data"]["values"]] == ["North: 4", "South: 2"]
    assert "amount is above 1" in " ".join(chart["title"]["subtitle"])
    assert "<img" in reply._repr_html_()
    assert [other.to_vega_lite() for other in others] == [None, None]


def test_only_an_answer_has_a_frame():
    with pytest.raises(RoseSQLError, match="no result"):
        Reply("chat", "Hello.").to_pandas()


def test_confirmed_answers_stay_with_frames_of_the_same_columns():
    with rosesql.connect(
        SALES, ScriptedModel("SELECT sum(amount) FROM data WHERE region = 'North'")
    ) as db:
        chat = db.conversation()
        assert chat.ask("total amount for North").rows == [[5]]
        assert chat.confirm()
    for frame, count in ((SALES.head(1), 1), (SALES[["region"]], 0)):
        with rosesql.connect(frame) as db:
            assert len(db._confirmed.recent()) == count


def test_frames_take_a_glossary(tmp_path):
    (glossary := tmp_path / "sales.glossary").write_text("hide sales.region\n")
    with rosesql.connect({"sales": SALES}, glossary=glossary) as db:
        assert db.sql("SELECT region FROM sales").kind != "answer"
        assert db.sql("SELECT SUM(amount) FROM sales").rows == [[7]]


def test_an_engine_is_opened(make_database):
    path = make_database("CREATE TABLE t (n INTEGER); INSERT INTO t VALUES (7)")
    with rosesql.connect(create_engine(f"sqlite:///{path}")) as db:
        assert db.sql("SELECT n FROM t").rows == [[7]]
