import openpyxl


def test_a_report_is_saved_listed_run_and_deleted(rosesql, model, tmp_path):
    data, out = tmp_path / "sales.csv", tmp_path / "out.csv"
    data.write_text("region,amount\nNorth,1\nSouth,2\nWest,4\n")
    assert rosesql("ask", "--db", data, "total amount for North", "--save-report", "r").status == 0
    assert [each["name"] for each in rosesql("report", "list", "--json").objects[0]["reports"]] == [
        "r"
    ]
    assert '"North"' in rosesql("report", "show", "r").out
    settings = ("--set", "region=south", "--set", "region=West")
    run = rosesql("report", "run", "r", *settings, "--json", "--export", out)
    assert run.objects[0]["rows"] == [[6]]
    assert out.read_text("utf-8").split()[-1] == "6"
    assert rosesql("report", "delete", "r").status == 0
    gone = rosesql("report", "run", "r")
    assert (gone.status, gone.err[:18]) == (1, "There is no report")


def test_the_chat_saves_its_last_answer(rosesql, model):
    chat = rosesql("chat", "--json", stdin="/save r\nHow many employees are there?\n/save r\n")
    early, answer, _ = chat.objects
    assert early["message"].startswith("There is no answer")
    assert rosesql("report", "run", "r", "--json").objects[0]["rows"] == answer["rows"]


def test_today_holds_for_saving_and_for_running(rosesql, model, tmp_path):
    data = tmp_path / "sales.csv"
    data.write_text("sold_on,amount\n2024-01-10,1\n2024-02-10,2\n")
    asked = ("total amount last month", "--today", "2024-02-15")
    rosesql("ask", "--db", data, *asked, "--save-report", "r")
    run = rosesql("report", "run", "r", "--today", "2024-03-15", "--json")
    assert run.objects[0]["rows"] == [[2]]


def test_a_review_runs_each_report_on_its_own_data(rosesql, model, tmp_path):
    data, book = tmp_path / "sales.csv", tmp_path / "review.xlsx"
    data.write_text("region,amount\nNorth,1\nSouth,2\n")
    rosesql("ask", "--db", data, "total amount for North", "--save-report", "sales")
    rosesql("ask", "How many employees are there?", "--save-report", "staff")
    run = rosesql("report", "review", "sales", "staff", "--set", "region=South", "--export", book)
    assert (run.status, "From sales.csv." in run.out) == (0, True)
    sheets = openpyxl.load_workbook(book).worksheets[:-1]
    assert {sheet.title: list(sheet.values) for sheet in sheets} == {
        "sales": [("total_amount",), (2,)],
        "staff": [("employee_count",), (12,)],
    }
